"""Readers for the location-routing benchmarks of Prodhon and of Schneider and Löffler."""

import re
from collections.abc import Callable
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np
from pydantic import ConfigDict

from rlgdm.errors import InputError
from rlgdm.files.documents import parse_json
from rlgdm.files.numbers import Line, Numbers, filled_lines, is_number, line_widths, opens_like
from rlgdm.problems.family import Format, Sign
from rlgdm.records import Amount, Number, Record

from .data import MOST_CUSTOMERS, MOST_DEPOTS, Network

WHOLE_COST_FACTOR = 100  # where costs are whole numbers, a leg costs ceil(100 × distance)
TWO_ECHELON_EXTRA = 4  # numbers: the top depot's position, and its vehicle's capacity and cost


def _length(customers: float, sites: float) -> float:
    return 5 + 3 * customers + 4 * sites


def _positions(text: str) -> int:
    """The number of lines straight below the two counts that could each be a position."""
    widths = [len(words) for _, words in filled_lines(text)]
    below = widths[1 if widths[0] > 1 else 2 :]
    return sum(1 for _ in takewhile(lambda width: width in (2, 4), below))


def _blocks(lines: list[Line]) -> list[Line]:
    """The words between blank lines, each block with the number of its first line."""
    blocks: list[Line] = []
    for (above, _), (line, words) in pairwise([(-1, []), *lines]):
        if line > above + 1:
            blocks.append((line, []))
        blocks[-1][1].extend(words)
    return blocks


def _echelons(text: str) -> int:
    """1 or 2 for a file in Prodhon's layout, even a damaged one, and 0 for any other."""
    fits = opens_like(text, 1, _length) or opens_like(
        text, 1, lambda *counts: _length(*counts) + TWO_ECHELON_EXTRA
    )
    if not fits:
        return 0
    words, widths = text.split(), line_widths(text)
    if len(words) < 2:
        return 1
    customers, sites = map(float, words[:2])
    positions, surplus = _positions(text), len(words) - _length(customers, sites)
    if widths[:1] == [2] and positions == customers:
        return 0  # OR-Library's layout, with a pair for each of its first count
    # The positions outweigh the length, as a file cut short may have the other kind's.
    if positions == customers + sites:
        lacks_a_position = surplus in (2, 3) and widths[2:3] == [2]
        return 2 if lacks_a_position else 1
    if positions == customers + sites + 1:
        sizes = [len(block) for _, block in _blocks(filled_lines(text))]
        has_a_customer_too_many = surplus in (2, 3) and sizes[:2] == [2, 2 * sites]
        return 1 if has_a_customer_too_many else 2
    return 2 if 3 <= surplus <= 6 else 1  # two echelons' length, but for one number or one line


def prodhon_signs(echelons: int) -> dict[Sign, Callable[[str], bool]]:
    def has_counts(text: str) -> bool:
        return _echelons(text) == echelons

    def has_lines(text: str) -> bool:
        if line_widths(text)[:2] != [1, 1] or not has_counts(text):
            return False
        return _positions(text) >= sum(map(float, text.split(maxsplit=2)[:2]))

    return {Sign.COUNTS: has_counts, Sign.LINES: has_lines}


class Prodhon(NamedTuple):
    """The sites serve the customers. Of two vehicles, theirs comes first."""

    top_at: list[list[float]]  # the depot above the sites, if there are two echelons
    site_at: list[list[float]]
    customer_at: list[list[float]]
    vehicle_capacity: list[float]
    site_capacity: list[float]
    demand: list[float]
    opening_cost: list[float]
    vehicle_cost: list[float]
    real_costs: bool


def _require_blocks(lines: list[Line], sizes: dict[str, int]) -> None:
    """Where blank lines part the blocks as published, name the one with too few or too many."""
    blocks = _blocks(lines)
    whole = sum(len(words) for _, words in lines) == sum(sizes.values()) + 1
    if whole or len(blocks) != len(sizes) + 1:  # the closing number is one more
        return
    for (line, words), (what, size) in zip(blocks, sizes.items(), strict=False):
        if len(words) != size:
            fault = "lacks a number" if len(words) < size else "has a number too many"
            raise InputError(
                f"line {line}: the block of {what} {fault}, or a count at the top is wrong "
                f"(expected {size:,}, found {len(words):,})"
            )


def read_prodhon(text: str, echelons: int) -> Prodhon:
    kind, name = ("depot", "depot D") if echelons == 1 else ("satellite", "satellite S")
    lines, tops = filled_lines(text), echelons - 1
    counts = Numbers(lines)
    customers = counts.count("the number of customers", MOST_CUSTOMERS)
    sites = counts.count(f"the number of {kind}s", MOST_DEPOTS - tops)
    # One of Barreto's files has two zeros after each depot's position.
    site_lines = [words for _, words in lines[2 : 2 + tops + sites]]
    if all(
        len(words) == 4 and all(is_number(word) and not float(word) for word in words[2:])
        for words in site_lines
    ):
        for words in site_lines:
            del words[2:]
    both = " of the two echelons" * tops
    sizes = {
        "counts": 2,
        f"{'depot and ' * tops}{kind} positions": 2 * (tops + sites),
        "customer positions": 2 * customers,
        f"vehicle capacities{both}": echelons,
        f"{kind} capacities": sites,
        "demands": customers,
        "opening costs": sites,
        f"route costs{both}": echelons,
    }
    _require_blocks(lines, sizes)

    numbers = Numbers(lines)
    numbers.each("the counts", 2)
    whose = ["the"] if echelons == 1 else ["the lower echelon's", "the upper echelon's"]
    parts = (
        [numbers.each("depot D1's position", 2) for _ in range(tops)],
        [numbers.each(f"{name}{i + 1}'s position", 2) for i in range(sites)],
        [numbers.each(f"customer C{i + 1}'s position", 2) for i in range(customers)],
        [numbers.one(f"{each} vehicle capacity") for each in whose],
        numbers.each(f"{name}{{}}'s capacity", sites),
        numbers.each("customer C{}'s demand", customers),
        numbers.each(f"{name}{{}}'s opening cost", sites),
        [numbers.one(f"{each} cost of a route") for each in whose],
    )
    real_costs = numbers.one("the closing 0 or 1")
    numbers.finish()
    if real_costs not in (0, 1):
        raise InputError(
            f"line {lines[-1][0]}: the last number must be 0 or 1 (found {real_costs:g})"
        )
    return Prodhon(*parts, bool(real_costs))


def _parse_prodhon(text: str) -> Network:
    file = read_prodhon(text, echelons=1)
    return Network.from_arrays(
        depots=file.site_at,
        customers=file.customer_at,
        demand=file.demand,
        vehicle_capacity=file.vehicle_capacity[0],
        depot_capacity=file.site_capacity,
        opening_cost=file.opening_cost,
        vehicle_cost=file.vehicle_cost[0],
        distance_cost=1 if file.real_costs else WHOLE_COST_FACTOR,
        rounding="none" if file.real_costs else "up",
    )


class _Place(Record):
    x: Number
    y: Number
    index: int = 0


class _Depot(_Place):
    capacity: Amount
    costs: Amount


class _Customer(_Place):
    demand: Amount


class _Schneider(Record):
    model_config = ConfigDict(extra="ignore")

    depots: list[_Depot]
    customers: list[_Customer]
    vehicle_capacity: Amount
    vehicle_costs: Amount


def _recognise_schneider(text: str) -> bool:
    keys = re.search(r'"(vehicle_costs|vehicle_capacity|index)"\s*:', text)
    return text.lstrip().startswith("{") and bool(keys) and not re.search(r'"problem"\s*:', text)


def _parse_schneider(text: str) -> Network:
    data = _Schneider.from_dict(parse_json(text))
    return Network.from_arrays(
        depots=np.reshape([(depot.x, depot.y) for depot in data.depots], (-1, 2)),
        customers=np.reshape([(each.x, each.y) for each in data.customers], (-1, 2)),
        demand=[customer.demand for customer in data.customers],
        vehicle_capacity=data.vehicle_capacity,
        depot_capacity=[depot.capacity for depot in data.depots],
        opening_cost=[depot.costs for depot in data.depots],
        vehicle_cost=data.vehicle_costs,
        distance_cost=WHOLE_COST_FACTOR,
        rounding="up",
    )


PRODHON = Format("prodhon", prodhon_signs(1), _parse_prodhon)
SCHNEIDER = Format("schneider", {Sign.CONTENT: _recognise_schneider}, _parse_schneider)
