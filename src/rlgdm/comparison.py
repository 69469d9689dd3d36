"""Two plans for one problem, side by side."""

from dataclasses import dataclass
from typing import Any

from .results import Result


@dataclass(frozen=True)
class Comparison:
    before: Result[Any]
    after: Result[Any]
    summary: list[str]  # of what changed
    changes: list[str]  # one for each customer, person or operation

    @property
    def saving(self) -> float:
        """Negative if the second plan is dearer."""
        return sum(self.before.costs.values()) - sum(self.after.costs.values())

    @property
    def costs(self) -> dict[str, tuple[float, float]]:
        """Before and after, by kind."""
        old, new = self.before.costs, self.after.costs
        return {kind: (old.get(kind, 0.0), new.get(kind, 0.0)) for kind in old | new}

    @property
    def mended(self) -> list[str]:
        """The rules that only the first plan breaks."""
        still = set(self.after.violations)
        return [each for each in self.before.violations if each not in still]
