"""Which depots and vehicles could serve each customer at all, and who is beyond them all."""

from collections.abc import Iterator

import numpy as np

from rlgdm.arrays import Flags, Floats

from .data import Network, Vehicle
from .roads import Roads

TIME_TOLERANCE = 1e-6  # of the time on the clock, by which a limit may be passed
MOST_PLACES = 3_000  # for a search of all detours; above it, nothing is proven


def limit(value: float | None) -> float:
    return np.inf if value is None else value


def hours_of(network: Network) -> Floats:
    """Each place's earliest, latest and service time."""
    return np.array([(p.earliest, limit(p.latest), p.service_time) for p in network.places])


def _pairings(network: Network) -> Iterator[tuple[Vehicle, Flags]]:
    """For each type of the last echelon: [depot, customer] is set where the rules allow both."""
    rows = {depot.id: row for row, depot in enumerate(network.depots)}
    tied = np.ones((len(rows), len(network.customers)), np.bool_)
    for column, customer in enumerate(network.customers):
        if customer.depots:
            tied[:, column] = False
            tied[[rows[name] for name in customer.depots if name in rows], column] = True
    for vehicle in network.fleet:
        if not network.level_of(vehicle) and vehicle.count != 0:
            bases = [
                depot.must_be != "closed"
                and not network.level_of(depot)
                and vehicle.home in (None, depot.id)
                for depot in network.depots
            ]
            admitted = [not c.vehicles or vehicle.id in c.vehicles for c in network.customers]
            yield vehicle, tied & np.outer(bases, admitted)


def _in_time(network: Network, out: Floats, back: Floats) -> Flags:
    """Whether each customer can be served, given the minutes [depot, customer] there and back."""
    hours = hours_of(network)
    opens, closes, _ = hours[: len(out)].T[..., None]
    earliest, latest, service = hours[len(out) :].T
    begins = np.maximum(opens + out, earliest)
    ends = begins + service + back
    slack = TIME_TOLERANCE * np.where(np.isfinite(ends), ends, 0)
    fits = np.isfinite(ends) & (begins <= latest + slack) & (ends <= closes + slack)
    served = np.zeros(len(service), np.bool_)
    for vehicle, allowed in _pairings(network):
        short = out + service + back <= limit(vehicle.max_duration) + slack
        served |= (allowed & fits & short).any(0)
    return served


def _by_detours(network: Network, roads: Roads) -> tuple[Floats, Floats]:
    """The least minutes there and back by way of other customers, who must then be served."""
    from scipy.sparse.csgraph import csgraph_from_dense, dijkstra  # slow to import, and rarely used

    depots, everyone = len(network.depots), np.arange(len(network.places))
    service = np.array([customer.service_time for customer in network.customers])
    minutes, ways = roads.minutes(everyone, everyone), []
    for legs in (minutes.copy(), minutes.T.copy()):
        legs[:, :depots] = np.inf
        legs[depots:] += service[:, None]
        graph = csgraph_from_dense(legs, null_value=np.inf)
        ways.append(dijkstra(graph, indices=everyone[:depots])[:, depots:])
    return ways[0], ways[1]


def unreachable(network: Network) -> list[str]:
    """A reason for each customer that must be served, and that no route could serve."""
    paired = np.any([allowed.any(0) for _, allowed in _pairings(network)], axis=0)
    paired = np.broadcast_to(paired, len(network.customers))
    in_time = paired
    indirect = (network.distances, network.times, network.decimals) != (None, None, None)
    if network.has_time_rules or network.has_missing_arcs:
        roads = Roads(network)
        depots, customers = np.split(np.arange(len(network.places)), [len(network.depots)])
        out, back = roads.minutes(depots, customers), roads.minutes(customers, depots).T
        in_time = _in_time(network, out, back)
        if indirect and (paired & ~in_time).any():
            small = len(network.places) <= MOST_PLACES
            in_time = _in_time(network, *_by_detours(network, roads)) if small else paired
    reasons = []
    for index in np.flatnonzero(~in_time):
        customer = network.customers[index]
        demands = (customer.demand_by_period or {}).values()
        wanted = customer.demand is not None or any(any(network.amounts(d)) for d in demands)
        if wanted and customer.skip_cost is None:
            reasons.append(
                f"no route can reach customer {customer.id} and return"
                + " in time" * network.has_time_rules
                if paired[index]
                else f"customer {customer.id} admits no vehicle at a depot that may serve it"
            )
    return reasons
