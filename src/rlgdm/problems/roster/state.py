"""One thread's search: rounds of hardening, and the actions that steer them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Action, Observation, Offer, Score, Seat, better
from rlgdm.model.graph import ADVISED, Kind, Level, Traits

from .data import RosterPlan
from .editor import Editor, Found, Polish
from .graphs import Patch, stack
from .instance import Instance
from .kernels.layout import Bytes
from .proofs import Prover
from .relaxation import Relaxation
from .rounds import COLLAPSED, FIRST_SWEEPS, SETTLED, Rounds

BURST_SWEEPS, LEAST_BURST, MOST_BURST = 30, 1_000_000, 20_000_000
# Wide pricing and polishing choose legal lines; the rest decide who covers what.
COLOURING_KINDS = (Kind.PROPOSE, Kind.FOCUS)
HASTE = 2.0
MARGIN = 0.01  # of the run, so that the last round ends before it does
FRESH_GAIN = 0.01  # the saving expected of polishing a roster for the first time


class RosterState:
    def __init__(self, instance: Instance, start: Bytes | None, seat: Seat) -> None:
        self._editor = editor = Editor(instance, seat.generator)
        self._relaxation = Relaxation(editor)
        self._best = self._relaxation.rounded()
        given = None if start is None else editor.load(start)
        if given:
            self._keep(given)
            self._relaxation.remember(given.lines)
        self._rounds = Rounds(editor, self._relaxation, self._keep)
        self._prover, self._proves = Prover(editor), seat.index == 0
        self._polish_gain = FRESH_GAIN * (self._best is given)
        self._polished = -1, Score(np.inf, np.inf)  # the rounds finished by then, and the result
        self._tries: Counter[Kind] = Counter()  # in this round
        sweeps = BURST_SWEEPS * self._rounds.sweep_work
        self.natural_work = int(min(max(sweeps, LEAST_BURST), MOST_BURST))

    def _keep(self, found: Found) -> None:
        self._best = better(self._best, found)

    def _advice(self, burst: Burst) -> Kind:
        rounds, left = self._rounds, burst.progress * burst.run_work
        too_late = rounds.done < SETTLED and left < FIRST_SWEEPS * rounds.sweep_work
        if (too_late and rounds.finished > 1) or self._polish_gain > ADVISED:
            return Kind.FOCUS
        return Kind.PROPOSE if rounds.is_ample(burst.run_work) else Kind.DENOISE

    def _kinds(self, burst: Burst, advised: Kind) -> list[Kind]:
        """Polishing needs a new round's roster, and going back needs time for another round."""
        rounds, kinds = self._rounds, [Kind.DENOISE, Kind.PROPOSE]
        finished, score = self._polished
        if advised == Kind.FOCUS or (rounds.finished > finished and self._best.score < score):
            kinds.append(Kind.FOCUS)
        if SETTLED < rounds.done < COLLAPSED:
            spare = burst.progress * burst.run_work > rounds.work
            kinds += [Kind.INTENSIFY, *[Kind.PERTURB, Kind.SWITCH] * spare]
        return kinds

    def observe(self, burst: Burst) -> Observation:
        rounds, doubt, advised = self._rounds, self._relaxation.doubt, self._advice(burst)
        kinds = self._kinds(burst, advised)
        to_finish = (1 - rounds.done) * rounds.work / burst.work
        actions = [
            Action(
                Traits(
                    kind,
                    depth=kind not in COLOURING_KINDS,
                    gain=self._polish_gain if kind == Kind.FOCUS else 0.0,
                    doubt=0.0 if kind == Kind.FOCUS else FRESH_GAIN * float(doubt.mean()),
                    promise=ADVISED * (kind == advised),
                    effort=1.0 if kind == Kind.FOCUS else to_finish,
                    tries=self._tries[kind],
                )
            )
            for kind in kinds
        ]
        settled = rounds.done >= SETTLED
        return Observation(actions, lambda: self._levels(kinds), kinds.index(advised), settled)

    def _levels(self, kinds: list[Kind]) -> list[Level]:
        editor, relaxation = self._editor, self._relaxation
        patch = Patch.around(editor, relaxation.doubt)
        editor.trace(relaxation.lines, patch.people)
        cost = np.array(
            [relaxation.prices(person)[patch.days].copy() for person in patch.people.tolist()]
        )
        share = relaxation.mixture.share[patch].astype(float).clip(0, 1)
        split = share.max(2) < 0.99
        touched = {Kind.INTENSIFY: split, Kind.PERTURB: ~split}
        touched[Kind.FOCUS] = self._best.lines[patch] != editor.roster.lines[patch]
        everywhere = np.ones_like(split)
        return stack(
            editor, patch, cost, share, np.array([touched.get(k, everywhere) for k in kinds])
        )

    def apply(self, action: Action, burst: Burst) -> None:
        kind, rounds, finished = action.traits.kind, self._rounds, self._rounds.finished
        self._tries[kind] += 1
        if kind == Kind.FOCUS:
            self._polish_best(burst)
            return
        if kind == Kind.SWITCH:
            rounds.restart()
        elif kind == Kind.PERTURB:
            rounds.soften(2 * burst.work / rounds.work if rounds.work else 0)
        pace = HASTE if kind == Kind.INTENSIFY else 1.0
        for work, progress in self._slices(burst):
            rounds.advance(work, (progress - MARGIN) * burst.run_work, pace, kind == Kind.PROPOSE)
            self._prove(work)
        if rounds.finished > finished:
            self._tries.clear()

    def _slices(self, burst: Burst) -> Iterator[tuple[int, float]]:
        """Kernels and proofs run over, so each slice is charged with what it really took."""
        for work, progress in burst.slices(burst.work):
            began = self._editor.work
            yield work, progress
            burst.spent += self._editor.work - began - work
            if self._proven:
                return

    def _prove(self, work: int) -> None:
        rounds = self._rounds
        # The first round's prices are too rough to spend a bound's work on.
        ready = rounds.settlings > 1 or (rounds.finished and self._best.score.violation)
        if self._proves and ready and rounds.settled:
            self._prover.advance(self._best, rounds.settled, work)

    def _polish_best(self, burst: Burst) -> None:
        polish, before, done = Polish(self._editor, self._best.lines), self._best.score, 0.0
        for work, _ in self._slices(burst):
            self._keep(polish.advance(work, done, done + work / burst.work))
            self._prove(work)
            done += work / burst.work
        after = self._best.score
        self._polished = self._rounds.finished, after
        saving = (before.cost - after.cost) / (abs(before.cost) or 1)
        self._polish_gain = FRESH_GAIN if after.violation < before.violation else saving

    @property
    def _proven(self) -> bool:
        return self._best.score.meets(self._prover.bound)

    def offer(self) -> Offer:
        prover = self._prover
        bound = prover.bound if prover.bound > -np.inf and (prover.bound or self._proven) else None
        return Offer(*self._best, None, self._proven, bound, prover.diagnosis.reasons)

    def adopt(self, offers: Sequence[Offer]) -> None:
        for offer in offers:
            self._keep(Found(offer.score, offer.plan))

    def repair(self) -> RosterPlan:
        """Every round has ended with the shift-swap repair."""
        return self._editor.instance.plan_of(self._best.lines)
