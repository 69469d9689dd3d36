"""Readers for the two-echelon location-routing benchmarks of Prodhon, Nguyen and Contardo."""

from typing import Any

from rlgdm.errors import InputError
from rlgdm.files.numbers import Rows, is_number, line_widths
from rlgdm.problems.family import Format, Sign

from .data import MOST_CUSTOMERS, MOST_DEPOTS, Network, Rounding
from .formats import WHOLE_COST_FACTOR, prodhon_signs, read_prodhon

Fields = dict[str, Any]

NGUYEN_COST_FACTOR = 10  # a lower leg costs ceil(10 × distance)
UPPER_FACTOR = 2  # in Prodhon's and Nguyen's sets, applied before rounding
CONTARDO_ROUNDING: dict[float, Rounding] = {0: "none", 1: "up", 2: "nearest"}


def _vehicle(capacity: float, fixed_cost: float, distance_cost: float) -> Fields:
    return {"capacity": capacity, "fixed_cost": fixed_cost, "distance_cost": distance_cost}


def _named(initial: str, places: list[Fields], **shared: str) -> list[Fields]:
    return [{"id": f"{initial}{i}", **place, **shared} for i, place in enumerate(places, 1)]


def _network(
    *,
    depots: list[Fields],
    satellites: list[Fields],
    customers: list[Fields],
    upper: Fields,
    lower: Fields,
    rounding: Rounding,
) -> Network:
    # These benchmarks supply a satellite in one visit, so full loads must never be possible.
    one_load = max(upper["capacity"], 0)  # a negative one is the vehicle's fault alone
    satellites = [each | {"capacity": min(each["capacity"], one_load)} for each in satellites]
    return Network.from_dict(
        {
            "echelons": [{"id": "depots"}, {"id": "satellites"}],
            "depots": _named("D", depots, echelon="depots")
            + _named("S", satellites, echelon="satellites"),
            "customers": _named("C", customers),
            "vehicles": [
                {"id": "upper", "echelon": "depots", **upper},
                {"id": "lower", "echelon": "satellites", **lower},
            ],
            "rounding": rounding,
        }
    )


def _parse_prodhon(text: str) -> Network:
    file = read_prodhon(text, echelons=2)
    if file.real_costs:
        raise InputError(
            "the last number is 1, for plain distances, but the upper echelon's cost is defined "
            "only for 0; write the problem as JSON, with each vehicle's distance_cost"
        )
    sites = zip(file.site_at, file.site_capacity, file.opening_cost, strict=True)
    orders = zip(file.customer_at, file.demand, strict=True)
    lower, upper = zip(file.vehicle_capacity, file.vehicle_cost, strict=True)
    return _network(
        depots=[{"x": x, "y": y} for x, y in file.top_at],
        satellites=[
            {"x": x, "y": y, "capacity": capacity, "opening_cost": cost}
            for (x, y), capacity, cost in sites
        ],
        customers=[{"x": x, "y": y, "demand": demand} for (x, y), demand in orders],
        upper=_vehicle(*upper, UPPER_FACTOR * WHOLE_COST_FACTOR),
        lower=_vehicle(*lower, WHOLE_COST_FACTOR),
        rounding="up",
    )


def _places(rows: Rows, kind: str, total: int, *fields: str) -> list[Fields]:
    """A place is named by its position, so a number that the file gives it is dropped."""
    places = [rows.take(f"{kind} {kind[0].upper()}{i + 1}", *fields) for i in range(total)]
    return [{key: place[key] for key in fields if key != "number"} for place in places]


def _parse_nguyen(text: str) -> Network:
    rows = Rows(text)
    counts = rows.take("the header", "satellites", "customers")
    satellites = rows.count(counts["satellites"], "the number of satellites", MOST_DEPOTS - 1)
    customers = rows.count(counts["customers"], "the number of customers", MOST_CUSTOMERS)
    capacity = rows.take("the fleet", "upper capacity", "lower capacity")
    cost = rows.take("the fleet", "upper route cost", "lower route cost")
    places = {
        "depots": _places(rows, "depot", 1, "x", "y"),
        "satellites": _places(rows, "satellite", satellites, "x", "y", "capacity", "opening_cost"),
        "customers": _places(rows, "customer", customers, "x", "y", "demand"),
    }
    rows.finish()
    upper_factor = UPPER_FACTOR * NGUYEN_COST_FACTOR
    return _network(
        **places,
        upper=_vehicle(capacity["upper capacity"], cost["upper route cost"], upper_factor),
        lower=_vehicle(capacity["lower capacity"], cost["lower route cost"], NGUYEN_COST_FACTOR),
        rounding="up",
    )


def _contardo_legs(rows: Rows) -> tuple[Rounding, float]:
    """The rounding and the upper legs' factor. The published values beside them are dropped."""
    rule = rows.take("the second header", "bound", "best known", "rounding code", "factor")
    code, factor = rule["rounding code"], rule["factor"]
    if code not in CONTARDO_ROUNDING:
        raise InputError(
            f"line {rows.line}: the rounding code must be 0 (none), 1 (up) or 2 (nearest) "
            f"(found {code:g})"
        )
    if code and factor != 1:
        raise InputError(
            f"line {rows.line}: rounding code {code:g} with an upper-arc factor of {factor:g} is "
            "not supported, as the format does not say which applies first; write the problem as "
            "JSON, where distance_cost applies before rounding"
        )
    return CONTARDO_ROUNDING[code], factor


def _parse_contardo(text: str) -> Network:
    rows = Rows(text)
    fleet = ("lower capacity", "upper capacity", "lower route cost", "upper route cost")
    header = rows.take("the header", "customers", "satellites", "depots", *fleet, "unit cost")
    most = {"customers": MOST_CUSTOMERS, "satellites": MOST_DEPOTS, "depots": MOST_DEPOTS}
    total = {kind: rows.count(header[kind], f"the number of {kind}", most[kind]) for kind in most}
    rounding, factor = _contardo_legs(rows)
    site = ("number", "x", "y", "opening_cost", "capacity")
    customers = _places(rows, "customer", total["customers"], "number", "x", "y", "demand")
    satellites = _places(rows, "satellite", total["satellites"], *site)
    depots = _places(rows, "depot", total["depots"], *site)
    rows.finish()
    return _network(
        depots=depots,
        satellites=[each | {"handling_cost": header["unit cost"]} for each in satellites],
        customers=customers,
        upper=_vehicle(header["upper capacity"], header["upper route cost"], factor),
        lower=_vehicle(header["lower capacity"], header["lower route cost"], 1),
        rounding=rounding,
    )


def _is_nguyen(text: str) -> bool:
    """Four pairs, satellites of four numbers, then customers of three; one line may be amiss."""
    widths = line_widths(text)
    header, rest = widths[:4], widths[4:]
    if header.count(2) < 3 or 4 not in widths[3:6] or sum(w not in (3, 4) for w in rest) > 1:
        return False
    # With no customers it is cut short, unless it is OR-Library's layout for three depots.
    counts = text.split(maxsplit=2)[:2]
    return (3 in rest or counts[0] != "3") and any(map(is_number, counts))


def _is_contardo(text: str) -> bool:
    """Lines of eight numbers and of four, then places of four or five; one line may be amiss."""
    widths = line_widths(text)
    if len(widths) < 2 or widths[0] < 7 or not any(map(is_number, text.split(maxsplit=2)[:2])):
        return False
    amiss = (widths[0] != 8) + (widths[1] != 4) + sum(w not in (4, 5) for w in widths[2:])
    return amiss <= 1


PRODHON_2E = Format("prodhon-2e", prodhon_signs(2), _parse_prodhon)
NGUYEN = Format("nguyen", {Sign.LINES: _is_nguyen}, _parse_nguyen)
CONTARDO = Format("contardo", {Sign.LINES: _is_contardo}, _parse_contardo)
