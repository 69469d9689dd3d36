"""The library inside another program, and its compiled cache."""

import gc
import os
import signal
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from tiny import two_towns

import rlgdm
from rlgdm.engine import probing
from rlgdm.engine.clock import Clock
from rlgdm.engine.search import Outcome, Statistics
from rlgdm.engine.state import Score

KINDS = ("network", "roster", "shop")
COLOURING = (
    "import rlgdm; from rlgdm.problems.caching import KernelCache as Cache;"
    "save = Cache.save_overload; saved = [];"
    "Cache.save_overload = lambda *given: saved.append(save(*given));"
    "print(rlgdm.solve(rlgdm.example('colouring', 20), steps=2, threads=1).cost, len(saved))"
)


def test_solves_from_several_threads_give_what_they_give_alone(capfd):
    problems = [rlgdm.example(kind, 12) for kind in KINDS] * 2
    handlers = [signal.getsignal(each) for each in signal.valid_signals()]

    def plan(problem):
        return rlgdm.solve(problem, steps=3, threads=2).plan

    alone = [plan(each) for each in problems]
    with ThreadPoolExecutor(len(problems)) as pool:
        assert list(pool.map(plan, problems)) == alone
    assert handlers == [signal.getsignal(each) for each in signal.valid_signals()]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_holds_a_problem_after_its_solve(kind):
    problem = rlgdm.example(kind, 8)
    rlgdm.solve(problem, steps=1)
    held = weakref.ref(problem)
    del problem
    gc.collect()
    assert held() is None


def test_two_first_runs_at_once_and_then_a_cache_that_is_only_read(tmp_path):
    def launch(*arguments):
        own = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.Popen(arguments, env=own, stdout=subprocess.PIPE, text=True)

    compiling = launch(Path(sys.executable).with_name("rlgdm"), "compile", "colouring")
    cost, _ = launch(sys.executable, "-c", COLOURING).communicate()[0].split()
    assert compiling.communicate()[0] == "compiled colouring\n"
    for path in tmp_path.rglob("*"):
        path.chmod(0o555)
    assert launch(sys.executable, "-c", COLOURING).communicate()[0].split() == [cost, "0"]


@pytest.mark.parametrize(
    ("scores", "searches"),
    [
        ([(0, 5)] * 7, 4),
        ([(0, 6), *[(0, 5)] * 6], 5),
        ([(0, 4), *[(0, 5)] * 6], 7),
        ([(1, 5)] * 7, 7),
    ],
)
def test_short_searches_end_a_run_only_if_four_agree_on_the_best_feasible_cost(scores, searches):
    numbers = []

    def search(clock, number, callback):
        numbers.append(number)
        return Outcome(number, Score(*scores[number]), False, Statistics(), None, [], [])

    outcome = probing.probed(search, Clock(1e6, None), None)
    assert len(numbers) == searches and scores[outcome.plan] == min(scores)


def test_a_shop_with_breaks_must_be_smaller_to_be_probed():
    tiny, week = rlgdm.example("shop", 2), rlgdm.template("shop")
    document = week.model_dump()
    for key in ("machines", "pools"):
        document[key] = [each | {"calendar": None, "closed": []} for each in document[key]]
    shops = tiny, week, rlgdm.Shop.from_dict(document)
    assert [each.family.is_small(each) for each in shops] == [True, False, True]


def test_a_small_problem_with_no_limit_is_probed_and_can_be_stopped(monkeypatch):
    monkeypatch.setattr("rlgdm.api.DEFAULT_SECONDS", 1e6)
    monkeypatch.setattr(probing, "PROBES", [5e-8] * 20)
    assert rlgdm.solve(two_towns()).cost == 44
    monkeypatch.setattr(probing, "PROBES", [0.1])
    assert rlgdm.solve(two_towns(), callback=lambda progress: progress.cost == 44).cost == 44
