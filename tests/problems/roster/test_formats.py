import json
import random
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from tiny import SHARED, needs_shared
from tiny_wards import altered, tiny_ward

import rlgdm
from rlgdm import InputError, RosterPlan
from rlgdm.cli import main
from rlgdm.problems.reading import read_plan
from rlgdm.problems.roster.formats import CURTOIS_QU, parse_roster
from rlgdm.problems.roster.generate import Shape, generate

DATA = SHARED / "data/rostering"
TEXT = """\
# Two people, for three days
SECTION_HORIZON
3

SECTION_SHIFTS
# ShiftID, Length in mins, Shifts which cannot follow this shift
E,480,
L,600,E

SECTION_STAFF
A,E=3|L=1,1800,480,3,1,2,1
B,E=2|L=2,1500,0,2,1,1,0

SECTION_DAYS_OFF
B,0,2

SECTION_SHIFT_ON_REQUESTS
A,0,L,2

SECTION_SHIFT_OFF_REQUESTS
B,1,L,3

SECTION_COVER
0,E,1,100,1
0,L,0,100,1
1,E,1,100,1
1,L,1,100,1
2,E,1,100,1
2,L,1,50,1
"""
XML = """\
<?xml version="1.0" encoding="UTF-8"?>
<Roster>
<Employee ID="A">
<Assign><Day>0</Day><Shift>E</Shift></Assign>
<Assign><Day>1</Day><Shift>E</Shift></Assign>
<Assign><Shift>L</Shift><Day>2</Day></Assign>
</Employee>
<Employee ID="B"><Assign><Day>1</Day><Shift>L</Shift></Assign></Employee>
</Roster>
"""
ROSTER = {"A": ["E", "E", "L"], "B": [None, "L", None]}  # fails both requests, and day 2's E
WARD = CURTOIS_QU.parse(TEXT)


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="file"):
    Path(name).write_bytes(text.encode())
    return Path(name)


def read(text):
    return rlgdm.read(saved(text)).model_dump()


def read_roster(text):
    return read_plan(saved(text), WARD).roster


def each_line(change):
    return "".join(f"{change(line)}\n" for line in TEXT.splitlines())


def run(monkeypatch, command):
    monkeypatch.setattr(sys, "argv", ["rlgdm", *command.split()])
    with pytest.raises(SystemExit) as stop:
        main()
    return stop.value.code or 0


def test_each_staff_column_becomes_its_limit():
    limits = {"max_minutes": 1800, "min_minutes": 480, "max_run": 3, "min_run": 1}
    limits |= {"min_days_off": 2, "max_weekends": 1, "max_shifts": {"E": 3, "L": 1}}
    assert WARD.staff[0].model_dump(exclude_defaults=True) == {"id": "A", **limits}


TEXTS = {
    "Windows line ends": TEXT.replace("\n", "\r\n"),
    "old Mac line ends": TEXT.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + TEXT,
    "no last line end": TEXT.rstrip(),
    "title": "Ward 7, March\n\n" + TEXT,
    "lower-case heading": TEXT.replace("SECTION_COVER", "Section_Cover"),
    "semicolons": TEXT.replace(",", ";"),
    "tabs": TEXT.replace(",", "\t"),
    "spaces": each_line(lambda line: f"  {line.replace(',', ' , ').replace('|', ' | ')} "),
    "no-break spaces": each_line(lambda line: f"{line}\xa0"),
    "empty columns": each_line(lambda line: f"{line},,,"),
    "quotes": each_line(lambda line: ",".join(f'"{field}"' for field in line.split(","))),
    "minus zero": TEXT.replace("0,L,0,", "0,L,-0,"),
}


@pytest.mark.parametrize("form", TEXTS)
def test_a_benchmark_reads_the_same_however_it_is_saved(form):
    assert read(TEXTS[form]) == WARD.model_dump()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\n3\n", "\n3\n4\n", "SECTION_HORIZON must hold one number"),
        ("L,600,E", "L,10 h,E", "line 8: the length must be a whole number (found '10 h')"),
        ("L,600,E", "L,600,work", "line 8: no shift has the id 'work'"),
        ("E=3|", "X=3|", "line 11: no shift has the id 'X'"),
        ("E=3|", "E|", "line 11: the most shifts of E must be a whole number"),
        ("1800,", "1,800,", "line 11: SECTION_STAFF needs 8 fields (found 9)"),
        ("1800,", "1.800,", "line 11: max_minutes must be a whole number (found '1.800')"),
        ("1800,", "-1,", "staff A, max_minutes"),
        ("B,E=2", "A,E=2", "two people have the id A"),
        ("B,0,2", "B,0,3", "line 15: day 3 is outside the period"),
        ("B,0,2", "Nurse #3,0", "line 15: nobody has the id Nurse #3"),
        ("A,0,L,2", "A,0,off,2", "line 18: no shift has the id 'off'"),
        ("B,1,L,3", "B,1,L,-3", "line 21, weight"),
        ("SECTION_COVER", "SECTION_CUVER", "line 23: unknown section SECTION_CUVER"),
        ("1,L,1,100,1", "1,L,1,100", "line 27: SECTION_COVER needs 5 fields (found 4)"),
        pytest.param("1,L,1,100,1", "1" * 200_000, "line 27: field larger", id="endless line"),
    ],
)
def test_a_fault_in_a_benchmark_is_named_with_its_place(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(TEXT.replace(old, new))


def test_a_benchmark_cut_short_anywhere_is_refused():
    for length in range(len(TEXT.rstrip())):
        with pytest.raises(InputError):
            CURTOIS_QU.parse(TEXT[:length])


def test_cover_listed_shift_by_shift_and_cut_short_is_refused():
    rows = TEXT.splitlines()
    with pytest.raises(InputError, match="stops before shift L on day 1"):
        read("\n".join(rows[:-6] + rows[-6::2] + rows[-5:-4]))


def test_cover_may_have_gaps():
    assert len(read(TEXT.replace("0,L,0,100,1\n", ""))["cover"]) == 5


def test_cover_that_stops_early_on_purpose_is_read_with_the_advised_row():
    text = TEXT[: TEXT.index("2,E,1")]
    with pytest.raises(InputError, match="cut short") as refusal:
        read(text)
    ward = CURTOIS_QU.parse(text + str(refusal.value).split()[-1])
    assert rlgdm.check(ward, RosterPlan(roster=ROSTER)).costs["cover"] == 0


REPORT = '<Violations><Employee ID="A"><Penalty>2</Penalty></Employee></Violations>'
XMLS = {
    "plain": XML,
    "Windows": "\ufeff" + XML.replace("\n", "\r\n"),
    "blank lines first": "\n\n" + XML,
    "no declaration": XML.partition("\n")[2],
    "document type": XML.replace("<Roster>", "<!DOCTYPE Roster><Roster>"),
    "namespace": XML.replace("<Roster>", '<Roster xmlns="urn:roster">'),
    "padded values": re.sub(r">(\w)<", r">\n  \1\n<", XML),
    "comment": XML.replace("</Employee>", "<!-- checked --></Employee>"),
    "report of violations": XML.replace("</Roster>", f"{REPORT}</Roster>"),
}


@pytest.mark.parametrize("form", XMLS)
def test_a_roster_file_reads_the_same_however_it_is_saved(form):
    assert read_roster(XMLS[form]) == ROSTER


def test_whoever_a_roster_file_leaves_out_is_off():
    assert read_roster(re.sub('<Employee ID="B">.*', "", XML)) == ROSTER | {"B": [None] * 3}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Roster>", "SchedulingPeriod>", "expected <Roster>, not <SchedulingPeriod>"),
        ("Employee", "employee", "<Roster> has no <Employee>"),
        ('<Employee ID="B">(.*)</Employee>', r"<Nurse>\1</Nurse>", "<Employee>, not <Nurse>"),
        ("Assign>", "Assignment>", "expected <Assign> for A, not <Assignment>"),
        ('ID="B"', 'id="B"', "<Employee> #2 has no ID"),
        ('ID="B"', 'ID="Z"', "nobody has the id 'Z'"),
        ("<Day>2", "<Day>3", "A's day 3 is outside the period"),
        ("<Day>2", "<Day>-1", "A's day -1 is outside the period"),
        ("<Day>2", "<Day>1", "A has two shifts on day 1"),
        ("<Day>2", "<Day>Wed", "the <Day> of A's <Assign> #3 must be a whole number"),
        ("<Day>2", "<Day>2</Day><Day>0", "A's <Assign> #3 needs one <Day> and one <Shift>"),
        ("<Shift>L", "<Shift>", "A's <Assign> #3 needs one <Day> and one <Shift>"),
        ("<Shift>L", "<Shift>X", "roster A: no shift has the id X"),
        ("(?s)^(.*)</Roster>", r"\n\n\1</Rota>", "line 11, column 3: not valid XML: mismatched"),
    ],
)
def test_a_fault_in_a_roster_file_is_named_with_its_place(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_roster(re.sub(old, new, XML))


def test_a_roster_file_cut_short_anywhere_is_refused():
    for length in range(1, len(XML.rstrip())):
        with pytest.raises(InputError):
            parse_roster(XML[:length], WARD)


@pytest.mark.parametrize(
    "declarations",
    [
        '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9)),
        '<!ENTITY e9 SYSTEM "other.txt">',
        '<!ATTLIST Assign note CDATA "repeated in every element">',
    ],
    ids=["nested entities", "external entity", "default attribute"],
)
def test_a_roster_file_that_could_expand_is_refused(declarations):
    with pytest.raises(InputError, match="line 2: a roster may not have an"):
        read_roster(XML.replace("<Roster>", f"<!DOCTYPE Roster [{declarations}]><Roster>&e9;"))


def test_the_check_command_costs_a_roster_file(monkeypatch, capsys):
    assert run(monkeypatch, f"check {saved(TEXT, 'ward.txt')} {saved(XML, 'a.roster')}") == 0
    assert "feasible, cost 105 " in capsys.readouterr().out


def test_the_check_command_fails_a_roster_file_that_breaks_a_rule(monkeypatch, capsys):
    on_leave = XML.replace('"B"><Assign><Day>1', '"B"><Assign><Day>0')
    assert run(monkeypatch, f"check {saved(TEXT, 'ward.txt')} {saved(on_leave, 'a.roster')}") == 1
    assert "B has L on day 0" in "".join(capsys.readouterr())


def test_a_start_from_a_roster_file_is_kept_over_an_equal_roster(monkeypatch):
    free = re.sub(r"(?m)^(\d,\w,\d),.*", r"\1,0,0", TEXT)
    saved(re.sub(r"(?m)^(\w,\d,L),\d$", r"\1,0", free), "ward.txt")
    options = "--steps 1 --threads 1 --controller rule --out plan.json"
    assert run(monkeypatch, f"solve ward.txt --start {saved(XML, 'a.roster')} {options}") == 0
    assert json.loads(Path("plan.json").read_text())["roster"] == ROSTER


@pytest.mark.parametrize("shape", [Shape(8), Shape(8, 14, 3, True), Shape(8, 14, 3, True, True)])
def test_a_generated_ward_survives_json(shape):
    ward = generate(shape, np.random.default_rng(0))
    ward.write("ward.json")
    assert rlgdm.read("ward.json").model_dump() == ward.model_dump()


def test_wards_with_every_rule_survive_json():
    for ward in map(tiny_ward, range(30)):
        ward.write("ward.json")
        assert rlgdm.read("ward.json").model_dump() == ward.model_dump()


def test_a_plan_survives_json():
    ward = rlgdm.example("roster", size=6)
    result = rlgdm.solve(ward, steps=1, threads=1, controller="rule")
    result.write("plan.json")
    assert read_plan("plan.json", ward).roster == result.plan.roster


def test_the_order_of_a_wards_keys_changes_no_verdict():
    ward = rlgdm.example("roster", size=6)
    ward.write("ward.json")
    backwards = json.loads(
        Path("ward.json").read_text(), object_pairs_hook=lambda pairs: dict(reversed(pairs))
    )
    off = {person.id: [None] * ward.days for person in ward.staff}
    plan = RosterPlan(roster=altered(ward, off, random.Random(0), 150))
    one, other = (rlgdm.check(w, plan) for w in (ward, rlgdm.read(saved(json.dumps(backwards)))))
    assert (one.costs, sorted(one.violations)) == (other.costs, sorted(other.violations))


@pytest.fixture(scope="module")
def judged():
    """For a benchmark file, the referee's cost and feasibility of any roster."""
    referee = runpy.run_path(str(SHARED / "referee/rostering.py"))

    def judge_of(path):
        instance = referee["read"](path)

        def judge(roster):
            cost, faults = referee["judge"](instance, {"roster": roster})
            return cost, not faults

        return judge

    return judge_of


def checked(ward, roster):
    verdict = rlgdm.check(ward, RosterPlan(roster=roster))
    return verdict.cost, verdict.feasible


@needs_shared
@pytest.mark.parametrize(
    ("number", "cost"), [(1, 607), (4, 1716), (7, 1056), (10, 4631), (16, 3225)]
)
def test_the_referee_agrees_on_a_published_roster_and_its_mutations(judged, number, cost):
    path, generator = DATA / f"curtois-qu/Instance{number}.txt", random.Random(number)
    ward, judge = rlgdm.read(path), judged(path)
    best = read_plan(DATA / f"published-rosters/Instance{number}.Solution.{cost}.roster", ward)
    assert checked(ward, best.roster) == judge(best.roster) == (cost, True)
    for cells in [1] * 20 + [2, 5, 50, 2000]:
        roster = altered(ward, best.roster, generator, cells)
        assert checked(ward, roster) == judge(roster)


def random_benchmark(generator):
    """One person and one tight limit, so that each rule alone decides some verdicts."""
    days, draw = generator.randint(1, 16), generator.randint
    limits = [99, 99_999, 0, 99, 0, 0, 9]
    tight = [draw(0, 5), 480 * draw(0, 8), 480 * draw(0, 8), draw(0, 4), draw(1, 4), draw(1, 4), 1]
    if (which := draw(0, 8)) < len(limits):
        limits[which] = tight[which]
    sections = {
        "HORIZON": [days],
        "SHIFTS": ["E,480,", "L,600," + generator.choice(["E", "E|L"]) * (which == 7)],
        "STAFF": ["A,L=" + ",".join(map(str, limits))],
        "DAYS_OFF": [f"A,{draw(0, days - 1)}" if which == 8 else "A,"],
        "SHIFT_ON_REQUESTS": [f"A,{draw(0, days - 1)},E,{draw(0, 3)}" for _ in range(3)],
        "SHIFT_OFF_REQUESTS": [f"A,{draw(0, days - 1)},L,{draw(0, 3)}" for _ in range(3)],
        "COVER": [f"{draw(0, days - 1)},L,{draw(0, 2)},{draw(0, 99)},7" for _ in range(days)],
    }
    sections["COVER"].append(f"{days - 1},E,1,5,1")
    return "".join(
        f"{row}\n" for name, rows in sections.items() for row in (f"SECTION_{name}", *rows)
    )


@needs_shared
def test_the_referee_agrees_on_random_benchmarks_and_rosters(judged):
    generator = random.Random(0)
    for number in range(120):
        path = saved(random_benchmark(generator), f"{number}.txt")
        ward, judge = rlgdm.read(path), judged(path)
        for _ in range(8):
            roster = {"A": generator.choices([None, None, "E", "L"], k=ward.days)}
            assert checked(ward, roster) == judge(roster), (path.read_text(), roster)


@needs_shared
def test_the_referee_accepts_a_written_plan():
    path = DATA / "curtois-qu/Instance2.txt"
    result = rlgdm.solve(rlgdm.read(path), steps=2, threads=1, controller="rule")
    result.write("plan.json")
    command = [sys.executable, SHARED / "referee", "curtois-qu", path, "plan.json"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert float(said) == result.cost
