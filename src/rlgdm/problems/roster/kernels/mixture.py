"""A fractional roster, in which each person is a mixture of whole lines, and its hardening.

An augmented Lagrangian prices the sums. Hardness takes each person's own share off each cell's
cost, and so draws the mixture towards one line.
"""

import math
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Ints, Singles
from rlgdm.problems.compiled import Rng, below, inlined, kernel, uniform

from .costs import clear, entries, line_cost, post_change, track_violation
from .layout import Bytes, Ledger, Sums, Tables
from .paths import LENIENT, Paths, Scope, cheapest_line

LINES = 24  # kept for each person


class Mixture(NamedTuple):
    lines: Bytes  # [person, line, day]
    held: Ints  # [person]: how many lines
    weight: Floats  # [person, line]
    own: Floats  # [person, line]: its penalised cost, without the priced sums
    excess: Floats  # [person, line]: its violation of the person's own priced sums
    share: Singles  # [person, day, shift]
    lenient: Bytes  # [person]: whether no line keeps their hard patterns
    total: Floats  # [sum]
    price: Floats  # [sum]: of one more unit
    stiffness: Floats  # [sum]: how fast the price moves with the total
    multiplier: Floats  # [term]
    order: Ints  # of the people, in this sweep
    position: Ints  # the next in that order, and the sweeps done


class Sweep(NamedTuple):
    stiffness: float
    hardness: float
    shun: float  # the cost of a line's own excess, which a mixture could average away
    follow: float  # how far the multipliers move to the prices in each sweep
    pricing: float  # the chance that a person looks for a new line
    thorough: float  # the chance that they then look widely
    narrow: Scope
    wide: Scope


def new_mixture(tables: Tables) -> Mixture:
    (staff, days, _), sums = tables.cell_cost.shape, tables.sums
    return Mixture(
        np.zeros((staff, LINES, days), np.uint8),
        np.zeros(staff, np.int64),
        np.zeros((staff, LINES)),
        np.zeros((staff, LINES)),
        np.zeros((staff, LINES)),
        np.zeros(tables.cell_cost.shape, np.float32),
        np.zeros(staff, np.uint8),
        np.zeros(sums.priced),
        np.zeros(sums.priced),
        np.ones(sums.priced),
        np.zeros(sums.first_term[sums.priced]),
        np.arange(staff),
        np.zeros(2, np.int64),
    )


@inlined
def _term_price(sums: Sums, mixture: Mixture, index: int, term: int) -> float:
    stiffness, total = mixture.stiffness[index], mixture.total[index]
    excess = max(mixture.multiplier[term] + stiffness * (total - sums.high[term]), 0.0)
    short = max(stiffness * (sums.low[term] - total) - mixture.multiplier[term], 0.0)
    if sums.squared[term]:
        return float((excess - short) * sums.over[term] / (sums.over[term] + stiffness / 2))
    return float(min(excess, sums.over[term]) - min(short, sums.under[term]))


@inlined
def _reprice(sums: Sums, mixture: Mixture, index: int) -> None:
    price = 0.0
    for term in range(sums.first_term[index], sums.first_term[index + 1]):
        price += _term_price(sums, mixture, index, term)
    mixture.price[index] = price


@kernel
def follow_prices(sums: Sums, mixture: Mixture, stiffness: float, follow: float) -> None:
    for index in range(sums.priced):
        for term in range(sums.first_term[index], sums.first_term[index + 1]):
            price = _term_price(sums, mixture, index, term)
            mixture.multiplier[term] += follow * (price - mixture.multiplier[term])
        # A dear sum is stiffer in proportion, so that its price can climb to any weight.
        unit = sums.unit[index]
        mixture.stiffness[index] = max(stiffness / unit, abs(mixture.price[index]) / 20) / unit
        _reprice(sums, mixture, index)


@kernel
def price_cells(
    tables: Tables, mixture: Mixture, cost: Floats, person: int, hardness: float
) -> None:
    sums, (days, shifts) = tables.sums, cost.shape
    for day in range(days):
        for shift in range(shifts):
            value = tables.cell_cost[person, day, shift]
            for entry in entries(tables, person, day, shift):
                value += sums.entry_amount[entry] * mixture.price[sums.entry_sum[entry]]
            cost[day, shift] = value - hardness * mixture.share[person, day, shift]


@inlined
def _add_weight(tables: Tables, mixture: Mixture, person: int, slot: int, weight: float) -> None:
    sums, line = tables.sums, mixture.lines[person, slot]
    mixture.weight[person, slot] += weight
    for day in range(len(line)):
        mixture.share[person, day, line[day]] += weight
        for entry in entries(tables, person, day, line[day]):
            mixture.total[sums.entry_sum[entry]] += weight * sums.entry_amount[entry]
            _reprice(sums, mixture, sums.entry_sum[entry])


@inlined
def _same(one: Bytes, other: Bytes) -> bool:
    for day in range(len(one)):  # noqa: SIM110 (Numba has no generator expressions)
        if one[day] != other[day]:
            return False
    return True


@inlined
def _keep(tables: Tables, mixture: Mixture, person: int, line: Bytes, spare: int) -> int:
    """The line's slot. With no room it replaces the line in `spare`, and takes its weight."""
    held = mixture.held[person]
    for slot in range(held):
        if _same(mixture.lines[person, slot], line):
            return slot
    slot = held if held < LINES else spare
    mixture.held[person], weight = min(held + 1, LINES), mixture.weight[person, slot]
    if weight:
        _add_weight(tables, mixture, person, slot, -weight)
    for day in range(len(line)):
        mixture.lines[person, slot, day] = line[day]
    if weight:
        _add_weight(tables, mixture, person, slot, weight)
    cost, violation = line_cost(tables, person, line)
    mixture.own[person, slot] = cost + tables.penalty * violation
    mixture.excess[person, slot] = 0
    for track in range(tables.tracked.always[person], tables.tracked.known[person]):
        mixture.excess[person, slot] += track_violation(tables, person, track, line)
    return int(slot)


@inlined
def _heaviest(weight: Floats, sign: int) -> int:
    """With a negative sign, the lightest."""
    found = 0
    for slot in range(len(weight)):
        found = slot if sign * weight[slot] > sign * weight[found] else found
    return found


@kernel
def mix_in(tables: Tables, mixture: Mixture, person: int, line: Bytes, part: float) -> None:
    """Give the line this part of the person's weight."""
    weight = mixture.weight[person]
    slot = _keep(tables, mixture, person, line, _heaviest(weight, -1))
    rest = 1.0
    for other in range(mixture.held[person]):
        if weight[other] and other != slot:
            _add_weight(tables, mixture, person, other, -part * weight[other])
        rest -= weight[other]
    _add_weight(tables, mixture, person, slot, rest)


@inlined
def _shift_weight(
    tables: Tables,
    mixture: Mixture,
    ledger: Ledger,
    person: int,
    worse: int,
    better: int,
    sweep: Sweep,
) -> int:
    """A pairwise Frank-Wolfe step. Returns the sums that it looked at."""
    old, new = mixture.lines[person, worse], mixture.lines[person, better]
    share, slope = mixture.share[person], mixture.own[person, better] - mixture.own[person, worse]
    slope += sweep.shun * (mixture.excess[person, better] - mixture.excess[person, worse])
    for day in range(len(old)):
        if old[day] != new[day]:
            post_change(tables, ledger, person, day, old[day], new[day])
            slope -= sweep.hardness * (share[day, new[day]] - share[day, old[day]])
    touched, curvature = ledger.touched[: ledger.size[0]], 0.0
    for index in touched:
        slope += ledger.change[index] * mixture.price[index]
        curvature += ledger.change[index] ** 2 * mixture.stiffness[index]
    if slope < 0:
        moved = min(-slope / curvature, mixture.weight[person, worse])
        mixture.weight[person, worse] -= moved
        mixture.weight[person, better] += moved
        for day in range(len(old)):
            share[day, old[day]] -= moved * (old[day] != new[day])
            share[day, new[day]] += moved * (old[day] != new[day])
        for index in touched:
            mixture.total[index] += moved * ledger.change[index]
            _reprice(tables.sums, mixture, index)
    clear(ledger)
    return len(touched)


@inlined
def _rank_lines(
    tables: Tables, mixture: Mixture, cost: Floats, person: int, shun: float
) -> tuple[int, int]:
    """The person's cheapest line at these costs, and the one that would be missed least."""
    best = spare = 0
    least, most, weight = math.inf, -math.inf, mixture.weight[person]
    for slot in range(mixture.held[person]):
        value, line = mixture.own[person, slot], mixture.lines[person, slot]
        value += shun * mixture.excess[person, slot]
        for day in range(len(line)):
            value += cost[day, line[day]]
        if value < least:
            best, least = slot, value
        if weight[slot] < weight[spare] or (weight[slot] == weight[spare] and value > most):
            spare, most = slot, value
    return best, spare


@inlined
def _update_person(
    tables: Tables,
    mixture: Mixture,
    paths: Paths,
    ledger: Ledger,
    person: int,
    sweep: Sweep,
    rng: Rng,
) -> None:
    (days, shifts), weight = paths.cost.shape, mixture.weight[person]
    price_cells(tables, mixture, paths.cost, person, sweep.hardness)
    found = False
    if uniform(rng) < sweep.pricing:
        guide = mixture.lines[person, _heaviest(weight, 1)]
        width, breadth, lanes, strictness = (
            sweep.wide if uniform(rng) < sweep.thorough else sweep.narrow
        )
        scope = Scope(width, breadth, lanes, LENIENT if mixture.lenient[person] else strictness)
        found = math.isfinite(cheapest_line(tables, paths, person, guide, scope))
    for day in range(days):  # a line's own cost holds these already
        for shift in range(shifts):
            paths.cost[day, shift] -= tables.cell_cost[person, day, shift]
    best, spare = _rank_lines(tables, mixture, paths.cost, person, sweep.shun)
    if found:
        slot = _keep(tables, mixture, person, paths.line, spare)
        ahead = mixture.own[person, best] - mixture.own[person, slot]
        ahead += sweep.shun * (mixture.excess[person, best] - mixture.excess[person, slot])
        for day in range(days):
            ahead += paths.cost[day, mixture.lines[person, best, day]]
            ahead -= paths.cost[day, paths.line[day]]
        best = slot if ahead > 0 else best
    work = days * (shifts + mixture.held[person] // 4)
    for slot in range(mixture.held[person]):
        if weight[slot] > 0 and slot != best:
            work += days + 2 * _shift_weight(tables, mixture, ledger, person, slot, best, sweep)
    paths.work[0] += work


@kernel
def sweep_people(
    tables: Tables,
    mixture: Mixture,
    paths: Paths,
    ledger: Ledger,
    sweep: Sweep,
    work: int,
    rng: Rng,
) -> None:
    """Update people in a random order, and the multipliers after each sweep."""
    position, order, limit = mixture.position, mixture.order, paths.work[0] + work
    while paths.work[0] < limit:
        drawn = position[0] + below(rng, len(order) - position[0])
        order[drawn], order[position[0]] = order[position[0]], order[drawn]
        _update_person(tables, mixture, paths, ledger, order[position[0]], sweep, rng)
        position[0] += 1
        if position[0] == len(order):
            position[0], position[1] = 0, position[1] + 1
            follow_prices(tables.sums, mixture, sweep.stiffness, sweep.follow)
            paths.work[0] += 2 * len(mixture.multiplier)
