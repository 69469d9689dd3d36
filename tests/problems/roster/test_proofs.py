"""Bounds and reasons, on wards too long for their minutes to be followed one by one."""

import pytest

import rlgdm
from rlgdm import InputError, RosterPlan, Ward

SHIFTS = [
    {"id": "E", "start": "07:00", "end": "14:25"},  # 445 minutes
    {"id": "L", "start": "13:30", "end": "21:15"},  # 465
    {"id": "N", "start": "22:00", "end": "07:00"},  # 540
]


def month(people, person=None, **keys):
    staff = [{"id": f"P{index}"} | (person or {}) for index in range(1, people + 1)]
    return Ward.from_dict({"days": 28, "shifts": SHIFTS, "staff": staff} | keys)


def solved(ward, steps=40):
    return rlgdm.solve(ward, steps=steps, threads=1, controller="rule")


def exactly(minutes):
    return {"min_minutes": minutes, "max_minutes": minutes}


def test_a_contract_of_whole_shifts_keeps_its_last_shift_in_the_bound():
    shifts = [{"id": "A", "minutes": 445}, {"id": "B", "minutes": 690}]
    cover = [{"shift": "B", "preferred": 4, "under_weight": 1}]
    result = solved(month(6, {"max_minutes": 17 * 690, "max_run": 4}, shifts=shifts, cover=cover))
    assert (result.status, result.cost, result.lower_bound) == ("optimal", 10, 10)


@pytest.mark.parametrize("minutes", [17 * 445, 15 * 465, 15 * 540, 9 * 445 + 4 * 465 + 3 * 540])
def test_hours_that_must_be_met_to_the_minute_are(minutes):
    cover = [{"shift": shift["id"], "preferred": 1} for shift in SHIFTS]
    ward = month(5, exactly(minutes) | {"max_run": 5}, cover=cover, min_rest_hours=11)
    assert solved(ward).feasible


WEEKLY = {"id": "weekly", "unit": "minutes", "per": "week"}
EACH_SHIFT = [{"shift": shift["id"], "minimum": 1} for shift in SHIFTS]
NIGHTS = [{"shift": "N", "minimum": 3}, {"shift": "N", "dates": 6, "maximum": 2}]


@pytest.mark.parametrize(
    ("ward", "reason"),
    [
        (month(1, exactly(9001)), "P1 cannot keep min_minutes and max_minutes"),
        (
            month(1, {"min_minutes": 2000}, counts=[WEEKLY | {"per": "day", "maximum": 400}]),
            "P1 cannot keep min_minutes and counts weekly",
        ),
        (
            month(2, {"min_minutes": 11_000, "max_run": 6}, counts=[WEEKLY | {"maximum": 2400}]),
            "P1 cannot keep counts weekly and min_minutes",
        ),
        (
            month(
                2, counts=[WEEKLY | {"minimum": 900}], leave=[{"person": "P2", "dates": "7..13"}]
            ),
            "P2 cannot keep counts weekly and their leave from day 7 to day 13",
        ),
        (
            month(4, {"max_minutes": 6000}, cover=EACH_SHIFT),
            "cover of N (at least 1) from day 0 to day 27",
        ),
        (month(4, cover=NIGHTS), "cover of N (at most 2) on day 6"),
        (month(2, cover=NIGHTS[:1]), "cover of N on day 0 needs 3, and only 2 can be had"),
    ],
)
def test_an_impossible_month_says_why(ward, reason):
    result = solved(ward)
    assert result.status == "infeasible"
    assert reason in "\n".join(result.reasons)
    assert result.violations
    assert result.lower_bound is None


def test_sickness_may_cut_a_run_short_and_overrides_a_pin():
    ward = month(1, {"min_run": 3}, days=7, pins=[{"person": "P1", "dates": "2..4", "shift": "E"}])
    published = RosterPlan(roster={"P1": [None, "E", "E", "E", "E", None, None]})
    sick = [{"person": "P1", "dates": 3}]
    result = solved(ward.replanned(published, frozen_before=2, leave=sick))
    assert result.feasible
    assert result.plan.roster["P1"] == [None, "E", "E", None, "E", "E", "E"]


def test_hours_are_not_taken_for_a_number_of_shifts():
    with pytest.raises(InputError, match='counts #1: a limit of 48 h needs "unit": "minutes"'):
        month(1, counts=[{"per": "week", "maximum": "48 h"}])


def test_no_kernel_is_compiled_once_the_clock_runs():
    from numba.core import event

    wards = [
        month(2, {"min_minutes": 5}, shifts=[{"id": "Z", "minutes": 0}]),
        month(1, days=1),
        month(4, cover=NIGHTS),
        rlgdm.example("roster", 8),
    ]
    for preset in (None, "paper"):
        rlgdm.api.load_kernels(wards[0], bool(preset))
        with event.install_recorder("numba:compile") as recorder:
            for ward in wards:
                start = rlgdm.solve(ward, steps=10, controller="random", preset=preset)
                rlgdm.solve(ward, steps=2, start=start, preset=preset, controller="rule")
        assert recorder.buffer == []
