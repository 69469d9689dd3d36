"""A network as tables, and what each column means."""

from rlgdm.files.tables.cells import LAST_HOUR, Duration, Name, Number, in_units
from rlgdm.files.tables.faults import Entry, Faults
from rlgdm.files.tables.grids import CELLS
from rlgdm.files.tables.lists import Keyed
from rlgdm.files.tables.matrices import flatten_matrix, nest_matrix
from rlgdm.files.tables.schema import Document, Form, Hint, Hints, Shape
from rlgdm.files.tables.spellings import UNITS

from .data import Customer, Depot, Echelon, Network, Period, Place, Vehicle

MATRICES = ("distances", "times")
BY_MEASURE = "With measures, use a column for each, as in `{}: kg`."
TIME_OF_DAY = Duration(on_the_clock=True)


def _load(meaning: str, column: str, aliases: str = "") -> Hint:
    return Hint(f"{meaning} {BY_MEASURE.format(column)}", "measures", aliases, spread=True)


def _matrix(meaning: str, cell: Number | Duration, aliases: str) -> Hint:
    layout = (
        "Ids head the rows (from) and the columns (to), or there are three columns: from, to and "
        "value. An empty cell is a road that cannot be driven. A triangle stands for both ways."
    )
    places = "depots customers"
    return Hint(f"{meaning} {layout}", places, aliases, strict=False, cell=cell, shape=Shape.GRID)


HINTS: Hints = {
    Network: {
        "depots": Hint("The places where a depot could be open.", aliases="sites,warehouses"),
        "customers": Hint("The places that need a delivery.", aliases="clients"),
        "vehicle": Hint("As Vehicles.", shown=False),
        "vehicles": Hint(
            "The types of vehicle. Each vehicle drives one route in a period.", aliases="fleet"
        ),
        "echelons": "Tiers of depots, from the top down. The last serves the customers.",
        "periods": "Days or scenarios. Each is routed apart, but they share one choice of depots.",
        "distances": _matrix(
            "Your own distances, in place of coordinates.", Number("none"), "distance matrix"
        ),
        "times": _matrix(
            "Your own driving times in minutes, in place of a speed.",
            Duration(blank="none"),
            "travel times,time matrix",
        ),
        "speed": "Units of distance an hour. Any rule about time needs this, or the table Times.",
        "road_factor": "Multiplies each straight-line distance.",
        "measures": Hint(
            "The names of the capacities, where there are several, such as kg, m3.",
            defines=True,
        ),
        "max_open": "The most depots that may be open, where there are no echelons.",
        "rounding": "Rounds each leg's cost to a whole number.",
        "decimals": "Cuts each straight-line distance off after this many decimals.",
    },
    Place: {
        "id": "Its name.",
        "latitude": Hint("In degrees north. Distances are then in kilometres.", aliases="lat"),
        "longitude": Hint("In degrees east.", aliases="lon,long,lng"),
        "x": Hint("On a plane, in place of latitude and longitude.", aliases="x coord,easting"),
        "y": Hint("On that plane.", aliases="y coord,northing"),
    },
    Depot: {
        "capacity": _load("The most that it serves in a period; no limit if empty.", "capacity"),
        "opening_cost": "Paid once if it is open.",
        "handling_cost": _load("For each unit that it serves.", "handling_cost"),
        "must_be": "Leave it empty for the solver to choose.",
        "echelon": Hint("Its tier, where there are several.", "echelons"),
        "earliest": Hint("Its routes leave no sooner.", cell=TIME_OF_DAY, aliases="opens"),
        "latest": Hint("Its routes are back by then.", cell=TIME_OF_DAY, aliases="closes"),
        "service_time": "How long a vehicle that supplies it stops.",
    },
    Customer: {
        "demand": _load("What it needs in every period.", "demand", "quantity,qty"),
        "demand_by_period": Hint(
            "In place of demand. Use a column for each period, as in `demand_by_period: Monday` "
            "or `demand_by_period: Monday: kg`. It is not visited where that is empty or 0.",
            aliases="demand",
            cell=Keyed((Name(("periods",)), Name(("measures",))), Number()),
            spread=True,
        ),
        "earliest": Hint("Service begins no sooner.", cell=TIME_OF_DAY, aliases="ready time,opens"),
        "latest": Hint("Service begins no later.", cell=TIME_OF_DAY, aliases="due time,closes"),
        "service_time": "How long the stop takes.",
        "skip_cost": "The price of leaving a visit out. If empty, it must be served.",
        "depots": Hint("The only depots that may serve it.", "depots"),
        "vehicles": Hint("The only types of vehicle that it admits.", "vehicles"),
    },
    Vehicle: {
        "id": Hint("The type's name, needed where there are several.", aliases="type"),
        "capacity": _load("The most that one carries; no limit if empty.", "capacity"),
        "count": Hint(
            "How many there are; no limit if empty.", aliases="number,quantity,available"
        ),
        "fixed_cost": "For each route.",
        "distance_cost": Hint("For each unit of distance.", aliases="cost per km,cost per mile"),
        "hourly_cost": Hint("For each hour from leaving to returning.", aliases="cost per hour"),
        "max_duration": Hint(
            "The longest route, from leaving to returning.", aliases="max minutes"
        ),
        "home": Hint("The only depot that it starts from.", "depots", "depot,home depot"),
        "echelon": Hint("The tier that it starts from, where there are several.", "echelons"),
    },
    Echelon: {"id": "Its name.", "max_open": "The most of its depots that may be open."},
    Period: {"id": "Its name.", "weight": "How often it comes. Multiplies its costs."},
}


def _place_ids(document: Document) -> list[str]:
    return [each.get("id") for kind in ("depots", "customers") for each in document.get(kind, [])]


def _flatten(document: Document) -> None:
    for name in MATRICES:
        flatten_matrix(document, name, _place_ids(document))


def _require_clear_times(document: Entry, faults: Faults) -> None:
    """A window of 9 to 17 is hardly one of minutes, as 90 to 170 is."""
    bare = [
        (place, name)
        for kind in ("depots", "customers")
        for place in document.get(kind, [])
        for name in ("earliest", "latest")
        if isinstance(place.get(name), int | float) and place[name] > 0
    ]
    if all(place[name] <= LAST_HOUR for place, name in bare):
        for place, name in bare:
            text = f"may be hours or minutes; write a time as 09:30, or head it {name} (minutes)"
            faults.add(place, name, text)


def _nest(document: Entry, faults: Faults) -> None:
    if len(document.get("vehicle", [])) > 1 and "vehicles" not in document:
        document["vehicles"] = document.pop("vehicle")
    _require_clear_times(document, faults)
    for row in document.get("times", []):
        row[CELLS] = in_units(row[CELLS], UNITS["minutes"])
    for name in MATRICES:
        nest_matrix(document, name, _place_ids(document), faults)


FORM = Form(Network, HINTS, _flatten, _nest)
