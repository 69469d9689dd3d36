"""A network's plan, and what a planner is told about it."""

from collections import Counter

from pydantic import Field

from rlgdm.errors import abridged
from rlgdm.records import Id, Record

from .data import Extra


class Route(Record, validate_by_name=True, serialize_by_alias=True):
    depot: Id = Field(alias="from")
    stops: list[Id]  # customers, or depots of the echelon below
    vehicle: Extra[Id | None] = None  # needed where its echelon has several types
    period: Extra[Id | None] = None  # needed where there are several
    name: Extra[Id | None] = None  # a planner's own; by default, its position from 1

    def describe(self) -> str:
        details = ", ".join(filter(None, [self.vehicle, self.period]))
        return f"{self.depot}{f' ({details})' * bool(details)}: {' '.join(self.stops)}"


class NetworkPlan(Record):
    routes: list[Route] = Field(default_factory=list)
    unserved: Extra[list[Id]] = Field(default_factory=list)  # follows from the routes; never read

    @property
    def open_depots(self) -> list[str]:
        """Those that have a route."""
        return list(dict.fromkeys(route.depot for route in self.routes if route.stops))

    def describe(self) -> list[str]:
        """A summary, then a line for each route."""
        count = len(self.routes)
        summary = f"{count} route{'s' * (count != 1)}"
        summary += f" from {', '.join(self.open_depots)}" * bool(self.open_depots)
        return [summary, *(route.describe() for route in self.routes)]


class DepotLoad(Record):
    depot: str
    period: Extra[str | None]
    load: float | dict[str, float]
    filled: float | None  # as a share of its capacity, in the fullest measure


class RouteLoad(Record):
    route: int  # its position in the plan, from 1
    load: float | dict[str, float]
    filled: float | None
    distance: float
    cost: float  # of one drive, with its full loads
    full_loads: Extra[dict[str, int]]  # driven straight to a stop and back, besides the route
    times: Extra[list[float]]  # in minutes: leaving, the start of each service, and returning


class Skipped(Record):
    customer: str
    period: Extra[str | None]


class Report(Record):
    costs: dict[str, dict[str, float]]  # by echelon, then by kind
    depots: list[DepotLoad]
    routes: list[RouteLoad]
    unserved: Extra[list[Skipped]]

    def describe(self) -> list[str]:
        lines = []
        if len(self.costs) > 1:
            for echelon, costs in self.costs.items():
                parts = ", ".join(f"{kind} {cost:,.2f}" for kind, cost in costs.items() if cost)
                lines.append(f"{echelon}: {sum(costs.values()):,.2f}" + f" ({parts})" * bool(parts))
        peaks: dict[str, float] = {}
        for each in self.depots:
            if each.filled is not None:
                peaks[each.depot] = max(each.filled, peaks.get(each.depot, 0))
        if peaks:
            shares = abridged([f"{depot} {share:.0%}" for depot, share in peaks.items()])
            lines.append(f"depots are filled to: {', '.join(shares)}")
        if filled := [each.filled for each in self.routes if each.filled is not None]:
            lines.append(f"routes leave {sum(filled) / len(filled):.0%} full on average")
        if loads := sum((Counter(each.full_loads) for each in self.routes), Counter[str]()):
            summed = ", over all periods" * any(each.period for each in self.depots)
            counts = abridged([f"{count} to {depot}" for depot, count in loads.items()])
            lines.append(f"full loads besides the routes{summed}: {', '.join(counts)}")
        if self.unserved:
            names = [
                each.customer + f" ({each.period})" * bool(each.period) for each in self.unserved
            ]
            lines.append(f"left out: {', '.join(abridged(names))}")
        return lines


class Alternative(Record):
    """Another set of depots that the search costed."""

    depots: list[str]
    cost: float | None  # of the best plan found for it, if any, by a shorter search than the chosen
    expected: float  # an estimate of its cost after as long a search

    def describe(self) -> str:
        found = "no plan made" if self.cost is None else f"best plan {self.cost:,.2f}"
        return f"{', '.join(self.depots)}: about {self.expected:,.2f} ({found})"
