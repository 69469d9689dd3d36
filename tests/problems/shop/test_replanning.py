import random

import pytest

import rlgdm
from rlgdm import InputError, Shop


def solved(shop, steps=10, **options):
    return rlgdm.solve(shop, steps=steps, threads=1, controller="rule", **options)


def job(name, *times, **more):
    return {"id": name, "operations": [{"machines": {"M": time}} for time in times], **more}


def one_machine(*jobs, **more):
    return Shop.from_dict({"machines": ["M"], "jobs": list(jobs), **more})


def test_a_setup_under_way_is_not_done_again():
    shop = one_machine(job("A", 10), job("B", 10), setups=[{"time": 60}])
    result = solved(shop)
    later = shop.replanned(result, 69)
    assert later.machines[0].changeover.end == 70
    assert solved(later).cost == solved(later.replanned(result, 75)).cost == 80


def test_a_changeover_holds_its_machine_and_sets_its_family():
    machine = {"id": "M", "changeover": {"family": "B", "end": 7}}
    shop = one_machine(job("A", 1), job("B", 1), machines=[machine], setups=[{"time": 5}])
    assert [(each.job, each.start) for each in solved(shop).plan.operations] == [
        ("B", 7),
        ("A", 13),
    ]
    early = solved(one_machine(job("A", 1), job("B", 1), setups=[{"time": 5}]))
    assert "during the changeover" in rlgdm.check(shop, early).violations[0]


@pytest.mark.parametrize("seed", range(3))
def test_a_plan_stays_legal_through_replans_that_change_nothing(seed):
    shop = rlgdm.example("shop", 12, seed)
    result = solved(shop, 3)
    for hours in range(7, 100, 5):
        shop = shop.replanned(result, 60 * hours + 11)
        verdict = rlgdm.check(shop, result)
        assert (verdict.violations, verdict.cost) == ([], result.cost)
    assert solved(shop, 3).feasible


def test_now_may_not_go_back():
    shop = one_machine(job("A", 1), now=5)
    with pytest.raises(InputError, match="may not go back before 5"):
        shop.replanned(solved(shop), 4)


@pytest.mark.parametrize("seed", range(3))
def test_work_is_fitted_before_pins_scattered_through_a_factory(seed):
    shop, draw = rlgdm.example("shop", 30, seed), random.Random(seed)
    pins = [dict(each) for each in solved(shop).plan.operations if draw.random() < 0.1]
    assert solved(Shop.from_dict(dict(shop) | {"pins": pins}), 40).feasible


def test_transport_can_put_a_pin_out_of_reach():
    steps = [{"machines": {"M": 5}}, {"machines": {"N": 1}}]
    pin = {"job": "A", "step": 2, "machine": "N", "start": 6}
    shop = one_machine(
        {"id": "A", "operations": steps}, machines=["M", "N"], transport=[{"time": 3}], pins=[pin]
    )
    assert "cannot be done until 8" in solved(shop).reasons[0]


def test_an_instant_operation_beside_an_instant_pin_gets_a_legal_plan():
    shop = one_machine(
        job("P", 0),
        job("Z", 0, release=5),
        setups=[{"previous": "P", "next": "Z", "time": 10}],
        pins=[{"job": "P", "step": 1, "machine": "M", "start": 5}],
    )
    assert solved(shop).status == "feasible"


@pytest.mark.parametrize("times", [[8.000001], [8 / 13] * 13, [2.666667] * 3])
def test_rounded_fractions_fill_a_shift(times):
    shop = one_machine(
        job("A", *times),
        unit="hours",
        machines=[{"id": "M", "calendar": "days"}],
        calendars=[{"id": "days", "shifts": [{"start": "06:00", "end": "14:00"}]}],
    )
    assert solved(shop).cost == pytest.approx(14)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"start": "2027-03-01", "jobs": [job("A", 1, due="20270301")]}, "jobs A, due: 20270301"),
        ({"objective": "tardiness"}, "no job has a due date"),
        (
            {"jobs": [job("A", 1, family="F")], "setups": [{"next": "A", "time": 1}]},
            "setups #1: A is a job or product of another family",
        ),
    ],
)
def test_input_that_would_be_misread_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        one_machine(job("A", 1), **fields)
