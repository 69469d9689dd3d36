"""One thread's search, and the actions that steer it."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Action, Observation, Offer, Seat, better
from rlgdm.model.graph import ADVISED, Kind, Level, Traits

from .annealing import Annealing
from .data import ShopPlan
from .graphs import Patch
from .instance import Instance
from .relinking import Relinking
from .rules import Slot
from .timetable import Timetable

BURST_WORK, LEAST_BURST, MOST_BURST = 20_000, 1_000_000, 20_000_000  # the first is for each task
DEPTHS = {Kind.PROPOSE: 0.0, Kind.FOCUS: 1.0, Kind.INTENSIFY: 1.0}  # the rest work on the lines


class ShopState:
    def __init__(self, instance: Instance, slots: dict[int, Slot] | None, seat: Seat) -> None:
        self._instance, self._timetable = instance, Timetable(instance)
        start = instance.first if slots is None else self._timetable.mended(slots)
        self._search = (
            Relinking(self._timetable, instance.chains, start, seat)
            if instance.chains
            else Annealing(self._timetable, start, seat)
        )
        self._patch: Patch | None = None
        self._tries: Counter[Kind] = Counter()  # since the best schedule last improved
        self._gains: dict[Kind, float] = defaultdict(float)  # recent savings, as shares
        self.natural_work = min(max(BURST_WORK * instance.count, LEAST_BURST), MOST_BURST)

    def observe(self, burst: Burst) -> Observation:
        kinds = self._search.kinds(burst.progress)
        actions = [
            Action(
                Traits(
                    kind,
                    depth=DEPTHS.get(kind, 0.5),
                    gain=self._gains[kind],
                    promise=ADVISED * (kind == kinds[0]),
                    tries=self._tries[kind],
                )
            )
            for kind in kinds
        ]
        return Observation(actions, lambda: self._levels(kinds), 0, self._search.settled)

    def _levels(self, kinds: list[Kind]) -> list[Level]:
        if not self._patch or self._patch.schedule is not self._search.best:
            self._patch = Patch(self._instance, self._search.best)
        critical = self._patch.critical
        touched = {Kind.FOCUS: critical, Kind.INTENSIFY: critical, Kind.PERTURB: ~critical}
        return self._patch.stack(np.array([touched.get(k, critical | True) for k in kinds]))

    def apply(self, action: Action, burst: Burst) -> None:
        kind, before = action.traits.kind, self._search.best.score
        for work, progress in burst.slices(burst.work):
            began = self._timetable.work
            self._search.advance(kind, work, progress, burst.run_work)
            burst.spent += self._timetable.work - began - work
            if self.offer().proven:
                return
        after = self._search.best.score
        self._gains[kind] = (self._gains[kind] + 1 - after.cost / (before.cost or 1)) / 2
        self._tries[kind] += 1
        if after < before:
            self._tries.clear()

    def offer(self) -> Offer:
        best, bound = self._search.best, self._instance.bound
        return Offer(best.score, best, self._search.news, best.score.meets(bound), bound)

    def adopt(self, offers: Sequence[Offer]) -> None:
        self._search.adopt([offer.news for offer in offers])
        for offer in offers:
            self._search.best = better(self._search.best, offer.plan)

    def repair(self) -> ShopPlan:
        """Every schedule that is kept has been left-shifted."""
        return self._instance.plan_of(self._search.best)
