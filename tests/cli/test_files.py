"""`example`, `convert` and `compare`, and what each command does to files that exist."""

import os
from pathlib import Path

import openpyxl
import pytest
from tiny import two_towns

import rlgdm


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_convert_goes_round_all_three_formats(run):
    for source, target in [("towns.json", "a.xlsx"), ("a.xlsx", "tables"), ("tables", "b.json")]:
        assert run(f"convert {source} {target}")[:2] == (0, f"wrote {target}\n")
    assert Path("b.json").read_text() == Path("towns.json").read_text()


@pytest.mark.parametrize("target", ["mine.xlsx", "mine", "mine.json"])
def test_another_problem_is_replaced_only_when_asked(run, target):
    two_towns(demand=2).write(target)
    assert run(f"convert towns.json {target}")[0] == run(f"example network {target}")[0] == 2
    assert rlgdm.read(target) == two_towns(demand=2)
    assert run(f"convert towns.json {target} --overwrite")[0] == 0
    assert rlgdm.read(target) == two_towns()


def test_a_template_explains_every_column(run):
    run("example roster ward.xlsx")
    book = openpyxl.load_workbook("ward.xlsx")
    guide = {(table, column) for table, column, *_ in book["Guide"].values}
    for sheet in book.worksheets[1:-2]:
        assert all(cell.comment.text for cell in sheet[1])
        assert {(sheet.title, cell.value.split(":")[0]) for cell in sheet[1]} <= guide
    assert rlgdm.read("ward.xlsx") == rlgdm.template("roster")


def test_a_size_gives_the_same_problem_in_any_format(run):
    run("example shop a.xlsx --size 4")
    assert rlgdm.read("a.xlsx") == rlgdm.example("shop", 4)


def test_a_column_that_is_left_out_is_named(run):
    run("convert towns.json a.xlsx")
    book = openpyxl.load_workbook("a.xlsx")
    book["Customers"]["Z1"], book["Customers"]["Z2"] = "phone", "0113"
    book.save("a.xlsx")
    assert "note: Customers: left out column Z (phone)" in run("solve a.xlsx --steps 1")[2]


def test_a_workbook_that_someone_saved_is_kept_and_an_untouched_one_is_not(run):
    for _ in range(2):
        run("solve towns.json --steps 1 --out plan.xlsx")
    assert len(list(Path().glob("*.xlsx"))) == 1
    openpyxl.load_workbook("plan.xlsx").save("plan.xlsx")
    saved = Path("plan.xlsx").read_bytes()
    assert "as plan (earlier 1).xlsx" in run("solve towns.json --steps 1 --out plan.xlsx")[1]
    assert Path("plan (earlier 1).xlsx").read_bytes() == saved


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_an_edited_plan_is_kept_and_an_untouched_one_is_not(run, suffix):
    plan, kept = Path(f"plan.{suffix}"), Path(f"plan (earlier 1).{suffix}")
    for _ in range(2):
        run(f"solve towns.json --steps 1 --out {plan}")
    assert not kept.exists()
    plan.write_bytes(edited := plan.read_bytes().replace(b"C1", b"C2"))
    assert f"as {kept}" in run(f"solve towns.json --steps 1 --out {plan}")[1]
    assert kept.read_bytes() == edited != plan.read_bytes()


@pytest.mark.parametrize("name", ["customers.csv", "Vehicles.csv", "period.csv", "distanse.csv"])
def test_a_plan_does_not_become_one_of_its_problems_tables(run, name):
    run("convert towns.json tables")
    before = contents()
    assert run(f"solve tables --steps 1 --out tables/{name}")[0] == 2
    assert contents() == before


def test_a_plan_may_lie_in_its_problems_folder(run):
    run("convert towns.json tables")
    for _ in range(2):
        assert run("solve tables --steps 1 --out tables/plan.csv")[0] == 0
    assert run("check tables tables/plan.csv")[0] == 0


@pytest.mark.parametrize(
    "command",
    [
        "convert other.json tables --overwrite",
        "convert other.json a.xlsx --overwrite",
        *(
            f"solve other.json --steps 1 --out plan.{each}"
            for each in ("xlsx", "csv", "html", "svg")
        ),
    ],
)
def test_a_full_disk_leaves_every_earlier_file_whole(run, monkeypatch, command):
    two_towns(demand=2).write("other.json")
    assert run(command.replace("other", "towns"))[0] == 0
    before, writes = contents(), iter(range(3 * ("tables" in command)))

    def fills_up(_):
        if next(writes, None) is None:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fills_up)
    status, _, err = run(command)
    assert (status, "No space left" in err, contents() == before) == (2, True, True)


def test_a_folder_whose_files_were_half_replaced_is_not_read(run, monkeypatch):
    two_towns().write("tables")
    replace = Path.replace

    def killed(path, target):
        if target == Path("tables/depots.csv"):
            raise KeyboardInterrupt
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", killed)
    with pytest.raises(KeyboardInterrupt):
        two_towns(demand=2).write("tables")
    assert "cut short" in run("solve tables")[2]
    for path in Path("tables/.rlgdm-new").iterdir():
        replace(path, Path("tables") / path.name)
    Path("tables/.rlgdm-new").rmdir()
    assert rlgdm.read("tables") == two_towns(demand=2)


def test_a_folder_loses_its_stale_tables_and_keeps_other_files(run):
    two_towns().write("tables")
    Path("tables/notes.txt").write_text("mine")
    rlgdm.template("network").write("tables")
    assert rlgdm.read("tables") == rlgdm.template("network")
    assert Path("tables/notes.txt").read_text() == "mine"


def test_compare_says_what_changed_and_what_it_saves(run):
    Path("today.csv").write_text('route,from,stops\n1,D1,"C1, C2, C4, C3"\n')
    Path("best.csv").write_text('route,from,stops\n1,D1,"C1, C2"\n2,D2,"C3, C4"\n')
    status, out, _ = run("compare towns.json today.csv best.csv")
    assert (status, out.splitlines()[0]) == (0, "the second plan saves 180 (80.4%)")
    assert ["total", "224.00", "44.00", "-180.00"] in [line.split() for line in out.splitlines()]
    assert all(line in out for line in ("opens D2", "routes: 1 → 2, 0 unchanged", "C3: D1 → D2"))
    assert "costs 180 (409.1%) more" in run("compare towns.json best.csv today.csv")[1]


def test_compare_does_not_pass_a_broken_plan_off_as_a_saving(run):
    Path("best.csv").write_text('route,from,stops\n1,D1,"C1, C2"\n2,D2,"C3, C4"\n')
    Path("half.csv").write_text('route,from,stops\n1,D1,"C1, C2"\n')
    status, out, _ = run("compare towns.json best.csv half.csv")
    assert (status, out.splitlines()[0]) == (
        1,
        "the second plan saves 22 (50.0%), but breaks 2 rules",
    )
