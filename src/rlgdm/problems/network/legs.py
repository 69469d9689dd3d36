"""The tables of legs that the kernels read, and what is near to what."""

import numpy as np

from rlgdm.arrays import Floats, Indices, Ints, Singles

from .data import Rounding
from .roads import Roads, blocks

NEIGHBOURS = 48  # how far from its seed a ruin may reach
OUTLIER = 8  # times the median


def leg_tables(roads: Roads, places: Ints, rates: list[float], rounding: Rounding) -> Singles:
    """[rate, from, to]. A missing arc is infinite."""
    tables = np.empty((len(rates), len(places), len(places)), np.float32)
    for rows in blocks(len(places)):
        distances = roads.distances(places[rows], places)
        for table, rate in zip(tables, rates, strict=True):
            legs = distances * rate if rate else np.where(np.isinf(distances), np.inf, 0)
            if rounding != "none":
                legs = np.ceil(legs - 1e-9) if rounding == "up" else np.floor(legs + 0.5 + 1e-9)
            table[rows] = legs
    return tables


def minutes_table(roads: Roads, places: Ints) -> Singles:
    """A missing arc takes no time: it is a fault already."""
    table = np.empty((len(places), len(places)), np.float32)
    for rows in blocks(len(places)):
        table[rows] = np.nan_to_num(roads.minutes(places[rows], places), posinf=0)
    return table


def nearest(legs: Singles, places: Ints) -> Indices:
    """For each of `places`, which rise: its own position among them, then its nearest's."""
    width, in_a_row = min(NEIGHBOURS, len(places)), places[-1] - places[0] == len(places) - 1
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
