"""The search under every rule: tune a dispatching rule, then anneal its schedule."""

import json
import os
from collections.abc import Sequence

import numpy as np

from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Seat
from rlgdm.model.graph import Kind
from rlgdm.problems.compiled import seeded

from .kernels.anneal import Heat, anneal, begin, new_trail
from .timetable import Leaning, Schedule, Timetable, better

P = dict(tune=0.15, hot=0.3, cold=0.02, guide=0.03, guide_end=0.01, hope=1.0, o0=.2, o1=.5, o2=.5, o3=.3, o4=.3, o5=.15, o6=.3, js=0.5, jn=3, pj=0.7, rounds=3000, share=1)
P.update(json.loads(os.environ.get("P", "{}")))


class Annealing:
    def __init__(self, timetable: Timetable, start: Schedule, seat: Seat) -> None:
        self._timetable, self._generator, self._rng = timetable, seat.generator, seeded(seat.generator)
        self._trail, self.best, self._now = new_trail(timetable.tables), start, start
        instance = timetable.instance
        self._leaning = timetable.usual_taste()._replace(jobs=np.zeros(len(instance.rules.orders)))
        self._tuned, self.news, self.children = instance.first, None, 0
        self._done = 0.0

    def _tune(self) -> None:
        generator, leaning = self._generator, self._leaning
        if generator.random() < P["pj"] and self.children > 60:
            jobs = leaning.jobs.copy()
            jobs[generator.integers(len(jobs), size=P["jn"])] += generator.normal(0, P["js"], P["jn"])
            leaning = leaning._replace(jobs=jobs)
        else:
            factors = np.exp(generator.normal(0, generator.choice([.1, .6]), 5))
            leaning = Leaning(*(np.array(leaning[:5]) * factors).tolist(), leaning.jobs)
        found = self._timetable.dispatch(leaning)
        self.children += 1
        if found.score <= self._tuned.score:
            self._leaning, self._tuned = leaning, found
            self._now = self.best = better(self.best, found)

    def advance(self, kind: Kind, work: int, progress: float, burst: Burst) -> None:
        timetable, trail = self._timetable, self._trail
        instance, line, end = timetable.instance, timetable.line, timetable.work + work
        if progress > 1 - P["tune"] and self.children < instance.count**2 / 20:
            while timetable.work < end:
                self._tune()
            return
        longest = P["rounds"] * instance.count**2 * 30
        if self._done >= 1 and progress * burst.run_work > longest / 2:
            self._done = 0.0
        self._done = done = min(self._done + max(work / longest, (1 - self._done) * work / (progress * burst.run_work)), 1)
        unit = instance.tick_cost * instance.mean_time
        heat = Heat(
            unit * P["hot"] * (P["cold"] / P["hot"]) ** done,
            instance.tick_cost * P["guide"] * (P["guide_end"] / P["guide"]) ** done,
            instance.tick_cost * 30.0,
            unit * P["hope"],
            np.array([P[f"o{i}"] for i in range(7)], float),
        )
        now = self._now
        line.order[:] = now.order[np.argsort(now.start[now.order], kind="stable")]
        line.mode[:] = now.mode
        begin(timetable.tables, line, trail, heat)
        timetable.work += anneal(timetable.tables, line, trail, heat, instance.free, work, self._rng)
        self._now = timetable.shifted(line.order, line.mode)
        self.best = better(self.best, timetable.shifted(trail.best_order, trail.best_mode))
        self.news = self._now

    def adopt(self, news: Sequence[Schedule | None]) -> None:
        for each in news:
            if each and P["share"]:
                self._now = better(self._now, each)
