"""Where to draw a network's places, even if it has only a matrix of distances."""

from typing import Literal

import numpy as np

from rlgdm.arrays import Floats

from .data import Network
from .roads import Roads

LANDMARKS = 32  # the places whose distances fix all the others; a plane needs only three


def _from_landmarks(network: Network) -> Floats:
    """Landmark multidimensional scaling, which is exact for straight lines on a plane."""
    roads, everywhere = Roads(network), np.arange(len(network.places))
    landmarks = np.unique(np.linspace(0, everywhere[-1], LANDMARKS).astype(int))
    apart = (roads.distances(landmarks, everywhere) + roads.distances(everywhere, landmarks).T) / 2
    if np.isinf(apart).any():
        from scipy.sparse.csgraph import dijkstra  # slow to load, and seldom needed

        apart = dijkstra(roads.distances(everywhere, everywhere), directed=False, indices=landmarks)
        apart[np.isinf(apart)] = apart[np.isfinite(apart)].max() or 1
    squares = apart**2 - (apart[:, landmarks] ** 2).mean(axis=1, keepdims=True)
    among = squares[:, landmarks] - squares[:, landmarks].mean(axis=0)
    spreads, axes = (each[..., -2:] for each in np.linalg.eigh(-among / 2))
    # An axis with no spread would only magnify rounding errors.
    spreads = np.where(spreads > 1e-9 * spreads.max(), spreads, np.inf)
    return np.asarray(-squares.T @ axes / (2 * np.sqrt(spreads)))[:, ::-1]


def positions(network: Network) -> tuple[list[list[float]], Literal["plane", "globe", "sketch"]]:
    """As (x, y) or (longitude, latitude), in the order of `Network.places`."""
    plane = np.array([(place.x, place.y) for place in network.places], float)
    if not np.isnan(plane).any():
        return plane.tolist(), "plane"
    globe = np.array([(place.longitude, place.latitude) for place in network.places], float)
    if not np.isnan(globe).any():
        return globe.tolist(), "globe"
    return _from_landmarks(network).tolist(), "sketch"
