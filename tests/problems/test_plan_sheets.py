"""Plans as a planner edits them."""

import csv
import datetime
import json

import openpyxl
import pytest
from tiny import two_towns

import rlgdm
from rlgdm.problems.reading import plan_and_notes

ROUTES = [{"from": "D1", "stops": ["C1", "C2"]}, {"from": "D2", "stops": ["C3", "C4"]}]
WARD = {
    "start": "2027-03-01",
    "days": 3,
    "shifts": [{"id": "E", "start": "07:00", "end": "15:00"}, {"id": "N", "minutes": 600}],
    "staff": [{"id": "Senior"}, {"id": "007"}],
    "leave": [{"person": "007", "dates": "2027-03-03"}],
}
ROSTER = {"Senior": ["E", "E", None], "007": [None, "N", None]}
SHOP = {
    "start": "2027-03-01",
    "unit": "hours",
    "calendars": [{"id": "days", "shifts": [{"start": "08:00", "end": "16:00"}]}],
    "machines": [{"id": "saw", "calendar": "days"}, {"id": "mill", "calendar": "days"}],
    "jobs": [{"id": "A", "operations": [{"machines": {"saw": 2, "mill": 3}, "pausable": True}]}],
}
AT = datetime.datetime(2027, 3, 1, 8)
HOUR = datetime.timedelta(hours=1)


def network():
    return two_towns(), rlgdm.NetworkPlan.from_dict({"routes": ROUTES})


def ward():
    return rlgdm.Ward.from_dict(WARD), rlgdm.RosterPlan(roster=ROSTER)


def shop():
    row = {"job": "A", "step": 1, "machine": "saw", "start": AT, "end": AT + 2 * HOUR}
    return rlgdm.Shop.from_dict(SHOP), rlgdm.ShopPlan.from_dict({"operations": [row]})


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """Cells are named by their sheet, their column's heading and their row."""
    monkeypatch.setattr("rlgdm.plan_tables.PICTURED_ROWS", -1)

    def edited(case, *edits, without=()):
        (problem, plan), path = case, tmp_path / "plan.xlsx"
        rlgdm.evaluate(problem, plan).write(path)
        book = openpyxl.load_workbook(path)
        for name, heading, row, value in edits:
            column = [cell.value for cell in book[name][1]].index(heading) + 1
            book[name].cell(row, column).value = value
        for name in without:
            del book[name]
        book.save(path)
        return rlgdm.read_plan(path, problem)

    return edited


def day(number):
    return f"{datetime.date(2027, 3, number):%a}\n{number} Mar\n2027"


def stops(plan):
    return [" ".join([route.depot, *route.stops]) for route in plan.routes]


def test_an_edit_to_the_grid_counts(edited):
    plan = edited(ward(), ("Roster", day(1), 2, None), ("Roster", day(3), 2, "n "))
    assert plan.roster == ROSTER | {"Senior": [None, "E", "N"]}


def test_an_edit_to_the_list_counts(edited):
    plan = edited(ward(), ("Assignments", "person", 2, 7))
    assert plan.roster == {"Senior": [None, "E", None], "007": ["E", "N", None]}


def test_two_edits_that_differ_are_refused_until_one_sheet_goes(edited):
    edits = ("Roster", day(1), 2, "N"), ("Assignments", "shift", 3, "N")
    with pytest.raises(rlgdm.InputError, match="Assignments and Roster have each been edited"):
        edited(ward(), *edits)
    assert edited(ward(), *edits, without=["Roster"]).roster["Senior"] == ["E", "N", None]


@pytest.mark.parametrize("copied", [False, True])
@pytest.mark.parametrize(
    ("case", "name", "cell", "value"),
    [(ward, "Roster", "B2", "N"), (network, "Stops", "F2", "C3"), (shop, "Schedule", "C2", "mill")],
)
def test_an_edit_counts_in_a_renamed_or_copied_sheet(tmp_path, case, name, cell, value, copied):
    (problem, plan), path = case(), tmp_path / "plan.xlsx"
    rlgdm.evaluate(problem, plan).write(path)
    assert plan_and_notes(path, problem) == (plan, ["the plan is as rlgdm wrote it"])
    book = openpyxl.load_workbook(path)
    sheet = book.copy_worksheet(book[name]) if copied else book[name]
    sheet.title, sheet[cell] = "Second try", value
    book.save(path)
    read, notes = plan_and_notes(path, problem)
    assert (read != plan, notes) == (True, ["read the edits in Second try"])


def test_the_rounding_of_a_save_is_no_edit(edited):
    jobs = [{"id": "A", "operations": [{"machines": {"saw": 7 / 3}}] * 2}]
    problem = rlgdm.Shop.from_dict({"machines": ["saw"], "jobs": jobs})
    case = problem, rlgdm.solve(problem, steps=1).plan
    assert len(edited(case, ("Schedule", "start", 3, None)).operations) == 1


def test_a_plan_is_not_written_over_a_faulty_problem_or_a_table_of_one(tmp_path):
    result = rlgdm.evaluate(*network())
    texts = {"a.json": '{"customers": [{"id": 1,]}', "customers.csv": "id,x\nA,1", "b.csv": "mine"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    for name in ("a.json", "customers.csv"):
        with pytest.raises(rlgdm.InputError, match="holds a problem"):
            result.write(tmp_path / name)
    for _ in range(2):
        result.write(tmp_path / "b.csv")
    assert [path.read_text() for path in tmp_path.glob("b (*")] == ["mine"]


@pytest.mark.parametrize("text", ["hello, route, world", "plan,value\nstatus,feasible"])
def test_another_table_is_no_empty_plan(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(
        rlgdm.InputError, match="not a plan, which needs the columns route, from, stop"
    ):
        rlgdm.check(two_towns(), tmp_path / "a.csv")


def test_the_same_edit_in_both_sheets_counts(edited):
    plan = edited(ward(), ("Roster", day(1), 2, "N"), ("Assignments", "shift", 2, "N"))
    assert plan.roster["Senior"] == ["N", "E", None]


def test_work_on_a_day_of_leave_is_named_in_the_planners_words(edited):
    plan = edited(ward(), ("Roster", day(3), 3, "E"))
    violation = "007 has E on 2027-03-03, against their leave on 2027-03-03"
    assert rlgdm.check(ward()[0], plan).violations == [violation]


@pytest.mark.parametrize(
    ("case", "edit", "message"),
    [
        (
            ward,
            ("Roster", day(2), 3, "X"),
            r"Roster, row 3, column C .*'X' is not one of the shifts",
        ),
        (ward, ("Assignments", "date", 2, day(9)), r"row 2, column B .*not a day of the period"),
        (ward, ("Assignments", "person", 3, "Nobody"), r"row 3, column A .*not one of the staff"),
        (network, ("Stops", "route", 4, 1), r"row 4, column B \(from\): differs from row 2"),
        (network, ("Routes", "stops", 2, "C1, C9"), r"row 2, column . \(stops\): 'C9' is not"),
        (network, ("Routes", "stops", 2, "C1, D2"), r"row 2, .*D2 is not one of the customers"),
        (shop, ("Schedule", "step", 2, 5), r"row 2, column B \(step\): A has no step 5"),
        (shop, ("Schedule", "start", 2, "soon"), r"xlsx: Schedule, row 2, column D \(start\)"),
        (shop, ("Summary", "value", 8, 2), "version 2 is newer than 1"),
    ],
)
def test_a_slip_is_named_by_its_cell(edited, case, edit, message):
    with pytest.raises(rlgdm.InputError, match=message):
        edited(case(), edit)


@pytest.mark.parametrize(
    "edits",
    [
        [("Routes", "stops", 2, "C1, C3, C2"), ("Routes", "stops", 3, "c4")],
        [("Stops", "route", 4, 1), ("Stops", "from", 4, None), ("Stops", "order", 4, 1.5)],
    ],
)
def test_a_stop_moves_to_another_route(edited, edits):
    assert stops(edited(network(), *edits)) == ["D1 C1 C3 C2", "D2 C4"]


def test_a_route_keeps_its_name_in_messages(edited):
    case = two_towns(demand=3), network()[1]
    plan = edited(case, ("Routes", "route", 3, "East"))
    assert rlgdm.check(case[0], plan).violations[1].startswith("route East from D2 carries 6")


def test_a_cleared_end_is_worked_out_over_the_break(edited):
    edits = {"machine": "mill", "start": AT + 7 * HOUR, "end": None}
    plan = edited(shop(), *(("By machine", key, 2, value) for key, value in edits.items()))
    assert plan.operations[0].end == AT + 26 * HOUR
    assert rlgdm.check(shop()[0], plan).feasible


@pytest.mark.parametrize(
    ("case", "text"),
    [
        (network, "Today\n\nRoute;Depot;Customer\n1;D1;C1\n2;d2;C3\n1;;C2\n2;;C4\n"),
        (network, 'from,stops,Deadline\nD1,"C1,C2",noon\nD2,D2; C3; C4; D2\n'),
        (ward, "Name;01.03.2027;02.03.2027;03.03.2027;Total\nSenior;E;E;-;2\n7;off;N;;1\n"),
        (ward, "shift,date,person\nE,1 Mar 2027,Senior\nE,2/3/2027,Senior\nN,2027-03-02,007\n"),
        (ward, "person,date,shift\nSenior,3/1/2027,E\nSenior,3/2/2027,E\n007,3/2/2027,N\n"),
        (shop, "Job\tStep\tMachine\tStart\nA\t1\tSaw\t2027-03-01 8:00\n"),
    ],
)
def test_a_plan_of_ones_own(tmp_path, case, text):
    (tmp_path / "today.csv").write_text(text)
    problem, plan = case()
    assert rlgdm.read_plan(tmp_path / "today.csv", problem) == plan


def test_a_route_too_long_for_a_cell_is_only_listed(tmp_path):
    names = [f"{number:0500}" for number in range(70)]
    customers = [{"id": name, "x": 1, "y": 1, "demand": 0} for name in names]
    problem = rlgdm.Network.from_dict(dict(two_towns()) | {"customers": customers})
    plan = rlgdm.NetworkPlan.from_dict({"routes": [{"from": "D1", "stops": names}]})
    rlgdm.evaluate(problem, plan).write(tmp_path / "plan.xlsx")
    assert rlgdm.read_plan(tmp_path / "plan.xlsx", problem) == plan


def test_a_problem_and_a_plan_are_not_taken_for_each_other(tmp_path):
    problem, plan = shop()
    problem.write(tmp_path / "shop.xlsx")
    rlgdm.evaluate(problem, plan).write(tmp_path / "plan.xlsx")
    with pytest.raises(rlgdm.InputError, match="this is a plan"):
        rlgdm.read(tmp_path / "plan.xlsx")
    with pytest.raises(rlgdm.InputError, match="not a plan"):
        rlgdm.check(problem, tmp_path / "shop.xlsx")
    with pytest.raises(rlgdm.InputError, match="a plan for a shop problem"):
        rlgdm.check(two_towns(), tmp_path / "plan.xlsx")


@pytest.mark.parametrize("kind", ["network", "roster", "shop"])
def test_a_written_plan_is_a_start_whether_whole_or_partial(tmp_path, kind):
    problem, path = rlgdm.template(kind), tmp_path / "plan.csv"
    first = rlgdm.solve(problem, steps=20, threads=1)
    first.write(path)
    assert rlgdm.solve(problem, steps=1, seed=5, start=path).cost <= first.cost
    lines = path.read_text().splitlines()
    path.write_text("\n".join(lines[: len(lines) // 2]))
    assert not rlgdm.check(problem, path).feasible
    assert rlgdm.solve(problem, steps=20, threads=1, start=path).feasible


@pytest.mark.parametrize("name", ["=SUM(A1)", "+1+1", "-1+1", "@A1", "\t=1", "http://a.example"])
def test_an_id_is_never_a_formula_or_a_link(tmp_path, name):
    document = json.loads(json.dumps(SHOP).replace('"A"', json.dumps(name)))
    document["jobs"][0]["operations"][0]["name"] = name
    problem = rlgdm.Shop.from_dict(document)
    result = rlgdm.solve(problem, steps=1)
    problem.write(tmp_path / "problem.xlsx")
    problem.write(tmp_path)
    for each in ("plan.xlsx", "plan.csv"):
        result.write(tmp_path / each)
    for path in tmp_path.glob("*.xlsx"):
        cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet for cell in row]
        assert any(name.strip() in str(cell.value) for cell in cells)
        assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    for path in tmp_path.glob("*.csv"):
        rows = csv.reader(path.read_text("utf-8-sig").splitlines())
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)


def test_geojson_has_longitude_first_and_closed_lines(tmp_path):
    problem = rlgdm.template("network")
    plan = {"routes": [{"from": "Leeds", "stops": ["Ilkley"], "vehicle": "Van"}]}
    rlgdm.evaluate(problem, rlgdm.NetworkPlan.from_dict(plan)).write(tmp_path / "a.geojson")
    route, *places = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert route["geometry"]["coordinates"] == [[-1.52, 53.77], [-1.82, 53.92], [-1.52, 53.77]]
    about = [place["properties"] for place in places]
    assert [e["id"] for e in about if e.get("open") or e.get("served")] == ["Leeds", "Ilkley"]


def test_the_changes_to_a_roster_and_to_a_schedule():
    problem, plan = ward()
    other = rlgdm.RosterPlan(roster=ROSTER | {"Senior": ["N", "E", None]})
    assert rlgdm.compare(problem, plan, other).changes == ["Senior on 2027-03-01: E → N"]
    problem, plan = shop()
    row = dict(plan.operations[0]) | {"machine": "mill", "end": AT + 3 * HOUR}
    comparison = rlgdm.compare(problem, plan, rlgdm.ShopPlan.from_dict({"operations": [row]}))
    assert comparison.changes == ["A step 1: saw at 2027-03-01 08:00 → mill at 2027-03-01 08:00"]
    assert (comparison.saving, comparison.costs) == (-1, {"makespan": (10, 11)})
