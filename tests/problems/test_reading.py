import json

import pytest
from tiny import random_network, two_towns

import rlgdm
from rlgdm import InputError

PRODHON = (
    "4\n2\n\n0 0\n100 0\n\n3 0\n3 4\n103 0\n103 4\n\n4\n\n8\n9\n\n1\n1\n1\n1\n\n10\n10\n\n5\n\n0\n"
)
SCHNEIDER = json.dumps(
    {
        "customers": [{"x": x, "y": y, "demand": 1, "index": 9} for x in (3, 103) for y in (0, 4)],
        "depots": [{"x": x, "y": 0, "capacity": c, "costs": 10} for x, c in [(0, 8), (100, 9)]],
        "name": "towns",
        "vehicle_capacity": 4,
        "vehicle_costs": 5,
    }
)
TOWNS = two_towns(depot_capacity=[8, 9], vehicle_cost=5, distance_cost=100, rounding="up")
CAP = " 2 3\n 10 7.\n 20 0.\n 4\n 1.5 2.5\n 5\n 3 4\n 6\n 5 6\n"
VRP_TAIL = "DEMAND_SECTION\n1 2\n2 0\n3 1\nDEPOT_SECTION\n 2\n -1\nEOF\n"
VRP_HEAD = "NAME : three\nTYPE : CVRP\nDIMENSION : 3\nCAPACITY: 5\nEDGE_WEIGHT_TYPE : "
VRP = VRP_HEAD + "EUC_2D\nNODE_COORD_SECTION\n1 1 1\n2 0 0\n3 0 2\n" + VRP_TAIL
OWN = json.dumps({"version": 1, "problem": "network", **TOWNS.model_dump()})
SAMPLES = {"prodhon": PRODHON, "schneider": SCHNEIDER, "cap": CAP, "vrp": VRP, "own": OWN}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "problem").write_bytes(text.encode())
        return rlgdm.read(tmp_path / "problem", **options)

    return read


@pytest.mark.parametrize(
    "text", [PRODHON, PRODHON.replace("0 0\n100 0", "0 0 0 0.000\n100 0 .0 0.000"), SCHNEIDER, OWN]
)
def test_each_network_format_gives_the_same_problem(read, text):
    assert read(text) == TOWNS


def test_a_prodhon_file_that_ends_in_1_has_plain_distances(read):
    assert read(PRODHON[:-2] + "1") == two_towns(depot_capacity=[8, 9], vehicle_cost=5)


def test_an_or_library_file(read):
    assert read(CAP) == rlgdm.FacilityLocation.from_arrays(
        costs=[[1.5, 2.5], [3, 4], [5, 6]],
        demand=[4, 5, 6],
        opening_cost=[7, 0],
        depot_capacity=[10, 20],
    )


def test_a_vrplib_file_whose_depot_is_not_first(read):
    assert read(VRP) == rlgdm.Network.from_arrays(
        depots=[(0, 0)],
        customers=[(1, 1), (0, 2)],
        demand=[2, 1],
        vehicle_capacity=5,
        rounding="nearest",
    )


@pytest.mark.parametrize(
    ("layout", "weights"),
    [
        ("FULL_MATRIX", "0 7 8\n7 0 9\n8 9 0"),
        ("LOWER_ROW", "7\n8 9"),
        ("UPPER_ROW", "7 8 9"),
        ("LOWER_DIAG_ROW", "0 7 0 8 9 0"),
        ("UPPER_DIAG_ROW", "0 7 8 0 9 0"),
    ],
)
def test_vrplib_matrices(read, layout, weights):
    text = f"{VRP_HEAD}EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n{weights}\n"
    assert read(text + VRP_TAIL).distances == [[0, 7, 9], [7, 0, 8], [9, 8, 0]]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff\n\n" + text.replace(" ", "\t").replace("\n", " \n\n"),
    ],
)
def test_line_ends_marks_and_blank_lines_do_not_matter(read, name, retype):
    assert read(retype(SAMPLES[name])) == read(SAMPLES[name])


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_cut_short_anywhere_is_refused_or_still_whole(read, name):
    text = SAMPLES[name]
    for length in range(len(text)):
        try:
            problem = read(text[:length])
        except InputError:
            continue
        assert problem == read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("Dear colleague", "does not start like any of the formats"),
        (PRODHON[:30], "ends before customer C4's position"),
        (PRODHON.replace("103 4", "103 NaN"), "line 10: customer C4's position must be a number"),
        (
            PRODHON.replace("1\n1\n1\n1", "1\n-1\n1\n1"),
            "customers C2, demand: .* greater than or equal to 0",
        ),
        (PRODHON + "7", "line 28: more than the counts at the top allow"),
        ("3" + PRODHON[1:], "line 7: the block of customer positions has a number too many"),
        (PRODHON[:-2] + "2", "must be 0 or 1"),
        ("999999999\n2\n", "from 1 to 10,000"),
        (
            PRODHON.replace("\n", " ", 1),
            "could be prodhon or or-library-cap; say which with --format",
        ),
        (CAP.replace("2.5", "2,5"), "line 5: customer C1's cost from D2 must be a number"),
        (SCHNEIDER.replace('"demand": 1', '"demand": NaN', 1), "customers #1, demand: .* finite"),
        (VRP.replace("CAPACITY", "DISTANCE: 9\nCAPACITY"), "line 4: DISTANCE is not a supported"),
        (VRP.replace("EUC_2D", "GEO"), "EDGE_WEIGHT_TYPE must be"),
        (VRP.replace("3 0 2", "2 0 2"), "node 2 comes twice"),
        (OWN.replace('"version": 1', '"version": 2'), "version 2 is newer"),
        (OWN.replace('"demand": 1.0', '"demand": true'), "C1, demand: Input should be a number"),
        (OWN.replace('"C2"', '"C1"'), "two customers have the id C1"),
        (OWN.replace("opening_cost", "openingcost"), "depots D1, openingcost"),
        (OWN.replace('"x": 3.0', '"x": 3, "x": 4', 1), 'the key "x" comes twice in C1'),
        (OWN.replace('"x": 3.0', '"x": null', 1), "C1 needs x and y"),
        (OWN.replace('"distances": null', '"distances": [[0]]'), "must have 6 rows of 6"),
    ],
)
def test_a_fault_is_named_with_its_place(read, text, message):
    with pytest.raises(InputError, match=f"problem: .*{message}"):
        read(text)


@pytest.mark.parametrize("name", ["", "cap", "prodhon:1", "taillard:x"])
def test_an_unknown_format_is_refused(read, name):
    with pytest.raises(InputError, match="unknown format"):
        read(PRODHON, format=name)


def test_naming_the_format_settles_a_doubt(read):
    assert read(PRODHON.replace("\n", " ", 1), format="prodhon") == TOWNS


@pytest.mark.parametrize("seed", range(4))
def test_problems_and_plans_survive_json(tmp_path, seed):
    for problem in (random_network(seed), rlgdm.example("facility-location", 10, seed)):
        problem.write(tmp_path / "problem.json")
        assert rlgdm.read(tmp_path / "problem.json") == problem
        result = rlgdm.solve(problem, steps=2)
        result.write(tmp_path / "plan.json")
        assert rlgdm.read_plan(tmp_path / "plan.json", problem) == result.plan
