"""Demands and capacities as the kernels hold them."""

import math
from collections.abc import Sequence

import numpy as np

from rlgdm.arrays import Floats

GRID_BITS = 48


def on_grid(
    demand: Sequence[float], capacity: Sequence[float | None], slack: float = 0
) -> tuple[Floats, Floats]:
    """Demands rounded down and capacities up, by so little that only their sums notice.

    Every sum is then exact, so loads do not drift, and an exactly full vehicle fits. The unit is
    a power of two near the total. Capacities grow by the share `slack`.
    """
    if not (total := math.fsum(demand)):
        return np.ones(len(demand)), np.full(len(capacity), float(len(demand)))
    limits = np.array([total if limit is None else limit for limit in capacity]) * (1 + slack)
    shift = GRID_BITS - math.frexp(total)[1]
    units = np.floor(np.ldexp(demand, shift)), np.ceil(np.ldexp(limits.clip(max=total), shift))
    return units[0] / 2**GRID_BITS, units[1] / 2**GRID_BITS


def holding_all(capacity: Floats, demand: Floats) -> Floats:
    """Stretch capacities that fall short of all demand by less than the checker's tolerance."""
    if capacity.sum() >= demand.sum():
        return capacity
    units = np.ceil(capacity * demand.sum() / capacity.sum() * 2**GRID_BITS) + 1
    return np.asarray(units / 2**GRID_BITS)


def usable(capacity: Floats, demand: Floats) -> Floats:
    """A site with room for only k customers holds no more than the k largest."""
    rising = np.sort(demand)
    most = rising.cumsum().searchsorted(capacity, "right")
    limited = np.minimum(capacity, np.r_[0, rising[::-1].cumsum()][most])
    return limited if limited.sum() >= demand.sum() else capacity
