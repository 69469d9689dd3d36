"""A network's plan as a map, with tables of its depots and routes."""

from collections import Counter, defaultdict

from rlgdm.files import views
from rlgdm.files.views import Entry, Fact, Map, Share, Table, View, Worded
from rlgdm.files.wording import clock, counted, money

from .check import Trip, trips_of
from .data import Customer, Depot, Network
from .plan import DepotLoad, NetworkPlan, Report, RouteLoad
from .sketch import positions

COST_NAMES = {
    "depots": "Opening depots",
    "vehicles": "Using vehicles",
    "travel": "Distance driven",
    "hours": "Hours on the road",
    "handling": "Handling at depots",
    "unserved": "Customers left out",
}


def levels(network: Network) -> list[str]:
    upper = [f"Routes from {echelon.id}" for echelon in network.echelons[:-1]]
    return ["Which depots to open", *upper, "Routes to customers"]


def _amount(load: float | dict[str, float]) -> str:
    if isinstance(load, dict):
        return ", ".join(f"{money(amount)} {measure}" for measure, amount in load.items())
    return money(load)


def _load_entries(heading: str, load: float | dict[str, float]) -> dict[str, Entry]:
    if isinstance(load, dict):
        return {f"{heading} ({measure})": amount for measure, amount in load.items()}
    return {heading: load}


def _share(filled: float | None) -> Share | None:
    return None if filled is None else Share(filled)


def _about_customer(customer: Customer) -> str:
    if customer.demand_by_period is None:
        lines = [f"Demand {_amount(customer.demand or 0)}"]
    else:
        lines = [f"{when}: {_amount(load)}" for when, load in customer.demand_by_period.items()]
    if customer.earliest or customer.latest is not None:
        until = "" if customer.latest is None else f" to {clock(customer.latest)}"
        lines.append(f"From {clock(customer.earliest)}{until}")
    return "\n".join(lines)


class _Viewer:
    def __init__(self, network: Network, plan: NetworkPlan, report: Report | None) -> None:
        self._network, self._plan, self._report = network, plan, report
        self._places, self._periods = network.places, list(network.period_weights)
        self._points, self._ground = positions(network)
        self._km = self._ground == "globe" and network.distances is None
        accounts = report.routes if report else []
        self._trips = list(zip(trips_of(network, plan), accounts, strict=True))
        self._routes_from = Counter(trip.depot for trip, _ in self._trips)
        self._loads: dict[str, list[DepotLoad]] = defaultdict(list)
        for load in report.depots if report else []:
            self._loads[load.depot].append(load)
        self._missed = [self._missed_in(period) if report else [] for period in self._periods]

    def _missed_in(self, period: str | None) -> list[int]:
        visited = {stop for trip, _ in self._trips if trip.period == period for stop in trip.stops}
        wanted = (len(self._network.depots) + index for index in self._network.orders(period))
        return [row for row in wanted if row not in visited]

    def _is_open(self, row: int) -> bool:
        return row in self._routes_from or self._network.depots[row].must_be == "open"

    def _label(self, trip: Trip) -> str:
        return self._plan.routes[trip.number - 1].name or str(trip.number)

    def _place(self, row: int, place: Depot | Customer) -> views.Place:
        x, y = self._points[row]
        if isinstance(place, Customer):
            return views.Place(place.id, x, y, _about_customer(place))
        is_open, routes = self._is_open(row), counted(self._routes_from[row], "route")
        lines = [f"Open, with {routes}" if is_open else "Not opened"]
        shares = [load.filled for load in self._loads[place.id] if load.filled is not None]
        lines += [f"{max(shares):.0%} full"] if shares else []
        return views.Place(place.id, x, y, "\n".join(lines), self._network.level_of(place), is_open)

    def _tour(self, trip: Trip, account: RouteLoad) -> views.Tour:
        origin = [f"From {self._places[trip.depot].id}", trip.vehicle.id, trip.period]
        full = "" if account.filled is None else f" ({account.filled:.0%} full)"
        lines = [
            ", ".join(filter(None, origin)),
            f"{counted(len(trip.stops), 'stop')}, load {_amount(account.load)}{full}",
            f"Distance {money(account.distance)}{' km' * self._km}, cost {money(account.cost)}",
        ]
        name, period = f"Route {self._label(trip)}", self._periods.index(trip.period)
        return views.Tour(name, "\n".join(lines), trip.level, period, [trip.depot, *trip.stops])

    def map(self) -> Map:
        return Map(
            [self._place(row, place) for row, place in enumerate(self._places)],
            [self._tour(*each) for each in self._trips],
            [echelon.id for echelon in self._network.tiers],
            [period or "" for period in self._periods],
            self._missed,
            self._ground,
        )

    def facts(self) -> list[Fact]:
        network, missed = self._network, len({row for rows in self._missed for row in rows})
        depots, customers = len(network.depots), len(network.customers)
        if self._report is None:
            return [Fact("Depots", f"{depots:,}"), Fact("Customers", f"{customers:,}")]
        opened, periods = sum(map(self._is_open, range(depots))), len(self._periods)
        filled = [account.filled for _, account in self._trips if account.filled is not None]
        mean = f"{sum(filled) / len(filled):.0%} full on average" if filled else ""
        driven = sum(account.distance for _, account in self._trips)
        extra = sum(sum(account.full_loads.values()) for _, account in self._trips)
        notes = [f"{periods} periods, each once"] * (periods > 1)
        notes += [f"besides {counted(extra, 'full load')}"] * bool(extra)
        left_out = len(self._report.unserved)  # at their price, which breaks no rule
        at_fault = sum(map(len, self._missed)) > left_out
        return [
            Fact("Depots open", f"{opened:,}", f"of {depots:,}"),
            Fact("Routes", f"{len(self._trips):,}", mean),
            Fact("Distance", money(driven) + " km" * self._km, "; ".join(notes)),
            Fact("Customers served", f"{customers - missed:,}", f"of {customers:,}", at_fault),
        ]

    def depots(self) -> Table:
        depots, rows, finds = self._network.depots, [], []
        routes = Counter((trip.depot, trip.period) for trip, _ in self._trips)
        for row in sorted(range(len(depots)), key=lambda row: not self._is_open(row)):
            depot = depots[row]
            loads: list[DepotLoad | None] = [*self._loads[depot.id]]
            for load in loads or [None]:
                entries: dict[str, Entry] = {
                    "Depot": depot.id,
                    "Echelon": depot.echelon,
                    "Status": "Open" if self._is_open(row) else "Not opened",
                    "Opening cost": depot.opening_cost,
                }
                if load:
                    entries |= {"Period": load.period, "Routes": routes[row, load.period]}
                    entries |= _load_entries("Serves", load.load) | {"Full": _share(load.filled)}
                rows.append(entries)
                finds.append(depot.id)
        return Table("Depots", rows, finds)

    def _route_row(self, trip: Trip, account: RouteLoad) -> dict[str, Entry]:
        stops, times = [self._places[stop].id for stop in trip.stops], account.times
        if times:
            visits = zip(stops, times[1:-1], strict=True)
            stops = [f"{stop} ({clock(time)})" for stop, time in visits]
        return {
            "Route": self._label(trip),
            "From": self._places[trip.depot].id,
            "Period": trip.period,
            "Vehicle": trip.vehicle.id,
            **_load_entries("Load", account.load),
            "Full": _share(account.filled),
            "Distance" + " (km)" * self._km: account.distance,
            "Cost": account.cost,
            "Leaves": Worded(times[0], clock(times[0])) if times else None,
            "Back": Worded(times[-1], clock(times[-1])) if times else None,
            "Full loads besides": ", ".join(f"{n} to {to}" for to, n in account.full_loads.items()),
            "Stops in order": " → ".join(stops),
        }

    def routes(self) -> Table:
        rows = [self._route_row(*each) for each in self._trips]
        finds = [f"Route {self._label(trip)}" for trip, _ in self._trips]
        weighted = set(self._network.period_weights.values()) != {1}
        note = "Each cost is for one drive, before its period's weight." * weighted
        return Table("Routes", rows, finds, note)

    def not_served(self) -> Table:
        customers, first = self._network.customers, len(self._network.depots)
        missed = [
            (customers[row - first], period)
            for period, rows in zip(self._periods, self._missed, strict=True)
            for row in rows
        ]
        rows: list[dict[str, Entry]] = [
            {
                "Customer": customer.id,
                "Period": period,
                "May be left out": "No" if customer.skip_cost is None else "Yes",
                "At a price of": customer.skip_cost,
            }
            for customer, period in missed
        ]
        return Table("Not served", rows, [customer.id for customer, _ in missed])

    def costs_by_echelon(self) -> Table:
        costs = self._report.costs if self._report and len(self._report.costs) > 1 else {}
        rows: list[dict[str, Entry]] = [
            {
                "Echelon": echelon,
                **{COST_NAMES[kind]: cost for kind, cost in parts.items()},
                "Total": sum(parts.values()),
            }
            for echelon, parts in costs.items()
        ]
        return Table("Cost by echelon", rows)


def view(network: Network, plan: NetworkPlan, report: Report | None) -> View:
    viewer = _Viewer(network, plan, report)
    tables = [viewer.costs_by_echelon(), viewer.depots(), viewer.routes(), viewer.not_served()]
    return View("Network plan", viewer.map(), viewer.facts(), tables, COST_NAMES)
