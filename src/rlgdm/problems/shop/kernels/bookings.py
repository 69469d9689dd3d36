"""A timeline's tasks booked on machines and pools, so that one can be put into any gap."""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Ints
from rlgdm.problems.compiled import inlined

from .layout import MILESTONE, NEVER, STARTED, Tables, setup_time, signed
from .placing import Timeline, fit, set_up

EVENTS_A_FENCE = 4


class Bookings(NamedTuple):
    """A pool is a linked list of the starts and ends of its needs.

    Fences stand in it at even times, as places from which to look.
    """

    line: Ints  # each machine's tasks by time, where `Modes.room` puts them
    close: Ints  # by machine: the place after its last task
    time: Ints  # by event: need k has 2k and 2k + 1, and the fences follow
    held: Ints  # units, until the next event
    before: Ints
    after: Ints
    fences: int  # for each pool; the last is at the end of time
    spacing: Ints  # one number


def new_bookings(tables: Tables) -> Bookings:
    needs, pools = len(tables.pools.need_pool), len(tables.pools.first_unit) - 1
    fences = 2 * needs // (EVENTS_A_FENCE * max(pools, 1)) + 2
    time, held, before, after = np.zeros((4, 2 * needs + pools * fences), np.int64)
    line, close = (
        np.zeros(tables.modes.room[-1], np.int64),
        np.zeros(len(tables.setups.table), np.int64),
    )
    return Bookings(line, close, time, held, before, after, fences, np.ones(1, np.int64))


@inlined
def _event_at(tables: Tables, books: Bookings, pool: int, time: int) -> int:
    """The last one at or before the time."""
    fence = min(int(time / books.spacing[0]), books.fences - 2)
    event = 2 * len(tables.pools.need_pool) + pool * books.fences + fence
    while books.time[books.after[event]] <= time:
        event = books.after[event]
    return int(event)


@inlined
def _place_at(tables: Tables, line: Timeline, books: Bookings, machine: int, time: int) -> int:
    """That of the machine's first task to end after the time."""
    low, high = tables.modes.room[machine], books.close[machine]
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if line.end[books.line[middle]] > time else (middle + 1, high)
    return int(low)


@inlined
def _insert_event(books: Bookings, event: int, time: int, before: int) -> None:
    after = books.after[before]
    books.time[event], books.held[event] = time, books.held[before]
    books.before[event], books.after[event] = before, after
    books.after[before] = books.before[after] = event


@inlined
def book(tables: Tables, line: Timeline, books: Bookings, task: int) -> None:
    pools, machine = tables.pools, tables.modes.machine[line.mode[task]]
    start, end, place = max(line.start[task], 0), line.end[task], books.close[machine]
    while place > tables.modes.room[machine] and line.end[books.line[place - 1]] > max(
        start, end - 1
    ):
        books.line[place], place = books.line[place - 1], place - 1
    books.line[place] = task
    books.close[machine] += 1
    if end > start:
        for need in range(signed(pools.first_need[task]), signed(pools.first_need[task + 1])):
            event = 2 * need
            _insert_event(
                books, event, start, _event_at(tables, books, pools.need_pool[need], start)
            )
            while books.time[books.after[event]] < end:
                books.held[event] += pools.need_units[need]
                event = books.after[event]
            _insert_event(books, 2 * need + 1, end, event)
            books.held[event] += pools.need_units[need]


@inlined
def cancel(tables: Tables, line: Timeline, books: Bookings, task: int) -> None:
    pools, machine = tables.pools, tables.modes.machine[line.mode[task]]
    books.close[machine] -= 1
    place = books.close[machine]
    carried = books.line[place]
    while carried != task:
        place -= 1
        carried, books.line[place] = books.line[place], carried
    if line.end[task] > max(line.start[task], 0):
        for need in range(signed(pools.first_need[task]), signed(pools.first_need[task + 1])):
            event = books.after[2 * need]
            while event != 2 * need + 1:
                books.held[event] -= pools.need_units[need]
                event = books.after[event]
            for event in range(2 * need, 2 * need + 2):
                before, after = books.before[event], books.after[event]
                books.after[before], books.before[after] = after, before


@inlined
def book_all(tables: Tables, line: Timeline, books: Bookings) -> None:
    latest, first = 0, 2 * len(tables.pools.need_pool)
    for end in line.end:
        latest = max(latest, end)
    books.spacing[0] = latest // books.fences + 1
    for event in range(first, len(books.time)):
        fence = (event - first) % books.fences
        # A little early, as a division in floating point may round up.
        books.time[event] = fence * books.spacing[0] - 1 - (books.spacing[0] >> 20)
        books.held[event], books.before[event], books.after[event] = 0, event - 1, event + 1
        if fence == books.fences - 1:
            books.time[event] = 3 * NEVER
    for machine in range(len(books.close)):
        books.close[machine] = tables.modes.room[machine]
    for task in line.order:
        if tables.role[task] != MILESTONE:
            book(tables, line, books, task)


@inlined
def _pools_free(tables: Tables, books: Bookings, task: int, start: int, end: int) -> int:
    """The start, if the pools have room until the end, or else a later time to try."""
    pools, clear = tables.pools, start
    for need in range(pools.first_need[task], pools.first_need[task + 1]):
        pool = pools.need_pool[need]
        most = pools.first_unit[pool + 1] - pools.first_unit[pool] - pools.need_units[need]
        event = _event_at(tables, books, pool, clear)
        while books.time[event] < end:
            later = books.after[event]
            if books.held[event] > most and books.time[later] > books.time[event]:
                clear = books.time[later]
                end = max(end, clear + tables.modes.least[task])
            event = later
        if clear > start:
            break
    return clear


@inlined
def first_gap(
    tables: Tables, line: Timeline, books: Bookings, task: int, mode: int, ready: int, limit: int
) -> tuple[int, int, int, int]:
    """The earliest start and end before the limit, or `NEVER`; the setup time added; the work."""
    machine, time, windows = tables.modes.machine[mode], tables.modes.time[mode], tables.windows
    machines, first, close = len(books.close), tables.modes.room[machine], books.close[machine]
    limit, work = min(limit, windows.limit[windows.of_mode[mode]]), 10
    for place in range(_place_at(tables, line, books, machine, ready), close + 1):
        free, family = tables.empty_floor[machine], tables.empty_floor[machines + machine]
        if place > first and tables.role[books.line[place - 1]] != STARTED:
            previous = books.line[place - 1]
            free, family = max(free, line.end[previous]), signed(tables.setups.family[previous])
        taken = line.start[books.line[place]] if place < close else NEVER
        work += 1
        if max(free, ready) + time > limit:
            break
        if max(free, ready) + time > taken:
            continue
        prepared = set_up(tables, line, machine, free, family, task)
        while True:
            work += 12
            start, end = fit(
                windows,
                line.cursor,
                windows.of_mode[mode],
                max(ready, prepared),
                time,
                tables.pausable[task],
            )
            if end > min(taken, limit):
                break
            clear = _pools_free(tables, books, task, start, end) if time else start
            if clear > start:
                ready = clear
                continue
            own = signed(tables.setups.family[task])
            if place < close and set_up(tables, line, machine, end, own, books.line[place]) > taken:
                break
            return start, end, added_setup(tables, books, machine, place, family, own), work
    return NEVER, NEVER, 0, work


@inlined
def added_setup(
    tables: Tables, books: Bookings, machine: int, place: int, previous: int, family: int
) -> int:
    setups = tables.setups
    if not setups.used:
        return 0
    added = setup_time(setups, machine, previous, family)
    if place < books.close[machine]:
        later = signed(setups.family[books.line[place]])
        added += setup_time(setups, machine, family, later)
        added -= setup_time(setups, machine, previous, later)
    return added
