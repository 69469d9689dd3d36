"""What a solve returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .engine.result import Status
from .engine.search import Statistics
from .problems.family import Problem
from .records import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Result[Plan: Record]:
    """The writers are imported when they are used, since their libraries are slow to load."""

    data: Problem = field(repr=False)  # the problem that the plan is for
    status: Status
    plan: Plan  # if none is feasible, the closest; empty if that was plain before any search
    cost: float | None  # None for that empty plan
    costs: dict[str, float]
    violations: list[str]  # the rules that the plan breaks, or why no plan exists
    report: Any = None  # as in a `Verdict`
    seconds: float = 0.0
    statistics: Statistics = field(default_factory=Statistics)
    controller: str | None = None  # None where there was no search
    lower_bound: float | None = None  # a cost that no feasible plan is below, where one is proven
    reasons: list[str] = field(default_factory=list)  # why no plan exists, when that is proven
    alternatives: list[Any] = field(default_factory=list)  # records with `describe`, best first

    @property
    def problem(self) -> str:
        """The kind of problem."""
        return self.data.kind

    @property
    def feasible(self) -> bool:
        return self.status in (Status.OPTIMAL, Status.FEASIBLE)

    def write(self, path: str | Path) -> None:
        """Save as .json, .xlsx, .csv, .geojson, .html, .png or .svg, by the path's extension.

        A plan that someone has saved there is first copied, as `plan (earlier 1).csv` or the like.
        """
        from .outputs import write

        write(self, Path(path))

    def rows(self) -> list[dict[str, Any]]:
        """One for each assignment, as in the CSV file. `pandas.DataFrame` takes them."""
        from .plan_tables import rows

        return rows(self)

    def figure(self) -> Figure:
        """The route map, roster grid or Gantt chart, as a Matplotlib figure."""
        from .drawing import figure

        return figure(self)

    def _repr_html_(self) -> str:
        from .drawing import notebook

        return notebook(self)
