"""Lagrangian lower bounds: whatever the prices, each person's cheapest line gives a true one."""

import math
from collections.abc import Generator

import numpy as np

from rlgdm.arrays import Floats

from .editor import Editor
from .kernels.layout import Sums, Tables
from .kernels.mixture import Mixture, price_cells
from .kernels.paths import MOST_LANES, NO_GUIDE, STRICT, Scope, cheapest_line

EVERY_LINE = Scope(math.inf, 0, MOST_LANES, STRICT)
ROUNDING = 1e-12  # of the sum of the parts' sizes


def _conjugates(sums: Sums, multiplier: Floats) -> Floats:
    """For each priced term, the least of its cost less its multiplier times any total."""
    terms = slice(len(multiplier))
    limit = np.where(multiplier > 0, sums.high[terms], sums.low[terms])
    curvature = np.where(sums.squared[terms] & ~sums.hard[terms], 4 * sums.over[terms], np.inf)
    return np.asarray(-multiplier * limit - multiplier**2 / np.where(multiplier, curvature, 1))


def lagrangian(
    editor: Editor, tables: Tables, mixture: Mixture, multiplier: Floats, whole_lines: bool = True
) -> Generator[None, None, float]:
    """Pauses after each person. Minus infinity if someone has too many lines to search.

    Without `whole_lines`, each day is taken alone, and patterns and tracked sums must cost nothing.
    """
    sums, paths = tables.sums, editor.paths
    owner = np.repeat(np.arange(sums.priced), np.diff(sums.first_term)[: sums.priced])
    priced = mixture._replace(price=np.bincount(owner, multiplier, sums.priced).astype(float))
    parts = _conjugates(sums, multiplier).tolist()
    for person in range(len(tables.cell_cost)):
        price_cells(tables, priced, paths.cost, person, 0.0)
        paths.work[0] += paths.cost.size
        if whole_lines:
            parts.append(cheapest_line(tables, paths, person, NO_GUIDE, EVERY_LINE))
        else:
            parts.append(paths.cost.min(1).sum())
        if not math.isfinite(parts[-1]):
            return -math.inf
        yield
    return math.fsum(parts) - ROUNDING * math.fsum(map(abs, parts))


def cost_step(tables: Tables) -> int:
    """What every feasible roster's cost is a multiple of, or 0 if that is no whole number."""
    sums, cells = tables.sums, tables.cell_cost
    soft = sums.under[~sums.hard], sums.over[~sums.hard]
    weights = np.unique(np.concatenate([cells[cells < np.inf], tables.automata.cost, *soft]))
    whole = (weights == weights.round()).all() and np.abs(weights).max() < 2**53
    return int(np.gcd.reduce(weights.astype(np.int64))) if whole else 0
