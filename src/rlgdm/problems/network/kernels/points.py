"""Legs worked out from coordinates as they are needed, where a table would be too large."""

import operator
from typing import Any, NamedTuple, Protocol

import numpy as np
from numba.extending import overload

from rlgdm.arrays import Floats, Ints, Singles
from rlgdm.problems.compiled import inlined, kernel

SHORT_CHORD = 0.05  # in radii; below it, a series gives the arc to a part in 10¹¹
EDGE = 1e-9  # so that a value on a boundary but for floating-point error rounds as it should
X, Y, Z, RATE = range(4)
EXACT, UP, NEAREST = range(3)


class Legs(Protocol):
    """A table or `Points`. Either is read by `[rows, columns]`, in a kernel or from Python."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, cells: Any, /) -> Any: ...


class Points(NamedTuple):
    rows: Floats  # a point and a rate. On the globe, points lie on the unit sphere
    on_globe: bool
    factor: float
    precision: float  # distances are cut to its reciprocal, unless it is 0
    rounding: int
    shape: tuple[int]

    def __getitem__(self, cells: Any) -> Singles:  # type: ignore[override]
        starts, ends = np.broadcast_arrays(*cells)
        legs = np.empty(starts.shape, np.float32)
        _fill(self, starts.astype(np.int64).ravel(), ends.astype(np.int64).ravel(), legs.ravel())
        return legs


@inlined
def rounded(cost: Any, rounding: int) -> Any:
    if rounding == EXACT:
        return cost
    return np.ceil(cost - EDGE) if rounding == UP else np.floor(cost + 0.5 + EDGE)


@inlined
def _arc(chord: float) -> float:
    if chord < SHORT_CHORD:
        return chord * (1 + chord**2 * (1 / 24 + 3 / 640 * chord**2))
    return float(2 * np.arcsin(min(chord / 2, 1.0)))


@inlined
def _leg(points: Points, start: Any, end: Any) -> np.float32:
    rows = points.rows
    squared = (rows[start, X] - rows[end, X]) ** 2 + (rows[start, Y] - rows[end, Y]) ** 2
    if points.on_globe:
        distance = points.factor * _arc(np.sqrt(squared + (rows[start, Z] - rows[end, Z]) ** 2))
    else:
        distance = points.factor * np.sqrt(squared)
    if points.precision:
        distance = np.floor(distance * points.precision + EDGE) / points.precision
    return np.float32(rounded(distance * rows[start, RATE], points.rounding))


@overload(operator.getitem, {"forceinline": True, "_nrt": False}, strict=False)  # type: ignore[untyped-decorator]
def _read(points: Any, cell: Any) -> Any:
    if getattr(points, "instance_class", None) is Points and hasattr(cell, "count"):
        return lambda points, cell: _leg(points, np.uint32(cell[0]), np.uint32(cell[1]))
    return None


@kernel
def _fill(points: Points, starts: Ints, ends: Ints, legs: Singles) -> None:
    for index in range(len(legs)):
        legs[index] = _leg(points, starts[index], ends[index])
