"""Costs that no schedule is below, from single jobs, single machines, and all the work at once."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Ints

from .kernels.layout import FREE, MILESTONE, Tables

PRICE_STEPS, PRICE_WORK = 150, 1_500_000  # at most; the second counts modes


class Paths(NamedTuple):
    """Lower bounds by task."""

    head: Ints
    end: Ints
    tail: Ints  # from its end to that of the schedule


def tails(tables: Tables, sequence: list[int]) -> Ints:
    arcs, tail = tables.predecessors, [0] * len(sequence)
    first, earlier, wait = arcs.first.tolist(), arcs.task.tolist(), tables.wait.tolist()
    time, role = tables.modes.least.tolist(), tables.role.tolist()
    for task in reversed(sequence):
        for each in earlier[first[task] : first[task + 1]] if role[task] != MILESTONE else ():
            tail[each] = max(tail[each], wait[each] + time[task] + tail[task])
    return np.array(tail)


def preemptive(tasks: list[tuple[int, int, int]]) -> int:
    """Jackson's bound for one machine, from each task's head, time and tail."""
    queue: list[tuple[int, int]] = []
    bound = now = 0
    for head, time, tail in [*sorted(tasks), (2**63, 0, 0)]:
        while queue and now < head:
            urgency, left = heapq.heappop(queue)
            run = min(left, head - now)
            now += run
            if run < left:
                heapq.heappush(queue, (urgency, left - run))
            else:
                bound = max(bound, now - urgency)
        now = head
        heapq.heappush(queue, (-tail, time))
    return bound


def _one_machine(tables: Tables, paths: Paths) -> int:
    modes = tables.modes
    tied = np.flatnonzero((np.diff(modes.first) == 1) & (tables.role == FREE))
    lines: list[list[tuple[int, int, int]]] = [[] for _ in modes.room]
    columns = paths.head[tied], modes.time[modes.first[tied]], paths.tail[tied]
    rows = zip(*(column.tolist() for column in columns), strict=True)
    for machine, row in zip(modes.machine[modes.first[tied]].tolist(), rows, strict=True):
        lines[machine].append(row)
    return max(map(preemptive, lines))


def _one_pool(tables: Tables, paths: Paths) -> float:
    pools, shortest, bound = tables.pools, tables.modes.least, 0.0
    task = np.repeat(np.arange(len(shortest)), np.diff(pools.first_need))
    busy = (tables.role[task] == FREE) & (shortest[task] > 0)
    for pool, units in enumerate(np.diff(pools.first_unit)):
        if (needs := busy & (pools.need_pool == pool)).any():
            work = shortest[task[needs]].astype(float) @ pools.need_units[needs]
            idle = paths.head[task[needs]].min() + paths.tail[task[needs]].min()
            bound = max(bound, idle + work / units)
    return bound


def workload(tables: Tables, paths: Paths, least: int) -> tuple[float, Floats]:
    """A bound from pricing the machines' time, and those prices, which average 1.

    At any prices, the work costs no more than all the time that the machines have for it.
    """
    modes, machines = tables.modes, len(tables.modes.room) - 1
    time = np.where(tables.role[modes.task] == FREE, modes.time, 0).astype(float)
    machine, task, first = (
        each.astype(np.intp) for each in (modes.machine, modes.task, modes.first)
    )
    head, tail = np.full((2, machines), float(least))
    np.minimum.at(head, machine, paths.head[task].astype(float))
    np.minimum.at(tail, machine, paths.tail[task].astype(float))
    idle, prices, best = np.minimum(head + tail, least), np.ones(machines), (0.0, np.ones(machines))
    steps = min(PRICE_STEPS, PRICE_WORK // len(time) + 1) if len(time) >= len(first) else 1
    for step in range(steps):
        dear = prices[machine] * time
        cheapest = np.minimum.reduceat(dear, first[:-1])
        bound = (cheapest.sum() + prices @ idle) / machines
        if bound > best[0]:
            best = bound, prices
        # Near ties share a task, or equal machines would pass all their work to and fro.
        share = np.exp((cheapest[task] - dear) / (cheapest[task] * 0.1 / (1 + step / 20) + 1e-9))
        share /= np.add.reduceat(share, first[:-1])[task]
        load = np.bincount(machine, share * time, machines) + idle
        prices = prices * np.exp((load / (bound or 1) - 1).clip(-1, 1) * 0.3 / (1 + step / 20))
        prices /= prices.mean()
    return best


def lower_bound(tables: Tables, paths: Paths) -> tuple[int, float, Floats]:
    """On the makespan, in ticks, and on the cost. Also the machines' prices."""
    free = tables.role == FREE
    makespan = int(max(paths.end.max(), (paths.end + paths.tail)[free].max(initial=0), 0))
    makespan = max(makespan, _one_machine(tables, paths))
    priced, prices = workload(tables, paths, makespan)
    shared = max(priced, _one_pool(tables, paths))
    makespan = max(makespan, math.ceil(shared * (1 - 1e-12)))
    tardiness = float(tables.weight @ np.maximum(paths.end - tables.due, 0))
    return makespan, tables.makespan_weight * makespan + tardiness, prices
