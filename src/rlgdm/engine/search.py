"""Runs the workers, reports their progress, and takes the best plan."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from rlgdm.model.model import Model
from rlgdm.model.weights import Sizes
from rlgdm.records import Record

from .clock import Burst, Clock
from .controllers import Controller
from .state import Score, Seat, Starter
from .worker import Board, Step, Worker

REPORT_SECONDS = 0.05


class Progress(NamedTuple):
    seconds: float
    done: float  # the share of the limit that has passed
    cost: float | None  # of the best feasible plan so far


Callback = Callable[[Progress], bool | None]  # returns True to stop the run


@dataclass(frozen=True)
class Statistics:
    """What the controller did, over all threads."""

    history: list[Step] = field(default_factory=list, repr=False)  # in order of time
    departures: int = 0  # steps on which it chose otherwise than the rule would have
    deciding: float = 0.0  # seconds spent observing and choosing, as a mean over threads
    repaired: bool = False  # whether the search's best plan broke a rule before the final repair

    @property
    def steps(self) -> int:
        return len(self.history)

    @property
    def choices(self) -> dict[str, int]:
        """By kind of action."""
        return dict(Counter(step.kind for step in self.history))


class Outcome(NamedTuple):
    plan: Any
    score: Score
    proven: bool
    statistics: Statistics
    bound: float | None
    reasons: list[str]
    alternatives: list[Record]


class _OneBlasThread:
    """BLAS threads would compete with the search. The limit lifts when the last run ends."""

    def __init__(self) -> None:
        self._lock, self._runs, self._limit = threading.Lock(), 0, ExitStack()
        self._libraries = ThreadpoolController()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if self._runs == 0:
                self._limit.enter_context(self._libraries.limit(limits=1, user_api="blas"))
            self._runs += 1
        try:
            yield
        finally:
            with self._lock:
                self._runs -= 1
                if self._runs == 0:
                    self._limit.close()


one_blas_thread = cache(_OneBlasThread)


def rehearse(start: Starter) -> None:
    """Take every action of a small problem once, so that its kernels are compiled or loaded."""
    one_blas_thread()
    generator = np.random.default_rng(0)
    state = start(Seat(0, 1, generator, Model.untrained(Sizes(), generator)))
    burst = Burst.untimed()
    observation = state.observe(burst)
    observation.levels()
    for action in observation.actions:
        state.apply(action, burst)
    state.repair()


def search(
    start: Starter,
    controller: Callable[[Seat], Controller],
    model: Model,
    clock: Clock,
    threads: int,
    seed: int,
    callback: Callback | None = None,
) -> Outcome:
    board = Board(threads, in_step=clock.seconds is None)
    workers: dict[int, Worker] = {}

    def work(seat: Seat) -> None:
        try:
            if seat.index and clock.seconds and not clock.progress(0):
                return  # too late to be of use
            workers[seat.index] = Worker(seat, start(seat), controller(seat), clock)
            workers[seat.index].run(board)
        finally:
            board.leave()

    def progress() -> Progress:
        costs = [each.score.cost for each in board.offers if each and not each.score.violation]
        step = workers[0].step if 0 in workers else 0
        return Progress(clock.elapsed(), 1 - clock.progress(step), min(costs, default=None))

    generators = enumerate(np.random.default_rng(seed).spawn(threads))
    with one_blas_thread()(), ThreadPoolExecutor(threads, "rlgdm") as pool:
        try:
            tasks = [pool.submit(work, Seat(i, threads, each, model)) for i, each in generators]
            running = True
            while running:
                finished, unfinished = wait(tasks, REPORT_SECONDS, FIRST_EXCEPTION)
                for task in finished:
                    task.result()
                if callback and callback(progress()):
                    clock.stopped.set()
                running = bool(unfinished)
        finally:
            clock.stopped.set()
            board.leave()
    return _outcome([workers[index] for index in sorted(workers)])


def _outcome(workers: list[Worker]) -> Outcome:
    best = min((worker.state for worker in workers), key=lambda state: state.offer().score)
    statistics = Statistics(
        history=sorted(
            (step for worker in workers for step in worker.history), key=lambda step: step.seconds
        ),
        departures=sum(worker.departures for worker in workers),
        deciding=sum(worker.pace.deciding for worker in workers) / len(workers),
        repaired=bool(best.offer().score.violation),
    )
    offers = [worker.state.offer() for worker in workers]
    bound = max((offer.bound for offer in offers if offer.bound is not None), default=None)
    reasons = [reason for offer in offers for reason in offer.reasons]
    plan, proven = best.repair(), any(offer.proven for offer in offers)
    offer = best.offer()
    return Outcome(plan, offer.score, proven, statistics, bound, reasons, offer.others())
