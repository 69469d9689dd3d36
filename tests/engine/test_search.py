import threading

import pytest
from threadpoolctl import threadpool_info
from tiny import seat, untrained
from toy import Countdown

from rlgdm.engine.clock import SLICE_WORK, Burst, Clock, Pace
from rlgdm.engine.controllers import CONTROLLERS
from rlgdm.engine.search import search
from rlgdm.model.graph import Situation

FOREVER = 10**9


def run(start=Countdown, controller="rule", steps=10, threads=1, callback=None):
    clock = Clock(None, steps)
    return search(start, CONTROLLERS[controller], untrained(), clock, threads, 1, callback)


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_each_thread_takes_the_steps_asked_for(controller):
    statistics = run(controller=controller, steps=7, threads=3).statistics
    assert statistics.steps == sum(statistics.choices.values()) == 21


def test_only_the_rule_never_departs_from_the_rule():
    assert run(controller="rule", steps=40).statistics.departures == 0
    assert run(controller="random", steps=40).statistics.departures > 15


def test_the_bandit_finds_the_action_that_pays():
    assert run(controller="bandit", steps=100).plan < 2000 - 70


def test_threads_adopt_the_best_plan():
    states = []

    def start(seat):
        states.append(Countdown(seat, cost=1000 * (1 + seat.index)))
        return states[-1]

    run(start, threads=3)
    assert len({state.cost for state in states}) == 1
    assert states[0].cost <= 1000


def test_the_callback_hears_the_best_cost_in_the_calling_thread_and_stops_the_run():
    heard = []

    def stop(progress):
        heard.append((threading.current_thread(), progress.cost))
        return progress.cost is not None

    outcome = run(steps=FOREVER, threads=2, callback=stop)
    assert heard[-1] == (threading.current_thread(), outcome.plan)


def test_a_proven_plan_ends_the_run():
    class Proving(Countdown):
        def offer(self):
            return super().offer()._replace(proven=self.cost <= 1995)

    outcome = run(Proving, steps=FOREVER, threads=2)
    assert (outcome.proven, outcome.plan) == (True, 1995)


@pytest.mark.parametrize("where", ["start", "callback"])
def test_a_failure_reaches_the_caller_and_leaves_no_thread_behind(where):
    def fail(_):
        raise KeyError

    def start(seat):
        return fail(seat) if where == "start" and seat.index else Countdown(seat)

    threads = threading.active_count()
    with pytest.raises(KeyError):
        run(start, steps=FOREVER, threads=2, callback=fail if where == "callback" else None)
    assert threading.active_count() == threads


def test_blas_has_one_thread_during_a_run_and_its_own_number_after():
    def blas():
        pools = [each for each in threadpool_info() if "numpy" in each["filepath"]]
        return {each["num_threads"] for each in pools}

    before, during = blas(), set()
    run(callback=lambda _: during.update(blas()))
    assert during <= {1}
    assert blas() == before


def test_a_burst_is_cut_into_short_calls_while_progress_falls():
    burst = Burst(Clock(None, 10), step=5, work=1, run_work=1, progress=0.5)
    slices = list(burst.slices(4 * SLICE_WORK))
    assert [work for work, _ in slices] == [SLICE_WORK] * 4
    assert [progress for _, progress in slices] == pytest.approx([0.5, 0.475, 0.45, 0.425])
    burst.clock.stopped.set()
    assert list(burst.slices(SLICE_WORK)) == []


def test_bursts_grow_to_keep_slow_decisions_under_a_tenth_of_the_run():
    pace, rate, decision = Pace(Clock(10.0, None), threads=2, natural_work=1), 4e8, 0.02
    for step in range(20):
        burst = pace.burst(step)
        burst.spent = burst.work
        pace.record(burst, decision, burst.work / rate)
    assert pace.burst(20).work / rate > 10 * 2 * decision


def test_in_a_hurry_the_heads_still_choose_but_nothing_is_encoded_again():
    state, controller = Countdown(seat()), CONTROLLERS["learned"](seat())
    situation, kinds = Situation(0.5, 0, 0, 1, 0), set()
    for hurried in (False, True, True, True):
        observation = state.observe(None)
        if hurried:
            observation = observation._replace(hurried=True, levels=None)
        kinds.add(observation.actions[controller.choose(observation, situation)].traits.kind)
    assert len(kinds) == 1  # though the actions come in another order each time


def test_only_a_run_against_the_clock_is_hurried_and_only_past_its_share():
    for clock, expected in ((Clock(1.0, None), [False, True]), (Clock(None, 9), [False, False])):
        pace, found = Pace(clock, 1, 1), []
        for deciding in (0.001, 0.1):
            pace.record(burst := pace.burst(0), deciding, 0.01)
            found.append(pace.is_hurried(burst))
        assert found == expected
