"""What the checker says of a plan. A unit of distance takes a minute where there is a speed."""

import pytest

import rlgdm
from rlgdm import InputError, Network, NetworkPlan

WEEK = [{"id": "Weekday", "weight": 5}, {"id": "Saturday"}]
FLEET = [{"id": "van"}, {"id": "bike"}]


def flat(a=None, d=None, **keys):
    """Depots D and E, and customers a and b, on the corners of a 3 × 4 rectangle."""
    depots = [{"id": "D", "x": 0, "y": 0} | (d or {}), {"id": "E", "x": 0, "y": 4}]
    customers = [
        {"id": "a", "x": 3, "y": 0, "demand": 2} | (a or {}),
        {"id": "b", "x": 3, "y": 4, "demand": 3},
    ]
    fleet = {} if "vehicles" in keys else {"vehicle": {}}
    return Network.from_dict({"depots": depots, "customers": customers} | fleet | keys)


def tiered(lorry=None, max_open=None, **keys):
    """Plant P, satellites S and T, and a customer with 2.5 lorry loads."""
    depots = [
        {"id": "P", "x": 0, "y": 0, "echelon": "plants", "opening_cost": 100},
        {"id": "S", "x": 3, "y": 0, "echelon": "satellites", "capacity": 50, "handling_cost": 2},
        {"id": "T", "x": 3, "y": 4, "echelon": "satellites"},
    ]
    fields = {
        "echelons": [{"id": "plants"}, {"id": "satellites", "max_open": max_open}],
        "depots": depots,
        "vehicles": [
            {"id": "lorry", "echelon": "plants", "capacity": 10, "fixed_cost": 1} | (lorry or {}),
            {"id": "van", "echelon": "satellites"},
        ],
        "customers": [
            {"id": "a", "x": 4, "y": 0, "demand": 25},
            {"id": "b", "x": 4, "y": 4, "demand": 1, "skip_cost": 7},
        ],
    }
    return Network.from_dict(fields | keys)


def route(places, **keys):
    """Each letter is a place, and the first is the depot."""
    return {"from": places[0], "stops": list(places[1:])} | keys


def verdict_of(network, *routes):
    routes = [route(each) if isinstance(each, str) else each for each in routes]
    return rlgdm.check(network, NetworkPlan.from_dict({"routes": routes}))


def violation(network, *routes):
    (only,) = verdict_of(network, *routes).violations
    return only


# Violations


def test_a_customer_is_not_served():
    assert violation(flat(), "Da") == "customer b is not served"


def test_a_customer_is_visited_twice():
    assert violation(flat(), "Dab", "Ea") == "customer a is visited 2 times"


def test_a_customer_is_visited_in_a_period_without_demand():
    network = flat({"demand": None, "demand_by_period": {"Weekday": 1}}, periods=WEEK)
    routes = route("Dab", period="Weekday"), route("Dab", period="Saturday")
    assert violation(network, *routes) == "customer a is visited, but needs nothing in Saturday"


def test_a_vehicle_is_overloaded():
    fault = violation(flat(vehicle={"capacity": 4.5}), "Dab")
    assert fault == "route 1 from D carries 5, above the vehicle's capacity of 4.5"


def test_an_overload_names_its_measure():
    keys = {"measures": ["kg", "m3"], "vehicle": {"capacity": {"kg": 3, "m3": 1}}}
    fault = violation(flat({"demand": {"m3": 2}}, **keys), "Dab")
    assert fault == "route 1 from D carries 2 m3, above the vehicle's capacity of 1"


def test_a_depot_is_overloaded_in_one_period():
    network = flat(d={"capacity": 4}, periods=WEEK)
    routes = [route(each, period="Saturday") for each in ("Da", "Db")]
    fault = violation(network, route("Eab", period="Weekday"), *routes)
    assert fault == "depot D in Saturday serves 5, above its capacity of 4"


def test_a_closed_depot_has_a_route():
    fault = violation(flat(d={"must_be": "closed"}), "Dab")
    assert fault == "depot D has routes, but must be closed"


@pytest.mark.parametrize(("must_be", "routes"), [(None, ["Da", "Eb"]), ("open", ["Eab"])])
def test_too_many_depots_are_open(must_be, routes):
    network = flat(d={"must_be": must_be}, max_open=1)
    assert violation(network, *routes) == "2 depots are open, above the limit of 1"


def test_a_tie_is_broken():
    assert violation(flat({"depots": "E"}), "Dab") == "route 1 from D serves a, which is tied to E"


def test_a_vehicle_is_not_admitted():
    fault = violation(flat({"vehicles": "bike"}, vehicles=FLEET), route("Dab", vehicle="van"))
    assert fault == "route 1 from D serves a, which does not admit van"


def test_a_vehicle_is_away_from_home():
    fault = violation(flat(vehicle={"home": "E"}), "Dab")
    assert fault == "route 1 from D uses a vehicle whose home is E"


def test_the_fleet_is_too_small():
    fault = violation(flat(vehicle={"count": 1}), "Da", "Eb")
    assert fault == "2 vehicle trips are driven, but the fleet has 1"


@pytest.mark.parametrize("matrix", ["distances", "times"])
def test_a_missing_arc_is_driven(matrix):
    rows = [[1, 1, 1, 1], [1, 1, 1, 1], [1, 1, 1, None], [1, 1, 1, 1]]
    network = flat(**{matrix: rows})
    assert violation(network, "Dab") == "route 1 from D drives the missing arc from a to b"
    assert verdict_of(network, "Dba").feasible


def test_a_stop_is_reached_late():
    fault = violation(flat({"latest": 8}, speed=60), "Dba")
    assert fault == "route 1 from D reaches a at 00:09, after its latest, 00:08"


def test_a_route_returns_late():
    fault = violation(flat(d={"latest": 11}, speed=60), "Dab")
    assert fault == "route 1 from D reaches D at 00:12, after its latest, 00:11"


def test_a_route_takes_too_long():
    fault = violation(flat({"service_time": 5}, vehicle={"max_duration": 16}, speed=60), "Dab")
    assert fault == "route 1 from D takes 17 minutes, above the longest, 16"


@pytest.mark.parametrize(("excess", "feasible"), [(0.5, True), (2, False)])
def test_limits_may_be_passed_by_their_tolerance_and_no_more(excess, feasible):
    heavy = flat(vehicle={"capacity": 5 / (1 + excess * 1e-9)})
    late = flat({"latest": 603 / (1 + excess * 1e-6)}, {"earliest": 600}, speed=60)
    assert verdict_of(heavy, "Dab").feasible == verdict_of(late, "Dab").feasible == feasible


@pytest.mark.parametrize(
    ("supply", "fault"),
    [
        ([], "depot S is not served"),
        (["PS", "PS"], "depot S is visited 2 times"),
        (["PST"], "depot T is visited, but needs nothing"),
    ],
)
def test_exactly_the_depots_with_routes_are_supplied_once(supply, fault):
    assert violation(tiered(), "Sa", *supply) == fault


def test_too_many_depots_of_an_echelon_are_open():
    fault = violation(tiered(max_open=1), "Sa", "Tb", "PST")
    assert fault == "2 satellites are open, above the limit of 1"


def test_full_loads_count_against_the_fleet():
    fault = violation(tiered({"count": 2}), "Sa", "PS")
    assert fault == "3 lorry trips are driven, but the fleet has 2"


def test_a_full_load_needs_the_arc_that_its_route_avoids():
    distances = [[1] * 5 for _ in range(5)]
    distances[1][0] = None
    fault = violation(tiered(distances=distances), "Sa", "Tb", "PST")
    assert fault == "route 3 from P: a full load to S drives the missing arc from S to P"


def test_every_violation_is_listed():
    network = flat({"depots": "E"}, {"must_be": "closed"}, vehicle={"capacity": 1})
    assert len(verdict_of(network, "Da").violations) == 4


# Plans that cannot be checked


@pytest.mark.parametrize(
    ("network", "faulty", "message"),
    [
        (flat(), route("Xa"), "the problem has no depot X"),
        (flat(), route("Dxy"), "the problem has no customer x, y"),
        (flat(), route("DE"), "the problem has no customer E"),
        (flat(), route("Da", vehicle="van"), "the problem has no vehicle van"),
        (flat(), route("Da", period="Sunday"), "the problem has no period Sunday"),
        (flat(vehicles=FLEET), route("Da"), "route 1 from D must name its vehicle"),
        (flat(periods=WEEK), route("Da"), "route 1 from D must name its period"),
        (tiered(), route("Pa"), "the problem has no satellites named a"),
        (
            tiered(),
            route("PS", vehicle="van"),
            "route 1 from P: van is not a vehicle of the plants",
        ),
    ],
)
def test_a_plan_is_refused_if_it_names_too_little_or_what_is_not_there(network, faulty, message):
    with pytest.raises(InputError, match=message):
        verdict_of(network, faulty)


# Costs and the report


def test_only_the_kinds_of_cost_that_apply_are_given():
    network = flat(d={"opening_cost": 100}, vehicle={"fixed_cost": 7})
    assert verdict_of(network, "Dab").costs == {"depots": 100, "vehicles": 7, "travel": 12}


def test_a_route_with_no_stops_costs_nothing_but_keeps_its_number():
    verdict = verdict_of(flat(d={"opening_cost": 100}, vehicle={"count": 1}), "D", "Eab")
    assert (verdict.cost, verdict.violations) == (12, [])
    assert [each.route for each in verdict.report.routes] == [2]


def test_costs_are_reported_by_echelon_from_the_top():
    verdict = verdict_of(tiered(), "Sa", "PS")
    assert list(verdict.report.costs.items()) == [
        ("plants", {"depots": 100, "vehicles": 3, "travel": 18, "handling": 0, "unserved": 0}),
        ("satellites", {"depots": 0, "vehicles": 0, "travel": 2, "handling": 50, "unserved": 7}),
    ]
    assert verdict.cost == 180


def test_each_used_depot_reports_its_load():
    depots = verdict_of(tiered(), "Sa", "PS").report.depots
    loads = {each.depot: (each.load, each.filled) for each in depots}
    assert loads == {"S": (25, 0.5), "P": (25, None)}


def test_a_route_reports_its_full_loads_and_carries_the_rest():
    supply, delivery = verdict_of(tiered(), "PS", "Sa").report.routes
    assert (supply.route, supply.full_loads, supply.distance) == (1, {"S": 2}, 6)
    assert (supply.load, supply.filled, supply.cost) == pytest.approx((5, 0.5, 3 * 7))
    assert (delivery.load, delivery.filled, delivery.full_loads) == (25, None, {})


def test_a_load_is_reported_by_measure_and_filled_by_the_fullest():
    keys = {"measures": ["kg", "m3"], "vehicle": {"capacity": {"kg": 10, "m3": 4}}}
    (only,) = verdict_of(flat({"demand": {"kg": 1, "m3": 3}}, **keys), "Dab").report.routes
    assert (only.load, only.filled) == ({"kg": 4, "m3": 3}, 0.75)


def test_periods_are_reported_apart_and_a_route_without_its_weight():
    routes = route("Db", period="Weekday"), route("Dab", period="Saturday")
    verdict = verdict_of(flat({"skip_cost": 4}, periods=WEEK), *routes)
    report = verdict.report
    assert (verdict.costs["travel"], verdict.costs["unserved"]) == (5 * 10 + 12, 5 * 4)
    assert [each.cost for each in report.routes] == [10, 12]
    assert [(each.period, each.load) for each in report.depots] == [("Weekday", 3), ("Saturday", 5)]
    assert [(each.customer, each.period) for each in report.unserved] == [("a", "Weekday")]


@pytest.mark.parametrize(
    ("window", "times"),
    [
        ({}, [60, 63, 72, 77]),
        ({"earliest": 100}, [97, 100, 109, 114]),
        ({"earliest": 100, "latest": 200}, [97, 100, 109, 114]),
    ],
)
def test_a_route_leaves_at_the_first_time_that_makes_it_shortest(window, times):
    stop, depot = {"service_time": 5} | window, {"earliest": 60, "service_time": 30}
    verdict = verdict_of(flat(stop, depot, vehicle={"hourly_cost": 120}, speed=60), "Dab")
    assert verdict.report.routes[0].times == times
    assert verdict.costs["hours"] == 2 * 17


def test_a_route_waits_where_an_earlier_window_keeps_it_from_leaving_later():
    customers = [
        {"id": "a", "x": 3, "y": 0, "demand": 1, "latest": 13},
        {"id": "b", "x": 3, "y": 4, "demand": 1, "earliest": 50},
    ]
    (only,) = verdict_of(flat(customers=customers, speed=60), "Dab").report.routes
    assert only.times == [10, 13, 50, 55]


def test_a_route_has_no_times_without_a_speed():
    assert verdict_of(flat(), "Dab").report.routes[0].times == []


def test_the_report_describes_itself():
    assert verdict_of(tiered(), "Sa", "PS").report.describe() == [
        "plants: 121.00 (depots 100.00, vehicles 3.00, travel 18.00)",
        "satellites: 59.00 (travel 2.00, handling 50.00, unserved 7.00)",
        "depots are filled to: S 50%",
        "routes leave 50% full on average",
        "full loads besides the routes: 2 to S",
        "left out: b",
    ]
