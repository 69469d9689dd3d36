"""The search where only longest paths matter: tabu search from points between elite schedules."""

import json
import os
from collections.abc import Sequence

import numpy as np

from rlgdm.arrays import Indices
from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Seat
from rlgdm.model.graph import Kind
from rlgdm.problems.compiled import seeded

from .elites import Elite, Elites, elite
from .kernels.graph import load, new_graph
from .kernels.layout import NEVER, Chains
from .kernels.tabu import BEST, MAKESPAN, STEP, WORK, Style, new_memory, tabu_search
from .timetable import Schedule, Timetable, better

P = dict(tenure=4, mt=8, regret=0.3, pat=20, size=0.6, close=0.3, extra=0.0, extra2=1.0, blend=0, lam=0.5, noise=0.0, tj=0.0, most=24)
P.update(json.loads(os.environ.get("P", "{}")))


class Relinking:
    def __init__(
        self, timetable: Timetable, chains: Chains, scale: int, start: Schedule, seat: Seat
    ) -> None:
        self._timetable, self._chains, self._scale = timetable, chains, scale
        self._generator, self._rng, self._threads = seat.generator, seeded(seat.generator), seat.threads
        self._graph, self._memory = new_graph(chains), new_memory(chains)
        self._machine = chains.modes.machine.astype(np.int64)
        self._elites, self._heard = Elites(), dict[int, int]()
        self.best = start
        self.news: tuple[tuple[int, Elite], ...] = ()
        instance = timetable.instance
        target = (instance.least_makespan + 1) * scale - 1
        self._style = Style(float(P["tenure"]+P["tj"]*len(chains.lasts)/instance.machines), float(P["mt"]), float(P["regret"]), int(P["pat"] * instance.count), target, float(P["extra"]), float(P["extra2"]))
        self._size, self._progress, self._seat, self.children = 2, 1.0, seat.index, 0
        self._begin(start.order, start.mode)

    def _begin(self, order: Indices, mode: Indices) -> None:
        graph, counts = self._graph, self._memory.counts
        graph.order[:], graph.mode[:] = order, mode
        counts[MAKESPAN], counts[BEST] = load(self._chains, graph), 2 * NEVER
        counts[STEP] += 1_000  # so that nothing is tabu

    def _fresh(self) -> Schedule:
        timetable, generator = self._timetable, self._generator
        jobs = generator.normal(0, 1, len(timetable.instance.rules.orders))
        return timetable.dispatch(timetable.usual_taste()._replace(jobs=jobs))

    def _between(self, one: Schedule, other: Schedule, share: float) -> tuple[Indices, Indices]:
        """Blending start times keeps every order on which the two agree."""
        generator, instance = self._generator, self._timetable.instance
        if P["blend"] == 1:
            share = np.clip(share + generator.uniform(-.5, .5, len(instance.rules.orders)), 0, 1)[instance.job]
        if P["blend"] == 2:
            cut = generator.uniform(.25, .75) * one.end.max()
            keys = np.where(one.start < cut, one.start - 1e9, other.start)
            return one.order[np.argsort(keys[one.order], kind="stable")], np.where(one.start < cut, one.mode, other.mode)
        keys = (1 - share) * one.start + share * other.start
        if P["noise"]:
            keys += generator.normal(0, P["noise"] * instance.mean_time, len(instance.rules.orders))[instance.job]
        order = one.order[np.argsort(keys[one.order], kind="stable")]
        return order, np.where(generator.random(len(keys)) < share, other.mode, one.mode)

    def _breed(self, kind: Kind) -> None:
        members = self._elites.members
        if len(members) < self._size - self._threads + 1 or len(members) < 2:
            fresh = self._fresh()
            self._begin(fresh.order, fresh.mode)
        else:
            one, other = (members[i].schedule for i in self._generator.permutation(len(members))[:2])
            self._begin(*self._between(one, other, P["lam"]))

    def _admit(self, new: Elite) -> None:
        self._elites.admit(new, self._size, P["close"] * self._progress)

    def _found(self) -> Schedule:
        found = self._timetable.shifted(self._memory.best_order, self._memory.best_mode)
        self.best = better(self.best, found)
        return found

    def advance(self, kind: Kind, work: int, progress: float, burst: Burst) -> None:
        timetable, counts = self._timetable, self._memory.counts
        child = self._style.patience * 2 * (timetable.instance.count + 300)
        children = burst.run_work * self._threads / child
        self._size = int(np.clip(round(P["size"] * children**0.5), 2, P["most"]))
        self._progress, end = progress, timetable.work + work
        while timetable.work < end:
            counts[WORK] = 0
            ended = tabu_search(
                self._chains, self._graph, self._memory, self._style, end - timetable.work, self._rng
            )
            timetable.work += int(counts[WORK])
            if ended:
                new = elite(self._found(), self._machine)
                self.children += 1
                self.news = (*self.news[-40:], (self.children, new))
                self._admit(new)
                if counts[BEST] <= self._style.target:
                    return
                self._breed(kind)
            elif counts[BEST] // self._scale < self.best.end.max():
                self._found()

    def adopt(self, news: Sequence[tuple[tuple[int, Elite], ...]]) -> None:
        for thread, rows in enumerate(news):
            for number, each in rows:
                if number > self._heard.get(thread, 0):
                    self._heard[thread] = number
                    self._admit(each)
