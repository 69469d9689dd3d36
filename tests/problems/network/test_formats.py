"""The readers for two echelons and for time windows."""

import random
import re
import runpy

import pytest
from tiny import SHARED, needs_shared

import rlgdm
from rlgdm import InputError, NetworkPlan

DATA = SHARED / "data"

# One depot, two satellites and three customers, in each layout.
PRODHON = (
    "3\n2\n\n0 0\n3 4\n6 8\n\n3 5\n4 5\n6 9\n\n4\n9\n\n8\n12\n\n1\n2\n3\n\n10\n20\n\n5\n7\n\n0\n"
)
NGUYEN = "2 3\n9 4\n7 5\n0 0\n3 4 8 10\n6 8 12 20\n3 5 1\n4 5 2\n6 9 3\n"
CONTARDO = (
    "3 2 1 4 9 5 7 0\n31 77.5 0 1\n1 3 5 1\n2 4 5 2\n3 6 9 3\n"
    "4 3 4 10 8\n5 6 8 20 12\n6 0 0 30 40\n"
)
SOLOMON = """TINY

VEHICLE
NUMBER     CAPACITY
  2         10

CUSTOMER
CUST NO.  XCOORD.   YCOORD.    DEMAND   READY TIME  DUE DATE   SERVICE   TIME

    0      0      0      0      5     99      0
    1      1      2      4     10     20      3
    2      3      4      5      0     12      2
"""
SAMPLES = {"prodhon-2e": PRODHON, "nguyen": NGUYEN, "contardo": CONTARDO, "solomon": SOLOMON}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "problem").write_bytes(text.encode())
        return rlgdm.read(tmp_path / "problem", **options)

    return read


def two_echelons(lower, upper, rounding, handling_cost=0, **depot):
    satellite = {"echelon": "satellites", "handling_cost": handling_cost}
    return rlgdm.Network(
        echelons=[{"id": "depots"}, {"id": "satellites"}],
        depots=[
            {"id": "D1", "x": 0, "y": 0, "echelon": "depots", **depot},
            {"id": "S1", "x": 3, "y": 4, "capacity": 8, "opening_cost": 10, **satellite},
            # Its own capacity is 12, but one upper vehicle brings only 9.
            {"id": "S2", "x": 6, "y": 8, "capacity": 9, "opening_cost": 20, **satellite},
        ],
        customers=[
            {"id": f"C{i}", "x": x, "y": y, "demand": i}
            for i, (x, y) in enumerate([(3, 5), (4, 5), (6, 9)], 1)
        ],
        vehicles=[
            {
                "id": name,
                "echelon": tier,
                "capacity": size,
                "fixed_cost": fee,
                "distance_cost": rate,
            }
            for name, tier, size, fee, rate in [
                ("upper", "depots", 9, 7, upper),
                ("lower", "satellites", 4, 5, lower),
            ]
        ],
        rounding=rounding,
    )


def test_a_two_echelon_prodhon_file(read):
    assert read(PRODHON) == two_echelons(100, 200, "up")


@pytest.mark.parametrize("text", ["\n".join(PRODHON.split()), " ".join(PRODHON.split())])
def test_its_line_breaks_do_not_matter(read, text):
    assert read(text) == read(PRODHON)


def test_a_nguyen_file(read):
    assert read(NGUYEN) == two_echelons(10, 20, "up")


@pytest.mark.parametrize(
    ("header", "upper", "rounding", "unit_cost"),
    [
        ("0\n31 77.5 0 1", 1, "none", 0),
        ("0\n0 12345 0 1", 1, "none", 0),
        ("0\n0 0 1 1", 1, "up", 0),
        ("0\n0 0 2 1", 1, "nearest", 0),
        ("0.25\n0 0 0 2.5", 2.5, "none", 0.25),
    ],
)
def test_a_contardo_header_gives_rules_but_no_bounds(read, header, upper, rounding, unit_cost):
    expected = two_echelons(1, upper, rounding, unit_cost, opening_cost=30, capacity=40)
    assert read(CONTARDO.replace("0\n31 77.5 0 1", header)) == expected


def test_a_solomon_file(read):
    keys = ("id", "x", "y", "demand", "earliest", "latest", "service_time")
    rows = [("C1", 1, 2, 4, 10, 20, 3), ("C2", 3, 4, 5, 0, 12, 2)]
    assert read(SOLOMON) == rlgdm.Network(
        depots=[{"id": "D1", "x": 0, "y": 0, "earliest": 5, "latest": 99}],
        customers=[dict(zip(keys, row, strict=True)) for row in rows],
        vehicle={"count": 2, "capacity": 10},
        decimals=1,
        speed=60,
    )


@pytest.mark.parametrize(
    "title",
    ["", "c1_2_1", "C 101", "101", "25 100", "Name: C101", "Capacity study", "Vehicle routing\n--"],
)
def test_a_solomon_title_is_ignored(read, title):
    assert read(SOLOMON.replace("TINY", title)) == read(SOLOMON)


def test_a_solomon_fleet_may_stand_beside_its_labels(read):
    text = re.sub(
        r"VEHICLE.*?10\n", "VEHICLE NUMBER 2\nCAPACITY 10\n", SOLOMON, count=1, flags=re.S
    )
    assert read(text) == read(SOLOMON)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    "retype",
    [
        str.lower,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff\n\n" + text.replace(" ", "\t").replace("\n", " \n\n"),
    ],
)
def test_case_line_ends_and_blank_lines_do_not_matter(read, name, retype):
    assert read(retype(SAMPLES[name])) == read(SAMPLES[name])


@pytest.mark.parametrize("name", SAMPLES)
def test_a_lost_number_is_refused_by_the_files_own_reader(read, name):
    text = SAMPLES[name]
    for word in list(re.finditer(r"[\d.]*\d", text))[2:]:
        damaged = text[: word.start()] + text[word.end() :]
        with pytest.raises(InputError) as named:
            read(damaged, format=name)
        with pytest.raises(InputError, match=re.escape(str(named.value))):
            read(damaged)


@pytest.mark.parametrize("name", ["prodhon-2e", "nguyen", "contardo"])
def test_a_file_that_lacks_a_line_or_its_end_is_refused(read, name):
    lines = SAMPLES[name].splitlines(keepends=True)
    for at in (at for at, line in enumerate(lines) if line.strip()):
        for damaged in (lines[:at], lines[:at] + lines[at + 1 :]):
            with pytest.raises(InputError):
                read("".join(damaged))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PRODHON.replace("5\n7", "5"), "line 25: the block of route costs .* lacks a number"),
        (PRODHON.replace("1\n2\n3", "1\n2\n2\n3"), "line 18: the block of demands has a number"),
        (PRODHON.replace("6 8", "6 x"), "line 6: satellite S2's position must be a number"),
        (PRODHON[:-2] + "1", "the last number is 1, .* only for 0"),
        (NGUYEN.replace("6 8 12 20", "6 8 12"), "line 6: satellite S2 must have 4 numbers"),
        (NGUYEN.replace("2 3", "3 3", 1), "line 7: satellite S3 must have 4 numbers"),
        (NGUYEN.replace("2 3", "2 2", 1), "line 9: more than the counts at the top allow"),
        (NGUYEN.replace("2 3", "2 3.5", 1), "line 1: the number of customers must be a whole"),
        (NGUYEN.replace("4 5 2", "4 5 2,5"), "line 8: customer C2's demand must be a number"),
        (NGUYEN.replace("9 4", "0 4"), "upper supplies depots, so its capacity must be above 0"),
        (CONTARDO.replace("77.5 0 1", "77.5 3 1"), "line 2: the rounding code must be 0"),
        (CONTARDO.replace("77.5 0 1", "77.5 1 2"), "line 2: rounding code 1 with .* factor of 2"),
        (CONTARDO.replace("3 2 1", "3 2 2", 1), "the file ends before depot D2"),
        (SOLOMON.replace("2         10", "10"), "line 5: expected the fleet's NUMBER"),
        (SOLOMON.replace("2         10", "0 10"), "line 5: the number of vehicles must be"),
        (SOLOMON.replace("NUMBER     CAPACITY", "CAPACITY NUMBER"), "NUMBER, then its CAPACITY"),
        (SOLOMON.replace("READY TIME  DUE DATE", "DUE DATE READY TIME"), "line 8: the columns"),
        (SOLOMON.replace("    2      3", "3 3"), "line 12: expected number 2"),
        (SOLOMON.replace("99      0", "99 1"), "line 10: the first row must be the depot"),
        (SOLOMON.replace("10     20", "30 20"), "C1: its latest time is before its"),
        (SOLOMON[SOLOMON.index("CUSTOMER") :], "the heading VEHICLE, .* is missing"),
        (SOLOMON[: SOLOMON.index("CUSTOMER")], "ends before the heading CUSTOMER"),
    ],
)
def test_a_fault_is_named_with_its_place(read, text, message):
    with pytest.raises(InputError, match=f"problem: .*{message}"):
        read(text)


def typed(*blocks):
    """Rows of ones, which fit any field. A block is a header, or a count and a width of rows."""
    return "".join(
        f"{block}\n" if isinstance(block, str) else ("1 " * block[1] + "\n") * block[0]
        for block in blocks
    )


@pytest.mark.parametrize("m", range(1, 8))
def test_tiny_files_are_not_taken_for_each_other(read, m):
    for n in range(1, 14):
        files = [
            ("prodhon", typed(f"{n}\n{m}", (m + n, 2), (2 * m + n + 2, 1), "0")),
            ("prodhon-2e", typed(f"{n}\n{m}", (1 + m + n, 2), (2 * m + n + 4, 1), "0")),
            ("nguyen", typed(f"{m} {n}", (3, 2), (m, 4), (n, 3))),
            ("contardo", typed(f"{n} {m} 1 1 1 1 1 1", (1 + n, 4), (m + 1, 5))),
            ("or-library-cap", typed(f"{m} {n}", (m, 2), (n, m + 1))),
            ("or-library-cap", typed(f"{m} {n}", (m, 2), *[(1, 1), (1, m)] * n)),
            ("job-shop", typed(f"{3 + m} {n}", (3, 2), (m, 4))),
        ]
        for name, text in files:
            assert read(text) == read(text, format=name), text


@needs_shared
def test_published_solomon_plans_are_feasible_and_cost_what_they_say():
    paths = list(DATA.glob("simple/vrp/solomon/*.txt"))
    assert len(paths) == 56
    for path in paths:
        published = path.with_suffix(".sol").read_text()
        lines = re.findall(r"Route #\d+:(.*)", published)
        routes = [{"from": "D1", "stops": [f"C{stop}" for stop in line.split()]} for line in lines]
        verdict = rlgdm.check(rlgdm.read(path), NetworkPlan(routes=routes))
        assert verdict.feasible, path
        assert verdict.cost == pytest.approx(float(published.split()[-1])), path


def packed(network, generator, slack):
    """Routes that fill sites and vehicles in a random order, to `slack` times their capacity."""
    wanted, routes = {each.id: each.demand for each in network.customers}, []
    for vehicle in network.vehicles[::-1]:
        sites = [each for each in network.depots if each.echelon == vehicle.echelon]
        generator.shuffle(sites)
        loads, last = {}, {}
        for stop in sorted(wanted, key=wanted.get, reverse=True):
            room = {s.id: slack * (s.capacity or 1e9) - loads.get(s.id, 0) for s in sites}
            site = next((each for each in room if room[each] >= wanted[stop]), sites[0].id)
            aboard = sum(map(wanted.get, last.get(site, [])))
            if site not in last or aboard + wanted[stop] > slack * vehicle.capacity:
                last[site] = []
                routes.append({"from": site, "stops": last[site]})
            last[site].append(stop)
            loads[site] = loads.get(site, 0) + wanted[stop]
        wanted = loads
    return routes


@needs_shared
@pytest.mark.parametrize(
    ("pattern", "reader", "options"),
    [
        ("prins-2e/*.dat", "read_prodhon", {"two_echelons": True}),
        ("nguyen-2e/*.txt", "read_nguyen", {}),
        ("contardo-2e/I*", "read_contardo", {}),
    ],
)
def test_the_referee_agrees_on_two_echelons(pattern, reader, options):
    referee, verdicts = runpy.run_path(str(SHARED / "referee/routing.py")), set()
    for path in (DATA / "routing").glob(pattern):
        network, theirs = rlgdm.read(path), referee[reader](path, **options)
        for seed, slack in enumerate([0.9, 1, 1, 1.2]):
            routes = packed(network, random.Random(seed), slack)
            cost, faults = referee["judge"](theirs, {"routes": routes})
            verdict = rlgdm.check(network, NetworkPlan(routes=routes))
            assert verdict.feasible == (not faults), path
            # An overfull satellite takes full loads here, which the referee does not cost.
            if not any(each.full_loads for each in verdict.report.routes):
                assert verdict.cost == pytest.approx(cost), path
            verdicts.add(verdict.feasible)
    assert verdicts == {True, False}
