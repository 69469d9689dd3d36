"""A network's plan as tables: a row for each stop, and a row for each route."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from typing import Any

from pydantic import Field

from rlgdm.files.tables.faults import Entry, Faults
from rlgdm.files.tables.schema import Document, Form, Hint, PlanForms
from rlgdm.files.tables.sheets import SHEET_ROWS
from rlgdm.files.wording import clock
from rlgdm.records import Id, Record

from .data import Network
from .plan import NetworkPlan, Report, RouteLoad

UNSERVED = "unserved"  # in place of a route's name
PLACES = "customers depots"


class _Row(Record):
    route: Id
    depot: Id = Field(alias="from")
    vehicle: Id | None = None
    period: Id | None = None


class _Stop(_Row):
    order: float | None = None
    stop: Id


class _Route(_Row):
    stops: list[Id]


def _derived(meaning: str, format: str | None = None) -> Hint:
    return Hint(meaning, derived=True, format=format)


HINTS: dict[type[Record], dict[str, Hint | str | None]] = {
    _Row: {
        "route": Hint(f"Its name or number, or `{UNSERVED}`.", aliases="route id,route no,trip"),
        "from": Hint("The depot where it starts and ends.", "depots", "depot"),
        "vehicle": Hint("Its type, where there are several.", "vehicles"),
        "period": Hint("Needed where there are several.", "periods"),
    },
    _Stop: {
        "order": Hint(
            "Stops are driven from the lowest to the highest, so 2.5 goes between 2 and 3. "
            "If empty, the stop follows the row above.",
            aliases="sequence,position,stop number,stop no",
        ),
        "stop": Hint("A customer, or a depot of the echelon below.", PLACES, "customer"),
        "time": _derived("When service begins."),
    },
    _Route: {
        "route": Hint("Its name or number.", aliases="route id,route no,trip", optional=True),
        "load": _derived("What it carries."),
        "filled": _derived("As a share of the vehicle's capacity.", "0%"),
        "distance": _derived("There and back.", "#,##0.0"),
        "cost": _derived("Of one drive.", "#,##0.00"),
        "leaves": _derived("Its depot."),
        "returns": _derived("To its depot."),
        "full loads": _derived("Driven straight to a stop and back, besides the route."),
        "stops": Hint("In the order driven, between commas.", PLACES),
    },
}


def _named(amounts: float | dict[str, float] | dict[str, int]) -> Any:
    if isinstance(amounts, dict):
        return ", ".join(f"{name}: {amount:.6g}" for name, amount in amounts.items()) or None
    return round(amounts, 9)


def _account(load: RouteLoad) -> Document:
    times = [clock(time) for time in load.times]
    return {
        "load": _named(load.load),
        "filled": load.filled,
        "distance": load.distance,
        "cost": load.cost,
        "leaves": times[0] if times else None,
        "returns": times[-1] if times else None,
        "full loads": _named(load.full_loads),
        "times": times[1:-1],
    }


def _routes(document: Document, report: Report | None) -> Iterator[Document]:
    accounts = {load.route: _account(load) for load in report.routes} if report else {}
    for number, route in enumerate(document["routes"], 1):
        yield {"route": route.get("name", str(number))} | route | accounts.get(number, {})
    if unserved := document.get("unserved"):
        yield {"route": UNSERVED, "stops": unserved}


def _flatten_routes(report: Report | None, document: Document) -> None:
    document["routes"] = list(_routes(document, report))


def _flatten_stops(report: Report | None, document: Document) -> None:
    document["routes"] = [
        route | {"order": stop and order, "stop": stop, "time": time}
        for route in _routes(document, report)
        for order, (stop, time) in enumerate(
            zip_longest(route["stops"] or [None], route.get("times", [])), 1
        )
    ]


def _require_drivable(network: Network, routes: list[Entry], faults: Faults) -> None:
    """The checker refuses these too, but knows no rows."""
    levels = {depot.id: network.level_of(depot) for depot in network.depots}
    customers, tiers = {customer.id for customer in network.customers}, network.tiers
    for route in (each for each in routes if not each.faulty and "from" in each):
        level, stops = levels[route["from"]], route.get("stops", [])
        if level or route["from"] not in customers:  # people list the depot at either end
            for end in (0, -1):
                if stops and stops[end] == route["from"]:
                    del stops[end]
        served = "customers" if not level else tiers[level - 1].id
        for stop in stops:
            if (levels.get(stop) != level - 1) if level else (stop not in customers):
                faults.add(route, "stops", f"this route's stop {stop} is not one of the {served}")
        fleet = [each.id for each in network.fleet if network.level_of(each) == level]
        if stops and len(fleet) > 1:
            faults.require(route, "vehicle")
        if stops and route.get("vehicle", fleet[0]) not in fleet:
            faults.add(route, "vehicle", f"is not a vehicle of the {tiers[level].id}")
        if stops and len(network.periods) > 1:
            faults.require(route, "period")


def _finish(network: Network, document: Entry, routes: list[Entry], faults: Faults) -> None:
    _require_drivable(network, routes, faults)
    if all(route.get("route", "").isdecimal() for route in routes):
        routes.sort(key=lambda route: (len(route["route"]), route["route"]))
    for number, route in enumerate(routes, 1):
        faults.require(route, "from")
        if (name := route.pop("route", str(number))) != str(number):
            route["name"] = name
    document["routes"] = routes


def _driven(document: Entry) -> Iterator[Entry]:
    """Takes the customers that are left out aside."""
    for row in document.get("routes", []):
        if row.get("route", "").lower() == UNSERVED:
            stops = row.get("stops", [row["stop"]] if "stop" in row else [])
            document.setdefault("unserved", []).extend(stops)
        else:
            yield row


def _nest_routes(network: Network, document: Entry, faults: Faults) -> None:
    routes = list(_driven(document))
    for route in routes:
        if route.origin.column_of("stops") is not None:
            route.setdefault("stops", [])
    _finish(network, document, routes, faults)


def _nest_stops(network: Network, document: Entry, faults: Faults) -> None:
    rows = [row for row in _driven(document) if faults.require(row, "route")]
    # Each period may number its routes afresh.
    periods: dict[str, set[str]] = {}
    for row in rows:
        periods.setdefault(row["route"], set()).update(filter(None, [row.get("period")]))
    routes: dict[tuple[str, str | None], tuple[Entry, list[tuple[float, str]]]] = {}
    ordered: dict[object, Entry] = {}
    for row in rows:
        order, stop = row.pop("order", None), row.pop("stop", None)
        key = row["route"], row.get("period") if len(periods[row["route"]]) > 1 else None
        first, stops = routes.setdefault(key, (row, []))
        faults.merge(first, row, "route")
        if order is not None and ordered.setdefault((key, order), row) is not row:
            rival = ordered[key, order].row
            faults.notes.append(
                f"rows {rival} and {row.row} have the same order; the upper is first"
            )
        if stop is not None:
            stops.append(((stops[-1][0] if stops else -math.inf) if order is None else order, stop))
    for first, stops in routes.values():
        first["stops"] = [stop for _, stop in sorted(stops, key=lambda each: each[0])]
    _finish(network, document, [first for first, _ in routes.values()], faults)


def plan_forms(network: Network, report: Report | None) -> PlanForms:
    def form(title: str, meaning: str, row: type[Record], flatten: Any, nest: Any) -> Form:
        table = Hint(meaning, title=title, row=row, most=SHEET_ROWS)
        hints = HINTS | {NetworkPlan: {"routes": table, "unserved": None}}
        return Form(NetworkPlan, hints, partial(flatten, report), partial(nest, network))

    kinds = ("depots", "customers", "periods")
    names = {kind: [each.id for each in getattr(network, kind)] for kind in kinds}
    forms = [
        form("Stops", "A row for each stop.", _Stop, _flatten_stops, _nest_stops),
        form("Routes", "A row for each route.", _Route, _flatten_routes, _nest_routes),
    ]
    return PlanForms(forms, names | {"vehicles": [each.id for each in network.fleet if each.id]})
