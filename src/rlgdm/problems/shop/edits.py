"""Algorithm 3 as printed: from a random schedule, one elementary edit a step, then left-shift."""

from collections.abc import Sequence

import numpy as np

from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Action, Observation, Offer, Seat, better
from rlgdm.model.graph import Kind, Traits

from .data import ShopPlan
from .graphs import Patch
from .instance import Instance
from .rules import Slot
from .timetable import Leaning, Schedule, Timetable

EDITS = 8  # drawn at each step for each level
REASSIGN, REORDER, RESOLVE = 0.0, 0.5, 1.0  # as depths in the stack


class EditState:
    natural_work = 1

    def __init__(self, instance: Instance, slots: dict[int, Slot] | None, seat: Seat) -> None:
        self._instance, self._generator = instance, seat.generator
        self._timetable = timetable = Timetable(instance)
        noise = Leaning(
            1.0, 0.0, 0.0, 0.0, 0.0, seat.generator.normal(size=len(instance.rules.orders))
        )
        self._best = self._now = (
            timetable.dispatch(noise) if slots is None else timetable.mended(slots)
        )

    def _reassigned(self, task: int) -> Schedule:
        first, mode = self._instance.tables.modes.first, self._now.mode.copy()
        mode[task] = self._generator.integers(first[task], first[task + 1])
        return self._timetable.shifted(self._now.order, mode)

    def _put_ahead(self, task: int, other: int) -> Schedule:
        """As near to just before the other as its predecessors allow."""
        order = self._now.order
        rank = np.argsort(order)
        after = (rank[each] + 1 for each in self._instance.predecessors(task))
        target = max([min(rank[other], rank[task]), *after])
        return self._timetable.shifted(
            np.insert(np.delete(order, rank[task]), target, task), self._now.mode
        )

    def _edited(self, patch: Patch, depth: float, task: int) -> Schedule:
        if depth == REASSIGN:
            return self._reassigned(task)
        if depth == REORDER:  # by two places or more on its machine
            other = patch.before[task]
            for _ in range(self._generator.geometric(0.5)):
                other = patch.before[other]
            return self._put_ahead(task, other)
        # Ahead of what held it up, which may be on another machine and hold a pool's unit.
        end, start = self._now.end, self._now.start[task]
        holders = np.setdiff1d(np.flatnonzero(end == start), self._instance.predecessors(task))
        return self._put_ahead(task, self._generator.choice([patch.before[task], *holders]))

    def observe(self, burst: Burst) -> Observation:
        patch, (violation, cost), actions = Patch(self._instance, self._now), self._now.score, []
        depths = np.repeat([REASSIGN, REORDER, RESOLVE], EDITS)
        tasks = np.r_[
            self._generator.choice(patch.tasks, 2 * EDITS),
            self._generator.choice(patch.chain, EDITS),
        ]
        for depth, task in zip(depths.tolist(), tasks.tolist(), strict=True):
            edited = self._edited(patch, depth, task)
            gain = (cost - edited.score.cost) / (cost or 1) + violation - edited.score.violation
            actions.append(Action(Traits(Kind.EDIT, depth, gain), edited))
        # An edit that changes nothing is no way off level ground.
        worth = [(each.traits.gain, (each.move.end != self._now.end).any()) for each in actions]
        touched = tasks[:, None] == patch.tasks
        return Observation(actions, lambda: patch.stack(touched), worth.index(max(worth)))

    def apply(self, action: Action, burst: Burst) -> None:
        self._now = action.move
        self._best = better(self._best, self._now)

    def offer(self) -> Offer:
        score, bound = self._best.score, self._instance.bound
        return Offer(score, self._best, proven=score.meets(bound), bound=bound)

    def adopt(self, offers: Sequence[Offer]) -> None:
        for offer in offers:
            self._best = better(self._best, offer.plan)

    def repair(self) -> ShopPlan:
        return self._instance.plan_of(self._best)
