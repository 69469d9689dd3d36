"""Every problem and plan survives each format unchanged, whatever its names."""

import random

import pytest
from tiny_networks import tiny_network
from tiny_shops import tiny_shop
from tiny_wards import tiny_ward

import rlgdm
from rlgdm.problems import FAMILIES
from rlgdm.problems.reading import plan_and_notes

TINY = {
    "network": lambda seed: rlgdm.Network.from_dict(tiny_network(seed)),
    "roster": tiny_ward,
    "shop": tiny_shop,
}
AWKWARD = [
    *("007", "7", "7.0", "07", "1e3", "-5", "1,5", "2027-03-01", "03/04/2027", "08:30", "TRUE"),
    *("=SUM(A1)", "+1", "@x", "'=x", "a;=b", "<script>", "<r><t>x</t></r>", "_x000D_", "#N/A"),
    *("Smith, J", "a; b", "a: b", "a or b", "a|b", '"quoted"', 'a"b', "a\\b", "#3", "none", "-"),
    *(" padded ", "two\nlines", "tab\there", "\x01", "Zoë", "Zoe\u0308", "東京", "مصر", "Leeds"),
    *("leeds", "LEEDS", "id", "from", "to", "value", "unserved", "Mon-Fri", "Leave ", "x (first)"),
]
NAMING = ("id", "skills", "measures", "family", "initial_family", "name")


def names_in(value, naming=False):
    if isinstance(value, dict):
        for key, each in value.items():
            yield from each if key in ("people_groups", "shift_groups") else ()
            yield from names_in(each, key in NAMING)
    elif isinstance(value, list):
        for each in value:
            yield from names_in(each, naming)
    elif naming and isinstance(value, str):
        yield value


def renamed(value, names):
    if isinstance(value, dict):
        return {names.get(key, key): renamed(each, names) for key, each in value.items()}
    if isinstance(value, list):
        return [renamed(each, names) for each in value]
    if isinstance(value, str) and value.startswith("not "):
        return "any"
    return names.get(value, value) if isinstance(value, str) else value


def awkward(problem, seed):
    document = problem.model_dump(mode="json", exclude_none=True)
    old = sorted(set(names_in(document)) - {"depots", "x", "y"})
    new = random.Random(seed).sample(AWKWARD, min(len(old), len(AWKWARD)))
    return problem.from_dict(renamed(document, dict(zip(old, new, strict=False))))


def drawn(kind, seed):
    problem = TINY[kind](seed)
    return awkward(problem, seed) if seed % 3 else problem


def assert_survives(problem, folder, targets=("a.json", "a.xlsx", "tables")):
    for name in targets:
        problem.write(folder / name)
        read = rlgdm.read(folder / name)
        assert read.model_dump() == problem.model_dump(), name
        assert read.notes == []
    assert problem.from_tables(**problem.tables()).model_dump() == problem.model_dump()


def assert_plan_survives(result, folder):
    for suffix in ("json", "xlsx", "csv"):
        result.write(folder / f"plan.{suffix}")
        assert rlgdm.read_plan(folder / f"plan.{suffix}", result.data) == result.plan, suffix
    assert plan_and_notes(folder / "plan.xlsx", result.data)[1] == ["the plan is as rlgdm wrote it"]


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    monkeypatch.setattr("rlgdm.plan_tables.PICTURED_ROWS", -1)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("kind", TINY)
def test_a_tiny_problem_and_its_plan(kind, seed, tmp_path):
    problem = drawn(kind, seed)
    assert_survives(problem, tmp_path)
    assert_plan_survives(rlgdm.solve(problem, steps=1, threads=1), tmp_path)


@pytest.mark.parametrize("kind", FAMILIES)
def test_each_template_and_example(kind, tmp_path):
    for problem in (rlgdm.template(kind), rlgdm.example(kind, 9, seed=1)):
        assert_survives(problem, tmp_path)
        assert_plan_survives(rlgdm.solve(problem, steps=1, threads=1), tmp_path)
        assert_plan_survives(rlgdm.evaluate(problem, FAMILIES[kind].plan()), tmp_path)


def test_every_digit_of_a_number(tmp_path):
    generator = random.Random(0)
    points = [(generator.random() * 10 ** generator.randint(-9, 14), -1 / n) for n in range(1, 60)]
    problem = rlgdm.Network.from_arrays(
        depots=points[:9], customers=points[9:], demand=0.1 + 0.2, vehicle_capacity=1.234
    )
    assert_survives(problem, tmp_path)


def test_a_matrix_by_position_where_a_depot_and_a_customer_share_an_id(tmp_path):
    document = {"depots": [{"id": "A"}], "customers": [{"id": "A", "demand": 1}], "vehicle": {}}
    assert_survives(
        rlgdm.Network.from_dict(document | {"distances": [[0, 1], [2, None]]}), tmp_path
    )


def test_a_tour_with_a_matrix(tmp_path):
    distances = [[0, 2, 9], [1, 0, 6], [15, 7, 0]]
    assert_survives(rlgdm.TravellingSalesman.from_arrays(distances=distances), tmp_path)


def test_a_plan_as_geojson(tmp_path):
    problem = rlgdm.template("network")
    result = rlgdm.solve(problem, steps=1, threads=1)
    result.write(tmp_path / "plan.geojson")
    assert rlgdm.read_plan(tmp_path / "plan.geojson", problem) == result.plan
