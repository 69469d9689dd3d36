"""The noise schedule. A round settles the relaxation, hardens it to a roster, and polishes that."""

from collections.abc import Callable

from rlgdm.engine.state import better

from .editor import Editor, Found, Polish
from .kernels.mixture import Mixture
from .relaxation import Relaxation, Temper

# How far through a round each phase ends. Hardness is a share of the instance's scale.
SETTLED, HARDENED, COLLAPSED = 0.2, 0.87, 0.95
SOFTEST, HARD, HARDEST = 0.0005, 0.07, 4.0
FIRST_SWEEPS, FIRST_SHARE = 100, 0.04  # of the first round, which is for an early roster
GROWTH, MOST_SWEEPS = 8, 4_000  # of later rounds
STEPS = 100  # the fewest kernel calls in a round
LEAST_WORK = 20_000  # of a kernel call, beside which Python's own is small
SHORT_WORK = 2  # after a long round, over its own
ROUNDING_SWEEPS = 2
AMPLE_SWEEPS = 2_500  # with time for so many, a search can afford variety and wide bands
STIFFNESSES, FOLLOWS = (0.015, 0.06), (0.7, 1.1)  # the ranges of that variety


def hardness_at(done: float) -> float:
    if done < SETTLED:
        return 0.0
    if done < HARDENED:
        return float(SOFTEST * (HARD / SOFTEST) ** ((done - SETTLED) / (HARDENED - SETTLED)))
    return float(HARD * (HARDEST / HARD) ** ((done - HARDENED) / (COLLAPSED - HARDENED)))


class Rounds:
    """Hands every roster that it meets to `keep`."""

    def __init__(
        self, editor: Editor, relaxation: Relaxation, keep: Callable[[Found], None]
    ) -> None:
        self._editor, self._relaxation, self._keep = editor, relaxation, keep
        instance = editor.instance
        self._swept = float(instance.staff * instance.days * (2 * instance.shifts + 40))  # a guess
        self.finished = self.settlings = 0  # rounds, and those that have settled
        self.done = 0.0  # the share of this one
        self.work = 0.0  # that this one is to take, once it is planned
        self.settled: Mixture | None = None  # as it was before the last hardening
        self._sweeps, self._rounded_at = FIRST_SWEEPS, 0
        self._short_work = 0.0  # still owed to short rounds
        self._temper, self._last = Temper(), False
        self._best: Found | None = None  # of this round
        self._polish: Polish | None = None

    @property
    def sweep_work(self) -> float:
        return self._swept / (self._relaxation.sweeps + 1)

    def is_ample(self, work: float) -> bool:
        return work > AMPLE_SWEEPS * self.sweep_work

    def _begin(self, left: float) -> None:
        self.work, uniform = self._plan(left), self._editor.generator.uniform
        self._last = self.work >= left
        varied = Temper(uniform(*STIFFNESSES), uniform(*FOLLOWS))
        self._temper = varied if self.finished and self.is_ample(left) else Temper()

    def _plan(self, left: float) -> float:
        """Rounds grow, up to a length at which more of them pay better. None is left half done.

        Long ones keep making the same choices where the relaxation misleads. So with time to
        spare, each is followed by many short ones.
        """
        sweeps = FIRST_SWEEPS if self._short_work > 0 else self._sweeps
        work = max(sweeps * self.sweep_work, STEPS * LEAST_WORK)
        if self._short_work > 0:
            self._short_work -= work
            return min(work, left)
        if not self.finished:
            return min(work, max(FIRST_SHARE * left, work / 5))
        if left < GROWTH * work:
            work = max(MOST_SWEEPS * self.sweep_work, work)
        if left > (1 + SHORT_WORK) * work and work >= MOST_SWEEPS * self.sweep_work:
            self._short_work = SHORT_WORK * work
        return left / max(round(left / work), 1)

    def restart(self) -> None:
        if self.settled:
            self._relaxation.restore(self.settled)
        self.finished, self.done, self.work = self.finished + 1, 0.0, 0.0
        self._best = self._polish = None
        self._sweeps = min(self._sweeps * GROWTH, MOST_SWEEPS)

    def soften(self, share: float) -> None:
        self.done, self._polish = max(self.done - share, min(self.done, SETTLED)), None

    def advance(self, work: int, left: float, pace: float, wide: bool) -> None:
        """Do about `work`, of the `left` that the run still has, at `pace` times the schedule's."""
        editor, end = self._editor, self._editor.work + work
        while (began := editor.work) < end:
            left = max(left, end - began)
            if not self.work:
                self._begin(left)
            if self._last:  # the run's speed is only an estimate, so follow it to the end
                self.work = left / (1 - self.done)
            rate = max(pace / self.work, (1 - self.done) / left)
            step = int(min(end - began, max(1 / rate / STEPS, LEAST_WORK)))
            if self._polish:
                shares = ((self.done + s * rate - COLLAPSED) / (1 - COLLAPSED) for s in (0, step))
                self._keep(self._polish.advance(step, *shares))
            else:
                self._sweep(step, wide)
            left -= editor.work - began
            self._move_to(self.done + (editor.work - began) * rate)

    def _sweep(self, work: int, wide: bool) -> None:
        relaxation, began = self._relaxation, self._editor.work
        relaxation.sweep(work, hardness_at(min(self.done, COLLAPSED)), self._temper, wide)
        self._swept += self._editor.work - began
        if self.done > HARDENED / 2 and relaxation.sweeps >= self._rounded_at + ROUNDING_SWEEPS:
            self._round()

    def _round(self) -> Found:
        self._rounded_at, found = self._relaxation.sweeps, self._relaxation.rounded()
        self._best = better(self._best or found, found)
        self._keep(found)
        return self._best

    def _move_to(self, done: float) -> None:
        if self.done < SETTLED <= done:
            self.settled, self.settlings = self._relaxation.saved(), self.settlings + 1
        if done >= COLLAPSED and not self._polish:
            self._polish, done = Polish(self._editor, self._round().lines), COLLAPSED
        self.done = done
        if done >= 1:
            self.restart()
