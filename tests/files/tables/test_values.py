"""Each kind of cell as people type it. What has two readings is refused."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import rlgdm

MARCH_31 = datetime.date(2027, 3, 31)


def demands(*texts, separator=","):
    rows = [
        ("id", "x", "y", "demand"),
        *((f"C{n}", "1", "1", f'"{t}"') for n, t in enumerate(texts)),
    ]
    return "\n".join(map(separator.join, rows))


def jobs(*dues):
    return "id,due\n" + "\n".join(f'{name},"{due}"' for name, due in zip("AB", dues, strict=True))


@pytest.mark.parametrize(
    "ids", [["007", "7", "A"], ["Zoë", "東京", "مصر"], ["1.1", "1.2", "2"], ["<script>", "1e3"]]
)
def test_ids_stay_as_they_are(planner, ids):
    ward = planner.read("roster", staff="\n".join(["id", *ids]))
    assert [each.id for each in ward.staff] == ids


def test_references_may_be_spelt_otherwise(planner):
    leave = "person,dates\n7,Mon\n zoe\u0308  LEE,Tues"
    ward = planner.read("roster", staff="id\n007\nZoë Lee", leave=leave)
    assert [(e.person, e.dates) for e in ward.leave] == [("007", ["Mon"]), ("Zoë Lee", ["tuesday"])]
    assert "'7' is not one of" in planner.fault("roster", staff="id\n007\n07\nZoë Lee", leave=leave)


def test_whole_ids_lose_their_point(planner):
    assert [e.id for e in planner.read("roster", staff="id\n7.0\n8.0").staff] == ["7", "8"]


def test_an_id_that_a_spreadsheet_has_rounded(folder):
    assert "rounds so long a number" in folder.fault("roster", staff="id\n1.23457E+11")


@pytest.mark.parametrize("text", ["1234.5", "1234,5", "1 234,5", "£1,234.50", "1.234,5 €"])
def test_numbers(folder, book, text):
    for planner in (folder, book):
        assert planner.read("network", customers=demands(text)).customers[0].demand == 1234.5


@pytest.mark.parametrize(
    ("customers", "mark", "demand"),
    [
        (demands("1,234", "2,5"), "", 1.234),
        (demands("1,234", "2.5"), "", 1234),
        (demands("1,234"), "comma", 1.234),
        (demands("1.234"), "", 1.234),
        (demands("1.234", "2,5", separator=";"), "", 1234),
        (demands("1,234"), "", None),
        (demands("1.234", separator=";"), "", None),
        (demands("1,234", "2,5", "2.5"), "", None),
    ],
)
def test_numbers_with_two_readings(folder, customers, mark, demand):
    tables = {"customers": customers, "settings": f"decimal_mark,{mark}"}
    if demand:
        assert folder.read("network", **tables).customers[0].demand == demand
    else:
        assert "may be 1.234 or 1234; add the setting" in folder.fault("network", **tables)


def test_dates(planner):
    for text in ("2027-03-31", "31/03/2027", "3/31/27", "31.03.2027", "31 Mar 2027"):
        first, second = planner.read("shop", jobs=jobs(text, f"{text} 14:30")).jobs
        assert (first.due, second.due) == (MARCH_31, datetime.datetime(2027, 3, 31, 14, 30))


def test_dates_with_two_readings(planner):
    def month(*dues, **tables):
        return planner.read("shop", jobs=jobs(*dues), **tables).jobs[0].due.month

    assert month("03/04/2027", "25/04/2027") == month("03.04.2027", "") == 4
    assert month("03/04/2027", "04/25/2027") == 3
    assert month("03/04/2027", "", settings="start,2027-03-01\ndate_order,Month first") == 3
    assert "its day or its month first" in planner.fault("shop", jobs=jobs("03/04/2027", ""))


def test_a_short_year_among_dashes_has_two_readings(folder):
    assert "year first or last" in folder.fault("shop", jobs=jobs("27-03-01", ""))


def test_dates_that_a_spreadsheet_may_have_turned_round(book):
    assert "swapped day and month" in book.fault("shop", jobs=jobs("2027-03-04", "25/04/2027"))
    assert book.read("shop", jobs=jobs("2027-03-31", "25/04/2027")).jobs[0].due == MARCH_31


@pytest.mark.parametrize(("due", "cause"), [("46477", "lost its format"), ("31/02/2027", "real")])
def test_what_is_no_date(folder, due, cause):
    assert cause in folder.fault("shop", jobs=jobs(due, ""))


def test_due_dates_that_an_export_gave_a_time(planner):
    [note] = planner.read("shop", jobs=jobs("2027-03-02 00:00", "2027-03-03 00:00")).notes
    assert "due at 00:00" in note


def test_times_and_durations(planner):
    shifts = "id,start,end,minutes\nA,07:30,7:30 pm,7.5 h\nB,7,24:00,90 min\nC,0730,19,07:30"
    ward = planner.read("roster", shifts=shifts)
    assert [(each.start, each.end, each.minutes) for each in ward.shifts] == [
        ("07:30", "19:30", 450),
        ("07:00", "24:00", 90),
        ("07:30", "19:00", 450),
    ]
    operations = "job,machine,duration\nA,M,2\nA,M,90 min\nA,M,00:30"
    [job] = planner.read("shop", operations=operations, settings="unit,Hours").jobs
    assert [step.machines["M"] for step in job.operations] == [2, 1.5, 0.5]


def test_a_window_in_bare_hours_is_not_taken_for_minutes(planner):
    def customers(heading, latest):
        return {"customers": f"id,x,y,demand,{heading}\nA,1,2,3,17\nB,1,2,3,{latest}"}

    assert "may be hours or minutes" in planner.fault("network", **customers("latest", 12))
    assert planner.read("network", **customers("latest (h)", 12)).customers[0].latest == 17 * 60
    assert planner.read("network", **customers("latest", 230)).customers[0].latest == 17


def test_yes_and_no(planner):
    words = ["Yes", "TRUE", "1", "x", "no", "False", "0"]
    requests = "\n".join(["person,dates,wanted", *(f"Ann,Mon,{word}" for word in words)])
    wanted = [each.wanted for each in planner.read("roster", requests=requests).requests]
    assert wanted == [True] * 4 + [False] * 3


def test_lists(planner):
    staff = 'id,skills,shifts\nA,"a, b",none\nB,A; B,\nC,"""a, b"", ""none""",e'
    assert [(e.skills, e.shifts) for e in planner.read("roster", staff=staff).staff] == [
        (["a", "b"], []),
        (["a", "b"], None),
        (["a, b", "none"], ["E"]),
    ]


def test_ranges_of_dates(planner):
    leave = (
        "person,dates,from,to\nAnn,1 Mar 2027 to 7 Mar 2027\nAnn,,2027-03-01,2027-03-07\n"
        "Bob,Sat-Mon; 31/03/2027"
    )
    assert [each.dates for each in planner.read("roster", leave=leave).leave] == [
        *[["2027-03-01..2027-03-07"]] * 2,
        ["saturday", "sunday", "monday", "2027-03-31"],
    ]


def test_values_by_name(planner):
    network = planner.read(
        "network",
        settings='measures,"kg, m3"',
        customers="id,x,y,demand: KG,Demand (m3)\nA,1,2,8,0.5",
        vehicles='capacity\n"kg: 800, m3: 6"',
    )
    assert network.customers[0].demand == {"kg": 8, "m3": 0.5}
    assert network.fleet[0].capacity == {"kg": 800, "m3": 6}


@pytest.mark.parametrize(("cell", "cause"), [("=1+2", "no saved value"), ("#N/A", "#N/A")])
def test_cells_with_no_value(planner, cell, cause):
    fault = planner.fault("network", customers=demands(cell))
    assert fault.startswith("customers, row 2, column D (demand): ")
    assert (cell if planner.way == "csv" else cause) in fault


def test_a_formula_is_read_by_its_saved_value(edited):
    path = edited("worksheets/sheet2", b"<v>6</v>", b"<f>D2*2</f><v>6</v>")
    assert rlgdm.read(path).customers[1].demand == 6


def test_frames_as_pandas_and_databases_give_them():
    shop = rlgdm.Shop.from_tables(
        start=np.datetime64("2027-03-01T07:00", "ns"),
        jobs=pd.DataFrame(
            {"Due date": pd.to_datetime(["2027-03-31", None]), "qty": pd.array([None, 2], "Int64")},
            pd.Index([7.0, 8.0], name="Job"),
        ),
        operations=[
            {"job": 7, "machine": "M", "duration": np.timedelta64(90 * 10**9, "ns")},
            {"job": "8", "machine": "M", "duration": Decimal("2.5")},
        ],
    )
    found = [(e.id, e.due, e.quantity, e.operations[0].machines["M"]) for e in shop.jobs]
    assert found == [("7", MARCH_31, 1, 1.5), ("8", None, 2, 2.5)]


def test_a_frame_as_a_matrix():
    network = rlgdm.Network.from_tables(
        depots=[{"id": 1}],
        customers=[{"id": 2, "demand": 1}],
        vehicle={"capacity": 3},
        distances=pd.DataFrame([[0, 4], [5, 0]], [2, 1], [2, 1]),
    )
    assert (network.distances["2"]["1"], network.distances["1"]["2"]) == (4, 5)
