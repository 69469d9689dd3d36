"""A composed problem keeps the promises that `solve` makes for any other."""

import json
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import rlgdm
from rlgdm import executors
from rlgdm.compose import Assignment, Colouring, Each, Plan, Stack, Tour
from rlgdm.engine.clock import Clock
from rlgdm.model.model import shipped_model

ROOT = Path(__file__).parents[2]


def ring(scale=1, **terms):
    return Stack({"order": Tour(range(20), lambda a, b: scale * ((a * b + a + b) % 23))}, **terms)


def test_the_example_gives_a_timetable_that_keeps_every_rule(exams):
    term = exams.generate(45, 1)
    result = rlgdm.solve(exams.timetabling(term), steps=15, seed=1)
    slots, duties, empty = result.plan["slots"], Counter(), 0
    assert result.feasible
    assert all(slots[one] != slots[other] for one, other in term.shared)
    for exam, slot in slots.items():
        room, name = (result.plan[level][slot][exam] for level in ("rooms", "invigilators"))
        assert slot in term.possible[exam] and slot not in term.away[name]
        assert term.entrants[exam] <= term.seats[room]
        duties[name] += 1
        empty += term.seats[room] - term.entrants[exam]
    for level in ("rooms", "invigilators"):
        assert all(len(set(each.values())) == len(each) for each in result.plan[level].values())
    assert max(duties.values()) <= term.most_duties
    assert result.costs["rooms"] == empty * exams.EMPTY_SEAT
    assert result.cost == pytest.approx(result.statistics.history[-1].cost)
    assert len((ROOT / "examples/exam_timetabling.py").read_text().splitlines()) < 150


def test_the_pages_code_runs_without_pytorch(tmp_path):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/composing.md").read_text(), re.DOTALL)
    code += "import sys; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "plan.json").read_text())["status"] == "feasible"


def test_the_q_heads_choose(exams):
    problem, shipped = exams.timetabling(exams.generate(20, 1)), shipped_model()
    turned = {k: -v if k.endswith("q.value.weight") else v for k, v in shipped.weights.items()}
    one, other = (
        rlgdm.solve(problem, steps=4, model=model).statistics.choices
        for model in (shipped, replace(shipped, weights=turned))
    )
    assert one != other


@pytest.mark.parametrize("preset", [None, "paper"])
@pytest.mark.parametrize("controller", ["learned", "rule", "bandit", "random"])
def test_steps_repeat_on_any_number_of_threads(exams, controller, preset):
    options = {"steps": 3, "seed": 3, "controller": controller, "preset": preset}
    one, other = (
        rlgdm.solve(exams.timetabling(exams.generate(20, 2)), threads=threads, **options)
        for threads in (1, 4)
    )
    assert (one.plan, one.statistics.choices) == (other.plan, other.statistics.choices)
    assert one.statistics.steps == other.statistics.steps == 3
    assert (set(one.statistics.choices) == {"edit"}) == bool(preset)


def test_the_scale_of_the_costs_does_not_matter():
    plans = [rlgdm.solve(ring(2.0**power), steps=8, seed=1).plan for power in (-30, 0, 30)]
    assert plans[0] == plans[1] == plans[2] != rlgdm.solve(ring(), steps=8, seed=2).plan


@pytest.mark.parametrize("preset", [None, "paper"])
def test_a_feasible_start_never_comes_back_worse(preset):
    start = rlgdm.solve(ring(), steps=20)
    again = rlgdm.solve(ring(), steps=2, start=start, controller="random", preset=preset)
    assert again.cost <= start.cost
    assert max(step.cost for step in again.statistics.history) <= start.cost


def test_a_start_may_leave_out_a_level(exams):
    problem = exams.timetabling(exams.generate(20, 1))
    start = Plan(levels={"slots": rlgdm.solve(problem, steps=3).plan["slots"]})
    assert rlgdm.check(problem, start).violations == ["rooms: a decision is missing"]
    assert rlgdm.solve(problem, steps=3, start=start).feasible


@pytest.mark.parametrize("preset", [None, "paper"])
def test_the_limit_holds_with_a_slow_function(monkeypatch, preset):
    """Each call takes a second of a made-up clock."""
    calls = []
    monkeypatch.setattr(Clock, "elapsed", lambda clock: len(calls))
    result = rlgdm.solve(ring(cost=lambda plan: calls.append(1) or 0), 30, preset=preset)
    assert 25 <= result.seconds <= 30


def test_a_stop_ends_the_run_within_a_move(monkeypatch):
    clock, calls = Clock(None, 1000), []
    monkeypatch.setattr("rlgdm.api.Clock", lambda *limits: clock)

    def cost(plan):
        calls.append(1)
        if len(calls) == 10:
            clock.stopped.set()  # as Ctrl-C does
        return 0

    assert rlgdm.solve(ring(cost=cost)).feasible
    assert len(calls) == 11  # the last is the checker's


def test_a_move_costs_only_the_subproblems_that_it_changes():
    calls = Counter()

    def crew(day, jobs):
        return Tour(jobs, lambda a, b: a * b % 7, cost=lambda order: calls.update([day]) or 0)

    days = Assignment(range(30), range(10), capacity=3)
    problem = Stack({"days": days, "trips": Each("days", crew)})
    rlgdm.solve(problem, steps=2, controller="rule")
    moves = 2 * 120
    assert 0 < calls.total() <= 3 * moves


def test_the_closest_plan_is_returned_where_none_keeps_the_rules():
    triangle = Colouring(["a", "b", "c"], [1, 2], [("a", "b"), ("b", "c"), ("a", "c")])
    result = rlgdm.solve(Stack({"days": triangle}), steps=3)
    assert result.status == "none-found"
    assert len(result.violations) == 1 and "conflict" in result.violations[0]


def test_a_plan_with_any_ids_goes_through_json_and_html(tmp_path):
    top = Assignment([1, 2, (3, "x")], [None, ("Mon", 9)], capacity=2)
    problem = Stack({"when": top, "order": Each("when", lambda key, items: Tour(items, 1))})
    result = rlgdm.solve(problem, steps=2)
    result.write(tmp_path / "plan.json")
    result.write(tmp_path / "plan.html")
    assert rlgdm.read_plan(tmp_path / "plan.json", problem) == result.plan
    assert rlgdm.check(problem, tmp_path / "plan.json").costs == result.costs
    assert "when, 1: " in (tmp_path / "plan.html").read_text()


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "png", "svg", "geojson"])
def test_other_formats_are_refused(tmp_path, suffix):
    with pytest.raises(rlgdm.InputError, match=r"no tables|no picture|only a network"):
        rlgdm.solve(ring(), steps=1).write(tmp_path / f"plan.{suffix}")
    with pytest.raises(rlgdm.InputError, match="is code"):
        ring().write(tmp_path / "problem.json")
    assert not list(tmp_path.iterdir())


def test_an_open_tour_is_the_same_in_a_worker_process():
    problem = Stack({"order": Tour(range(5), lambda one, other: abs(one - other), closed=False)})
    with executors.workers(1) as workers:
        assert workers.executor.submit(rlgdm.solve, problem, steps=3).result().cost == 4
