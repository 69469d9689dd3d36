"""Left-shift: put a task after all that a floor holds, as early as every rule allows."""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Indices, Ints
from rlgdm.problems.compiled import inlined, kernel

from .layout import ALWAYS_OPEN, FREE, MILESTONE, PINNED, Pools, Tables, Windows, setup_time, signed


class Timeline(NamedTuple):
    """A schedule: tasks are placed in `order`, each in its `mode`."""

    order: Indices
    mode: Indices
    start: Ints
    end: Ints
    late: Floats  # the cost of its tardiness
    excess: Ints  # ticks by which it misses a pin or outlasts a calendar
    floor: Ints
    cursor: Indices  # the window last used, by calendar


def new_timeline(tables: Tables) -> Timeline:
    count = len(tables.role)
    return Timeline(
        np.arange(count, dtype=np.uint32),
        tables.modes.first[:-1].copy(),
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
        np.zeros(count),
        np.zeros(count, np.int64),
        tables.empty_floor.copy(),
        tables.windows.first + np.uint32(1),
    )


@inlined
def copy(source: Ints | Indices, target: Ints | Indices) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@inlined
def fit(
    windows: Windows, cursor: Indices, calendar: int, ready: int, time: int, pausable: bool
) -> tuple[int, int]:
    """The earliest start and end of work that is `ready`."""
    if calendar == ALWAYS_OPEN or time == 0:
        return ready, ready + time
    window = signed(cursor[calendar])
    while windows.closes[window] <= ready:
        window += 1
    while windows.closes[window - 1] > ready:
        window -= 1
    cursor[calendar] = window
    start = resumed = max(ready, windows.opens[window])
    while resumed + time > windows.closes[window]:
        if pausable:
            time -= windows.closes[window] - resumed
        window += 1
        resumed = windows.opens[window]
    return (start if pausable else resumed), resumed + time


@inlined
def ready_time(tables: Tables, line: Timeline, task: int, machine: int) -> int:
    ready, arcs = tables.release[task] if tables.role[task] == FREE else 0, tables.predecessors
    for arc in range(arcs.first[task], arcs.first[task + 1]):
        earlier = arcs.task[arc]
        done = line.end[earlier]
        if tables.role[task] != MILESTONE:
            done += tables.wait[earlier]
            if tables.transport.size:
                done += tables.transport[tables.modes.machine[line.mode[earlier]], machine]
        ready = max(ready, done)
    return int(ready)


@inlined
def _past_holds(pools: Pools, floor: Ints, task: int, start: int, end: int) -> int:
    """A later start, if pinned work leaves too few units at some time from `start` to `end`."""
    for need in range(pools.first_need[task], pools.first_need[task + 1]):
        pool = pools.need_pool[need]
        for hold in range(pools.first_hold[pool], pools.first_hold[pool + 1]):
            if pools.hold_start[hold] >= end:
                break
            enough = pools.hold_end[hold]
            unit = pools.first_unit[pool] + pools.hold_units[hold] + pools.need_units[need] - 1
            if unit < pools.first_unit[pool + 1]:
                enough = min(enough, floor[unit])
            if enough > max(start, pools.hold_start[hold]):
                return int(enough)
    return start


@inlined
def set_up(
    tables: Tables, line: Timeline, machine: int, free: int, previous: int, task: int
) -> int:
    """When the machine is ready for the task."""
    if not tables.setups.used:
        return free
    time = setup_time(tables.setups, machine, previous, tables.setups.family[task])
    return fit(tables.windows, line.cursor, tables.windows.of_machine[machine], free, time, True)[1]


@inlined
def find_slot(
    tables: Tables, line: Timeline, task: int, mode: int, ready: int
) -> tuple[int, int, int, int]:
    """The start, the end, the excess, and the machine's next pin afterwards."""
    floor, pools, windows = line.floor, tables.pools, tables.windows
    machines, machine = len(windows.of_machine), tables.modes.machine[mode]
    time, calendar = tables.modes.time[mode], windows.of_mode[mode]
    free, family, pin = floor[machine], floor[machines + machine], floor[2 * machines + machine]
    if time:
        for need in range(pools.first_need[task], pools.first_need[task + 1]):
            last = pools.first_unit[pools.need_pool[need]] + pools.need_units[need] - 1
            ready = max(ready, floor[last])
    while True:
        prepared = set_up(tables, line, machine, free, family, task)
        start, end = fit(
            windows, line.cursor, calendar, max(ready, prepared), time, tables.pausable[task]
        )
        if time and len(pools.hold_end):
            later = _past_holds(pools, floor, task, start, end)
            if later > start:
                ready = later
                continue
        pinned = tables.pins[pin]
        if pinned < 0:
            break
        own, begins = signed(tables.setups.family[task]), tables.release[pinned]
        free_again = begins + tables.modes.least[pinned]
        # Of two at one instant, a plan lists the pinned one first.
        if start < free_again and set_up(tables, line, machine, end, own, pinned) <= begins:
            break
        free = free_again
        family, pin = signed(tables.setups.family[pinned]), pin + 1
    excess = max(end - windows.limit[calendar], 0) if time else 0
    if prepared > free:
        excess = max(excess, prepared - windows.limit[windows.of_machine[machine]])
    return start, end, excess, pin


@inlined
def _take_units(pools: Pools, floor: Ints, task: int, start: int, end: int) -> None:
    """Those that came free last, which leaves the earliest for other tasks."""
    for need in range(pools.first_need[task], pools.first_need[task + 1]):
        pool, units = pools.need_pool[need], pools.need_units[need]
        unit, stop = pools.first_unit[pool] + units, pools.first_unit[pool + 1]
        while unit < stop and floor[unit] <= start:
            unit += 1
        while unit < stop and floor[unit] < end:
            floor[unit - units] = floor[unit]
            unit += 1
        for taken in range(unit - units, unit):
            floor[taken] = end


@inlined
def place(tables: Tables, line: Timeline, task: int) -> None:
    mode, role, floor = line.mode[task], tables.role[task], line.floor
    machines, machine = len(tables.windows.of_machine), tables.modes.machine[mode]
    start = end = ready_time(tables, line, task, machine)
    excess = 0
    if role == FREE:
        start, end, excess, floor[2 * machines + machine] = find_slot(
            tables, line, task, mode, start
        )
        floor[machine], floor[machines + machine] = end, tables.setups.family[task]
        if end > start:
            _take_units(tables.pools, floor, task, start, end)
    elif role != MILESTONE:
        excess = max(start - tables.release[task], 0) if role == PINNED else 0
        start, end = tables.release[task], tables.release[task] + tables.modes.time[mode]
    line.start[task], line.end[task], line.excess[task] = start, end, excess
    line.late[task] = tables.weight[task] * max(end - tables.due[task], 0)


@kernel
def place_next(tables: Tables, line: Timeline, task: int) -> None:
    """`place`, compiled once for the callers that can afford a call."""
    place(tables, line, task)


@kernel
def order_times(tables: Tables, line: Timeline) -> None:
    """Make the starts and ends fit to sort by, even where a pin is missed."""
    arcs = tables.predecessors
    for task in line.order:
        for arc in range(arcs.first[task], arcs.first[task + 1]):
            earlier = arcs.task[arc]
            if line.start[earlier] >= line.start[task]:
                line.start[task] = line.start[earlier]
                line.end[task] = max(line.end[task], line.end[earlier])


@kernel
def left_shift(tables: Tables, line: Timeline) -> None:
    copy(tables.empty_floor, line.floor)
    for task in line.order:
        place_next(tables, line, task)
