"""The search under every rule: rounds that tune a dispatching rule, then anneal its schedule."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Indices
from rlgdm.engine.state import Seat, better
from rlgdm.model.graph import Kind
from rlgdm.problems.compiled import seeded

from .kernels.anneal import Heat, anneal, begin, new_trail
from .kernels.bookings import new_bookings
from .kernels.rebuild import new_ruin, rebuild
from .timetable import Leaning, Schedule, Timetable

# From trials on generated factories. Costs are those of one job that is a mean duration late.
TUNING = 0.3  # of a round
HOT, COLD, HOPE = 0.6, 0.03, 0.5
FIRST_GUIDE, LAST_GUIDE = 0.02, 0.003
PENALTIES = 30.0, 1e5  # for missing a pin by that long; it rises while one is missed
ROUND_WORK = 60_000  # times the tasks squared, if the run is that long
RULE_TRIES = 60  # before single jobs are favoured
WARMTH = {Kind.PERTURB: 2.0, Kind.INTENSIFY: 0.5}


class Round(NamedTuple):
    """Threads share the first, which in a large shop is the only one."""

    number: int
    leaning: Leaning
    tuned: Schedule  # what the leaning gives
    now: Schedule


class Annealing:
    def __init__(self, timetable: Timetable, start: Schedule, seat: Seat) -> None:
        self._timetable, self._generator = timetable, seat.generator
        self._instance, self._rng = timetable.instance, seeded(seat.generator)
        tables, first = timetable.tables, timetable.instance.first
        self._trail, self._books = new_trail(tables), new_bookings(tables)
        self._ruin = new_ruin(self._instance.count)
        self.best, self._penalty = better(first, start), PENALTIES[0]
        self.news = Round(0, timetable.usual_leaning(), first, self.best)
        self._done, self._tries = TUNING * (self.best is not first), 0

    @property
    def settled(self) -> bool:
        return self._done >= TUNING

    def kinds(self, progress: float) -> list[Kind]:
        """The first is the rule's choice."""
        if not self.settled:
            return [Kind.DENOISE, Kind.FOCUS]
        early = Kind.PROPOSE if self._done < 2 * TUNING else Kind.FOCUS
        return [Kind.DENOISE, early, Kind.PERTURB, Kind.INTENSIFY]

    def _varied(self, leaning: Leaning) -> Leaning:
        generator, count = self._generator, len(self._instance.rules.orders)
        if self._tries > RULE_TRIES and generator.random() < 0.7:
            jobs = np.zeros(count) if leaning.jobs is None else leaning.jobs.copy()
            jobs[generator.integers(count, size=3)] += generator.normal(0, 0.5, 3)
            return leaning._replace(jobs=jobs)
        factors = np.exp(generator.normal(0, 0.1 if generator.random() < 0.5 else 0.6, 5))
        return Leaning._make([*(np.array(leaning[:5]) * factors).clip(0, 1e3), leaning.jobs])

    def _tune(self) -> None:
        leaning, self._tries = self._varied(self.news.leaning), self._tries + 1
        found = self._timetable.dispatch(leaning)
        if found.score <= self.news.tuned.score:
            self.news = Round(self.news.number, leaning, found, better(self.news.now, found))

    def _start_again(self) -> None:
        jobs = self._generator.normal(0, 1, len(self._instance.rules.orders))
        leaning = self._timetable.usual_leaning()._replace(jobs=jobs)
        found = self._timetable.dispatch(leaning)
        self.news, self._done = Round(self.news.number + 1, leaning, found, found), 0.0

    def _heat(self, kind: Kind) -> Heat:
        tick, cooled = self._instance.tick_cost, max(self._done - TUNING, 0) / (1 - TUNING)
        unit = tick * self._instance.mean_time
        temperature = unit * HOT * (COLD / HOT) ** cooled * WARMTH.get(kind, 1.0)
        guide = tick * FIRST_GUIDE * (LAST_GUIDE / FIRST_GUIDE) ** cooled
        return Heat(temperature, guide, tick * self._penalty, unit * HOPE)

    def _costly(self) -> Indices:
        """The tasks of the line's jobs that break a rule, or else that are late or end last."""
        instance, line = self._instance, self._timetable.line
        broken = np.flatnonzero(line.excess).tolist()
        causes = [*broken, *(each for task in broken for each in instance.predecessors(task))]
        jobs = instance.job[causes or (line.late > 0) | (line.end == line.end.max())]
        tasks = instance.free[np.isin(instance.job[instance.free], jobs)]
        return tasks if len(tasks) else instance.free

    def _anneal(self, kind: Kind, work: int) -> None:
        timetable, trail, now, heat = self._timetable, self._trail, self.news.now, self._heat(kind)
        tables, line = timetable.tables, timetable.line
        violated = timetable.repaired(now.order, now.mode, now.start, now.end).score.violation
        self._penalty = float(np.clip(self._penalty * (1.3 if violated else 0.98), *PENALTIES))
        focused = kind == Kind.FOCUS or (violated and self._generator.random() < 0.7)
        tasks = self._costly() if focused else self._instance.free
        timetable.work += rebuild(
            tables, line, self._books, self._ruin, heat, tasks, work // 2, self._rng
        )
        timetable.sort_by_time()
        begin(tables, line, trail, heat)
        timetable.work += anneal(tables, line, trail, heat, tasks, work // 2, self._rng)
        self.news = self.news._replace(now=timetable.shifted(line.order, line.mode))
        self.best = better(self.best, timetable.shifted(trail.best_order, trail.best_mode))

    def advance(self, kind: Kind, work: int, progress: float, run_work: float) -> None:
        longest, left = ROUND_WORK * self._instance.count**2, progress * run_work
        if self._done >= 1 and left > longest / 2:
            self._start_again()
        if kind == Kind.PROPOSE or (kind == Kind.DENOISE and not self.settled):
            end = self._timetable.work + work
            while self._timetable.work < end:
                self._tune()
        elif len(self._instance.free):
            self._anneal(kind, work)
        self.best = better(self.best, self.news.now)
        self._done = min(self._done + work * max(1 / longest, (1 - self._done) / left), 1)

    def adopt(self, news: Sequence[Round]) -> None:
        for other in news:
            if other.number == self.news.number == 0:
                tuned = other if other.tuned.score < self.news.tuned.score else self.news
                self.news = tuned._replace(now=better(self.news.now, other.now))
