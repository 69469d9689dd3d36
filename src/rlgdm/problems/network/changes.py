"""What differs between two plans for a network."""

from rlgdm.errors import abridged
from rlgdm.files.wording import counted
from rlgdm.problems.family import Changes

from .check import Trip, during, trips_of
from .data import Network
from .plan import NetworkPlan, Report

Visits = dict[tuple[int, str | None], Trip]  # by place and period


def _shape(trip: Trip) -> tuple[object, ...]:
    return trip.depot, trip.period, trip.vehicle.id, *trip.stops


def _visits(trips: list[Trip]) -> Visits:
    return {(stop, trip.period): trip for trip in trips for stop in trip.stops}


def changes(
    network: Network, before: NetworkPlan, after: NetworkPlan, reports: tuple[Report, Report]
) -> Changes:
    old, new = trips_of(network, before), trips_of(network, after)
    forced = [depot.id for depot in network.depots if depot.must_be == "open"]
    was, now = (dict.fromkeys([*plan.open_depots, *forced]) for plan in (before, after))
    summary = [
        f"{verb} {', '.join(abridged(names))}"
        for verb, one, other in (("opens", now, was), ("closes", was, now))
        if (names := [name for name in one if name not in other])
    ]
    shapes = set(map(_shape, old))
    redrawn = [trip for trip in new if _shape(trip) not in shapes]
    summary.append(f"routes: {len(old):,} → {len(new):,}, {len(new) - len(redrawn):,} unchanged")
    far, near = (sum(route.distance for route in report.routes) for report in reports)
    summary.append(f"distance: {far:,.1f} → {near:,.1f}")

    places, then, later, details = network.places, _visits(old), _visits(new), []
    for row, period in then | later:
        one, other = (
            places[visits[row, period].depot].id if (row, period) in visits else None
            for visits in (then, later)
        )
        if one != other:
            move = f"{one or '(not served)'} → {other or '(not served)'}"
            details.append(f"{places[row].id}{during(period)}: {move}")
    if details:
        summary.append(f"another depot, or none, for {counted(len(details), 'visit')}")
    details += [
        f"new {trip.name}: {', '.join(places[s].id for s in trip.stops)}" for trip in redrawn
    ]
    return Changes(summary, details)
