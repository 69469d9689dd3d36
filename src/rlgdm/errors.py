"""The one exception that means the input is at fault."""

from collections.abc import Collection, Iterable

from pydantic import ValidationError
from pydantic_core import ErrorDetails

SHOWN_FAULTS = 10


class InputError(ValueError):
    """A file, problem, plan, model or option cannot be used. The message says where and why."""

    def __init__(self, message: str, faults: list[str] | None = None) -> None:
        super().__init__(message)
        self.faults = faults or [message]  # one by one, where the message abridges them


def abridged(lines: list[str]) -> list[str]:
    rest = len(lines) - SHOWN_FAULTS
    return [*lines[:SHOWN_FAULTS], f"and {rest} more"] if rest > 0 else lines


def require_known(kind: str, names: Iterable[str], known: Collection[str | None]) -> None:
    if unknown := list(dict.fromkeys(name for name in names if name not in known)):
        raise InputError(f"the problem has no {kind} {', '.join(abridged(unknown))}")


def said(fault: ErrorDetails, quoting: bool = False) -> str:
    message = fault["msg"].removeprefix("Value error, ")
    if quoting and isinstance(fault["input"], str | int | float):
        message += f" (found {fault['input']!r:.40})"
    return message


def explain(error: ValidationError, document: object = None) -> str:
    """Every fault on one line, each named by its record's id where the document has one."""
    faults = []
    for fault in error.errors():
        place: list[str] = []
        value = document
        for key in fault["loc"]:
            try:
                value = value[key]  # type: ignore[index]
            except LookupError, TypeError:
                value = None
            if isinstance(key, int) and place:
                name = value.get("id") if isinstance(value, dict) else None
                place[-1] += f" {name}" if name else f" #{key + 1}"
            else:
                place.append(str(key))
        message = said(fault, quoting=bool(place))
        faults.append(f"{', '.join(place)}: {message}" if place else message)
    return "; ".join(abridged(faults))
