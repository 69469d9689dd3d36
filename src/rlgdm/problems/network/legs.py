"""The legs that the kernels read, and what is near to what."""

import numpy as np

from rlgdm.arrays import Floats, Indices, Ints, Singles

from .data import Rounding
from .kernels.points import EXACT, NEAREST, RATE, UP, Legs, Points, rounded
from .roads import EARTH_RADIUS, Roads, blocks

NEIGHBOURS = 48  # how far from its seed a ruin may reach
OUTLIER = 8  # times the median
ROUNDINGS = {"none": EXACT, "up": UP, "nearest": NEAREST}


def points(roads: Roads, places: Ints, rates: list[float], rounding: Rounding = "none") -> Points:
    """In place of a table for each rate."""
    network, space = roads.network, roads.in_space(places)
    rows = np.c_[np.tile(space, (len(rates), 1)), np.repeat(rates, len(places))]
    factor = (network.road_factor or 1.0) * (EARTH_RADIUS if roads.on_globe else 1.0)
    precision = 0.0 if network.decimals is None else 10.0**network.decimals
    return Points(rows, roads.on_globe, factor, precision, ROUNDINGS[rounding], (len(rows),))


def leg_tables(roads: Roads, places: Ints, rates: list[float], rounding: Rounding) -> Singles:
    """[rate, from, to]. A missing arc is infinite."""
    tables = np.empty((len(rates), len(places), len(places)), np.float32)
    for rows in blocks(len(places)):
        distances = roads.distances(places[rows], places)
        for table, rate in zip(tables, rates, strict=True):
            legs = distances * rate if rate else np.where(np.isinf(distances), np.inf, 0)
            table[rows] = rounded(legs, ROUNDINGS[rounding])
    return tables


def minutes_between(roads: Roads, places: Ints) -> Legs:
    """Empty without time rules. A missing arc takes no time: it is a fault already."""
    network = roads.network
    places = places if network.has_time_rules else places[:0]
    if not network.is_tabled:
        return points(roads, places, [60 / network.speed if network.speed else 0.0])
    table = np.empty((len(places), len(places)), np.float32)
    for rows in blocks(len(places)):
        table[rows] = np.nan_to_num(roads.minutes(places[rows], places), posinf=0)
    return table


def _nearest_points(space: Floats, width: int) -> Indices:
    from scipy.spatial import KDTree  # slow to import, and only for large networks

    own = np.arange(len(space))[:, None]
    near = KDTree(space).query(space, range(1, width + 1))[1]
    # Where points coincide, a point's own position may come later, or not at all.
    return np.asarray(np.c_[own, np.where(near == own, near[:, :1], near)[:, 1:]], np.uint32)


def nearest(legs: Legs, places: Ints, most: int = NEIGHBOURS) -> Indices:
    """For each of `places`, which rise: its own position among them, then its nearest's."""
    width = min(most, len(places))
    if isinstance(legs, Points):
        return _nearest_points(legs.rows[places, :RATE], width)
    in_a_row = places[-1] - places[0] == len(places) - 1
    columns = slice(places[0], places[-1] + 1) if in_a_row else places  # a slice is far quicker
    table = np.empty((len(places), width), np.uint32)
    for rows in blocks(len(places)):
        block = legs[places[rows]][:, columns]
        np.fill_diagonal(block[:, rows], -1)
        near = block.argpartition(width - 1)[:, :width]
        table[rows] = np.take_along_axis(near, np.take_along_axis(block, near, 1).argsort(), 1)
    return table


def typical_leg(near: Singles, round_trips: Floats) -> float:
    """From the legs to each stop's nearest few. Outliers and forbidding costs must not sway it."""
    apart, away = near[near > 0].astype(float), round_trips[round_trips > 0]
    between = near.astype(float).clip(max=OUTLIER * np.median(apart)).mean() if apart.size else 0
    spacing = np.quantile(away, 0.1) / 2 / len(near) ** 0.5 if away.size else 0  # if they coincide
    return float(max(between, spacing))
