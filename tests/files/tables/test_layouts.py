"""Sheets, headings and rows as people lay them out."""

import csv
import io
import random
import re

import pytest

import rlgdm

KINDS = ("network", "roster", "shop")


def template_tables(kind, path):
    rlgdm.template(kind).write(path)
    files = (each for each in path.iterdir() if each.stem != "guide")
    return {e.stem: list(csv.reader(io.StringIO(e.read_text("utf-8-sig")))) for e in files}


def text_of(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def untidied(rows, generator):
    header, *body = rows
    lines = [[f" {name.replace('_', ' ').title()} " for name in header] + ["Comment"]]
    for row in body:
        lines += [[*row, "checked"]] + [[]] * (generator.random() < 0.2)
    order = generator.sample(range(len(header) + 1), len(header) + 1)
    lines = [row and ["", *(row[at] for at in order)] for row in lines]
    return [["Spring plan"], ["Exported by", "Zoë"], [], *lines]


@pytest.mark.parametrize("kind", KINDS)
def test_an_untidy_template_gives_the_clean_result(planner, kind, tmp_path):
    generator, tables = random.Random(1), template_tables(kind, tmp_path / "clean")
    tables = {name: untidied(rows, generator) for name, rows in sorted(tables.items()) if rows[1:]}
    problem = planner.read(kind, **{name: text_of(rows) for name, rows in tables.items()})
    assert problem.model_dump() == rlgdm.template(kind).model_dump()
    assert any("(Comment)" in note for note in problem.notes)


@pytest.mark.parametrize("separator", ";\t|")
@pytest.mark.parametrize("kind", KINDS)
def test_other_separators_with_decimal_commas_and_a_mark(folder, kind, separator, tmp_path):
    texts = {
        name: "\ufeff" + re.sub(r"(?<=\d)\.(?=\d)", ",", text_of(rows, separator))
        for name, rows in template_tables(kind, tmp_path / "clean").items()
    }
    assert folder.read(kind, **texts).model_dump() == rlgdm.template(kind).model_dump()


def test_synonyms_and_units_in_headings(planner):
    network = planner.read(
        "network",
        customers=None,
        Clients="Name,Lat,Lng,Demand (kg),Service Time (hours)\nA,53,-1,3,0.5",
        depots="Code,lat,lon,opening_cost (£)\nD,54,-1,20",
        vehicles="Capacity [kg],Max hours\n10,7.5",
    )
    [a], [d], [van] = network.customers, network.depots, network.fleet
    assert (a.id, a.latitude, a.demand, a.service_time) == ("A", 53, 3, 30)
    assert (d.opening_cost, van.capacity, van.max_duration) == (20, 10, 450)


def test_loads_in_two_units(folder):
    tables = {"customers": "id,x,y,demand (kg)\nA,1,2,3", "vehicles": "capacity (t)\n1"}
    assert "kg in customers and t in vehicles" in folder.fault("network", **tables)


@pytest.mark.parametrize(
    ("kind", "table", "text"),
    [
        ("network", "vehicles", "id,capacty\nvan,9"),
        ("network", "vehicles", "id,max load\nvan,9"),
        ("network", "customers", "id,x,y,demnad\nA,1,2,3"),
        ("network", "customers", "id,x,y,demand,Time window\nA,1,2,3,9-12"),
        ("network", "customers", "id,x,y,demand,Close\nA,1,2,3,12:00"),
        ("network", "settings", "road facter,1.3"),
        ("network", "vehicels", "id\nvan"),
        ("roster", "staff", "id,max_weekedns\nAnn,1"),
        ("roster", "staff", "id,Hours limit\nAnn,none"),
        ("roster", "Holidays", "person,dates\nAnn,Mon"),
        ("roster", "leaev", "person,dates\nAnn,Mon"),
        ("shop", "jobs", "id,dedline\nA,5\nB,5"),
        ("shop", "operations", "job,machine,duration,Setup time\nA,Saw,3,2"),
    ],
)
def test_what_looks_like_a_rule_is_one_fault(folder, kind, table, text):
    assert re.search("looks like .*put # before", folder.fault(kind, **{table: text}))


def test_other_columns_and_sheets_are_noted_unless_marked(planner):
    extra = "Address,Postcode,Phone,Region,Notes,Customer name,Status,Type,Contact,Last order"
    customers = f"id,x,y,demand,# max load,{extra}\nA,1,2,3,4,{extra}"
    notes = planner.read("network", customers=customers, Prices="a\n1", **{"#max": "a\n1"}).notes
    assert len(notes) == 11
    assert not any("max" in note for note in notes)


def test_two_columns_with_one_meaning(folder):
    fault = folder.fault("network", customers="id,x,y,demand,qty\nA,1,2,3,4")
    assert "column E (qty): means the same as column D" in fault


def test_a_title_is_not_taken_for_a_header_of_one_column(planner):
    ward = planner.read("roster", staff="Staff\nName\nAnn\nBob")
    assert [each.id for each in ward.staff] == ["Ann", "Bob"]


@pytest.mark.parametrize(
    ("foot", "cause"),
    [
        ("Total,75", "row of totals"),
        ("\nWard 7", "may be a note"),
        ("* part-time", "may be a note"),
        ("Source: HR", "may be a note"),
        ("```", "may be a note"),
        ("Printed on Monday", "may be a note"),
        ("Bob is on loan from ward 7", "may be a note"),
    ],
)
def test_what_stands_under_a_table_is_no_person(planner, foot, cause):
    assert cause in planner.fault("roster", staff=f"id,max hours\nAnn,40\nBob,35\n{foot}")


@pytest.mark.parametrize("name", ["Cat de Vries", "Dr. J. Noteboom", '"""* agency"""'])
def test_the_last_person_may_have_nothing_but_a_name(planner, name):
    ward = planner.read("roster", staff=f"id,max hours\nAnn,40\nBob,35\n{name}")
    assert ward.staff[-1].id == name.strip('"')
    assert ward.from_tables(**ward.tables()).staff == ward.staff


@pytest.mark.parametrize(
    "staff", ["id\nAnn\nMaria del Carmen de Soto", "id,max hours\nAgency: A,40\nAgency: B"]
)
def test_a_name_is_no_note_among_its_like(planner, staff):
    assert len(planner.read("roster", staff=staff).staff) == 2


def test_a_customer_may_be_called_total(planner):
    network = planner.read("network", customers='id,x,y,demand\nA,1,2,3\n"""Total""",1,1,1')
    assert network.customers[1].id == "Total"
    assert network.from_tables(**network.tables()).customers == network.customers


def test_a_stray_comma_is_seen_though_only_an_empty_cell_falls_off(folder):
    depots = "id,x,y,opening_cost,handling_cost\nD,0,0,420,5,\nE,1,1,300,"
    assert "row 2: has more cells than headings" in folder.fault("network", depots=depots)
    assert folder.read("network", depots="id,x,y\nD,0,0,\nE,1,1,").depots[1].y == 1


def test_a_merged_cell_holds_for_all_that_it_covers(book):
    operations = "The shop\njob,machine,duration\nA,Saw,3\n,Mill,4"
    merges = [("operations", "A1:C1"), ("operations", "A3:A4")]
    [job] = book.read("shop", operations=operations, merges=merges).jobs
    assert [step.machines for step in job.operations] == [{"Saw": 3}, {"Mill": 4}]
    tables = {"settings": "days,3", "published": "person,0,1,2\nAnn,N\nBob,E,E,E"}
    ward = book.read("roster", merges=[("published", "B2:C2")], **tables)
    assert ward.published["Ann"] == ["N", "N", None]


def test_hidden_rows_are_read(edited):
    path = edited("worksheets/sheet2", b'<row r="3"', b'<row r="3" hidden="1"')
    assert len(rlgdm.read(path).customers) == 2


@pytest.mark.parametrize(
    "settings",
    [
        "Speed:,50\nRoad factor,1.5",
        "speed,,50\nroad_factor,,1.5",
        "speed,50,km/h\nroad_factor,1.5,a guess",
        "speed,road_factor\n50,1.5",
        "speed = 50\nroad_factor: 1.5",
        "Name,Unit,Value\nspeed,km/h,50\nroad_factor,,1.5",
    ],
)
def test_settings(folder, book, settings):
    for planner in (folder, book):
        network = planner.read("network", settings=settings)
        assert (network.speed, network.road_factor) == (50, 1.5)


def test_a_setting_with_a_bare_decimal_comma(folder):
    assert "quote a value" in folder.fault("network", settings="speed,50\nroad_factor,1,5")


@pytest.mark.parametrize(
    "distances",
    [
        ",B,D,A\nA,3,1,0\nD,2,0,1\nB,0,2,3",
        "Road distances\n\nkm,d,a,b\nd,-,1,2\na,1,-,3\nb,2,3,-",
        ",D,A,B\nD,0\nA,1,0\nB,2,3,0",
        ",A,B\nD,1,2\nA,,3",
        "From,To,km\nD,A,1\nD,B,2\nA,B,3",
        "origin,destination,minutes,km\nD,A,9,1\nA,D,9,1\nD,B,9,2\nB,D,9,2\nA,B,9,3\nB,A,9,3",
    ],
)
def test_matrices(folder, book, distances):
    for planner in (folder, book):
        matrix = planner.read("network", distances=distances).distances
        for a, b, km in (("D", "A", 1), ("D", "B", 2), ("A", "B", 3)):
            assert matrix[a][b] == matrix[b][a] == km


def test_a_triangle_that_is_padded_with_zeros_is_mirrored(folder):
    network = folder.read("network", distances=",D,A,B\nD,0,1,2\nA,0,0,3\nB,0,0,0")
    assert (network.distances["B"]["A"], len(network.notes)) == (3, 1)


def test_a_matrix_runs_from_its_rows_to_its_columns(planner):
    times = ",D,A,B\nD,0,01:30,2\nA,7,0,\nB,2,3,0"
    matrix = planner.read("network", times=times, settings=None).times
    assert (matrix["D"]["A"], matrix["A"]["D"], matrix["A"].get("B")) == (90, 7, None)


def test_kilometres_are_not_taken_for_times(folder):
    fault = folder.fault("network", times="from,to,km\nD,A,1\nD,B,2\nA,B,3", settings=None)
    assert "no column is called value" in fault


def test_a_shop_of_operations_alone(planner):
    operations = "Job,Step,Machine,Time\nA,20,Mill,4\na,10,Saw,3\nB,10,saw,5"
    shop = planner.read("shop", operations=operations, settings=None)
    assert [machine.id for machine in shop.machines] == ["Saw", "Mill"]
    steps = [[step.machines for step in job.operations] for job in shop.jobs]
    assert steps == [[{"Saw": 3}, {"Mill": 4}], [{"Saw": 5}]]


def test_downtime_needs_no_table_of_machines(folder):
    shop = folder.read("shop", closed="machine,from,to\nmill,10,20")
    assert [(each.id, len(each.closed)) for each in shop.machines] == [("Saw", 0), ("Mill", 1)]
    assert "Mil" in folder.fault("shop", closed="machine,from,to\nMil,10,20")


def test_a_remark_in_a_heading_is_no_machine(folder):
    fault = folder.fault("shop", operations="job,machine,duration (each)\nA,Saw,3")
    assert "looks like duration" in fault
