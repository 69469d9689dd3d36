"""One thread's reverse diffusion: observe, choose, apply, share."""

import threading
import time
from contextlib import suppress
from typing import NamedTuple

from rlgdm.model.graph import Situation

from .clock import Clock, Pace
from .controllers import Controller
from .state import Offer, Seat, State


class Step(NamedTuple):
    """One choice of the controller, and where it led."""

    seconds: float  # on the run's clock, when its burst ended
    thread: int
    kind: str  # of action
    depth: float  # the level acted on, from 0 at the top of the stack to 1 at its foot
    cost: float | None  # of the thread's best plan by then, if that is feasible


class Board:
    """Where threads post their offers. In step, they all post and then all read."""

    def __init__(self, threads: int, in_step: bool) -> None:
        self.offers: list[Offer | None] = [None] * threads
        self._barrier = threading.Barrier(threads) if in_step and threads > 1 else None

    def _wait(self) -> None:
        if self._barrier:
            with suppress(threading.BrokenBarrierError):
                self._barrier.wait()

    def exchange(self, index: int, offer: Offer) -> list[Offer]:
        self.offers[index] = offer
        self._wait()
        others = [each for seat, each in enumerate(self.offers) if each and seat != index]
        self._wait()
        return others

    def leave(self) -> None:
        if self._barrier:
            self._barrier.abort()


class Worker:
    def __init__(self, seat: Seat, state: State, controller: Controller, clock: Clock) -> None:
        self.seat, self.state, self.controller, self.clock = seat, state, controller, clock
        self.pace = Pace(clock, seat.threads, state.natural_work)
        self.step = self.departures = 0
        self.history: list[Step] = []
        self._improved_at = 1.0

    def run(self, board: Board) -> None:
        while True:
            offer = self.state.offer()
            others = board.exchange(self.seat.index, offer)
            self.state.adopt(others)
            proven = any(each.proven for each in (offer, *others))
            if proven or self.clock.stopped.is_set() or self.clock.progress(self.step) == 0:
                return
            self.take_step()

    def take_step(self) -> None:
        # Processor time, so that a wait for the GIL or a busy machine is not blamed on deciding.
        began = time.thread_time()
        burst, before = self.pace.burst(self.step), self.state.offer().score
        observation = self.state.observe(burst)._replace(hurried=self.pace.is_hurried(burst))
        situation = Situation(
            burst.progress,
            stall=self._improved_at - burst.progress,
            violation=before.violation,
            settled=observation.settled,
            best_promise=max(action.traits.promise for action in observation.actions),
        )
        choice = self.controller.choose(observation, situation)
        deciding, decided = time.thread_time() - began, time.perf_counter()

        self.state.apply(observation.actions[choice], burst)

        self.pace.record(burst, deciding, time.perf_counter() - decided)
        self.step += 1
        after, progress = self.state.offer().score, self.clock.progress(self.step)
        self.controller.update(before, after, burst.progress - progress)
        if after < before:
            self._improved_at = progress
        traits, cost = observation.actions[choice].traits, None if after.violation else after.cost
        kind, depth = traits.kind.name.lower(), float(traits.depth)
        self.history.append(Step(self.clock.elapsed(), self.seat.index, kind, depth, cost))
        self.departures += choice != observation.advice
