import math
import random
from itertools import combinations

import numpy as np
import pytest
from exact_network import NetworkModel
from tiny_networks import altered, random_plan, tiny_network

import rlgdm
from rlgdm import Network, NetworkPlan, drawing
from rlgdm.problems.network.generate import layered
from rlgdm.problems.network.sketch import positions
from rlgdm.problems.network.view import levels, view

TOWN = {
    "speed": 60,
    "depots": [
        {"id": "Shut", "x": 9, "y": 9},
        {"id": "Used", "x": 0, "y": 0, "capacity": 8},
        {"id": "Kept", "x": 5, "y": 0, "must_be": "open"},
    ],
    "customers": [
        {"id": "Mill", "x": 3, "y": 4, "demand": 2, "earliest": "08:00"},
        {"id": "Farm", "x": 7, "y": 7, "demand": 1, "skip_cost": 5},
    ],
    "vehicle": {"capacity": 4},
}


def viewed(*routes):
    network, plan = Network.from_dict(TOWN), NetworkPlan.from_dict({"routes": routes})
    return view(network, plan, rlgdm.check(network, plan).report)


def rows_of(shown, title):
    return next(table.rows for table in shown.tables if table.title == title)


@pytest.mark.parametrize("seed", range(24))
def test_a_broken_plan_is_drawn_with_every_route_and_missed_customer(seed):
    document, generator = tiny_network(seed), random.Random(seed)
    network, model = Network.from_dict(document), NetworkModel(document)
    routes = altered(model, random_plan(model, generator), generator)["routes"][seed % 3 :]
    result = rlgdm.evaluate(network, NetworkPlan.from_dict({"routes": routes}))
    chart = view(network, result.plan, result.report).picture
    drawn = [[chart.places[row].id for row in tour.places] for tour in chart.tours]
    assert drawn == [[route["from"], *route["stops"]] for route in routes if route["stops"]]
    unserved = [each for each in result.violations if "is not served" in each]
    faults = sum(each.startswith("customer") for each in unserved)
    assert sum(map(len, chart.missed)) == faults + len(result.report.unserved)
    assert drawing.report(result).count("<g data-tour=") == len(drawn)
    assert len(drawing.figure(result).axes) == len(chart.periods)


def test_a_depot_is_open_if_it_has_a_route_or_must_be():
    shown = viewed({"from": "Used", "stops": ["Mill"]})
    assert [place.id for place in shown.picture.places if place.open] == ["Used", "Kept"]
    assert [row["Depot"] for row in rows_of(shown, "Depots")] == ["Used", "Kept", "Shut"]
    assert rows_of(shown, "Depots")[0]["Full"].value == 0.25


def test_a_route_is_numbered_by_its_place_in_the_plan_and_has_its_times():
    shown = viewed({"from": "Used", "stops": []}, {"from": "Used", "stops": ["Mill"]})
    [row] = rows_of(shown, "Routes")
    assert (row["Route"], row["Distance"], row["Stops in order"]) == ("2", 10, "Mill (08:00)")
    assert (row["Leaves"].text, row["Back"].text) == ("07:55", "08:05")


def test_only_a_customer_that_must_be_served_raises_the_alarm():
    allowed, broken = (viewed({"from": "Used", "stops": [stop]}) for stop in ("Mill", "Farm"))
    assert [each.facts[-1].alarming for each in (allowed, broken)] == [False, True]


def test_with_no_plan_nobody_is_marked_as_missed():
    assert view(Network.from_dict(TOWN), NetworkPlan(), None).picture.missed == [[]]


def test_levels_run_from_the_depots_down_to_the_customers():
    assert levels(layered(10, (4, 3, 2), np.random.default_rng(0))) == [
        "Which depots to open",
        "Routes from tier 3",
        "Routes from tier 2",
        "Routes to customers",
    ]


def from_matrix(matrix):
    customers = [{"id": f"C{row}", "demand": 1} for row in range(1, len(matrix))]
    document = {"depots": [{"id": "D"}], "customers": customers, "vehicle": {}}
    return Network.from_dict(document | {"distances": matrix})


def test_a_matrix_of_straight_lines_is_laid_out_true_and_said_to_be_a_sketch():
    truth = np.random.default_rng(0).random((50, 2)).tolist()
    network = from_matrix([[math.dist(one, other) for other in truth] for one in truth])
    found, expected = (
        [math.dist(*pair) for pair in combinations(points, 2)]
        for points in (positions(network)[0], truth)
    )
    assert found == pytest.approx(expected)
    assert "has no coordinates" in drawing.report(rlgdm.evaluate(network, NetworkPlan()))


def test_a_chain_with_missing_arcs_is_laid_out_in_a_line():
    chain = [[1 if abs(row - column) == 1 else None for column in range(5)] for row in range(5)]
    points, _ = positions(from_matrix(chain))
    assert [math.dist(points[0], point) for point in points] == pytest.approx(range(5))


def test_a_matrix_of_zeros_puts_everything_in_one_place():
    assert positions(from_matrix([[0, 0], [0, 0]]))[0] == [[0, 0], [0, 0]]
