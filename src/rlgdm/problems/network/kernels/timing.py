"""The times of a stretch of a route, which join in constant time (Vidal et al., 2013).

A *span* is its least duration, its lateness, and the first and last start that give both.
A vehicle that is late goes back in time, so that one delay is not counted at every later stop.
"""

from rlgdm.problems.compiled import inlined

from .layout import Routes
from .ledger import Ledger, in_ticks

Span = tuple[float, float, float, float]
UP_TO, ONWARD = 0, 4  # where each begins in a row of Ledger.spans


@inlined
def is_timed(ledger: Ledger | None) -> bool:
    if ledger is None:
        return False
    return ledger.minutes.shape[0] > 0


@inlined
def _joined(first: Span, travel: float, second: Span) -> Span:
    gap = first[0] - first[1] + travel
    wait, late = max(second[2] - gap - first[3], 0.0), max(first[2] + gap - second[3], 0.0)
    return (
        first[0] + travel + wait + second[0],
        first[1] + late + second[1],
        max(second[2] - gap, first[2]) - wait,
        min(second[3] - gap, first[3]) + late,
    )


@inlined
def _served(ledger: Ledger, stop: int) -> Span:
    return ledger.stops[stop].service, 0.0, ledger.stops[stop].earliest, ledger.stops[stop].latest


@inlined
def _hours(ledger: Ledger, base: int) -> Span:
    return 0.0, 0.0, ledger.stops[base].earliest, ledger.stops[base].latest


@inlined
def _read(ledger: Ledger, node: int, side: int) -> Span:
    row = ledger.spans
    return row[node, side], row[node, side + 1], row[node, side + 2], row[node, side + 3]


@inlined
def _write(ledger: Ledger, node: int, side: int, span: Span) -> None:
    row = ledger.spans
    row[node, side], row[node, side + 1], row[node, side + 2], row[node, side + 3] = span


@inlined
def _outcome(ledger: Ledger, vehicle: int, span: Span) -> tuple[float, float]:
    """A whole route's cost of hours, and how far it passes its limits, in typical legs."""
    kind = ledger.vehicles[vehicle]
    late = span[1] + max(span[0] - kind.longest, 0.0)
    return kind.per_minute * span[0], in_ticks(late / ledger.typical_minutes)


@inlined
def _by_way_of(
    ledger: Ledger, routes: Routes, start: Span, origin: int, stop: int, goal: int, end: Span
) -> Span:
    here = routes.place[stop]
    there = _joined(start, ledger.minutes[origin, here], _served(ledger, stop))
    return _joined(there, ledger.minutes[here, goal], end)


@inlined
def time_alone(
    ledger: Ledger, routes: Routes, base: int, vehicle: int, stop: int
) -> tuple[float, float]:
    hours, home = _hours(ledger, base), routes.place[base]
    return _outcome(ledger, vehicle, _by_way_of(ledger, routes, hours, home, stop, home, hours))


@inlined
def time_with(
    ledger: Ledger, routes: Routes, vehicle: int, stop: int, node: int
) -> tuple[float, float]:
    """Of a settled route, if `stop` followed `node`."""
    following = routes.after[node]
    start, end = _read(ledger, node, UP_TO), _read(ledger, following, ONWARD)
    origin, goal = routes.place[node], routes.place[following]
    return _outcome(ledger, vehicle, _by_way_of(ledger, routes, start, origin, stop, goal, end))


@inlined
def time_now(ledger: Ledger, routes: Routes, route: int) -> tuple[float, float]:
    """Of a route whose spans are up to date."""
    last = routes.before[route]
    travel = ledger.minutes[routes.place[last], routes.place[route]]
    whole = _joined(_read(ledger, last, UP_TO), travel, _read(ledger, route, ONWARD))
    return _outcome(ledger, routes.vehicle[route], whole)


@inlined
def retime(ledger: Ledger, routes: Routes, route: int) -> None:
    """From both ends at once, so that the two chains of sums overlap in the processor."""
    up_to = onward = _hours(ledger, ledger.tallies[route].base)
    _write(ledger, route, UP_TO, up_to)
    _write(ledger, route, ONWARD, onward)
    front, back = routes.after[route], routes.before[route]
    origin = goal = routes.place[route]
    for _ in range(routes.size[route]):
        travel = ledger.minutes[origin, routes.place[front]]
        up_to = _joined(up_to, travel, _served(ledger, front))
        _write(ledger, front, UP_TO, up_to)
        origin, front = routes.place[front], routes.after[front]
        travel = ledger.minutes[routes.place[back], goal]
        onward = _joined(_served(ledger, back), travel, onward)
        _write(ledger, back, ONWARD, onward)
        goal, back = routes.place[back], routes.before[back]


@inlined
def late_if_joined(ledger: Ledger, routes: Routes, node: int, following: int) -> float:
    """In typical legs, if one settled route up to `node` went on as another from `following`."""
    travel = ledger.minutes[routes.place[node], routes.place[following]]
    whole = _joined(_read(ledger, node, UP_TO), travel, _read(ledger, following, ONWARD))
    return _outcome(ledger, routes.vehicle[routes.route[node]], whole)[1]
