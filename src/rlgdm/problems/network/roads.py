"""Distances and travel times between many places at once. A missing arc is infinite."""

from collections.abc import Iterator

import numpy as np

from rlgdm.arrays import Floats, Ints
from rlgdm.problems.family import TOLERANCE

from .data import Matrix, Network

EARTH_RADIUS = 6371.0088  # km, the mean
BLOCK = 2**16  # matrix cells worked out at a time, to stay in the cache


def blocks(size: int) -> Iterator[slice]:
    rows = BLOCK // max(size, 1) + 1
    return (slice(first, min(first + rows, size)) for first in range(0, size, rows))


class Roads:
    """Places are numbered as in `Network.places`."""

    def __init__(self, network: Network) -> None:
        self.network, places = network, network.places
        self._distances, self._times = self._table(network.distances), self._table(network.times)
        points = np.array([(place.x, place.y) for place in places], float)
        self.on_globe = bool(np.isnan(points).any())
        if self.on_globe:
            points = np.radians(np.array([(p.latitude, p.longitude) for p in places], float))
        self._x, self._y = points.T.copy()

    def _table(self, matrix: Matrix | None) -> Floats | None:
        if matrix is None:
            return None
        if isinstance(matrix, dict):
            ids = [place.id for place in self.network.places]
            matrix = [list(map((matrix[start] | {start: 0}).get, ids)) for start in ids]
        table = np.array(matrix, float)
        table[np.isnan(table)] = np.inf
        np.fill_diagonal(table, 0)
        return table

    def in_space(self, places: Ints) -> Floats:
        """Three coordinates for each. The globe is the unit sphere."""
        x, y = self._x[places], self._y[places]
        if self.on_globe:
            return np.column_stack([np.cos(x) * np.cos(y), np.cos(x) * np.sin(y), np.sin(x)])
        return np.column_stack([x, y, np.zeros_like(x)])

    def _straight(self, starts: Ints, ends: Ints) -> Floats:
        x, y, to_x, to_y = (
            self._x[starts, None],
            self._y[starts, None],
            self._x[ends],
            self._y[ends],
        )
        if not self.on_globe:
            return np.asarray(np.sqrt((x - to_x) ** 2 + (y - to_y) ** 2))
        across = np.cos(x) * np.cos(to_x) * np.sin((y - to_y) / 2) ** 2
        haversine = np.minimum(np.sin((x - to_x) / 2) ** 2 + across, 1)
        return np.asarray(2 * EARTH_RADIUS * np.arcsin(np.sqrt(haversine)))

    def distances(self, starts: Ints, ends: Ints) -> Floats:
        network = self.network
        if self._distances is not None:
            legs = self._distances[np.ix_(starts, ends)]
        else:
            legs = self._straight(starts, ends)
            if network.road_factor:
                legs *= network.road_factor
            if network.decimals is not None:
                legs = np.floor(legs * 10**network.decimals + TOLERANCE) / 10**network.decimals
        if self._times is not None:
            legs[np.isinf(self._times[np.ix_(starts, ends)])] = np.inf
        return legs

    def minutes(self, starts: Ints, ends: Ints) -> Floats:
        """Zero where the network says nothing of time."""
        legs, speed = self.distances(starts, ends), self.network.speed
        if speed:
            return legs * 60 / speed
        times = 0 if self._times is None else self._times[np.ix_(starts, ends)]
        return np.where(np.isinf(legs), np.inf, times)
