"""Legs that are worked out from coordinates are those that a table would hold."""

import numpy as np
import pytest

import rlgdm
from rlgdm.problems.network import data, legs
from rlgdm.problems.network.generate import example, layered_example
from rlgdm.problems.network.instance import Instance
from rlgdm.problems.network.roads import Roads


@pytest.mark.parametrize("rounding", ["none", "up", "nearest"])
@pytest.mark.parametrize("span", [None, 1, 80])
def test_points_match_the_tables(span, rounding):
    generator, names = np.random.default_rng(0), ("latitude", "longitude") if span else "xy"
    points = generator.uniform(-1, 1, (60, 2)) * (span or 100)
    points[5:8] = points[4]
    places = [
        {"id": f"P{at}", **dict(zip(names, row, strict=True))} for at, row in enumerate(points)
    ]
    customers = [place | {"demand": 1} for place in places[1:]]
    document = {"depots": places[:1], "customers": customers, "vehicle": {"capacity": 5}}
    roads, every = Roads(rlgdm.Network.from_dict(document | {"road_factor": 1.3})), np.arange(60)
    table = legs.leg_tables(roads, every, [1, 2.5], rounding).reshape(120, 60)
    worked = legs.points(roads, every, [1, 2.5], rounding)
    assert worked[np.arange(120)[:, None], every] == pytest.approx(table, rel=1e-6)
    near, nearest = legs.nearest(worked, every), legs.nearest(table, every)
    assert (near[:, 0] == every).all() and all(len(set(row)) == len(row) for row in near)
    assert table[every[:, None], near] == pytest.approx(table[every[:, None], nearest])


def test_a_network_too_large_for_tables_gets_a_plan_at_the_cost_that_the_search_saw():
    network = example(data.MOST_TABLED + 50, 1)
    result = rlgdm.solve(network, steps=2, threads=1)
    assert not network.is_tabled and result.feasible
    assert result.statistics.history[-1].cost == pytest.approx(result.cost, rel=1e-6)


def test_a_ledger_is_set_up_alike_from_points_and_from_tables(monkeypatch):
    """Its search is left to `benchmarks/overheads.py`, since compiling that takes a minute."""
    document = layered_example(40, 1).model_dump() | {"speed": 45}
    document["customers"][0]["latest"] = 600
    network, cells = rlgdm.Network.from_dict(document), np.ix_(range(40), range(40))
    tabled = Instance(network, None)
    monkeypatch.setattr(data, "MOST_TABLED", 0)
    worked = Instance(network, None)
    assert isinstance(worked.ledger.minutes, legs.Points)
    assert worked.ledger.minutes[cells] == pytest.approx(tabled.ledger.minutes[cells], rel=1e-6)
    assert (worked.leg, worked.dearest) == pytest.approx((tabled.leg, tabled.dearest), rel=1e-5)
    assert worked.estimate[0].cost == pytest.approx(tabled.estimate[0].cost, rel=1e-5)
