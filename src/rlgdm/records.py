"""The base of every problem, plan and settings record: checked when made, then frozen."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from rlgdm.errors import InputError, explain

LARGEST = 1e15  # products of a few such numbers stay finite, even in single precision


class Holds(Enum):
    """Marks a type whose cells in a table are more than numbers or text."""

    MINUTES = auto()
    CLOCK = auto()
    DATE = auto()
    DAY = auto()
    MOMENT = auto()


def not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


Id = Annotated[str, StringConstraints(min_length=1)]
Number = Annotated[float, Field(ge=-LARGEST, le=LARGEST), BeforeValidator(not_a_flag)]
Amount = Annotated[float, Field(ge=0, le=LARGEST), BeforeValidator(not_a_flag)]


class Record(BaseModel):
    # Unknown keys are refused, so that a misspelt rule is never ignored.
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @classmethod
    def from_dict(cls, document: Any) -> Self:
        """Build the record from plain data, or raise an `InputError` that names each fault."""
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            raise InputError(explain(error, document)) from None


def require_unique(kind: str, ids: Iterable[str]) -> None:
    seen: set[str] = set()
    for name in ids:
        if name in seen:
            raise ValueError(f"two {kind} have the id {name}")
        seen.add(name)
