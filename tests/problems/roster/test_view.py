import random

import pytest
from tiny_wards import altered, tiny_ward

import rlgdm
from rlgdm import RosterPlan, Ward, drawing
from rlgdm.problems.roster.view import view

ROSTER = {"A": ["E", "E", None], "B": [None, "E", "N"]}


def viewed(**rules):
    ward = {
        "start": "2027-03-05",  # a Friday
        "days": 3,
        "shifts": [{"id": "E", "minutes": 450}, {"id": "N", "start": "22:00", "end": "07:00"}],
        "staff": [{"id": "A", "skills": "senior"}, {"id": "B"}],
    }
    return view(Ward.from_dict(ward | rules), RosterPlan(roster=ROSTER), None)


def rows_of(shown, title):
    return next(table.rows for table in shown.tables if table.title == title)


@pytest.mark.parametrize("seed", range(24))
def test_a_broken_or_partial_roster_is_drawn_and_its_requests_add_up(seed):
    ward = tiny_ward(seed)
    empty = {person.id: [None] * ward.days for person in ward.staff}
    roster = dict([*altered(ward, empty, random.Random(seed), 30).items()][seed % 2 :])
    result = rlgdm.evaluate(ward, RosterPlan(roster=roster))
    shown = view(ward, result.plan, None)
    ids = dict(enumerate(shift.id for shift in ward.shifts))
    lines = shown.picture.lines.items()
    assert {name: [ids.get(duty.shift) for duty in line] for name, line in lines} == empty | roster
    unmet = sum(row["Cost"] for row in rows_of(shown, "Requests not met"))
    assert unmet == pytest.approx(result.costs.get("requests", 0))
    assert drawing.report(result).count("data-day=") == ward.days
    assert drawing.figure(result).axes[0].get_xlim() == (0, ward.days)


def test_cover_counts_the_skilled_and_shows_shortfall_and_excess():
    cover = [
        {"shift": "E", "preferred": 1},
        {"shift": "N", "skill": "senior", "dates": "Sun", "minimum": 1},
        {"shift": ["E", "N"], "minimum": 1, "maximum": 2},
    ]
    shown = viewed(cover=cover)
    rows = {need: [day and day[:2] for day in days] for need, days in shown.picture.cover.items()}
    assert rows == {
        "E": [(1, 0), (2, 1), (0, -1)],
        "N (senior)": [None, None, (0, -1)],
        "E + N": [(1, 0), (2, 0), (1, 0)],
    }
    assert shown.facts[1][1:] == ("2 shifts", "and over by 1", True)


def test_a_cell_is_marked_with_its_leave_pins_requests_and_changes():
    lines = viewed(
        leave=[{"person": "A", "dates": "Sun"}],
        pins=[{"person": "A", "dates": "Fri", "shift": "E"}],
        requests=[
            {"person": "B", "dates": ["Fri", "Sat"]},
            {"person": "B", "dates": "Sat", "shift": "N", "wanted": False},
        ],
        published=ROSTER | {"B": [None, "E", "E"]},
    ).picture.lines
    assert [duty.leave for duty in lines["A"]] == [False, False, True]
    assert [duty.marks for duty in lines["A"]] == [("pinned",), (), ()]
    assert [duty.marks for duty in lines["B"]] == [("met",), ("unmet",), ("changed",)]
    assert lines["B"][2].about == "Was E as published"


def test_each_person_has_totals():
    row = rows_of(viewed(), "Staff")[1]
    headings = "Shifts", "N shifts", "Hours worked", "Weekends worked"
    assert [row[heading] for heading in headings] == [2, 1, 16.5, 1]
