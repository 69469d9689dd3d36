"""For a small problem with no limit given: short searches, which end the run if they agree."""

from collections.abc import Callable
from dataclasses import replace
from math import isclose

from .clock import Clock
from .search import Callback, Outcome, Progress, Statistics

PROBES = (0.01, 0.01, 0.02, 0.04, 0.08, 0.16)  # shares of the limit; a last search has the rest
AGREEING = 4  # in a row, each from its own random numbers, at the best cost of all

Search = Callable[[Clock, int, Callback], Outcome]  # given a limit, its number and a callback


def _agree(outcomes: list[Outcome]) -> bool:
    best, latest = min(each.score for each in outcomes), outcomes[-AGREEING:]
    return len(latest) == AGREEING and all(
        not each.score.violation and isclose(each.score.cost, best.cost) for each in latest
    )


def _joined(earlier: Statistics, later: Statistics, began: float) -> Statistics:
    history = [step._replace(seconds=began + step.seconds) for step in later.history]
    return Statistics(
        earlier.history + history,
        earlier.departures + later.departures,
        earlier.deciding + later.deciding,
    )


def probed(search: Search, clock: Clock, callback: Callback | None) -> Outcome:
    outcomes: list[Outcome] = []
    statistics, limit = Statistics(), clock.seconds or 0.0

    def report(progress: Progress) -> bool:
        costs = [each.score.cost for each in outcomes if not each.score.violation]
        costs += [] if progress.cost is None else [progress.cost]
        whole = Progress(clock.elapsed(), 1 - clock.progress(0), min(costs, default=None))
        if callback and callback(whole):
            clock.stopped.set()
        return clock.stopped.is_set()

    for number, share in enumerate((*PROBES, 1)):
        began = clock.elapsed()
        seconds = max(min(share * limit, limit - began), 1e-3)
        outcomes.append(last := search(Clock(seconds, None), number, report))
        statistics = _joined(statistics, last.statistics, began)
        settled = last.proven or _agree(outcomes)
        if settled or clock.stopped.is_set() or not clock.progress(0):
            break
    best: Outcome = min(reversed(outcomes), key=lambda each: each.score)
    return best._replace(
        proven=last.proven,
        statistics=replace(statistics, repaired=best.statistics.repaired),
        bound=max((each.bound for each in outcomes if each.bound is not None), default=None),
        reasons=max((each.reasons for each in outcomes), key=len),
    )
