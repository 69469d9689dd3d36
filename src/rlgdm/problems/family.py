"""What every kind of problem provides."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, cast

from rlgdm.engine.result import Verdict
from rlgdm.engine.state import Starter
from rlgdm.files.tables.schema import Form, PlanForms
from rlgdm.records import Record

if TYPE_CHECKING:
    from rlgdm.files.views import View

TOLERANCE = 1e-9  # relative: 0.1 + 0.2 fits a capacity of 0.3


def exceeds(load: float, capacity: float | None) -> bool:
    return capacity is not None and load > capacity * (1 + TOLERANCE)


class Problem(Record):
    kind: ClassVar[str]
    _source: Path | None = None  # the file or folder that it was read from
    _notes: tuple[str, ...] = ()

    @property
    def family(self) -> AnyFamily:
        from . import FAMILIES  # which needs this class

        return FAMILIES[self.kind]

    @property
    def notes(self) -> list[str]:
        """What the reader of its tables left out or assumed."""
        return list(self._notes)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def write(self, path: str | Path) -> None:
        """Save as .json, as .xlsx or, with no extension, as a folder of CSV files."""
        from .writing import write_problem  # which needs every family

        write_problem(self, Path(path))

    @classmethod
    def from_tables(cls, **parts: Any) -> Self:
        """Each keyword is a table, as a data frame or a list of records, or else a setting."""
        from .tabular import problem_from_frames

        return cast(Self, problem_from_frames(cls.kind, parts))

    def tables(self) -> dict[str, Any]:
        """Its settings, and a list of records for each table, as `from_tables` takes them."""
        from .tabular import frames_of

        return frames_of(self)


type Maker[Data: Problem] = Callable[[int, int], Data]  # from a size and a seed


class Sign(IntEnum):
    """What shows a text to be in a format. Where two fit, the surer sign decides."""

    NONE = 0
    OPENING = 1  # its first words alone
    COUNTS = 2  # as many numbers as its counts call for, or a first line of such counts
    LINES = 3  # lines of the right widths
    CONTENT = 4  # keywords, or rows that read as records
    HEADINGS = 5  # which outweigh a keyword in a title above them


@dataclass(frozen=True)
class Format:
    name: str
    # True of a damaged file too, so that `parse` names the fault.
    signs: dict[Sign, Callable[[str], bool]]
    parse: Callable[[str], Problem]
    parse_numbered: Callable[[str, int], Problem] | None = None  # one of several in a file, from 1

    def sign_in(self, text: str) -> Sign:
        return max((sign for sign, shows in self.signs.items() if shows(text)), default=Sign.NONE)


class Changes(NamedTuple):
    """From one plan to another."""

    summary: list[str]
    details: list[str]


def changed_lines(_: Problem, before: Any, after: Any, reports: object) -> Changes:
    old, new = (dict.fromkeys(plan.describe()[1:]) for plan in (before, after))
    gone, come = ([line for line in a if line not in b] for a, b in ((old, new), (new, old)))
    return Changes([], [*(f"was {line}" for line in gone), *(f"now {line}" for line in come)])


@dataclass(frozen=True)
class Family[Data: Problem, Plan: Record]:
    problem: type[Data]
    plan: type[Plan]
    formats: tuple[Format, ...]
    example: Maker[Data]
    check: Callable[[Data, Plan], Verdict]
    # Does the set-up that threads share, given a plan to start from and whether to use
    # elementary edits in place of bursts.
    prepare: Callable[[Data, Plan | None, bool], Starter]
    form: Form  # the problem as tables
    plan_forms: Callable[[Data, Any], PlanForms]  # given the checker's `report`, for writing
    # Reads a plan in a format of its own, and gives None for text that is not one.
    parse_plan: Callable[[str, Data], Plan | None] = lambda text, problem: None
    obstacles: Callable[[Data], list[str]] = lambda problem: []  # proofs that no plan exists
    # The time that building and checking the final plan take, over that of the set-up.
    finishing: Callable[[Data], float] = lambda problem: 0.0
    # Whether short searches that agree have plainly finished, so that no more need follow.
    is_small: Callable[[Data], bool] = lambda problem: False
    # For a family with several sets of kernels: examples that use each, and those for a problem.
    examples: tuple[Maker[Data], ...] = ()
    example_like: Callable[[Data], Maker[Data]] | None = None
    # What a report shows of a plan, given the checker's `report`.
    view: Callable[[Data, Plan, Any], View] | None = None
    # The names of its levels, in a planner's words, from the top of the stack down.
    levels: Callable[[Data], list[str]] = lambda problem: ["plan"]
    # What differs between two plans, given the checker's `report` on each.
    changes: Callable[[Data, Plan, Plan, tuple[Any, Any]], Changes] = changed_lines
    template: Callable[[], Data] | None = None  # a small problem as a planner would have it
    geojson: Callable[[Data, Plan, Any], dict[str, Any]] | None = None
    parallel: bool = True  # False for a search that holds the GIL, which then gets one thread

    @property
    def rehearsals(self) -> tuple[Maker[Data], ...]:
        return self.examples or (self.example,)


AnyFamily = Family[Any, Any]
