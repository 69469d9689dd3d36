"""What is said of a network that is faulty or has no plan, before any search."""

import pytest
from tiny_networks import tiny_network

import rlgdm
from rlgdm import InputError, Network
from rlgdm.problems.network import reach
from rlgdm.problems.network.obstacles import obstacles

WEEK = [{"id": "Weekday"}, {"id": "Saturday"}]
ECHELONS = [{"id": "plants"}, {"id": "satellites"}]
LORRY, VAN = {"id": "lorry", "echelon": "plants"}, {"id": "van", "echelon": "satellites"}
# The way to b is slow, unless it leads through a.
DETOUR = [[0, 1, 50], [1, 0, 1], [1, 1, 0]]


def depot(name, x=0, **keys):
    return {"id": name, "x": x, "y": 0} | keys


def customer(name, x=1, **keys):
    return depot(name, x, demand=1) | keys


def on_globe(name, latitude, longitude=0, **keys):
    return {"id": name, "latitude": latitude, "longitude": longitude} | keys


def by_period(name, **demands):
    return customer(name, demand=None, demand_by_period=demands)


def flat(*customers, **keys):
    fleet = {} if "vehicles" in keys else {"vehicle": {}}
    return {"depots": [depot("D")], "customers": customers or [customer("a")]} | fleet | keys


def tiered(*customers, plant=None, **keys):
    depots = [depot("P", echelon="plants") | (plant or {}), depot("S", echelon="satellites")]
    return flat(
        *customers, **{"echelons": ECHELONS, "depots": depots, "vehicles": [LORRY, VAN]} | keys
    )


def fault_of(fields):
    with pytest.raises(InputError) as caught:
        Network.from_dict(fields)
    return str(caught.value)


def reasons(fields):
    return obstacles(Network.from_dict(fields))


# Faults, by their message

NEEDS_SPEED = "service times, time windows, max_duration and hourly_cost need a speed or times"
FOR_COORDINATES = "road_factor and decimals are for coordinates, and cannot be used with distances"
ONE_FLEET = "give either vehicle, for one type, or vehicles, for several"
SQUARE = [[0, 1], [1, 0]]
FAULTS = [
    (ONE_FLEET, flat(vehicles=[])),
    (ONE_FLEET, flat(vehicles=[{"id": "van"}], vehicle={})),
    ("each of the vehicles needs an id", flat(vehicles=[{"id": "van"}, {}])),
    ("with echelons, max_open belongs to an echelon", tiered(max_open=1)),
    ("depot D: the problem has no echelon hubs", flat(depots=[depot("D", echelon="hubs")])),
    ("vehicle: the problem has no echelon hubs", flat(vehicle={"echelon": "hubs"})),
    ("vehicle bike needs an echelon", tiered(vehicles=[LORRY, VAN, {"id": "bike"}])),
    (
        "depot P needs an echelon; no depot is in the echelon plants",
        tiered(plant={"echelon": None}),
    ),
    ("no vehicle is in the echelon plants", tiered(vehicles=[VAN])),
    ("all the plants must be closed", tiered(plant={"must_be": "closed"})),
    ("customer a: the problem has no measure kg", flat(customer("a", demand={"kg": 1}))),
    ("depot P: the problem has no measure kg", tiered(plant={"handling_cost": {"kg": 1}})),
    (
        "vehicle: the problem has no measure m3",
        flat(vehicle={"capacity": {"m3": 1}}, measures=["kg"]),
    ),
    (
        "customer a: expected a number, as the problem has no measures",
        flat(customer("a", demand={})),
    ),
    ("vehicle: its home X is not one of the depots", flat(vehicle={"home": "X"})),
    (
        "vehicle van: its home P is not one of the satellites",
        tiered(vehicles=[LORRY, VAN | {"home": "P"}]),
    ),
    (
        "vehicle lorry supplies depots, so its capacity must be above 0",
        tiered(vehicles=[LORRY | {"capacity": 0}, VAN]),
    ),
    ("customer a needs demand", flat(depot("a"))),
    (
        "customer a needs either demand or demand_by_period",
        flat(customer("a", demand_by_period={"Weekday": 1}), periods=WEEK),
    ),
    (
        "customer a has demand_by_period, but the problem has no periods",
        flat(by_period("a", Weekday=1)),
    ),
    ("customer a: the problem has no period Sunday", flat(by_period("a", Sunday=1), periods=WEEK)),
    ("customer a: the problem has no depot X, Y", flat(customer("a", depots=["D", "X", "Y"]))),
    ("customer a: the problem has no vehicle van", flat(customer("a", vehicles="van"))),
    ("customer a: the problem has no customer-serving depot P", tiered(customer("a", depots="P"))),
    (
        "customer a: the problem has no customer-serving vehicle lorry",
        tiered(customer("a", vehicles="lorry")),
    ),
    (FOR_COORDINATES, flat(distances=SQUARE, road_factor=1.3)),
    (FOR_COORDINATES, flat(distances=SQUARE, decimals=0)),
    ("give either speed or times, not both", flat(speed=60, times=SQUARE)),
    (NEEDS_SPEED, flat(customer("a", earliest=1))),
    (NEEDS_SPEED, flat(customer("a", latest=0))),
    (NEEDS_SPEED, flat(customer("a", service_time=1))),
    (NEEDS_SPEED, flat(vehicle={"max_duration": 60})),
    (NEEDS_SPEED, flat(vehicle={"hourly_cost": 1})),
    ("distances must have 2 rows of 2: the depots, then the customers", flat(distances=[[0, 1]])),
    ("times must have 2 rows of 2: the depots, then the customers", flat(times=[[0, 1], [1]])),
    (
        "customer a: its latest time is before its earliest",
        flat(customer("a", earliest="09:00", latest="08:00"), speed=60),
    ),
    ("a latitude must be from -90 to 90: a (-90.5)", flat(customer("a", latitude=-90.5))),
    ("a longitude must be from -180 to 180: a (181)", flat(customer("a", longitude=181))),
    ("a needs x and y, as there are no distances", flat(customer("a", y=None))),
    (
        "D, E need latitude and longitude, as there are no distances",
        flat(*(on_globe(name, 0, demand=1) for name in "abc"), depots=[depot("D"), depot("E")]),
    ),
    ("distances lacks a row or a column for a", flat(distances={"D": {"D": 0, "a": 1}})),
    ("times lacks a row or a column for a", flat(times={"D": {}, "a": {"D": 1}})),
    (
        "distances leads to x, which is not a place",
        flat(distances={"D": {"a": 1, "x": 1}, "a": {"D": 1}}),
    ),
]


@pytest.mark.parametrize(("message", "fields"), FAULTS, ids=[message for message, _ in FAULTS])
def test_a_fault_is_named(message, fields):
    assert fault_of(fields) == message


@pytest.mark.parametrize(
    ("kind", "twice"),
    [
        ("depots", depot("twin")),
        ("customers", customer("twin")),
        ("vehicles", {"id": "twin"}),
        ("echelons", {"id": "twin"}),
        ("periods", {"id": "twin"}),
        ("measures", "twin"),
    ],
)
def test_an_id_is_used_once(kind, twice):
    fault = fault_of(flat(**{kind: [twice, twice]}))
    assert kind in fault
    assert "twin" in fault


def test_too_many_visits_are_refused():
    customers, periods = [customer(f"c{n}") for n in range(125)], [{"id": n} for n in range(400)]
    fault = fault_of(flat(*customers, periods=periods))
    assert fault == "over all periods there are 50,400 demands and depots; the most is 50,000"


def test_too_many_tables_of_rounded_costs_are_refused():
    fleet = [{"id": f"v{n}", "distance_cost": n} for n in range(200)]
    fields = flat(*(customer(f"c{n}") for n in range(1200)), vehicles=fleet, rounding="up")
    assert fault_of(fields) == "too many places for rounding with 200 different distance costs"


def test_a_long_list_of_faults_is_cut_short():
    fault = fault_of(flat(*(depot(f"c{n}") for n in range(13))))
    assert fault.endswith("customer c9 needs demand; and 3 more")


def test_faults_of_position_and_unreachable_customers_are_named_together():
    customers = [
        on_globe("polar", 91, demand=1),
        on_globe("forgotten", 1, demand=1),
        on_globe("late", 2, demand=1, latest=5),
        on_globe("stranded", 3, demand=1),
        on_globe("sound", 4, demand=1),
    ]
    times = {name: {"D": 10} for name in ("polar", "late", "sound")}
    times |= {"D": {"polar": 10, "late": 10, "sound": 10, "stranded": 10}, "stranded": {}}
    assert fault_of(flat(*customers, depots=[on_globe("D", 0)], times=times)).split("; ") == [
        "a latitude must be from -90 to 90: polar (91)",
        "times lacks a row or a column for forgotten",
        "among the other places, no route can reach customer late and return in time",
        "among the other places, no route can reach customer stranded and return in time",
    ]


def test_a_matrix_of_rows_still_fits_the_other_places():
    customers = customer("polar", latitude=91), customer("b", latest=5)
    fault = fault_of(flat(*customers, times=DETOUR))
    assert fault.endswith(
        "among the other places, no route can reach customer b and return in time"
    )


def test_a_matrix_by_id_may_cover_other_places_and_a_customer_at_its_depot():
    distances = {"D": {"a": 1, "x": 1}, "a": {"D": 1}, "x": {"D": 1}}
    assert reasons(flat(customer("a"), customer("D"), distances=distances)) == []


# Obstacles, by their message

SMALL_AND_LARGE = [{"id": "bike", "capacity": 2}, {"id": "van"}]
PAIR = customer("a", demand=3), customer("b", demand=3)
TOO_LATE = "no route can reach customer a and return in time"
UNPAIRED = "customer a admits no vehicle at a depot that may serve it"
OBSTACLES = [
    (
        "customer a needs 3, but no vehicle holds more than 2",
        flat(PAIR[0], vehicle={"capacity": 2}, periods=WEEK),
    ),
    (
        "customer a needs 3 m3 in Saturday, but no vehicle holds more than 2",
        flat(
            by_period("a", Weekday=9, Saturday={"m3": 3}),
            vehicle={"capacity": {"m3": 2}},
            measures=["kg", "m3"],
            periods=WEEK,
        ),
    ),
    (
        "customer a needs 3, but no vehicle that it admits holds more than 2",
        flat(customer("a", demand=3, vehicles="bike"), vehicles=SMALL_AND_LARGE),
    ),
    (
        "customer a needs 3, but no depot holds more than 2",
        flat(PAIR[0], depots=[depot(name, capacity=2) for name in "DE"]),
    ),
    (
        "customer a needs 3, but no depot that it admits holds more than 2",
        flat(customer("a", demand=3, depots="D"), depots=[depot("D", capacity=2), depot("E")]),
    ),
    (
        "demand is 6 in all, but the depots together hold 5",
        flat(*PAIR, depots=[depot("D", capacity=5), depot("E", must_be="closed")]),
    ),
    (
        "demand is 6 in all, but the 1 largest depots together hold 5",
        flat(*PAIR, depots=[depot("D", capacity=4), depot("E", capacity=5)], max_open=1),
    ),
    ("demand is 6 in all, but the plants together hold 5", tiered(*PAIR, plant={"capacity": 5})),
    (
        "demand is 4 in all in Saturday, but the vehicles together hold 3",
        flat(
            PAIR[0], by_period("b", Saturday=1), vehicle={"capacity": 3, "count": 1}, periods=WEEK
        ),
    ),
    (
        "demand is 6 in all, but the vehicles of the plants together hold 4",
        tiered(*PAIR, vehicles=[LORRY | {"capacity": 2, "count": 2}, VAN]),
    ),
    (
        "2 depots must be open, but at most 1 may",
        flat(depots=[depot(name, must_be="open") for name in "DE"], max_open=1),
    ),
    (TOO_LATE, flat(customer("a", 10, latest=9), speed=60)),
    (TOO_LATE, flat(customer("a", 10, latest=19), depots=[depot("D", earliest=10)], speed=60)),
    (TOO_LATE, flat(customer("a", 10, earliest=30), depots=[depot("D", latest=39)], speed=60)),
    (TOO_LATE, flat(customer("a", 10, service_time=5), vehicle={"max_duration": 24}, speed=60)),
    (
        TOO_LATE,
        flat(customer("a", latest=5, depots="E"), depots=[depot("D"), depot("E", 9)], speed=60),
    ),
    ("no route can reach customer a and return", flat(distances=[[0, 1], [None, 0]])),
    (
        UNPAIRED,
        flat(customer("a", depots="E"), depots=[depot("D"), depot("E", must_be="closed")]),
    ),
    (
        UNPAIRED,
        flat(customer("a", depots="E"), depots=[depot("D"), depot("E")], vehicle={"home": "D"}),
    ),
    (
        UNPAIRED,
        flat(customer("a", vehicles="bike"), vehicles=[{"id": "bike", "count": 0}, {"id": "van"}]),
    ),
]


@pytest.mark.parametrize(("message", "fields"), OBSTACLES, ids=[each for each, _ in OBSTACLES])
def test_an_obstacle_is_named(message, fields):
    assert reasons(fields) == [message]


def test_an_obstacle_makes_the_status_infeasible():
    network = Network.from_dict(flat(customer("a", 10, latest=9), speed=60))
    result = rlgdm.solve(network, steps=1, threads=1)
    assert (result.status, result.violations) == ("infeasible", [TOO_LATE])


def test_a_customer_that_may_be_left_out_is_no_obstacle():
    hopeless = customer("a", 10, demand=9, latest=1, skip_cost=5)
    assert reasons(flat(hopeless, vehicle={"capacity": 1, "count": 1}, speed=60)) == []


def test_a_customer_that_never_orders_is_no_obstacle():
    customers = by_period("a", Weekday=0) | {"latest": 0}, by_period("b", Weekday=1)
    assert reasons(flat(*customers, periods=WEEK, speed=60)) == []


def test_limits_that_are_met_exactly_are_no_obstacle():
    customers = customer("a", 10, demand=0.1, latest=10), customer("b", 10, demand=0.2)
    vehicle = {"capacity": 0.3, "count": 1, "max_duration": 20}
    depots = [depot("D", capacity=0.3, latest=20)]
    assert reasons(flat(*customers, depots=depots, vehicle=vehicle, speed=60)) == []


# Detours


@pytest.mark.parametrize(
    "distances", [[[0, 1, None], [1, 0, 1], [1, None, 0]], [[0, 1, 1], [1, 0, None], [None, 1, 0]]]
)
def test_a_customer_with_no_arc_from_or_to_the_depot_is_reached_through_another(distances):
    assert reasons(flat(customer("a"), customer("b"), distances=distances)) == []


@pytest.mark.parametrize(("service", "count"), [(3, 0), (4, 1)])
def test_a_detour_may_be_in_time_with_the_service_on_its_way(service, count):
    customers = customer("a", service_time=service), customer("b", latest=5)
    assert len(reasons(flat(*customers, times=DETOUR))) == count


def test_distances_that_are_cut_off_may_make_a_detour_quicker():
    customers = customer("a", 1.9), customer("b", 3.8, latest=2)
    assert reasons(flat(*customers, decimals=0, speed=60)) == []


def test_no_detour_leads_through_a_depot():
    fields = flat(
        customer("b", latest=5, depots="D"), depots=[depot("D"), depot("E")], times=DETOUR
    )
    assert reasons(fields) == ["no route can reach customer b and return in time"]


def test_nothing_is_claimed_where_there_are_too_many_detours_to_try(monkeypatch):
    monkeypatch.setattr(reach, "MOST_PLACES", 2)
    assert reasons(flat(customer("a"), customer("b", latest=1), times=DETOUR)) == []


# Files


@pytest.mark.parametrize("seed", range(90))
def test_a_tiny_network_is_read_back_as_it_was_written(seed, tmp_path):
    network = Network.from_dict(tiny_network(seed))
    network.write(tmp_path / "network.json")
    assert rlgdm.read(tmp_path / "network.json") == network


def test_a_customer_must_fit_one_usable_vehicle_in_every_measure():
    fleet = [
        {"id": "heavy", "capacity": {"kg": 10, "m3": 1}},
        {"id": "bulky", "capacity": {"kg": 1, "m3": 10}},
        {"id": "sold", "count": 0},
    ]
    fields = flat(customer("a", demand={"kg": 5, "m3": 5}), vehicles=fleet, measures=["kg", "m3"])
    assert reasons(fields) == [
        "customer a needs 5 kg and 5 m3, but no vehicle holds all that at once"
    ]


def test_a_fault_of_position_brings_those_too_large_and_spares_those_tied_to_it():
    customers = on_globe("a", 1, demand=9), on_globe("b", 1, demand=1, depots="E")
    depots = [on_globe("D", 0), on_globe("E", 91)]
    assert fault_of(flat(*customers, depots=depots, vehicle={"capacity": 1})) == (
        "a latitude must be from -90 to 90: E (91); "
        "among the other places, customer a needs 9, but no vehicle holds more than 1"
    )


def test_times_by_id_need_a_depot_and_a_customer_of_one_id_to_be_one_place():
    fields = flat(customer("D", 50), times={"D": {}})
    assert "times cannot tell the depot D from the customer" in fault_of(fields)
