"""One thread's search, and the actions that steer it."""

from collections.abc import Sequence

from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Action, Observation, Offer, Seat
from rlgdm.model.graph import Kind, Traits

from .annealing import Annealing
from .data import ShopPlan
from .instance import Instance
from .relinking import Relinking
from .rules import Slot
from .timetable import Timetable, better

EQUAL = 1e-12  # relative: a cost and a bound that differ by rounding alone


class ShopState:
    def __init__(self, instance: Instance, slots: dict[int, Slot] | None, seat: Seat) -> None:
        self._instance, self._timetable = instance, Timetable(instance)
        start = instance.first if slots is None else self._timetable.mended(slots)
        self._search = (
            Relinking(self._timetable, *instance.chains, start, seat)
            if instance.chains
            else Annealing(self._timetable, start, seat)
        )
        self.natural_work = min(max(20_000 * instance.count, 1_000_000), 20_000_000)

    def observe(self, burst: Burst) -> Observation:
        return Observation([Action(Traits(Kind.DENOISE))], list, 0)

    def apply(self, action: Action, burst: Burst) -> None:
        for work, progress in burst.slices(burst.work):
            began = self._timetable.work
            self._search.advance(action.traits.kind, work, progress, burst)
            burst.spent += self._timetable.work - began - work
            if self._proven:
                return

    @property
    def _proven(self) -> bool:
        violation, cost = self._search.best.score
        return not violation and cost <= self._instance.bound * (1 + EQUAL)

    def offer(self) -> Offer:
        best = self._search.best
        return Offer(best.score, best, self._search.news, self._proven, self._instance.bound)

    def adopt(self, offers: Sequence[Offer]) -> None:
        self._search.adopt([offer.news for offer in offers])
        for offer in offers:
            self._search.best = better(self._search.best, offer.plan)

    def repair(self) -> ShopPlan:
        return self._instance.plan_of(self._search.best)
