"""String removal, after Christiaens and Vanden Berghe (2020)."""

from rlgdm.problems.compiled import Rng, below, inlined, uniform

from .layout import REMOVED, ROUTES, UNSERVED, Layout, Routes, push
from .routes import next_stop, previous_stop, remove

# Chosen by random search; quality is flat within a factor of two of each.
LONGEST_STRING = 5.0
SPLIT = 0.35  # the share of strings that leave some stops standing in their middle
LONGEST_GAP = 8


@inlined
def remove_string(layout: Layout, routes: Routes, stop: int, longest: float, rng: Rng) -> None:
    size = routes.size[routes.route[stop]]
    length = min(size, 1 + below(rng, min(size, longest)))
    gap_at, gap = -1, 0
    if 1 < length < size and uniform(rng) < SPLIT:
        gap_at, gap = below(rng, length - 1), 1 + below(rng, min(size - length, LONGEST_GAP))
    for _ in range(below(rng, length)):
        stop = previous_stop(routes, stop)
    for index in range(length):
        following = next_stop(routes, stop)
        if index == gap_at:
            for _ in range(gap):
                following = next_stop(routes, following)
        remove(layout, routes, stop)
        push(routes.removed, routes, REMOVED, stop)
        stop = following


@inlined
def remove_strings(layout: Layout, routes: Routes, seed: int, removals: float, rng: Rng) -> None:
    """Take about `removals` stops, a string from each of the routes nearest to `seed`."""
    longest = min(LONGEST_STRING, len(layout.demand) / routes.counts[ROUTES])
    strings = 1 + below(rng, 4.0 * removals / (1.0 + longest) - 1.0)
    for index in range(layout.neighbours.shape[1]):
        stop = layout.neighbours[seed, index]
        route = routes.route[stop]
        if route != UNSERVED and not routes.is_touched[route]:
            remove_string(layout, routes, stop, longest, rng)
            strings -= 1
            if strings == 0:
                break
