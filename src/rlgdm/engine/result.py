"""What a solve or a check returns."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Generic, TypeVar

from rlgdm.files.documents import require_output, write_document
from rlgdm.records import Record

from .search import Statistics

Plan = TypeVar("Plan", bound=Record)


class Status(StrEnum):
    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    INFEASIBLE = "infeasible"  # proven: no plan exists
    NONE_FOUND = "none-found"


@dataclass(frozen=True)
class Verdict:
    """A checker's account of a plan."""

    costs: dict[str, float]  # by kind
    violations: list[str]
    report: Any = None  # a family's record of what else a planner should know, with `describe`

    @property
    def cost(self) -> float:
        return sum(self.costs.values())

    @property
    def feasible(self) -> bool:
        return not self.violations


@dataclass(frozen=True)
class Result(Generic[Plan]):
    problem: str  # the kind of problem
    status: Status
    plan: Plan  # if none is feasible, the closest; empty if that was plain before any search
    cost: float | None  # None for that empty plan
    costs: dict[str, float]
    violations: list[str]  # the rules that the plan breaks, or why no plan exists
    seconds: float
    statistics: Statistics
    source: Path | None = None  # the problem's file, which is never written over
    lower_bound: float | None = None  # a cost that no feasible plan is below, where one is proven
    reasons: list[str] = field(default_factory=list)  # why no plan exists, when that is proven
    report: Any = None  # as in a `Verdict`
    alternatives: list[Any] = field(default_factory=list)  # records with `describe`, best first

    @property
    def feasible(self) -> bool:
        return self.status in (Status.OPTIMAL, Status.FEASIBLE)

    def write(self, path: str | Path) -> None:
        require_output(Path(path), *filter(None, [self.source]))
        account = {key: getattr(self, key) for key in ACCOUNT}
        if self.report:
            account[REPORT] = self.report.model_dump()
        if self.alternatives:
            account[ALTERNATIVES] = [each.model_dump() for each in self.alternatives]
        write_document(Path(path), account | self.plan.model_dump())


# What a plan's file says beside the plan. A reader ignores it and works it out again.
ACCOUNT = ("problem", "status", "cost", "lower_bound", "costs", "violations", "reasons", "seconds")
REPORT, ALTERNATIVES = "report", "alternatives"
