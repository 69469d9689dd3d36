"""The search's progress, and what the controller did at each level, on one axis of time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from rlgdm.files.pictures.layout import Tick, number_ticks
from rlgdm.files.wording import counted, money

ACTIONS = {
    "propose": "Drew up new candidates",
    "switch": "Tried another candidate",
    "denoise": "Refined the current plan",
    "focus": "Worked on one part",
    "perturb": "Shook the plan up",
    "intensify": "Searched more narrowly",
    "edit": "Made a single change",
}
CONTROLLERS = {
    "learned": "The learned controller",
    "rule": "A fixed rule",
    "bandit": "A controller that learns during the run",
    "random": "Chance",
}
COLUMNS = 400  # that steps are gathered into, so that a long run makes no larger a page
EARLY = 0.1  # of the run, in which the curve may be off the top of its scale
HEADROOM = 0.08  # of the curve's range, above and below it


class Step(Protocol):
    @property
    def seconds(self) -> float: ...
    @property
    def kind(self) -> str: ...
    @property
    def depth(self) -> float: ...
    @property
    def cost(self) -> float | None: ...


class Curve(NamedTuple):
    """In a box of 100 by 100, with y downwards."""

    path: str
    ticks: list[Tick]
    bound: float | None
    summary: str


class Strip(NamedTuple):
    action: str
    steps: int
    path: str


@dataclass(frozen=True)
class Search:
    history: Sequence[Step]  # in order of time, and not empty
    levels: list[str]
    controller: str
    seconds: float
    bound: float | None

    @property
    def summary(self) -> str:
        who, steps = CONTROLLERS.get(self.controller, self.controller), len(self.history)
        return f"{who} chose {counted(steps, 'step')} in {self.seconds:,.1f} seconds."

    @property
    def _length(self) -> float:
        return max(self.seconds, self.history[-1].seconds, 1e-3)

    def _across(self, seconds: float) -> float:
        return 100 * round(COLUMNS * seconds / self._length) / COLUMNS

    def ticks(self) -> list[Tick]:
        return [
            Tick(self._across(at), f"{text} s") for at, text in number_ticks(0, self._length, 8)
        ]

    def curve(self) -> Curve | None:
        """Of the best feasible cost over all threads, if there ever was one."""
        records: list[tuple[float, float]] = []
        for step in self.history:
            if step.cost is not None and (not records or step.cost < records[-1][1]):
                records.append((step.seconds, step.cost))
        if not records:
            return None
        (found, first), (settled, best) = records[0], records[-1]
        # A rough first plan far above, or a bound far below, would flatten the curve.
        early = [cost for seconds, cost in records if seconds <= max(found, EARLY * self._length)]
        top = min(first, best + 2 * (early[-1] - best)) if early[-1] > best else first
        near = self.bound is not None and 0 <= best - self.bound <= 2 * (top - best)
        least = self.bound if near and self.bound is not None else best
        room = HEADROOM * max(top - least, 1e-3 * abs(best)) or 1
        low, high = least - room, top + room

        def down(cost: float) -> float:
            return round(100 * max(high - cost, 0) / (high - low), 2)

        # It enters from the top when the last plan that is off the scale is beaten.
        drops = {self._across(seconds): down(cost) for seconds, cost in records if cost < high}
        path = "".join(f"H{x:g}V{y:g}" for x, y in drops.items())
        summary = f"After {found:,.2f} s it had a plan that cost {money(first)}."
        summary += f" Its last gain came at {settled:,.2f} s." * (len(records) > 1)
        return Curve(
            f"M{min(drops):g} {down(first):g}{path}H100",
            [Tick(down(at), text) for at, text in number_ticks(low, high, 6)],
            down(least) if near else None,
            summary,
        )

    def strips(self) -> dict[str, list[Strip]]:
        """By level, from the top down."""
        times: dict[tuple[int, str], list[float]] = defaultdict(list)
        for step in self.history:
            level = round(step.depth * (len(self.levels) - 1))
            times[level, step.kind].append(self._across(step.seconds))
        strips: dict[str, list[Strip]] = {level: [] for level in self.levels}
        for (level, kind), marks in sorted(times.items(), key=lambda e: (e[0][0], -len(e[1]))):
            path = "".join(f"M{x:g} 0v1" for x in dict.fromkeys(marks))
            strips[self.levels[level]].append(Strip(ACTIONS.get(kind, kind), len(marks), path))
        return strips
