from itertools import permutations

import numpy as np
import pytest
from tiny import SHARED, needs_shared, untrained

import rlgdm
from rlgdm import AssignmentPlan, InputError, LinearAssignment
from rlgdm.cli.bench import instances
from rlgdm.engine.clock import Burst
from rlgdm.model.graph import NEIGHBOURS, Kind
from rlgdm.problems.simple.assignment.graphs import assignment_graph
from rlgdm.problems.simple.assignment.state import AssignmentState

SHAPES = [(1, 1), (1, 4), (4, 1), (5, 5), (3, 6), (6, 3)]
SQUARE = "3\n4 1 3\n2 0 5\n3 2 2\n"


def solve(problem, steps=5, controller="rule", **options):
    return rlgdm.solve(problem, steps=steps, controller=controller, threads=2, **options)


def read(tmp_path, text):
    (tmp_path / "costs").write_text(text)
    return rlgdm.read(tmp_path / "costs")


def plan(*pairs):
    return AssignmentPlan(pairs=[{"agent": f"A{a}", "task": f"T{t}"} for a, t in pairs])


@pytest.mark.parametrize("shape", SHAPES)
def test_the_proven_cost_is_that_of_brute_force(shape, tmp_path):
    costs = np.random.default_rng(0).integers(-9, 9, shape)
    wide = costs if shape[0] <= shape[1] else costs.T
    orders = permutations(range(max(shape)), min(shape))
    least = min(wide[range(min(shape)), order].sum() for order in orders)
    LinearAssignment.from_arrays(costs=costs).write(tmp_path / "problem.json")
    problem = rlgdm.read(tmp_path / "problem.json")
    result = solve(problem)
    assert (result.status, result.cost, len(result.plan.pairs)) == ("optimal", least, min(shape))
    for controller in ("learned", "random"):
        for preset in (None, "paper"):
            options = {"model": untrained(), "preset": preset, "start": plan((1, 1), (1, 1))}
            assert solve(problem, 5, controller, **options).feasible


def test_swaps_improve_a_random_plan_and_prove_nothing():
    problem = rlgdm.example("assignment", 30)
    short, long = (solve(problem, steps, preset="paper") for steps in (1, 60))
    assert long.status == "feasible"
    assert long.cost < short.cost / 3


def test_a_run_too_short_for_the_whole_solves_parts():
    problem = rlgdm.example("assignment", 500)
    costs = np.array([agent.costs for agent in problem.agents])
    state = AssignmentState(problem, costs, None, False, np.random.default_rng(0))
    first, burst = state.offer(), Burst.untimed(5_000_000)
    [action] = state.observe(burst).actions
    state.apply(action, burst)
    assert (action.traits.kind, state.offer().proven) == (Kind.FOCUS, False)
    assert rlgdm.check(problem, state.repair()).cost == state.offer().score.cost < first.score.cost


def test_the_checker_names_each_fault():
    problem = LinearAssignment.from_arrays(costs=[[1, 2], [3, 4], [5, 6]])
    assert rlgdm.check(problem, plan((3, 1), (1, 2))).feasible
    verdict = rlgdm.check(problem, plan((1, 1), (2, 1)))
    assert verdict.violations == ["task T1 is in 2 pairs", "task T2 is in no pair"]
    with pytest.raises(InputError, match="no agent A9"):
        rlgdm.check(problem, plan((9, 1)))


@pytest.mark.parametrize("text", [SQUARE, " ".join(SQUARE.split()), "\n".join(SQUARE.split())])
def test_a_square_is_recognised_however_it_is_wrapped(tmp_path, text):
    assert solve(read(tmp_path, text)).plan.describe() == ["3 pairs", "A1: T2", "A2: T1", "A3: T3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SQUARE[:-3], "ends before agent A3's cost for T3"),
        (SQUARE + "7", "line 5: more than"),
        (SQUARE.replace("5", "x"), "line 3: agent A2's cost for T3"),
        ("99999999\n1 2 3\n", "line 1: .* 1 to 1,000"),
        # Other formats, cut where they have as many numbers as a square.
        ("3\n1\n0 0\n1 1\n2 2\n3 3\n", "cut short"),
        ("2 1\n5 5\n5\n", "depot D2"),
    ],
)
def test_a_faulty_file_is_refused_by_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_too_large_a_problem_is_refused():
    with pytest.raises(InputError, match="1,000 agents"):
        rlgdm.example("assignment", 10**9)
    with pytest.raises(InputError, match="1,000 agents"):
        LinearAssignment.from_arrays(costs=np.zeros((1, 1001)))


@pytest.mark.parametrize("shape", [*SHAPES, (20, 30)])
@pytest.mark.parametrize("spread", [0, 1])
def test_the_graph_is_free_of_scale(shape, spread):
    generator = np.random.default_rng(0)
    cost, taken = spread * generator.random(shape), generator.random(shape)
    one, other = assignment_graph(cost, taken), assignment_graph(1e9 * (cost - 3), taken)
    assert one.neighbours.shape == (sum(shape), NEIGHBOURS)
    assert ((np.arange(sum(shape)) < shape[0]) == (one.neighbours >= shape[0]).T).all()
    for mine, theirs in zip(one, other, strict=True):
        np.testing.assert_allclose(mine, theirs, atol=1e-4, equal_nan=False)


@needs_shared
def test_public_instances_are_solved_to_the_listed_optimum():
    for path, known in instances(SHARED / "data/simple/assignment", "*"):
        result = solve(rlgdm.read(path))
        assert (result.status, result.cost) == ("optimal", known)
