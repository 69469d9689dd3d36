"""Algorithm 3 as printed: from a random roster, one elementary edit a step, then repair."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Action, Observation, Offer, Seat, better
from rlgdm.model.graph import Kind, Level, Traits

from .data import RosterPlan
from .editor import Editor, Found, Polish
from .graphs import Patch, stack
from .instance import Instance
from .kernels import swaps
from .kernels.layout import Bytes

EDITS = 24  # drawn at each step
REPAIR_WORK, MOST_REPAIR_WORK = 2_000, 8_000_000  # for each person and day, and in all


class Edit(NamedTuple):
    """Two people swap their shifts of a day, or one, named twice, is assigned `shift`."""

    one: int
    other: int
    day: int
    shift: int


class EditState:
    natural_work = 1

    def __init__(self, instance: Instance, start: Bytes | None, seat: Seat) -> None:
        self._instance, self._editor = instance, Editor(instance, seat.generator)
        noise = (
            seat.generator.random(instance.allowed.shape, np.float32) + instance.allowed
        ).argmax(2)
        self._best = self._now = self._editor.load(
            noise.astype(np.uint8) if start is None else start
        )

    def _weigh(self, edit: Edit, tolerated: float) -> float:
        (one, other, day, shift), editor = edit, self._editor
        draft = editor.roster.draft
        draft[other, day], draft[one, day] = draft[one, day], shift
        move = one, other, day, day + 1
        return swaps.weigh(self._instance.true, editor.roster, editor.ledger, *move, tolerated)

    def _draw(self, patch: Patch) -> list[Edit]:
        generator, allowed, lines = self._editor.generator, self._instance.allowed, self._now.lines
        ones, others = generator.choice(patch.people, (2, EDITS))
        days = generator.integers(patch.days.start, patch.days.stop, EDITS)
        swap = allowed[ones, days, lines[others, days]] & allowed[others, days, lines[ones, days]]
        swap &= (generator.random(EDITS) < 0.5) & (lines[ones, days] != lines[others, days])
        assigned = (generator.random((EDITS, allowed.shape[2])) + allowed[ones, days]).argmax(1)
        shifts = np.where(swap, lines[others, days], assigned)
        return [*map(Edit._make, np.c_[ones, np.where(swap, others, ones), days, shifts].tolist())]

    def observe(self, burst: Burst) -> Observation:
        editor = self._editor
        faulty = (editor.roster.violation > 0) * editor.generator.integers(
            2, size=self._instance.staff
        )
        patch = Patch.around(editor, faulty.astype(float))
        edits = self._draw(patch)
        worth = abs(self._now.score.cost) + self._instance.true.penalty * self._now.score.violation
        gains = [-self._weigh(edit, -math.inf) / (worth or 1) for edit in edits]
        actions = [
            Action(Traits(Kind.EDIT, depth=edit.one != edit.other, gain=gain), edit)
            for edit, gain in zip(edits, gains, strict=True)
        ]
        return Observation(actions, lambda: self._levels(patch, edits), int(np.argmax(gains)))

    def _levels(self, patch: Patch, edits: list[Edit]) -> list[Level]:
        editor, taken = self._editor, np.eye(self._instance.shifts)[self._now.lines[patch]]
        ones, others, days, _ = np.array(edits).T[..., None, None]
        people = patch.people[:, None]
        touched = ((people == ones) | (people == others)) & (np.r_[patch.days] == days)
        return stack(editor, patch, editor.prices(*patch), taken, touched)

    def apply(self, action: Action, burst: Burst) -> None:
        self._weigh(action.move, math.inf)
        self._now = self._editor.current()
        self._best = better(self._best, self._now)

    def offer(self) -> Offer:
        return Offer(*self._best)

    def adopt(self, offers: Sequence[Offer]) -> None:
        for offer in offers:
            self._best = better(self._best, Found(offer.score, offer.plan))

    def repair(self) -> RosterPlan:
        best = self._best
        if best.score.violation:
            work = min(REPAIR_WORK * best.lines.size, MOST_REPAIR_WORK)
            best = better(best, Polish(self._editor, best.lines).advance(work, 0, 1))
        return self._instance.plan_of(best.lines)
