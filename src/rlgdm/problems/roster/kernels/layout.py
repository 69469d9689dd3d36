"""A ward as arrays. Shifts count from 1, after 0 for a day off."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlgdm.arrays import Flags, Floats, Indices, Ints, Singles

Bytes = NDArray[np.uint8]

UNLESS_AFTER_WORK = 2  # in `counted`: a Sunday, which adds no weekend to a worked Saturday


class Automata(NamedTuple):
    """Each person's patterns. A step's index is table[person, day] + shift × states + state."""

    table: Ints  # [person, day]
    states: Ints  # [person]
    first: Ints  # [person]: the state that the previous period leaves
    rested: Ints  # [person]: the states below this follow a day off
    after: Indices  # [step]
    cost: Floats  # [step]
    broken: Bytes  # [step]: the hard patterns that it completes
    least: Floats  # [person]: of any step's cost
    most: Floats


class Sums(NamedTuple):
    """Each sum has one or more terms: a range, and the costs of falling outside it."""

    first_term: Indices  # [sum + 1]
    unit: Floats  # [sum]: about what one shift adds
    low: Floats  # [term]
    high: Floats
    under: Floats
    over: Floats
    squared: Flags
    hard: Flags
    priced: int  # the first so many sums are priced; the rest are tracked
    first_entry: Indices  # [cell + 1], where a cell is a person, a day and a shift
    entry_sum: Indices  # [entry]: a priced sum that the cell adds to
    entry_amount: Singles


class Tracked(NamedTuple):
    """The sums of one person that the shortest path can follow as it goes.

    It always follows the first few. The rest are hard and priced, and it takes one up only when a
    line breaks it.
    """

    always: Ints  # [person]: how many are always followed
    known: Ints  # [person]: with the rest
    sum: Ints  # [person, track]
    counted: Bytes  # [person, track, day]
    amount: Ints  # [person, track, shift]
    lanes: Ints  # [person, track, shift]: the amount in grains, rounded
    grain: Floats  # [person, track]
    top: Ints  # [person, track]: the most lanes that a legal line can reach
    reach: Ints  # [person, track]: how many lanes a path may stray from its guide
    aim: Floats  # [person, track]: a likely total, which guides the first line


class Tables(NamedTuple):
    cell_cost: Floats  # [person, day, shift]; infinite where forbidden
    letter: Bytes  # [person, shift]: shifts that no pattern or track tells apart share one
    automata: Automata
    sums: Sums
    tracked: Tracked
    penalty: float  # for a unit of violation


class Ledger(NamedTuple):
    """The changes to sums that a move would make."""

    change: Floats  # [sum]
    listed: Flags  # [sum]
    touched: Indices
    size: Ints  # [1]


def new_ledger(tables: Tables) -> Ledger:
    sums = len(tables.sums.unit)
    return Ledger(
        np.zeros(sums), np.zeros(sums, np.bool_), np.zeros(sums, np.uint32), np.zeros(1, np.int64)
    )
