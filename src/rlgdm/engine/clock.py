"""Time, which only the engine reads. Families see progress and counted work."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self

# Kernels count work in units of about one inner-loop step: 2 to 3 ns.
SLICE_WORK = 1_200_000  # one kernel call; between calls, Python can stop the search
FIRST_RATE = 3e8  # work a second, assumed until it is measured
BURSTS = 120  # in a run that is long enough
LONGEST_BURST = 0.25  # seconds, so that a long run can be stopped early to some purpose
DECISION_RATIO = 12  # a burst lasts this many decisions for each thread, as they share the GIL
DECIDING, HEAD_START = 0.045, 0.2  # shares of the run: for deciding, and of that in advance


@dataclass
class Clock:
    """A run's limit, in seconds or in steps for each thread."""

    seconds: float | None
    steps: int | None
    started: float = field(default_factory=time.perf_counter)
    stopped: threading.Event = field(default_factory=threading.Event)

    def elapsed(self) -> float:
        return time.perf_counter() - self.started

    @contextmanager
    def paused(self) -> Iterator[None]:
        elapsed = self.elapsed()
        yield
        self.started = time.perf_counter() - elapsed

    def hold_back(self, seconds: float) -> None:
        """End the search that much sooner, for what must follow it."""
        if self.seconds is not None:
            self.seconds = max(self.seconds - seconds, self.seconds / 2)

    def progress(self, step: float) -> float:
        """From 1 at the start to 0 at the limit."""
        if self.seconds is not None:
            return max(1 - self.elapsed() / self.seconds, 0.0)
        return max(1 - step / (self.steps or 1), 0.0)


@dataclass
class Burst:
    """One step's allowance of work."""

    clock: Clock
    step: int
    work: int
    run_work: float  # what this thread can do in the whole run
    progress: float
    spent: int = 0

    @classmethod
    def untimed(cls, work: int = 1) -> Self:
        """A burst outside any run."""
        return cls(Clock(None, 2), step=0, work=work, run_work=2 * work, progress=1.0)

    def slices(self, work: int) -> Iterator[tuple[int, float]]:
        """Cut `work` into kernel calls. Yields each one's work and the run's progress.

        Ends early when the run does.
        """
        count = -(-work // SLICE_WORK)
        for index in range(count):
            progress = self.clock.progress(self.step + index / count)
            if progress == 0 or self.clock.stopped.is_set():
                return
            self.spent += work // count
            yield work // count, progress


class Pace:
    """Sizes one thread's bursts, so that decisions take under a tenth of the run."""

    def __init__(self, clock: Clock, threads: int, natural_work: int) -> None:
        self._clock, self._threads, self._natural = clock, threads, natural_work
        self._work, self._working = FIRST_RATE * 1e-3, 1e-3
        self._decisions, self.deciding = 0, 0.0

    def burst(self, step: int) -> Burst:
        clock = self._clock
        if clock.seconds is None:
            work, run_work = self._natural, float(self._natural * (clock.steps or 1))
        else:
            rate = self._work / self._working
            run_work = rate * clock.seconds
            decision = self.deciding / (self._decisions + 1)  # the first is slow: discount it
            least = min(rate * decision * DECISION_RATIO * self._threads, run_work / 10)
            usual = min(run_work / BURSTS, rate * LONGEST_BURST)
            work = int(max(usual, least, min(self._natural, run_work / 10), 1))
        return Burst(clock, step, work, run_work, clock.progress(step))

    def is_hurried(self, burst: Burst) -> bool:
        seconds, done = self._clock.seconds, 1 - burst.progress
        return seconds is not None and self.deciding > DECIDING * seconds * (done + HEAD_START)

    def record(self, burst: Burst, deciding: float, working: float) -> None:
        self._decisions += 1
        self.deciding += deciding
        if burst.spent:
            self._work += burst.spent
            self._working += working
