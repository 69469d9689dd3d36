"""What the threads share: the tables, the bounds, and the way back to the user's ids."""

import numpy as np

from rlgdm.arrays import Floats

from .bounds import Paths, lower_bound, tails
from .data import ShopPlan
from .earliest import earliest
from .kernels.layout import FREE, MILESTONE, PINNED
from .rules import Rules
from .tables import chains_of, tables_of, windows_of
from .ticks import Ticks
from .timetable import Schedule, Timetable

PIN_PRIORITY = 1_000  # over the mean, for the tasks that lead to a pin


class Instance:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.ticks, alone = rules, Ticks(rules), earliest(rules)
        ends = [min(each.values()) for each in alone.ends]
        self.tables = tables = tables_of(rules, self.ticks, alone, 2 * max(ends))
        self.count, modes = len(tables.role), tables.modes
        self.machines = len(rules.shop.machines)
        self.sequence = [*rules.sequence, *range(len(rules.tasks), self.count)]
        self.mean_time = float(modes.least.mean()) or 1.0
        self.free = np.flatnonzero(tables.role == FREE).astype(np.uint32)

        for task in range(len(ends), self.count):
            ends.append(max(ends[each] for each in self.predecessors(task)))
        head = self.ticks.of([*alone.ready, *ends[len(alone.ready) :]])
        self.paths = Paths(head, self.ticks.of(ends), tails(tables, self.sequence))
        self.least_makespan, self.bound, prices = lower_bound(tables, self.paths)
        dear = prices[modes.machine] * modes.time
        modes.regret[:] = dear - np.minimum.reduceat(dear, modes.first[:-1])[modes.task]

        self.job = np.array(
            [task.job for task in rules.tasks] + [0] * (self.count - len(rules.tasks))
        )
        due = tables.weight[tables.weight > 0]
        self.tick_cost = tables.makespan_weight + (float(due.mean()) if len(due) else 0.0) or 1.0
        self.latest, self.priority = self._urgency()
        now = int(self.ticks.of(rules.now))
        self.chains = chains_of(tables, now) if rules.shop.is_plain else None
        self.first = self._first_schedule()

    def predecessors(self, task: int) -> list[int]:
        arcs = self.tables.predecessors
        return list(arcs.task[arcs.first[task] : arcs.first[task + 1]].tolist())

    def _urgency(self) -> tuple[Floats, Floats]:
        """Each task's latest start, and the highest priority that waits on it."""
        tables, least, pinned = self.tables, self.tables.modes.least, self.tables.role == PINNED
        deadline = np.where(tables.weight > 0, tables.due, self.least_makespan * 2.0)
        if tables.makespan_weight:
            deadline = deadline.clip(max=self.least_makespan * 2.0)
        deadline = np.where(pinned, tables.release + least, deadline)
        own = (tables.weight + tables.makespan_weight) / self.tick_cost + 1e-3
        priority = np.where(pinned, PIN_PRIORITY, own).tolist()
        arcs, time, wait = tables.predecessors, least.tolist(), tables.wait.tolist()
        first, earlier, milestone = (
            arcs.first.tolist(),
            arcs.task.tolist(),
            tables.role == MILESTONE,
        )
        inherited = np.diff(tables.successors.first).astype(bool) & (tables.weight == 0) & ~pinned
        end = np.where(inherited, np.inf, deadline).tolist()
        for task in reversed(self.sequence):
            for each in earlier[first[task] : first[task + 1]]:
                lag = 0 if milestone[task] else wait[each]
                end[each] = min(end[each], end[task] - time[task] - lag)
                priority[each] = max(priority[each], priority[task])
        return np.array(end) - least, np.array(priority)

    def _first_schedule(self) -> Schedule:
        """Also spells the shifts out to well past its end."""
        calendars, until = self.rules.calendars, 0.0
        while True:
            timetable = Timetable(self)
            schedule = timetable.dispatch(timetable.usual_leaning())
            needed = min(1.5 * self.ticks.unit * schedule.end.max(), calendars.last_shift)
            if not calendars.repeat or needed <= until:
                return timetable.repaired(*schedule[1:])
            until = 1.5 * needed
            windows = windows_of(self.rules, self.ticks, self.tables.modes, until)
            self.tables = self.tables._replace(windows=windows)

    def plan_of(self, schedule: Schedule) -> ShopPlan:
        rules, shop, tables = self.rules, self.rules.shop, self.tables
        start, end = schedule.start, schedule.end
        order = schedule.order[schedule.order < len(rules.tasks)]
        order = order[np.lexsort([tables.role[order] == FREE, end[order], start[order]])]
        columns = (
            order,
            tables.modes.machine[schedule.mode[order]],
            self.ticks.times(start[order]),
            self.ticks.times(end[order]),
        )
        rows = [
            {
                "job": shop.jobs[rules.tasks[task].job].id,
                "step": rules.tasks[task].step,
                "machine": shop.machines[machine].id,
                "start": rules.times.moment(begins),
                "end": rules.times.moment(ends),
            }
            for task, machine, begins, ends in zip(*(c.tolist() for c in columns), strict=True)
        ]
        return ShopPlan.from_dict({"operations": rows})
