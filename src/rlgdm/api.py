"""Solving and checking, for any kind of problem."""

import math
from enum import StrEnum
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from .comparison import Comparison
from .engine.clock import Clock
from .engine.controllers import CONTROLLERS
from .engine.probing import probed
from .engine.result import Status, Verdict
from .engine.search import Callback, Outcome, search
from .errors import InputError
from .executors import usable_cores
from .model.model import ModelSource, model_from
from .problems import family_named
from .problems.family import AnyFamily, Problem
from .problems.loading import load_kernels
from .problems.reading import read_plan
from .records import Record
from .results import Result

DEFAULT_SECONDS = 10.0
MOST_SECONDS = 366 * 86_400
MOST_THREADS = 256
TEMPLATE_SIZE = 12

PlanSource = Record | Result[Any] | str | Path


class Preset(StrEnum):
    PAPER = "paper"  # Algorithm 3 as printed: elementary edits, and no bursts


def _require_whole(name: str, value: object, least: int, most: float = math.inf) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        span = f"from {least}" + (f" to {most}" if most < math.inf else "")
        raise InputError(f"{name} must be a whole number {span} (found {value!r})")


def _family_of(problem: Problem) -> AnyFamily:
    if not isinstance(problem, Problem):
        raise TypeError(
            f"expected a problem, such as rlgdm.read returns or a compose.Stack, "
            f"not {problem!r:.60}"
        )
    return problem.family


def _plan_from(source: PlanSource, problem: Problem) -> Record:
    if isinstance(source, str | Path):
        return read_plan(source, problem)
    plan: Record = source.plan if isinstance(source, Result) else source
    if type(plan) is not problem.family.plan:
        raise InputError(f"not a plan for a {problem.kind} problem: {plan!r:.60}")
    return plan


def require_options(
    time_limit: float | None,
    steps: int | None,
    threads: int | None,
    seed: int,
    controller: str,
    preset: str | None,
) -> None:
    if steps is not None and time_limit is not None:
        raise InputError("give a time limit or a number of steps, not both")
    _require_whole("steps", 1 if steps is None else steps, 1, 10**9)
    seconds = DEFAULT_SECONDS if time_limit is None else time_limit
    if not isinstance(seconds, Real) or not 0 < float(seconds) <= MOST_SECONDS:
        raise InputError(f"the time limit must be above 0 s and at most a year (found {seconds!r})")
    _require_whole("threads", 1 if threads is None else threads, 1, MOST_THREADS)
    _require_whole("the seed", seed, 0)
    if controller not in CONTROLLERS:
        raise InputError(f"the controller must be {' or '.join(CONTROLLERS)}, not {controller!r}")
    if preset not in (None, *Preset):
        raise InputError(f"the preset must be {' or '.join(Preset)}, not {preset!r}")


def example(kind: str, size: int = 100, seed: int = 0) -> Problem:
    """A generated problem with `size` customers, staff, jobs, nodes or agents."""
    _require_whole("the size", size, 1)
    _require_whole("the seed", seed, 0)
    problem: Problem = family_named(kind).example(size, seed)
    return problem


def template(kind: str) -> Problem:
    """A small problem as a planner would have it, to be written out and filled in."""
    family = family_named(kind)
    problem: Problem = family.template() if family.template else family.example(TEMPLATE_SIZE, 0)
    return problem


def check(problem: Problem, plan: PlanSource) -> Verdict:
    """Cost a plan, a result or a plan's file, and list the rules that it breaks."""
    return _family_of(problem).check(problem, _plan_from(plan, problem))


def evaluate(problem: Problem, plan: PlanSource) -> Result[Any]:
    """A plan as a result, with no search, so that it can be drawn or written in any format."""
    family, plan = _family_of(problem), _plan_from(plan, problem)
    verdict = family.check(problem, plan)
    status = Status.FEASIBLE if verdict.feasible else Status.NONE_FOUND
    return Result(
        problem, status, plan, verdict.cost, verdict.costs, verdict.violations, verdict.report
    )


def compare(problem: Problem, before: PlanSource, after: PlanSource) -> Comparison:
    """What changes from one plan to another, and what that saves."""
    old, new = evaluate(problem, before), evaluate(problem, after)
    changes = _family_of(problem).changes(problem, old.plan, new.plan, (old.report, new.report))
    return Comparison(old, new, *changes)


def solve(
    problem: Problem,
    time_limit: float | None = None,
    *,
    steps: int | None = None,
    threads: int | None = None,
    seed: int = 0,
    start: PlanSource | None = None,
    controller: str = "learned",
    model: ModelSource = None,
    preset: str | None = None,
    callback: Callback | None = None,
) -> Result[Any]:
    """Search for `time_limit` seconds, or repeatably for a number of `steps`.

    With neither it has 10 s, of which a small problem takes only what it needs.
    `callback` hears the progress in the calling thread, and stops the run by returning True.
    """
    family = _family_of(problem)
    require_options(time_limit, steps, threads, seed, controller, preset)
    threads = (threads or min(usable_cores(), MOST_THREADS)) if family.parallel else 1
    model = model_from(model)
    first = None if start is None else _plan_from(start, problem)
    clock = Clock(None if steps else float(time_limit or DEFAULT_SECONDS), steps)
    plans = []  # each with its verdict
    if first is not None and (verdict := family.check(problem, first)).feasible:
        plans.append((first, verdict))

    if reasons := family.obstacles(problem):
        return Result(problem, Status.INFEASIBLE, family.plan(), None, {}, reasons, reasons=reasons)

    elementary = preset == Preset.PAPER
    with clock.paused():
        load_kernels(problem, elementary)
    starter = family.prepare(problem, first, elementary)
    clock.hold_back(family.finishing(problem) * clock.elapsed())

    def run(limit: Clock, number: int, report: Callback | None) -> Outcome:
        own_seed = seed + number * 2**32
        return search(starter, CONTROLLERS[controller], model, limit, threads, own_seed, report)

    # Searches that all keep one start would agree for that reason alone.
    brief = (time_limit, steps, first, preset) == (None,) * 4 and family.is_small(problem)
    outcome = probed(run, clock, callback) if brief else run(clock, 0, callback)

    # The checker has the last word, so a feasible start never comes back worse.
    plans.append((outcome.plan, family.check(problem, outcome.plan)))
    plan, verdict = min(plans, key=lambda each: (not each[1].feasible, each[1].cost))
    if verdict.feasible:
        status = Status.OPTIMAL if outcome.proven and plans[-1][1].feasible else Status.FEASIBLE
    else:
        status = Status.INFEASIBLE if outcome.reasons else Status.NONE_FOUND
    bounds = {Status.OPTIMAL: verdict.cost, Status.INFEASIBLE: None}
    return Result(
        problem,
        status,
        plan,
        verdict.cost,
        verdict.costs,
        verdict.violations,
        verdict.report,
        clock.elapsed(),
        outcome.statistics,
        controller,
        bounds.get(status, outcome.bound),
        list(outcome.reasons),
        outcome.alternatives,
    )
