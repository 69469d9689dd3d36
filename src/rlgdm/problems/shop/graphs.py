"""What the encoders see: the end of a schedule's critical chain, and its neighbours.

The assignment level gives those operations to machines, and the tour level strings them along each.
At the colouring level a colour is a span of time, and a conflict is one holding up another.
"""

import numpy as np

from rlgdm.arrays import Flags, Ints
from rlgdm.model.graph import NEIGHBOURS, Graph, Level, LevelType
from rlgdm.problems.simple.assignment.graphs import assignment_graph
from rlgdm.problems.simple.colouring.graphs import colouring_graph
from rlgdm.problems.simple.tour.graphs import tour_graph

from .instance import Instance
from .kernels.layout import NO_FAMILY
from .timetable import Schedule

CHAIN, MACHINES = 20, 16  # the most that are shown


class Patch:
    def __init__(self, instance: Instance, schedule: Schedule) -> None:
        self._instance, self.schedule = instance, schedule
        self._machine = instance.tables.modes.machine[schedule.mode].astype(np.int64)
        lines = schedule.order[np.argsort(self._machine[schedule.order], kind="stable")]
        linked = self._machine[lines[1:]] == self._machine[lines[:-1]]
        # On each task's machine; the task itself at either end of the line.
        self.before, self.after = np.tile(np.arange(instance.count), (2, 1))
        self.before[lines[1:][linked]] = lines[:-1][linked]
        self.after[lines[:-1][linked]] = lines[1:][linked]
        self.chain = self._critical_chain()
        self.tasks: Ints = np.union1d(self.chain, [self.before[self.chain], self.after[self.chain]])
        self.critical: Flags = np.isin(self.tasks, self.chain)
        self._graphs: tuple[Graph, Graph, Graph] | None = None

    def _critical_chain(self) -> Ints:
        """Back from the dearest end, through whatever held each task up."""
        tables, end = self._instance.tables, self.schedule.end
        cost = tables.weight * np.maximum(end - tables.due, 0)
        chain = [int(cost.argmax() if cost.any() else end.argmax())]
        while len(chain) < CHAIN:
            causes = {int(self.before[chain[-1]]), *self._instance.predecessors(chain[-1])}
            if not (causes := causes - {chain[-1]}):
                break
            chain.append(max(causes, key=end.__getitem__))
        return np.array(chain)

    def _assignment(self) -> Graph:
        modes, own = self._instance.tables.modes, self._machine[self.tasks]
        shown = np.concatenate([np.arange(modes.first[t], modes.first[t + 1]) for t in self.tasks])
        times = np.full((len(own), self._instance.machines), 2.0 * modes.time[shown].max())
        times[np.searchsorted(self.tasks, modes.task[shown]), modes.machine[shown]] = modes.time[
            shown
        ]
        machines = np.union1d(own, np.unique(modes.machine[shown])[:MACHINES])
        return assignment_graph(times[:, machines], (own[:, None] == machines).astype(float))

    def _all_graphs(self) -> tuple[Graph, Graph, Graph]:
        instance, tasks, setups = self._instance, self.tasks, self._instance.tables.setups
        start, end, own = (
            self.schedule.start[tasks],
            self.schedule.end[tasks],
            np.arange(len(tasks)),
        )
        machine, job = self._machine[tasks], instance.job[tasks]
        gap = np.tanh(np.abs(start - end[:, None]) / (3 * instance.mean_time))
        elsewhere = machine != machine[:, None]

        family = setups.family[tasks].clip(NO_FAMILY, setups.times.shape[1] - 1)
        changes = setups.times[setups.table[machine][:, None], family[:, None], family]
        later = np.searchsorted(tasks, self.after[tasks]).clip(max=len(tasks) - 1)
        successor = np.where(tasks[later] == self.after[tasks], later, own)
        tour = tour_graph(gap + np.tanh(changes / instance.mean_time) + 2 * elsewhere, successor)

        apart = np.where(elsewhere & (job != job[:, None]), np.inf, np.minimum(gap, gap.T))
        np.fill_diagonal(apart, np.inf)
        nearest = apart.argsort()[:, np.arange(NEIGHBOURS) % len(tasks)]
        distance = np.take_along_axis(apart, nearest, 1)
        neighbours = np.where(distance < np.inf, nearest, own[:, None])
        clashes = (distance == 0) & self.critical[:, None] & self.critical[neighbours]
        spans = (start // instance.mean_time).astype(np.int64)
        colouring = colouring_graph(neighbours, spans, clashes, distance.clip(max=1).mean(1))
        return self._assignment(), tour, colouring

    def stack(self, touched: Flags) -> list[Level]:
        """`touched` is by action and by the patch's task."""
        self._graphs = assignment, tour, colouring = self._graphs or self._all_graphs()
        machine, own = self._machine[self.tasks], np.arange(len(self.tasks))
        lines = (np.unique(machine)[:, None] == machine).astype(np.float32)
        tasks, nodes = touched.astype(np.float32), len(assignment.nodes)
        padded = np.pad(tasks, [(0, 0), (0, nodes - len(own))])
        return [
            Level(LevelType.ASSIGNMENT, assignment, np.ones((1, nodes), np.float32), padded),
            Level(LevelType.TOUR, tour, lines, tasks, own),
            Level(
                LevelType.COLOURING, colouring, self.critical[None].astype(np.float32), tasks, own
            ),
        ]
