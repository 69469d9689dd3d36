"""String removal, after Christiaens and Vanden Berghe (2020)."""

from rlgdm.problems.compiled import Rng, below, inlined, uniform

from .layout import REMOVED, ROUTES, UNSERVED, Echelon, Routes
from .routes import next_customer, previous_customer, push, remove

# Chosen by random search; quality is flat within a factor of two of each.
LONGEST_STRING = 5.0
SPLIT = 0.35  # the share of strings that leave some customers standing in their middle
LONGEST_GAP = 8


@inlined
def _remove_string(
    echelon: Echelon, routes: Routes, customer: int, longest: float, rng: Rng
) -> None:
    size = routes.size[routes.route[customer]]
    length = min(size, 1 + below(rng, min(size, longest)))
    gap_at, gap = -1, 0
    if 1 < length < size and uniform(rng) < SPLIT:
        gap_at, gap = below(rng, length - 1), 1 + below(rng, min(size - length, LONGEST_GAP))
    for _ in range(below(rng, length)):
        customer = previous_customer(routes, customer)
    for index in range(length):
        following = next_customer(routes, customer)
        if index == gap_at:
            for _ in range(gap):
                following = next_customer(routes, following)
        remove(echelon, routes, customer)
        push(routes.removed, routes, REMOVED, customer)
        customer = following


@inlined
def remove_strings(echelon: Echelon, routes: Routes, seed: int, removals: float, rng: Rng) -> None:
    """Take about `removals` customers, a string from each of the routes nearest to `seed`."""
    longest = min(LONGEST_STRING, len(echelon.demand) / routes.counts[ROUTES])
    strings = 1 + below(rng, 4.0 * removals / (1.0 + longest) - 1.0)
    for index in range(echelon.neighbours.shape[1]):
        customer = echelon.neighbours[seed, index]
        route = routes.route[customer]
        if route != UNSERVED and not routes.is_touched[route]:
            _remove_string(echelon, routes, customer, longest, rng)
            strings -= 1
            if strings == 0:
                break
