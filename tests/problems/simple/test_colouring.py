from itertools import combinations, product

import numpy as np
import pytest
from tiny import SHARED, needs_shared, untrained

import rlgdm
from rlgdm import Colouring, ColouringPlan, InputError, Model
from rlgdm.cli.bench import instances
from rlgdm.model.graph import NEIGHBOURS, LevelType
from rlgdm.model.weights import Sizes
from rlgdm.problems.compiled import seeded
from rlgdm.problems.simple.colouring.graphs import colouring_graph
from rlgdm.problems.simple.colouring.instance import Instance
from rlgdm.problems.simple.colouring.kernels import tabu

PATH = Colouring(nodes=["a", "b", "c"], edges=[("a", "b"), ("b", "c")])
TRIANGLE = "c a triangle, with a loop\np edge 4 5\ne 1 2\ne 2 1\ne 2 3\ne 1 3\ne 4 4\n"


def solve(problem, steps=5, controller="rule", threads=1, **options):
    return rlgdm.solve(problem, steps=steps, controller=controller, threads=threads, **options)


def read(tmp_path, text):
    (tmp_path / "graph").write_text(text)
    return rlgdm.read(tmp_path / "graph")


def tiny_graph(seed):
    generator = np.random.default_rng(seed)
    edges = np.argwhere(np.triu(generator.random((7, 7)) < 0.55, 1))
    return Instance("abcdefg", edges), edges, generator


def clashes(colours, edges):
    return (colours[..., edges[:, 0]] == colours[..., edges[:, 1]]).sum(-1)


@pytest.mark.parametrize("seed", range(12))
def test_the_kernels_agree_with_brute_force(seed):
    instance, edges, generator = tiny_graph(seed)
    joined = set(map(tuple, edges.tolist()))
    groups = (group for size in range(1, 8) for group in combinations(range(7), size))
    largest = max(len(group) for group in groups if joined.issuperset(combinations(group, 2)))
    assert instance.clique(10_000, seeded(generator)) == largest
    assert clashes(instance.first, edges) == 0
    assert clashes(instance.first_fit(generator.permutation(7)), edges) == 0
    for palette in (2, 3, 4):
        fewest = clashes(np.array(list(product(range(palette), repeat=7))), edges).min()
        assert fewest > 0 or instance.bound <= palette
        trial = tabu.blank_trial(7, palette)
        tabu.load(instance.adjacency, trial, generator.integers(-1, 5, 7), palette)
        tabu.tabu_search(instance.adjacency, trial, 20_000, seeded(generator))
        assert trial.tally[tabu.FEWEST] == clashes(trial.closest, edges) == fewest
        assert trial.tally[tabu.CLASHES] == clashes(trial.colours, edges)
        clashing = edges[trial.colours[edges[:, 0]] == trial.colours[edges[:, 1]]]
        assert set(trial.clashing[: trial.tally[tabu.CLASHING]]) == set(clashing.flat)


@pytest.mark.parametrize("preset", [None, "paper"])
@pytest.mark.parametrize(
    ("problem", "cost"), [(PATH, 2), (Colouring(nodes=["a"], edges=[]), 1)], ids=["path", "node"]
)
def test_meeting_the_bound_proves_a_plan_and_ends_the_run(problem, cost, preset):
    result = solve(problem, steps=10**6, preset=preset)
    assert (result.status, result.cost) == ("optimal", cost)


@pytest.mark.parametrize("preset", [None, "paper"])
@pytest.mark.parametrize("controller", ["rule", "learned", "bandit", "random"])
def test_every_controller_repeats_and_gives_a_plan(controller, preset):
    problem = rlgdm.example("colouring", 50)
    one, other = (
        solve(problem, 12, controller, 2, model=untrained(), preset=preset) for _ in range(2)
    )
    assert one.feasible
    assert one.plan == other.plan


def test_the_search_improves_on_dsatur_and_goes_on_from_a_start(tmp_path):
    problem = rlgdm.example("colouring", 80)
    problem.write(tmp_path / "problem.json")
    assert rlgdm.read(tmp_path / "problem.json") == problem
    result = solve(problem, steps=10)
    assert result.cost <= Instance.of(problem).first.max() - 1
    result.write(tmp_path / "plan.json")
    assert rlgdm.check(problem, tmp_path / "plan.json").cost == result.cost
    partial = ColouringPlan(colours=dict(list(result.plan.colours.items())[1:]))
    assert solve(problem, steps=1, start=partial, preset="paper").cost <= result.cost + 1


def test_a_model_without_the_level_is_refused_only_when_it_is_asked():
    model = Model.untrained(Sizes(), np.random.default_rng(0), [LevelType.LOCATION])
    problem = rlgdm.example("colouring", 50)
    assert solve(problem, model=model).feasible
    with pytest.raises(InputError, match="no colouring level"):
        solve(problem, controller="learned", threads=2, model=model)


def test_the_checker_names_each_fault():
    verdict = rlgdm.check(PATH, ColouringPlan(colours={"a": 7, "b": 7}))
    assert verdict.violations == [
        "node c has no colour",
        "nodes a and b are joined, and both have colour 7",
    ]
    with pytest.raises(InputError, match="no node z"):
        rlgdm.check(PATH, ColouringPlan(colours={"z": 1}))


def test_repeated_edges_and_loops_in_a_dimacs_file_are_dropped(tmp_path):
    problem = read(tmp_path, TRIANGLE)
    assert problem.edges == [("1", "2"), ("2", "3"), ("1", "3")]
    assert solve(problem).plan.describe()[0] == "3 colours"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TRIANGLE[:-6], "declares 5 edges, but the file lists 4; it is cut short"),
        (TRIANGLE[:-3], "line 7: .* cut short"),
        ("c only a comment\n", "cut short"),
        (TRIANGLE.replace("e 1 3", "e 1 9"), "line 6: a node must be .* 1 to 4"),
        ("p edge 999999999 1\n", "line 1: .* 1 to 5,000"),
        ("p edge 9 999999999\n", "line 1: .* at most 500,000"),
        ('{"problem": "colouring", "nodes": [1], "edges": [[1, 1]]}', "#1: joins node 1 to itself"),
        ('{"problem": "colouring", "nodes": [1], "edges": [[1, 2]]}', "#1: no node 2"),
    ],
)
def test_a_faulty_file_is_refused_by_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_too_large_an_example_is_refused():
    with pytest.raises(InputError, match="5,000 nodes"):
        rlgdm.example("colouring", 10**9)


@pytest.mark.parametrize("count", [1, 9])
def test_the_graph_does_not_depend_on_the_names_of_colours(count):
    generator = np.random.default_rng(0)
    shown = generator.integers(count, size=(count, NEIGHBOURS))
    colours = generator.integers(3, size=count)
    one, other = (
        colouring_graph(shown, each, shown == 0, np.zeros(count))
        for each in (colours, -(10**12) * colours)
    )
    assert np.isfinite(one.nodes).all()
    np.testing.assert_equal(one, other)


@needs_shared
def test_public_graphs_are_read_and_no_proof_is_false():
    for path, known in instances(SHARED / "data/simple/colouring", "*"):
        if path.stat().st_size < 60_000:
            result = solve(rlgdm.read(path), steps=2)
            assert result.feasible
            assert result.cost == known if result.status == "optimal" else result.cost >= known
