"""A tour's length and broken rules, in plain Python. Shares nothing with the kernels."""

import math
from collections import Counter
from itertools import pairwise

from rlgdm.engine.result import Verdict
from rlgdm.errors import require_known
from rlgdm.problems.family import TOLERANCE

from .data import GEO_PI, GEO_RADIUS, City, Metric, TourPlan, TravellingSalesman


def _point(city: City) -> tuple[float, float, float]:
    return city.x or 0.0, city.y or 0.0, city.z


def _radians(angle: float) -> float:
    """From degrees, with minutes after the point."""
    minutes, degrees = math.modf(angle)
    return GEO_PI * (degrees + 5 * minutes / 3) / 180


def _over_the_globe(one: City, other: City) -> float:
    (north, east), (to_north, to_east) = (map(_radians, _point(c)[:2]) for c in (one, other))
    turn = math.cos(east - to_east)
    cosine = ((1 + turn) * math.cos(north - to_north) - (1 - turn) * math.cos(north + to_north)) / 2
    return math.floor(GEO_RADIUS * math.acos(max(-1, min(cosine, 1))) + 1)


def _distance(metric: Metric, one: City, other: City) -> float:
    if metric == "tsplib-geo":
        return _over_the_globe(one, other)
    x, y, z = (abs(a - b) for a, b in zip(_point(one), _point(other), strict=True))
    if metric == "manhattan":
        return x + y + z
    if metric == "maximum":
        return max(x, y, z)
    return math.sqrt((x * x + y * y + z * z) / (10 if metric == "tsplib-att" else 1))


def _leg(problem: TravellingSalesman, start: int, end: int) -> float:
    if problem.distances is None:
        length = _distance(problem.metric, problem.cities[start], problem.cities[end])
    else:
        length = problem.distances[start][end]
    if problem.rounding == "up":
        return math.ceil(length - TOLERANCE)
    return math.floor(length + 0.5) if problem.rounding == "nearest" else length


def check(problem: TravellingSalesman, plan: TourPlan) -> Verdict:
    rows, visits = {city.id: row for row, city in enumerate(problem.cities)}, Counter(plan.tour)
    require_known("city", visits, rows)
    violations = [
        f"city {city} is " + (f"visited {visits[city]} times" if visits[city] else "not visited")
        for city in rows
        if visits[city] != 1
    ]
    legs = pairwise(rows[city] for city in plan.tour + plan.tour[:1])
    travel = math.fsum(_leg(problem, start, end) for start, end in legs if start != end)
    return Verdict({"travel": travel}, violations)
