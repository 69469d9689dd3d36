"""The search in a plain shop: tabu search from crosses of elite schedules."""

import json
import os
from collections.abc import Sequence

import numpy as np

from rlgdm.arrays import Flags, Floats, Indices, Ints
from rlgdm.engine.state import Seat, better
from rlgdm.model.graph import Kind
from rlgdm.problems.compiled import seeded

from .elites import Elite, Elites, elite
from .kernels.graph import load, new_graph
from .kernels.layout import NEVER, Chains
from .kernels.tabu import BEST, MAKESPAN, STEP, WORK, Style, new_memory, tabu_search
from .timetable import Schedule, Timetable

P = dict(
    tenure=7,
    mt=3,
    regret=0.3,
    pat=10,
    size=0.6,
    close=0.3,
    extra=0.25,
    extra2=0.0,
    most=24,
    fn=0.5,
    cut=0.6,
    mid=0.1,
)
P.update(json.loads(os.environ.get("P", "{}")))

REMEMBERED = 40  # of a thread's finds, for the others to catch up on
Finds = tuple[tuple[int, Elite], ...]  # numbered


class Relinking:
    def __init__(self, timetable: Timetable, chains: Chains, start: Schedule, seat: Seat) -> None:
        self._timetable, self._chains, self._threads = timetable, chains, seat.threads
        self._instance = instance = timetable.instance
        self._generator, self._rng = seat.generator, seeded(seat.generator)
        self._graph, self._memory = new_graph(chains), new_memory(chains)
        self._machine = chains.modes.machine.astype(np.int64)
        self._elites, self._size, self._closeness = Elites(), 2, 0.0
        self._heard: dict[int, int] = {}
        self.best = better(instance.first, start)
        self.news: Finds = ()
        target = (instance.least_makespan + 1) * chains.scale - 1
        self._style = Style(
            float(P["tenure"]),
            float(P["mt"]),
            float(P["regret"]),
            int(P["pat"] * instance.count),
            target,
            float(P["extra"]),
            float(P["extra2"]),
        )
        self._begin(self.best.order, self.best.mode)

    @property
    def settled(self) -> bool:
        """Whether the elites are all there, counting those that the threads are at."""
        return len(self._elites.members) >= max(self._size - self._threads + 1, 2)

    def kinds(self, progress: float) -> list[Kind]:
        """The first is the rule's choice."""
        if not self.settled:
            return [Kind.PROPOSE, *[Kind.PERTURB] * bool(self.news)]
        return [Kind.DENOISE, Kind.SWITCH, Kind.INTENSIFY if progress < 0.5 else Kind.PERTURB]

    def _begin(self, order: Indices, mode: Indices) -> None:
        graph, counts = self._graph, self._memory.counts
        graph.order[:], graph.mode[:] = order, mode
        counts[MAKESPAN], counts[BEST] = load(self._chains, graph), 2 * NEVER
        counts[STEP] += len(order) + 100  # so that nothing is tabu

    def _begin_at(self, one: Schedule, other: Schedule, keys: Ints | Floats, own: Flags) -> None:
        """In the order of the keys, with one's modes where `own` and the other's elsewhere."""
        order = one.order[np.argsort(keys[one.order], kind="stable")]
        self._begin(order, np.where(own, one.mode, other.mode))

    def _by_job(self, values: Floats) -> Floats:
        return values[self._instance.job]

    def _breed(self, kind: Kind) -> None:
        generator, jobs = self._generator, len(self._instance.rules.orders)
        parents = [
            self._elites.members[i].schedule
            for i in generator.permutation(len(self._elites.members))[:2]
        ]
        if kind == Kind.SWITCH:
            parents[generator.integers(len(parents))] = self.best
        one, other, draw = parents[0], parents[-1], generator.random()
        if kind == Kind.PERTURB:
            shifts = self._by_job(generator.normal(0, self._instance.mean_time, jobs))
            self._begin_at(one, one, one.start + shifts, shifts > 0)
        elif not self.settled:
            leaning = self._timetable.usual_leaning()._replace(
                jobs=generator.normal(0, P["fn"], jobs)
            )
            fresh = self._timetable.dispatch(leaning)
            self._begin(fresh.order, fresh.mode)
        elif draw < (
            0.5 if kind == Kind.INTENSIFY else P["mid"]
        ):  # midway, which keeps every order on which they agree
            self._begin_at(
                one, other, one.start + other.start, generator.random(len(one.mode)) < 0.5
            )
        elif generator.random() < P["cut"]:  # one's beginning and the other's end
            early = one.start < generator.uniform(0.25, 0.75) * one.end.max()
            self._begin_at(one, other, np.where(early, one.start - NEVER, other.start), early)
        else:  # half the jobs from each
            own = self._by_job(generator.random(jobs)) < 0.5
            self._begin_at(one, other, np.where(own, one.start, other.start), own)

    def _found(self) -> Schedule:
        found = self._timetable.shifted(self._memory.best_order, self._memory.best_mode)
        self.best = better(self.best, found)
        return found

    def _plan_ahead(self, progress: float, run_work: float) -> None:
        search_work = 2 * self._style.patience * (self._instance.count + 300)
        searches = run_work * self._threads / search_work
        self._size = min(max(round(P["size"] * searches**0.5), 2), P["most"])
        self._closeness = P["close"] * progress

    def advance(self, kind: Kind, work: int, progress: float, run_work: float) -> None:
        timetable, counts, end = self._timetable, self._memory.counts, self._timetable.work + work
        self._plan_ahead(progress, run_work)
        while timetable.work < end:
            counts[WORK], left = 0, end - timetable.work
            ended = tabu_search(
                self._chains, self._graph, self._memory, self._style, left, self._rng
            )
            timetable.work += int(counts[WORK])
            if ended:
                new = elite(self._found(), self._machine)
                number = self.news[-1][0] + 1 if self.news else 1
                self.news = (*self.news[-REMEMBERED:], (number, new))
                self._elites.admit(new, self._size, self._closeness)
                if counts[BEST] <= self._style.target:
                    return
                self._breed(kind)
            elif counts[BEST] // self._chains.scale < self.best.end.max():
                self._found()

    def adopt(self, news: Sequence[Finds]) -> None:
        for thread, finds in enumerate(news):
            for number, each in finds:
                if number > self._heard.get(thread, 0):
                    self._heard[thread] = number
                    self._elites.admit(each, self._size, self._closeness)
