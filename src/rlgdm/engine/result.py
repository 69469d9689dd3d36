"""A plan's standing, and a checker's account of it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any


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


# What a plan's file says beside the plan. A reader ignores it and works it out again.
ACCOUNT = ("problem", "status", "cost", "lower_bound", "costs", "violations", "reasons", "seconds")
REPORT, ALTERNATIVES = "report", "alternatives"
