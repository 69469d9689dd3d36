"""Compiles a shop's rules to the kernels' arrays."""

import math
from collections import Counter
from collections.abc import Iterable, Sized
from itertools import accumulate, chain, pairwise

import numpy as np

from rlgdm.arrays import Floats, Indices, Ints

from .calendars import Diaries
from .earliest import Earliest
from .kernels import layout
from .kernels.layout import NEVER, Arcs, Chains, Modes, Pools, Setups, Tables, Windows
from .rules import Pairs, Rules
from .ticks import Ticks


def indices(values: Iterable[int]) -> Indices:
    return np.fromiter(values, np.uint32)


def _firsts(lists: Iterable[Sized]) -> Indices:
    return indices(accumulate(map(len, lists), initial=0))


def _arcs(lists: list[list[int]]) -> Arcs:
    return Arcs(_firsts(lists), indices(chain.from_iterable(lists)))


def _matrix(pairs: Pairs, numbers: dict[str, int], size: int) -> Floats:
    """NaN where no row applies. The last row and column are for any two that have no number."""
    rows, columns, exact = np.full(size, np.nan), np.full(size, np.nan), []
    for (first, second), time in pairs.items():
        if first in numbers and second in numbers:
            exact.append((numbers[first], numbers[second], time))
        elif first in numbers and second is None:
            rows[numbers[first]] = time
        elif first is None and second in numbers:
            columns[numbers[second]] = time
    matrix = np.fmax(rows[:, None], columns)
    matrix[np.isnan(matrix)] = pairs.get((None, None), np.nan)
    np.fill_diagonal(matrix[:-1, :-1], np.nan)
    for row, column, time in exact:
        matrix[row, column] = time
    return np.asarray(matrix)


def _setups(rules: Rules, ticks: Ticks, milestones: int) -> Setups:
    families = [task.family for task in rules.tasks]
    initial = [machine.initial_family for machine in rules.shop.machines]
    for machine, (family, _) in rules.changeovers.items():
        initial[machine] = family
    present = dict.fromkeys(name for name in (*families, *initial) if name)
    mentioned = {name for pairs in rules.setups.values() for pair in pairs for name in pair}
    ranked = sorted(present, key=lambda name: name not in mentioned)
    numbers = {name: number for number, name in enumerate(ranked, 1)}
    named = {name: number for name, number in numbers.items() if name in mentioned}
    own = {machine: table for table, machine in enumerate(rules.setups.keys() - {None}, 1)}
    common, *others = (
        _matrix(rules.setups.get(machine, {}), named, len(named) + 2) for machine in (None, *own)
    )
    matrices = [common, *(np.where(np.isnan(each), common, each) for each in others)]
    times = ticks.of(np.nan_to_num(matrices))
    times[:, layout.NO_FAMILY] = times[:, :, layout.NO_FAMILY] = 0
    everything = [*families, *[None] * milestones, *initial, None]
    return Setups(
        bool(times.any()),
        indices(numbers[name] if name else layout.NO_FAMILY for name in everything),
        indices(own.get(machine, 0) for machine in range(len(initial))),
        times,
    )


def _transport(rules: Rules, ticks: Ticks) -> Ints:
    if not any(rules.transports.values()):
        return np.zeros((0, 0), np.int64)
    numbers = {machine.id: number for number, machine in enumerate(rules.shop.machines)}
    return ticks.of(np.nan_to_num(_matrix(rules.transports, numbers, len(numbers) + 1)))


def _modes(rules: Rules, ticks: Ticks, earliest: Earliest, milestones: int) -> Modes:
    """A pinned task has one, as long as its pin."""
    lists = [
        [(slot.machine, 0.0)]
        if (slot := rules.pinned.get(number))
        else [(machine, task.durations[machine]) for machine in earliest.ends[number]]
        for number, task in enumerate(rules.tasks)
    ] + [[(0, 0.0)]] * milestones
    first, machine = _firsts(lists), indices(each for row in lists for each, _ in row)
    time = ticks.of([each for row in lists for _, each in row])
    for number, slot in rules.pinned.items():
        time[first[number]] = ticks.of(slot.end) - ticks.of(slot.start)
    task = np.repeat(np.arange(len(lists), dtype=np.uint32), np.diff(first))
    room = np.r_[0, np.cumsum(np.bincount(machine, minlength=len(rules.shop.machines)) + 2)]
    least = np.minimum.reduceat(time, first[:-1])
    return Modes(first, task, machine, time, least, np.zeros(len(time)), room)


def windows_of(rules: Rules, ticks: Ticks, modes: Modes, until: float) -> Windows:
    """Shifts are spelt out to `until` at least."""
    calendars, numbers = rules.calendars, {Diaries(): layout.ALWAYS_OPEN}
    of_machine = indices(numbers.setdefault(each, len(numbers)) for each in calendars.machines)
    of_mode = of_machine[modes.machine]
    if any(calendars.pools):
        for number, task in enumerate(rules.tasks):
            for mode in range(modes.first[number], modes.first[number + 1]) if task.needs else ():
                diaries = calendars.of(modes.machine[mode], task.needs)
                of_mode[mode] = numbers.setdefault(diaries, len(numbers))
    opens, closes, limits = [], [], []
    for diaries in numbers:
        hours = calendars.hours(diaries, 0, until)
        starts, ends = ticks.of([-math.inf, *hours.opens]), ticks.of([-math.inf, *hours.closes])
        limits.append(max(ends[-1], 0))
        if ends[-1] < NEVER:
            starts, ends = np.r_[starts, limits[-1] + 1], np.r_[ends, NEVER]
        opens.append(starts)
        closes.append(np.where(ends == NEVER, 2 * NEVER, ends))
    first, limit = _firsts(opens)[:-1], np.array(limits, np.int64)
    return Windows(first, limit, np.concatenate(opens), np.concatenate(closes), of_mode, of_machine)


def _pools(rules: Rules, ticks: Ticks, milestones: int) -> Pools:
    pools, machines = rules.shop.pools, len(rules.shop.machines)
    needs = [task.needs for task in rules.tasks] + [{}] * milestones
    changes: list[Counter[int]] = [Counter() for _ in pools]
    for number, slot in rules.pinned.items():
        start, end = ticks.of([max(slot.start, rules.now), max(slot.end, rules.now)]).tolist()
        for pool, units in needs[number].items():
            changes[pool][start] += units
            changes[pool][end] -= units
    holds = [
        [
            (start, end, held)
            for (start, end), held in zip(
                pairwise(sorted(each)), accumulate(map(each.get, sorted(each))), strict=False
            )
            if held
        ]
        for each in changes
    ]
    columns = np.array([*chain.from_iterable(holds)], np.int64).reshape(-1, 3).T
    return Pools(
        _firsts(needs),
        indices(chain.from_iterable(needs)),
        np.fromiter((units for each in needs for units in each.values()), np.int64),
        np.fromiter(accumulate((pool.units for pool in pools), initial=3 * machines), np.int64),
        _firsts(holds).astype(np.int64),
        *(column.copy() for column in columns),
    )


def _floor(rules: Rules, ticks: Ticks, setups: Setups, pools: Pools) -> tuple[Ints, Ints]:
    """The pins still to come, and the floor once the started work is done."""
    machines = len(rules.shop.machines)
    floor = np.full(pools.first_unit[-1], ticks.of(rules.now))
    floor[machines : 2 * machines] = setups.family[-machines - 1 : -1]
    for machine, (_, end) in rules.changeovers.items():
        floor[machine] = max(floor[machine], ticks.of(end))
    lines: list[list[int]] = [[] for _ in range(machines)]
    for number, slot in sorted(rules.pinned.items(), key=lambda each: each[1]):
        if rules.has_started(number):
            floor[slot.machine] = max(floor[slot.machine], ticks.of(slot.end))
            if slot.machine not in rules.changeovers:
                floor[machines + slot.machine] = setups.family[number]
        else:
            lines[slot.machine].append(number)
    floor[2 * machines : 3 * machines] = _firsts(lines)[:-1] + np.arange(machines)
    return np.array([each for line in lines for each in (*line, -1)], np.int64), floor


def _with_milestones(rules: Rules) -> tuple[list[list[int]], dict[int, int]]:
    """Each task's predecessors, and the task that ends each job with a due date.

    Where that could be one of several, a milestone is added after them.
    """
    predecessors, closers = [task.predecessors for task in rules.tasks], {}
    for job, order in enumerate(rules.orders):
        if order.due < math.inf and rules.objective.tardiness:
            # Started work may have ended in any order.
            binding = (task for task in order.tasks if not rules.has_started(task))
            lasts = set(order.tasks).difference(*(predecessors[task] for task in binding))
            if len(lasts) > 1:
                predecessors.append(sorted(lasts))
                lasts = {len(predecessors) - 1}
            closers[job] = lasts.pop()
    return predecessors, closers


def tables_of(rules: Rules, ticks: Ticks, earliest: Earliest, until: float) -> Tables:
    predecessors, closers = _with_milestones(rules)
    tasks, count = rules.tasks, len(predecessors)
    milestones, successors = count - len(tasks), [list[int]() for _ in predecessors]
    for task, earlier in enumerate(predecessors):
        for each in earlier:
            successors[each].append(task)

    role = indices([layout.FREE] * len(tasks) + [layout.MILESTONE] * milestones)
    release = [max(rules.now, rules.orders[task.job].release) for task in tasks] + [0] * milestones
    for task, slot in rules.pinned.items():
        role[task] = layout.STARTED if rules.has_started(task) else layout.PINNED
        release[task] = slot.start
    due, weight = np.full(count, np.inf), np.zeros(count)
    for job, task in closers.items():
        due[task] = rules.orders[job].due
        weight[task] = rules.objective.tardiness * rules.orders[job].priority * ticks.unit
    twins: dict[tuple[str | None, int], int] = {}
    steps = [(rules.shop.jobs[task.job].product, task.step) for task in tasks]

    modes = _modes(rules, ticks, earliest, milestones)
    setups, pools = _setups(rules, ticks, milestones), _pools(rules, ticks, milestones)
    return Tables(
        modes,
        setups,
        _arcs(predecessors),
        _arcs(successors),
        windows_of(rules, ticks, modes, until),
        pools,
        role,
        indices(twins.setdefault(step, len(twins)) for step in steps + [(None, 0)] * milestones),
        ticks.of(release),
        ticks.of([task.wait for task in tasks] + [0] * milestones),
        np.array([task.pausable for task in tasks] + [False] * milestones),
        ticks.of(due),
        weight,
        _transport(rules, ticks),
        *_floor(rules, ticks, setups, pools),
        rules.objective.makespan * ticks.unit,
        int(ticks.of(max([0, *(slot.end for slot in rules.pinned.values())]))),
    )


def chains_of(tables: Tables, now: int) -> Chains:
    """For a plain shop.

    A task of no duration gets one tick, so that every cycle shows in the longest paths. Ticks are
    made so fine that all those add up to less than one of the tables'.
    """
    earlier, later, modes = tables.predecessors, tables.successors, tables.modes
    count, nodes, followers = len(tables.role), len(tables.setups.family), later.task
    before, after = np.full((2, nodes), nodes - 1, np.uint32)
    before[later.task], after[earlier.task] = (
        np.flatnonzero(np.diff(arcs.first)) for arcs in (later, earlier)
    )
    longest = sum(float(each.sum(dtype=float)) for each in (modes.time, tables.wait))
    longest += float(tables.release.max()) + count * float(tables.setups.times.max())
    scale = min(len(np.unique(modes.task[modes.time == 0])), int(NEVER / 2 / (longest + 1))) + 1
    lag = np.zeros(nodes, np.int64)
    lag[:count] = tables.release
    lag[followers] = tables.wait[before[followers]]
    return Chains(
        modes._replace(time=np.maximum(modes.time * scale, 1), regret=modes.regret * scale),
        tables.setups._replace(times=tables.setups.times * scale),
        bool(tables.setups.used or lag.any()),
        before,
        after,
        lag * scale,
        indices(np.flatnonzero(after[:count] == nodes - 1)),
        now * scale,
        scale,
    )
