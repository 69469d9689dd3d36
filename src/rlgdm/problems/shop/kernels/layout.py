"""The arrays that describe a shop. Times are whole ticks, and a *mode* is a task on a machine."""

from typing import Any, NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Floats, Indices, Ints
from rlgdm.problems.compiled import inlined

NEVER = 2**61
NO_FAMILY, ALWAYS_OPEN = 0, 0
FREE, STARTED, PINNED, MILESTONE = range(4)  # only a free task is placed by the search


@inlined
def signed(index: Any) -> int:
    """Numba gives a float where a sum of unsigned indices meets a signed one."""
    return np.int64(index)  # type: ignore[return-value]


class Modes(NamedTuple):
    first: Indices  # [task + 1]
    task: Indices
    machine: Indices
    time: Ints
    least: Ints  # by task
    regret: Floats  # its excess over the task's best mode, at the machines' prices
    room: Ints  # [machine + 1]: where its modes begin, with a spare place at each end


class Setups(NamedTuple):
    used: bool
    family: Indices  # by task, then each machine's initial one, then none
    table: Indices  # by machine
    times: Ints  # [table, previous, next]; the families that no setup names share the last


@inlined
def setup_time(setups: Setups, machine: int, previous: int, family: int) -> int:
    unnamed = setups.times.shape[1] - 1
    if previous == family and family >= unnamed:
        return 0
    row, column = min(signed(previous), unnamed), min(signed(family), unnamed)
    return int(setups.times[setups.table[machine], row, column])


class Arcs(NamedTuple):
    first: Indices  # [task + 1]
    task: Indices


class Windows(NamedTuple):
    """Every calendar's open hours, each between a window long past and an endless one."""

    first: Indices  # by calendar
    limit: Ints  # by calendar: the endless window is a fiction from here on
    opens: Ints
    closes: Ints
    of_mode: Indices
    of_machine: Indices


class Pools(NamedTuple):
    first_need: Indices  # [task + 1]
    need_pool: Indices
    need_units: Ints
    first_unit: Ints  # [pool + 1], in a floor
    first_hold: Ints  # [pool + 1]: the spans in which pinned work holds units
    hold_start: Ints
    hold_end: Ints
    hold_units: Ints


class Tables(NamedTuple):
    modes: Modes
    setups: Setups
    predecessors: Arcs
    successors: Arcs
    windows: Windows
    pools: Pools
    role: Indices
    twin: Indices  # the same for the same step of one product
    release: Ints  # or its start, if it is pinned
    wait: Ints
    pausable: Flags
    due: Ints
    weight: Floats  # of each tick after that
    transport: Ints  # [origin, destination], or empty
    pins: Ints  # the tasks pinned on each machine in order, each list ending in -1
    # What is free when: each machine's time, then its family, then its next pin, then each
    # pool's units in rising order.
    empty_floor: Ints
    makespan_weight: float
    pinned_until: int


class Chains(NamedTuple):
    """A shop in which only longest paths matter. Indexed like `Setups.family`."""

    modes: Modes
    setups: Setups
    gaps: bool  # whether any lag or setup is above 0
    before: Indices  # in its job
    after: Indices
    lag: Ints  # after the task before, or its release
    lasts: Indices  # of each job
    now: int
    scale: int  # its ticks in one of the tables'
