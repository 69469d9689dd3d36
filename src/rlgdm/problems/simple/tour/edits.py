"""The elementary edits of `--preset paper`. Each makes a city the successor of another."""

from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Ints

from .kernels.tours import Atlas


class Edit(NamedTuple):
    gain: float
    city: int
    follower: int
    reverses: bool  # 2-opt; otherwise the follower alone is moved


def best_edits(atlas: Atlas, order: Ints, cities: Ints) -> list[Edit]:
    """For each city, the best 2-opt move and the best insertion that bring a near city next."""
    cost, count, place = atlas.cost, len(order), order.argsort()
    a, c = cities[:, None], atlas.near[cities]
    b, before, after = (order[(place[x] + step) % count] for x, step in ((a, 1), (c, -1), (c, 1)))
    # What travelling backwards saves, summed along two laps.
    onward = np.roll(order, -1)
    saved = np.append(0, np.tile(cost[order, onward] - cost[onward, order], 2).cumsum())
    turning = saved[place[b] + (place[c] - place[b]) % count] - saved[place[b]]
    shared = np.where(c == b, -np.inf, cost[a, b] - cost[a, c] + cost[c, after])
    reversal = shared - cost[b, after] + turning
    insertion = shared + cost[before, c] - cost[before, after] - cost[c, b]
    return [
        Edit(float(gains[row, rank]), int(cities[row]), int(c[row, rank]), reverses)
        for gains, reverses in ((reversal, True), (insertion, False))
        for row, rank in enumerate(gains.argmax(1))
    ]


def edited(order: Ints, edit: Edit) -> Ints:
    order = np.roll(order, -1 - int((order == edit.city).argmax()))  # the city comes last
    path = order[: int((order == edit.follower).argmax()) + 1]
    path[:] = path[::-1] if edit.reverses else np.roll(path, 1)
    return order
