"""What every kind of problem provides."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from rlgdm.engine.result import Plan, Verdict
from rlgdm.engine.state import Starter
from rlgdm.files.documents import write_document
from rlgdm.records import Record

TOLERANCE = 1e-9  # relative: 0.1 + 0.2 fits a capacity of 0.3


def exceeds(load: float, capacity: float | None) -> bool:
    return capacity is not None and load > capacity * (1 + TOLERANCE)


class Problem(Record):
    kind: ClassVar[str]
    _source: Path | None = None  # the file that it was read from

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def write(self, path: str | Path) -> None:
        """Save the problem as JSON."""
        write_document(
            Path(path), {"problem": self.kind, **self.model_dump(mode="json", exclude_none=True)}
        )


Data = TypeVar("Data", bound=Problem)


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[str], bool]  # true of a damaged file too, so that `parse` names the fault
    parse: Callable[[str], Problem]


@dataclass(frozen=True)
class Family(Generic[Data, Plan]):
    problem: type[Data]
    plan: type[Plan]
    formats: tuple[Format, ...]
    example: Callable[[int, int], Data]  # from a size and a seed
    check: Callable[[Data, Plan], Verdict]
    obstacles: Callable[[Data], list[str]]  # proofs that no plan exists
    # Does the set-up that threads share, given a plan to start from and whether to use
    # elementary edits in place of bursts.
    prepare: Callable[[Data, Plan | None, bool], Starter]
    # Reads a benchmark's own plan file, and gives None for text that is not one.
    parse_plan: Callable[[str, Data], Plan | None] = lambda text, problem: None
    # The time that building and checking the final plan take, over that of the set-up.
    finishing: Callable[[Data], float] = lambda problem: 0.0
    # For a family with several sets of kernels: makes examples that use this problem's.
    example_like: Callable[[Data], Callable[[int, int], Data]] | None = None


AnyFamily = Family[Any, Any]
