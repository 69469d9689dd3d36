"""The faults that span several records of a network. All are found before any is reported."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from rlgdm.errors import InputError, abridged
from rlgdm.records import require_unique

from .data import Depot, Load, Matrix, Network, Place
from .obstacles import unservable

MOST_STOPS = 50_000  # visits, and each depot in each period
MOST_CELLS = 250_000_000  # in all the tables of leg costs: 1 GB


def _listed(names: Iterable[str]) -> str:
    return ", ".join(abridged(list(dict.fromkeys(names))))


def _called(place: Place) -> str:
    return f"{'depot' if isinstance(place, Depot) else 'customer'} {place.id}"


def _unknown(owner: str, kind: str, names: Iterable[str], known: Collection[str]) -> Iterator[str]:
    if unknown := [name for name in names if name not in known]:
        yield f"{owner}: the problem has no {kind} {_listed(unknown)}"


def _echelon_faults(network: Network) -> Iterator[str]:
    if bool(network.vehicle) == bool(network.vehicles):
        yield "give either vehicle, for one type, or vehicles, for several"
    if len(network.vehicles) > 1 and any(each.id is None for each in network.vehicles):
        yield "each of the vehicles needs an id"
    if network.echelons and network.max_open:
        yield "with echelons, max_open belongs to an echelon"
    ids = [echelon.id for echelon in network.echelons]
    for kind, members in (("depot", network.depots), ("vehicle", network.fleet)):
        for member in members:
            owner = f"{kind} {member.id or ''}".strip()
            yield from _unknown(owner, "echelon", filter(None, [member.echelon]), ids)
            if member.echelon is None and len(ids) > 1:
                yield f"{owner} needs an echelon"
        if len(ids) > 1 and (empty := set(ids) - {member.echelon for member in members}):
            yield f"no {kind} is in the echelon {_listed(sorted(empty))}"


def _measure_faults(network: Network, owner: str, *loads: Load | None) -> Iterator[str]:
    for load in loads:
        if isinstance(load, dict):
            yield from _unknown(owner, "measure", load, network.measures)
            if not load and not network.measures:
                yield f"{owner}: expected a number, as the problem has no measures"


def _rule_faults(network: Network) -> Iterator[str]:
    """Of a network whose echelons are sound."""
    levels = {depot.id: network.level_of(depot) for depot in network.depots}
    for level, echelon in enumerate(network.tiers):
        if all(each.must_be == "closed" for each in network.depots if levels[each.id] == level):
            yield f"all the {echelon.id} must be closed"
    for depot in network.depots:
        yield from _measure_faults(
            network, f"depot {depot.id}", depot.capacity, depot.handling_cost
        )
    for vehicle in network.fleet:
        owner, level = f"vehicle {vehicle.id or ''}".strip(), network.level_of(vehicle)
        yield from _measure_faults(network, owner, vehicle.capacity)
        if vehicle.home and levels.get(vehicle.home) != level:
            yield f"{owner}: its home {vehicle.home} is not one of the {network.tiers[level].id}"
        if level and 0 in network.amounts(vehicle.capacity, absent=1):
            yield f"{owner} supplies depots, so its capacity must be above 0"
    depots = {name for name, level in levels.items() if not level}
    vehicles = {each.id or "" for each in network.fleet if not network.level_of(each)}
    serving = "customer-serving " * (len(network.echelons) > 1)
    periods = {period.id for period in network.periods}
    for each in network.customers:
        owner, by_period = f"customer {each.id}", each.demand_by_period or {}
        if (each.demand is None) == (each.demand_by_period is None):
            yield f"{owner} needs " + ("either demand or demand_by_period" if periods else "demand")
        elif each.demand is None and not periods:
            yield f"{owner} has demand_by_period, but the problem has no periods"
        elif by_period:
            yield from _unknown(owner, "period", by_period, periods)
        if by_period or isinstance(each.demand, dict):
            yield from _measure_faults(network, owner, each.demand, *by_period.values())
        if each.depots or each.vehicles:
            yield from _unknown(owner, f"{serving}depot", each.depots or [], depots)
            yield from _unknown(owner, f"{serving}vehicle", each.vehicles or [], vehicles)


def _position(place: Place) -> tuple[float | None, ...]:
    return place.x, place.y, place.latitude, place.longitude


def _travel_faults(network: Network) -> Iterator[str]:
    if network.distances is not None and (network.road_factor or network.decimals is not None):
        yield "road_factor and decimals are for coordinates, and cannot be used with distances"
    if network.speed and network.times is not None:
        yield "give either speed or times, not both"
    timed = network.has_time_rules or any(place.service_time for place in network.places)
    if timed and not network.speed and network.times is None:
        yield "service times, time windows, max_duration and hourly_cost need a speed or times"
    size = len(network.places)
    for name, matrix in (("distances", network.distances), ("times", network.times)):
        if isinstance(matrix, list) and {len(matrix), *map(len, matrix)} != {size}:
            yield f"{name} must have {size} rows of {size}: the depots, then the customers"
    if isinstance(network.times, dict) and network.distances is None:
        at = {each.id: _position(each) for each in network.depots}
        for each in network.customers:
            if at.get(each.id, _position(each)) != _position(each):
                yield f"times cannot tell the depot {each.id} from the customer that lies elsewhere"
    for place in network.places:
        if place.latest is not None and place.latest < place.earliest:
            yield f"{_called(place)}: its latest time is before its earliest"


def _size_faults(network: Network) -> Iterator[str]:
    periods = len(network.period_weights)
    stops = periods * len(network.depots) + sum(
        periods if each.demand_by_period is None else len(each.demand_by_period)
        for each in network.customers
    )
    if stops > MOST_STOPS:
        yield f"over all periods there are {stops:,} demands and depots; the most is {MOST_STOPS:,}"
    rates = len({vehicle.distance_cost for vehicle in network.fleet})
    tabled = network.is_tabled and network.rounding != "none"
    if tabled and rates * len(network.places) ** 2 > MOST_CELLS:
        yield f"too many places for rounding with {rates} different distance costs"


class Misplaced(NamedTuple):
    """A fault of position."""

    summary: str
    places: list[Place]
    fault: str = ""  # of any one of them

    def singly(self) -> list[str]:
        return [f"{_called(place)}: {self.fault}" for place in self.places] or [self.summary]


def _misplaced(network: Network) -> Iterator[Misplaced]:
    places: list[Place] = list(network.places)
    for axis, most in (("latitude", 90), ("longitude", 180)):
        if beyond := [each for each in places if abs(getattr(each, axis) or 0) > most]:
            found = _listed(f"{each.id} ({getattr(each, axis):g})" for each in beyond)
            fault = f"a {axis} must be from -{most} to {most}"
            yield Misplaced(f"{fault}: {found}", beyond, fault)
    if network.distances is None:
        flat = [each for each in places if each.x is None or each.y is None]
        globe = [each for each in places if each.latitude is None or each.longitude is None]
        lacking, keys = (flat, "x and y")
        if len(globe) < len(flat):
            lacking, keys = globe, "latitude and longitude"
        if lacking:
            names, verb = _listed(each.id for each in lacking), "need" + "s" * (len(lacking) == 1)
            need = f"{keys}, as there are no distances"
            yield Misplaced(f"{names} {verb} {need}", lacking, f"needs {need}")
    yield from _matrix_gaps("distances", network.distances, places)
    yield from _matrix_gaps("times", network.times, places)


def _matrix_gaps(name: str, matrix: Matrix | None, places: list[Place]) -> Iterator[Misplaced]:
    if isinstance(matrix, dict):
        columns: set[str] = set().union(*matrix.values())
        alone = len({each.id for each in places}) == 1
        lacking = [
            each for each in places if each.id not in matrix or not (each.id in columns or alone)
        ]
        if lacking:
            gap = f"{name} lacks a row or a column for"
            yield Misplaced(f"{gap} {_listed(p.id for p in lacking)}", lacking, f"{gap} its id")
        # A matrix may cover more places than the problem, but one with no row is a slip.
        if strays := columns - matrix.keys() - {each.id for each in places}:
            yield Misplaced(f"{name} leads to {_listed(sorted(strays))}, which is not a place", [])


def _without(network: Network, faulty: set[str]) -> Network:
    """Also without the customers tied to those places, of whom nothing can be said."""
    faulty = faulty | {each.id for each in network.customers if faulty & set(each.depots or [])}
    kept = [row for row, place in enumerate(network.places) if place.id not in faulty]
    changes: dict[str, object] = {
        "depots": [each for each in network.depots if each.id not in faulty],
        "customers": [each for each in network.customers if each.id not in faulty],
    }
    for name, matrix in (("distances", network.distances), ("times", network.times)):
        if isinstance(matrix, list):
            changes[name] = [[matrix[start][end] for end in kept] for start in kept]
    return network.model_copy(update=changes)


def _serves_customers(network: Network, depot: Depot) -> bool:
    return depot.must_be != "closed" and not network.level_of(depot)


def require_consistent(network: Network) -> None:
    for kind in ("depots", "customers", "echelons", "periods", "vehicles"):
        require_unique(kind, (each.id for each in getattr(network, kind) if each.id))
    require_unique("measures", network.measures)
    found = list(_echelon_faults(network)) or list(_rule_faults(network))
    found += [*_travel_faults(network), *_size_faults(network)]
    if network.periods and not found and not any(map(network.orders, network.period_weights)):
        found = ["no customer has a demand in any period"]
    misplaced = list(_misplaced(network))
    if misplaced and not found:
        # So that one round of corrections is enough, also name what solving would then report.
        rest = _without(network, {place.id for each in misplaced for place in each.places})
        if rest.customers and any(_serves_customers(rest, each) for each in rest.depots):
            found = [f"among the other places, {each}" for each in unservable(rest)]
    if misplaced or found:
        message = "; ".join([*(each.summary for each in misplaced), *abridged(found)])
        raise InputError(message, [*(f for each in misplaced for f in each.singly()), *found])
