"""One route as the checker drives it: its legs, its timetable and its cost, in plain Python."""

import math
from itertools import pairwise
from typing import NamedTuple

from rlgdm.files.wording import clock
from rlgdm.problems.family import TOLERANCE

from .data import Matrix, Network, Place, Vehicle
from .reach import TIME_TOLERANCE, limit
from .roads import EARTH_RADIUS


class Drive(NamedTuple):
    distance: float
    costs: dict[str, float]  # by kind
    times: list[float]  # leaving, the start of each service, and returning
    faults: list[str]


def _great_circle(*ends: Place) -> float:
    a, b = (
        (math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north))
        for north, east in (map(math.radians, (p.latitude or 0, p.longitude or 0)) for p in ends)
    )
    return 2 * EARTH_RADIUS * math.asin(min(math.dist(a, b) / 2, 1))


def _time(minutes: float) -> str:
    """To the second above, so that a late arrival never reads as on time."""
    whole, seconds = divmod(math.ceil(60 * minutes - 1e-6), 60)
    return clock(whole) + f":{seconds:02}" * bool(seconds)


def _timetable(places: list[Place], legs: list[float]) -> list[float]:
    """The shortest that is no later anywhere than it must be: the vehicle waits at its depot."""

    def leaving_at(time: float) -> tuple[list[float], float]:
        times, waited, spare = [time], 0.0, math.inf
        for place, leg in zip(places[1:], legs, strict=True):
            wait = max(place.earliest - time - leg, 0)
            times.append(time + leg + wait)
            time, waited = times[-1] + place.service_time, waited + wait
            spare = min(spare, waited + max(limit(place.latest) - times[-1], 0))
        return times, min(spare, waited)

    _, delay = leaving_at(places[0].earliest)
    return leaving_at(places[0].earliest + delay)[0]


class Driver:
    """Places are numbered as in `Network.places`."""

    def __init__(self, network: Network) -> None:
        self._network, self._places = network, network.places
        self._flat = all(place.x is not None and place.y is not None for place in self._places)
        self._timed = bool(network.speed) or network.times is not None

    def _entry(self, matrix: Matrix, start: int, end: int) -> float | None:
        if isinstance(matrix, list):
            return matrix[start][end]
        a, b = self._places[start].id, self._places[end].id
        return 0 if a == b else matrix[a].get(b)

    def _distance(self, start: int, end: int) -> float | None:
        network, a, b = self._network, self._places[start], self._places[end]
        if network.distances is not None:
            return self._entry(network.distances, start, end)
        if self._flat:
            distance = math.dist((a.x or 0, a.y or 0), (b.x or 0, b.y or 0))
        else:
            distance = _great_circle(a, b)
        distance *= network.road_factor or 1
        if network.decimals is None:
            return distance
        return math.floor(distance * 10.0**network.decimals + TOLERANCE) / 10.0**network.decimals

    def _leg(self, start: int, end: int) -> tuple[float, float] | None:
        """Its distance and minutes, or None if the arc is missing."""
        network, distance = self._network, self._distance(start, end)
        if distance is None:
            return None
        if network.times is None:
            return distance, distance * 60 / network.speed if network.speed else 0
        minutes = self._entry(network.times, start, end)
        return None if minutes is None else (distance, minutes)

    def _rounded(self, cost: float) -> float:
        if self._network.rounding == "up":
            return math.ceil(cost - TOLERANCE)
        return math.floor(cost + 0.5 + TOLERANCE) if self._network.rounding == "nearest" else cost

    def drive(self, vehicle: Vehicle, depot: int, stops: list[int]) -> Drive:
        """A missing arc is a fault, and counts for nothing."""
        legs, faults, places = [], [], self._places
        for start, end in pairwise([depot, *stops, depot]):
            leg = self._leg(start, end)
            legs.append(leg or (0, 0))
            if leg is None:
                faults.append(f"drives the missing arc from {places[start].id} to {places[end].id}")
        costs = {
            "vehicles": float(vehicle.fixed_cost),
            "travel": math.fsum(self._rounded(vehicle.distance_cost * leg[0]) for leg in legs),
        }
        times = []
        if self._timed:
            visited: list[Place] = [places[row] for row in (depot, *stops, depot)]
            times = _timetable(visited, [minutes for _, minutes in legs])
            faults += [
                f"reaches {place.id} at {_time(time)}, after its latest, {_time(place.latest or 0)}"
                for place, time in zip(visited[1:], times[1:], strict=True)
                if time * (1 - TIME_TOLERANCE) > limit(place.latest)
            ]
            duration, most = times[-1] - times[0], limit(vehicle.max_duration)
            costs["hours"] = vehicle.hourly_cost * duration / 60
            if duration - TIME_TOLERANCE * times[-1] > most:
                faults.append(f"takes {duration:.8g} minutes, above the longest, {most:.8g}")
        return Drive(math.fsum(distance for distance, _ in legs), costs, times, faults)
