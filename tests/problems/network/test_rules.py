"""One miniature network for each rule. Most lie on a line, and a unit of it takes a minute."""

import math

import pytest

import rlgdm
from rlgdm import Network

TIMED = {"speed": 60}
KG_AND_M3 = {"measures": ["kg", "m3"]}
WEEK = {"periods": [{"id": "Weekday", "weight": 5}, {"id": "Saturday"}]}


def depot(name, x=0, y=0, **keys):
    return {"id": name, "x": x, "y": y} | keys


def customer(name, x=0, y=0, **keys):
    return depot(name, x, y) | ({} if "demand_by_period" in keys else {"demand": 1}) | keys


def network_of(*customers, **keys):
    fleet = {} if "vehicles" in keys else {"vehicle": {}}
    return {"depots": [depot("D")], "customers": list(customers)} | fleet | keys


def tiers(satellites, lorry=None, van=None, plant=None, max_open=None):
    """The keys of two echelons, with one plant at 0."""
    limit = {"max_open": max_open} if max_open else {}
    return {
        "echelons": [{"id": "plants"}, {"id": "satellites"} | limit],
        "depots": [
            depot("P", echelon="plants") | (plant or {}),
            *(each | {"echelon": "satellites"} for each in satellites),
        ],
        "vehicles": [
            {"id": "lorry", "echelon": "plants"} | (lorry or {}),
            {"id": "van", "echelon": "satellites"} | (van or {}),
        ],
    }


def optimum(*customers, **keys):
    """None if no plan is found."""
    result = rlgdm.solve(Network.from_dict(network_of(*customers, **keys)), steps=30, threads=1)
    return pytest.approx(result.cost) if result.feasible else None


# Depots and customers


def test_a_route_returns_to_its_depot():
    assert optimum(customer("a", 3), customer("b", 3, 4)) == 3 + 4 + 5


def test_a_route_pays_its_fixed_cost_and_its_distance():
    assert optimum(customer("a", 5), vehicle={"fixed_cost": 7, "distance_cost": 2}) == 7 + 20


@pytest.mark.parametrize(("capacity", "cost"), [(0.3, 20), (0.299999, 40)])
def test_fractions_may_fill_a_vehicle_exactly(capacity, cost):
    customers = customer("a", 10, demand=0.1), customer("b", 10, demand=0.2)
    assert optimum(*customers, vehicle={"capacity": capacity}) == cost


@pytest.mark.parametrize(("capacity", "cost"), [(0.3, 2), (0.299999, 18)])
def test_fractions_may_fill_a_depot_exactly(capacity, cost):
    customers = customer("a", 1, demand=0.1), customer("b", 1, demand=0.2)
    assert optimum(*customers, depots=[depot("D", capacity=capacity), depot("E", 10)]) == cost


@pytest.mark.parametrize(("rent", "cost"), [(10, 10 + 2), (17, 18)])
def test_a_near_depot_opens_only_if_it_repays_its_cost(rent, cost):
    assert optimum(customer("a", 1), depots=[depot("D", opening_cost=rent), depot("E", 10)]) == cost


def test_handling_is_paid_for_each_unit():
    depots = [depot("D", handling_cost=5), depot("E", 10, handling_cost=0.5)]
    assert optimum(customer("a", 1, demand=4), depots=depots) == 18 + 2


def test_a_depot_that_must_be_open_is_paid_for_without_a_route():
    depots = [depot("D"), depot("E", 10, opening_cost=7, must_be="open")]
    assert optimum(customer("a", 1), depots=depots) == 2 + 7


def test_a_depot_that_must_be_closed_has_no_route():
    assert optimum(customer("a", 1), depots=[depot("D", must_be="closed"), depot("E", 10)]) == 18


def test_no_more_depots_open_than_allowed():
    customers, depots = (customer("a", 1), customer("b", 8)), [depot("D"), depot("E", 10)]
    assert optimum(*customers, depots=depots, max_open=1) == 16


def test_a_depot_that_must_be_open_counts_against_the_limit():
    depots = [depot("D"), depot("E", 10, must_be="open")]
    assert optimum(customer("a", 1), depots=depots, max_open=1) == 18


def test_a_customer_with_no_demand_is_still_visited():
    assert optimum(customer("a", 5, demand=0)) == 10


def test_a_tied_customer_is_served_from_its_depot():
    assert optimum(customer("a", 1, depots="E"), depots=[depot("D"), depot("E", 10)]) == 18


def test_a_customer_is_served_by_a_vehicle_that_it_admits():
    fleet = [{"id": "lorry"}, {"id": "bike", "distance_cost": 3}]
    assert optimum(customer("a", 5, vehicles="bike"), vehicles=fleet) == 30


@pytest.mark.parametrize(("price", "cost"), [(0, 2), (17, 2 + 17), (19, 20)])
def test_a_customer_is_left_out_if_that_is_cheaper(price, cost):
    assert optimum(customer("a", 1), customer("b", 10, skip_cost=price)) == cost


def test_neighbours_are_served_together_that_would_each_be_left_out_alone():
    assert optimum(*(customer(name, 10, skip_cost=8) for name in "abc")) == 20


def test_no_depot_opens_if_everyone_is_left_out():
    assert optimum(customer("a", 1, skip_cost=5), depots=[depot("D", opening_cost=4)]) == 5


def test_a_customer_that_fits_no_vehicle_may_be_left_out():
    customers = customer("a", 1), customer("b", 1, demand=9, skip_cost=100)
    assert optimum(*customers, vehicle={"capacity": 5}) == 2 + 100


# Distances


def test_degrees_give_kilometres_along_a_great_circle():
    west = {"id": "D", "latitude": 0, "longitude": 179.5}
    east = {"id": "a", "latitude": 0, "longitude": -179.5, "demand": 1}
    assert optimum(east, depots=[west]) == 2 * math.radians(6371.0088)


def test_the_plane_is_used_where_all_places_have_both():
    depots = [depot("D", latitude=0, longitude=0)]
    assert optimum(customer("a", 5, latitude=50, longitude=0), depots=depots) == 10


def test_a_distance_is_multiplied_and_then_cut_off():
    assert optimum(customer("a", 1, 1), road_factor=1.4, decimals=1) == 2 * 1.9


@pytest.mark.parametrize(
    ("rounding", "x", "leg"),
    [("up", 1.1, 3), ("up", 2, 4), ("nearest", 1.1, 2), ("nearest", 1.4, 3)],
)
def test_the_cost_of_each_leg_is_rounded(rounding, x, leg):
    assert optimum(customer("a", x), vehicle={"distance_cost": 2}, rounding=rounding) == 2 * leg


def test_a_route_runs_the_cheaper_way_round():
    distances = [[0, 9, 1], [1, 0, 9], [9, 1, 0]]
    assert optimum(customer("a"), customer("b"), distances=distances) == 3


def test_two_routes_are_driven_where_one_is_longer():
    distances = [[0, 1, 1], [1, 0, 9], [1, 9, 0]]
    assert optimum(customer("a"), customer("b"), distances=distances) == 4


def test_a_customer_with_no_arc_from_the_depot_is_reached_through_another():
    distances = {"D": {"a": 5}, "a": {"D": 1, "b": 6}, "b": {"D": 7, "a": None}}
    assert optimum(customer("a"), customer("b"), distances=distances) == 5 + 6 + 7


def test_an_arc_that_has_no_time_is_missing():
    times = [[0, 1, 1], [1, 0, None], [1, None, 0]]
    assert optimum(customer("a", 5), customer("b", 6), times=times) == 10 + 12


# The fleet


@pytest.mark.parametrize(("fixed_cost", "cost"), [(15, 15 + 20), (25, 2 * 20)])
def test_one_large_vehicle_is_set_against_two_small(fixed_cost, cost):
    fleet = [{"id": "van", "capacity": 1}, {"id": "lorry", "fixed_cost": fixed_cost}]
    assert optimum(customer("a", 10), customer("b", 10), vehicles=fleet) == cost


def test_the_only_cheap_vehicle_takes_the_longer_route():
    own = {"id": "own", "capacity": 1, "count": 1}
    hired = {"id": "hired", "capacity": 1, "distance_cost": 3}
    assert optimum(customer("a", 1), customer("b", 10), vehicles=[own, hired]) == 3 * 2 + 20


def test_a_count_is_shared_by_all_depots():
    customers, depots = (customer("a", 1), customer("b", 8)), [depot("D"), depot("E", 10)]
    assert optimum(*customers, depots=depots, vehicle={"count": 1}) == 16


def test_no_plan_is_found_where_the_loads_cannot_be_packed():
    customers = [customer(name, 1, demand=2) for name in "abc"]
    assert optimum(*customers, vehicle={"capacity": 3, "count": 2}) is None


def test_a_vehicle_starts_from_its_home():
    depots = [depot("D"), depot("E", 10)]
    assert optimum(customer("a", 1), depots=depots, vehicle={"home": "E"}) == 18


@pytest.mark.parametrize(
    ("capacity", "cost"), [({"kg": 2, "m3": 5}, 40), ({"kg": 1, "m3": 6}, 40), (2, 20)]
)
def test_each_measure_has_its_own_capacity(capacity, cost):
    customers = [customer(name, 10, demand={"kg": 1, "m3": 3}) for name in "ab"]
    assert optimum(*customers, vehicle={"capacity": capacity}, **KG_AND_M3) == cost


def test_each_measure_has_its_own_handling_cost():
    crate, depots = customer("a", demand={"kg": 2, "m3": 3}), [depot("D", handling_cost={"m3": 5})]
    assert optimum(crate, depots=depots, **KG_AND_M3) == 15


# Time


@pytest.mark.parametrize(("latest", "cost"), [(10, 20), (9.99, None)])
def test_a_vehicle_may_arrive_exactly_on_time(latest, cost):
    assert optimum(customer("a", 10, latest=latest), **TIMED) == cost


def test_fractions_of_a_minute_may_add_up_to_exactly_on_time():
    first = customer("a", 0.1, latest=0.1, service_time=0.2)
    second = customer("b", 0.1, earliest=0.3, latest=0.3)
    assert optimum(first, second, vehicle={"fixed_cost": 1}, **TIMED) == 1.2


@pytest.mark.parametrize(("service", "cost"), [(5, 20), (6, 40)])
def test_service_delays_the_next_stop(service, cost):
    customers = [customer(name, 10, latest=15, service_time=service) for name in "ab"]
    assert optimum(*customers, **TIMED) == cost


def test_windows_force_a_route_to_double_back():
    first, second = customer("a", 10, latest=10), customer("b", 5, earliest=15, latest=15)
    last = customer("c", 10, earliest=20)
    assert optimum(first, second, last, vehicle={"count": 1}, **TIMED) == 10 + 5 + 5 + 10


@pytest.mark.parametrize(("opens", "cost"), [("08:00", 2), ("08:01", 18)])
def test_a_route_leaves_no_sooner_than_its_depot_opens(opens, cost):
    depots = [depot("D", earliest=opens), depot("E", 10)]
    assert optimum(customer("a", 1, latest="08:01"), depots=depots, **TIMED) == cost


@pytest.mark.parametrize(("closes", "cost"), [(30, 20), (29, 40)])
def test_a_route_is_back_before_its_depot_closes(closes, cost):
    customers = [customer(name, 10, service_time=5) for name in "ab"]
    assert optimum(*customers, depots=[depot("D", latest=closes, service_time=9)], **TIMED) == cost


@pytest.mark.parametrize(("longest", "cost"), [(30, 20), (29, 40)])
def test_a_route_may_last_exactly_its_longest(longest, cost):
    customers = [customer(name, 10, earliest="32:30", service_time=5) for name in "ab"]
    assert optimum(*customers, vehicle={"max_duration": longest}, **TIMED) == cost


def test_hours_are_paid_with_service_but_not_before_leaving():
    late = customer("a", 10, earliest="09:00", service_time=10)
    assert optimum(late, vehicle={"hourly_cost": 12}, **TIMED) == 20 + 12 / 2


@pytest.mark.parametrize(("opens", "cost"), [(40, 20 + 50), (70, 2 * (20 + 20))])
def test_waiting_is_paid_for_unless_a_second_route_is_cheaper(opens, cost):
    customers = customer("a", 10, latest=10), customer("b", 10, earliest=opens)
    assert optimum(*customers, vehicle={"hourly_cost": 60}, **TIMED) == cost


def test_times_need_not_follow_distances():
    depots, times = [depot("D"), depot("E", 10)], [[0, 1, 50], [1, 0, 5], [50, 5, 0]]
    assert optimum(customer("a", 1, latest=10), depots=depots, times=times) == 18


# Periods


def test_a_weight_multiplies_every_cost_but_opening():
    depots = [depot("D", opening_cost=100, handling_cost=3)]
    cost = optimum(customer("a", 5), depots=depots, vehicle={"fixed_cost": 2}, **WEEK)
    assert cost == 100 + (5 + 1) * (10 + 2 + 3)


@pytest.mark.parametrize("demands", [{"Saturday": 1}, {"Weekday": 0, "Saturday": 1}])
def test_a_customer_is_not_visited_in_a_period_without_demand(demands):
    assert optimum(customer("a", 5, demand_by_period=demands), **WEEK) == 10


def test_periods_share_one_choice_of_depots():
    weekday = customer("a", 1, demand_by_period={"Weekday": 1})
    saturday = customer("b", 10, demand_by_period={"Saturday": 1})
    depots = [depot("D", opening_cost=30), depot("E", 10, opening_cost=30)]
    assert optimum(weekday, saturday, depots=depots, **WEEK) == 30 + 5 * 2 + 20


def test_capacities_and_counts_start_afresh_in_each_period():
    depots = [depot("D", capacity=1)]
    assert optimum(customer("a", 5), depots=depots, vehicle={"count": 1}, **WEEK) == 6 * 10


def test_a_customer_may_be_left_out_in_one_period_only():
    saturday = customer("b", 10, demand_by_period={"Saturday": 1})
    assert optimum(customer("a", 10, skip_cost=3), saturday, **WEEK) == 5 * 3 + 20


# Echelons


def test_a_depot_with_a_route_is_supplied_from_above():
    keys = tiers([depot("S", 10)], plant={"opening_cost": 7, "handling_cost": 2})
    assert optimum(customer("a", 11, demand=3), **keys) == 2 + 20 + 7 + 2 * 3


def test_the_depot_nearest_the_customer_is_wrong_once_its_supply_counts():
    keys = tiers([depot("near", 10), depot("far", 2)], lorry={"distance_cost": 3})
    assert optimum(customer("a", 11), **keys) == 18 + 3 * 4


def test_one_route_supplies_several_depots():
    keys = tiers([depot("S", 3), depot("T", 3, 4)], van={"distance_cost": 9})
    assert optimum(customer("a", 3), customer("b", 3, 4), **keys) == 3 + 4 + 5


def test_an_echelon_limits_its_own_depots():
    keys = tiers([depot("S", 3), depot("T", 3, 4)], van={"distance_cost": 9}, max_open=1)
    assert optimum(customer("a", 3), customer("b", 3, 4), **keys) == 6 + 9 * 8


def test_a_depot_with_no_route_is_not_supplied():
    keys = tiers([depot("S", 1), depot("T", 50, must_be="open", opening_cost=7)])
    assert optimum(customer("a", 2), **keys) == 2 + 2 + 7


def test_a_depot_is_supplied_only_in_the_periods_that_it_works():
    saturday = customer("a", 11, demand_by_period={"Saturday": 1})
    assert optimum(saturday, **tiers([depot("S", 10)]), **WEEK) == 2 + 20


def test_a_depot_that_serves_nothing_but_has_a_route_is_still_visited():
    assert optimum(customer("a", 11, demand=0), **tiers([depot("S", 10)])) == 2 + 20


def test_a_customer_is_left_out_if_its_supply_is_too_dear():
    assert optimum(customer("a", 11, skip_cost=15), **tiers([depot("S", 10)])) == 15


def test_a_full_plant_leaves_a_customer_out():
    customers = customer("a", 1, skip_cost=50), customer("b", 1, skip_cost=40)
    assert optimum(*customers, **tiers([depot("S", 1)], plant={"capacity": 1})) == 2 + 40


def test_the_echelons_keep_their_own_timetables():
    assert optimum(customer("a", 11, latest=1), **tiers([depot("S", 10)]), **TIMED) == 2 + 20


def test_a_depot_that_cannot_be_supplied_in_time_is_not_used():
    keys = tiers([depot("S", 10, latest=9), depot("T", 2)], van={"distance_cost": 2})
    assert optimum(customer("a", 11), **keys, **TIMED) == 4 + 2 * 18


def test_the_flow_passes_through_three_echelons():
    echelons = ["plants", "hubs", "satellites"]
    keys = {
        "echelons": [{"id": name} for name in echelons],
        "depots": [
            depot(name, x, echelon=name, handling_cost=1)
            for name, x in zip(echelons, [0, 100, 110], strict=True)
        ],
        "vehicles": [{"id": name, "echelon": name, "capacity": 5} for name in echelons],
    }
    customers = [customer(name, 111, demand=4) for name in "ab"]
    assert optimum(*customers, **keys) == 2 * (2 + 20 + 200) + 3 * 8


# Full loads


@pytest.mark.parametrize(("flow", "drives"), [(10, 1), (20, 2), (20.001, 3), (25, 3)])
def test_full_loads_are_driven_until_at_most_one_load_is_left(flow, drives):
    keys = tiers([depot("S", 10)], lorry={"capacity": 10, "fixed_cost": 1})
    assert optimum(customer("a", 10, demand=flow), **keys) == drives * 21


def test_fractions_may_make_exactly_two_loads():
    customers = customer("a", 10, demand=0.1), customer("b", 10, demand=0.2)
    assert optimum(*customers, **tiers([depot("S", 10)], lorry={"capacity": 0.15})) == 2 * 20


@pytest.mark.parametrize(("flow", "cost"), [(25, 2 * 6 + 12), (20, 2 * 6 + 10)])
def test_the_rest_shares_a_route_if_it_leaves_room(flow, cost):
    customers = customer("a", 3, demand=flow, depots="S"), customer("b", 3, 4, demand=5, depots="T")
    keys = tiers([depot("S", 3), depot("T", 3, 4)], lorry={"capacity": 10})
    assert optimum(*customers, **keys) == cost


@pytest.mark.parametrize(("kg", "cost"), [(8, 2 * 6 + 12), (8.1, 3 * 6 + 10)])
def test_each_load_has_the_same_mix_of_measures(kg, cost):
    """Of 2.5 loads by volume, the rest is a fifth, and so weighs 2 kg."""
    bulky = customer("a", 3, demand={"kg": 10, "m3": 25}, depots="S")
    keys = tiers([depot("S", 3), depot("T", 3, 4)], lorry={"capacity": {"kg": 10, "m3": 10}})
    assert optimum(bulky, customer("b", 3, 4, demand=kg, depots="T"), **keys, **KG_AND_M3) == cost


@pytest.mark.parametrize(("count", "cost"), [(3, 3 * 20), (2, 100 + 20)])
def test_full_loads_count_against_the_fleet(count, cost):
    keys = tiers([depot("S", 10)], lorry={"capacity": 10, "count": count})
    keys["vehicles"].append({"id": "hired", "echelon": "plants", "fixed_cost": 100})
    assert optimum(customer("a", 10, demand=25), **keys) == cost


def test_a_full_load_pays_for_its_hours():
    keys = tiers([depot("S", 10, service_time=10)], lorry={"capacity": 10, "hourly_cost": 12})
    assert optimum(customer("a", 10, demand=25), **keys, **TIMED) == 3 * (20 + 12 / 2)


# Extremes


def test_a_customer_is_left_out_if_its_satellite_cannot_be_supplied():
    keys = tiers([depot("S", 100)], lorry={"max_duration": 150}) | TIMED
    assert optimum(customer("a", 101, skip_cost=1000), **keys) == 1000


@pytest.mark.parametrize("price", [1e2, 1e9])
def test_no_skip_cost_is_high_enough_to_break_a_rule(price):
    customers = customer("a", 10, skip_cost=price), customer("b", -10, skip_cost=price)
    assert optimum(*customers, vehicle={"count": 1, "max_duration": 30}, **TIMED) == price + 20


def test_routes_may_cost_nothing():
    depots = [depot("near", opening_cost=100), depot("far", 50)]
    keys = {"depots": depots, "vehicle": {"distance_cost": 0}}
    assert optimum(customer("a", 10), customer("b", 40), **keys) == 0


def test_a_half_rounds_up_despite_floating_point_error():
    assert optimum(customer("a", 45), vehicle={"distance_cost": 0.7}, rounding="nearest") == 2 * 32
