"""The search in a plain shop: tabu search from crosses of elite schedules."""

from collections.abc import Sequence

import numpy as np

from rlgdm.arrays import Indices
from rlgdm.engine.state import Seat, better
from rlgdm.model.graph import Kind
from rlgdm.problems.compiled import seeded

from .elites import Elite, Elites, elite
from .flows import in_job_order, is_flow_like
from .kernels.graph import load, new_graph
from .kernels.layout import NEVER, Chains
from .kernels.tabu import BEST, MAKESPAN, STEP, WORK, new_memory, tabu_search
from .timetable import Schedule, Timetable

# From trials on public and generated shops.
PATIENCE = 10  # steps for each task without a better schedule, which end a tabu search
ELITES, MOST_ELITES = 0.5, 24  # the first times the root of the searches that the run has time for
CLOSENESS = 0.3  # of the elites' first spread, at the start
DISPATCHES = 4  # of which a fresh start is the best
SLACKS, SPREADS = (0.05, 0.6), (0.7, 15)  # of those rules, and of their jobs, in mean durations
MIDWAY, CUT, SHIFT = 0.1, 0.6, 0.3  # the odds of each way to cross, and of moving a job afterwards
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
        self._jobs = len(instance.rules.orders)
        self._heard: dict[int, int] = {}
        self.best = better(instance.first, start)
        self.news: Finds = ()
        self._patience = PATIENCE * instance.count
        self._target = (instance.least_makespan + 1) * chains.scale - 1
        self._search_work = 2 * self._patience * (instance.count + 300)
        self._is_flow = is_flow_like(instance)
        if self._is_flow:
            self.best = better(self.best, self._in_job_order(self.best))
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

    def _dispatched(self) -> Schedule:
        """Flow-like shops want their jobs in a firm order, and others by the work that is left."""
        generator, usual = self._generator, self._timetable.usual_leaning()
        slack, spread = (np.exp(generator.uniform(*np.log(span))) for span in (SLACKS, SPREADS))
        jobs = generator.normal(0, slack * spread, self._jobs)
        return self._timetable.dispatch(usual._replace(slack=slack, jobs=jobs))

    def _in_job_order(self, like: Schedule) -> Schedule:
        return in_job_order(self._timetable, self._chains, like, self._search_work, self._rng)

    def _crossed(self, one: Schedule, other: Schedule, midway: float) -> tuple[Indices, Indices]:
        """An order and modes, by mixing start times."""
        generator = self._generator
        if generator.random() < midway:  # which keeps every order on which the two agree
            keys, own = one.start + other.start, generator.random(len(one.mode)) < 0.5
        elif generator.random() < CUT:  # one's beginning and the other's end
            own = one.start < generator.uniform(0.25, 0.75) * one.end.max()
            keys = np.where(own, one.start - NEVER, other.start)
        else:  # half the jobs from each
            own = (generator.random(self._jobs) < 0.5)[self._instance.job]
            keys = np.where(own, one.start, other.start)
        order = one.order[np.argsort(keys[one.order], kind="stable")]
        return order, np.where(own, one.mode, other.mode)

    def _with_a_job_moved(self, order: Indices) -> Indices:
        """All its tasks at once, which tabu search would take many steps to do."""
        moved = self._instance.job[order] == self._generator.integers(self._jobs)
        shift = self._generator.normal(0, len(order) / 5)
        return np.asarray(order[np.argsort(np.arange(len(order)) + moved * shift, kind="stable")])

    def _breed(self, kind: Kind) -> None:
        generator, members = self._generator, self._elites.members
        if not self.settled and kind != Kind.PERTURB:
            fresh = min((self._dispatched() for _ in range(DISPATCHES)), key=lambda s: s.score)
            fresh = self._in_job_order(fresh) if self._is_flow else fresh
            self._begin(fresh.order, fresh.mode)
            return
        parents = [members[index].schedule for index in generator.permutation(len(members))[:2]]
        if kind == Kind.SWITCH:
            parents[generator.integers(len(parents))] = self.best
        midway = 0.5 if kind == Kind.INTENSIFY else MIDWAY
        order, mode = self._crossed(parents[0], parents[-1], midway)
        if kind == Kind.PERTURB or generator.random() < SHIFT:
            order = self._with_a_job_moved(order)
        self._begin(order, mode)

    def _found(self) -> Schedule:
        found = self._timetable.shifted(self._memory.best_order, self._memory.best_mode)
        self.best = better(self.best, found)
        return found

    def _plan_ahead(self, progress: float, run_work: float) -> None:
        searches = run_work * self._threads / self._search_work
        self._size = min(max(round(ELITES * searches**0.5), 2), MOST_ELITES)
        self._closeness = CLOSENESS * progress

    def advance(self, kind: Kind, work: int, progress: float, run_work: float) -> None:
        timetable, counts, end = self._timetable, self._memory.counts, self._timetable.work + work
        self._plan_ahead(progress, run_work)
        while timetable.work < end:
            counts[WORK], limits = 0, (self._patience, self._target, end - timetable.work)
            ended = tabu_search(self._chains, self._graph, self._memory, *limits, self._rng)
            timetable.work += int(counts[WORK])
            if ended:
                new = elite(self._found(), self._machine)
                number = self.news[-1][0] + 1 if self.news else 1
                self.news = (*self.news[-REMEMBERED:], (number, new))
                self._elites.admit(new, self._size, self._closeness)
                if counts[BEST] <= self._target:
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
