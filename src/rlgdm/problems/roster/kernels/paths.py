"""One person's cheapest line: a shortest path over days, automaton states and tracked sums.

Each day and state has a row of whole-number costs. Its lanes are the combinations of the tracked
sums, each within a band around a guide. A shift moves every lane by one offset, and a fence bars
the lanes that would come from outside a band.
"""

import math
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats, Indices, Ints
from rlgdm.problems.compiled import inlined, kernel

from .costs import counts, step_index, sum_cost, track_violation, tracked_total
from .lanes import LANES, relax
from .layout import UNLESS_AFTER_WORK, Bytes, Tables

UNREACHED = 2**30  # three of these still fit in 32 bits
FENCES = 512  # kept between calls
MOST_LANES = 8192
ATTEMPTS = 3  # to choose a last lane whose line keeps its limits in unrounded minutes
MOST_ROOM = 24_000_000  # lanes in all rows
# Which hard rules a line may break, at the penalty: none, tracked sums, or patterns too.
STRICT, USUAL, LENIENT = range(3)


class Scope(NamedTuple):
    """How far a search looks."""

    width: float  # of the bands, over their usual
    breadth: int  # the working letters tried each day, beside the guide's
    lanes: int  # up to which it takes up further tracks
    strictness: int


class Paths(NamedTuple):
    cost: Floats  # [day, shift]: the question
    line: Bytes  # [day]: the answer
    table: Indices  # a row that is all unreached, then the fences, then each day's rows
    fence_key: Ints  # [fence]
    row: Ints  # [day + 1, state]: where it starts in the table, or 0
    live: Indices  # [day + 1, position]: the states that have rows, in order
    lives: Ints  # [day + 1]
    picked: Bytes  # [day, position]: the shifts worth trying, one for each letter
    picked_cost: Ints
    picks: Ints  # [day]
    cheapest: Ints  # [letter]: its shift
    tracks: Ints  # those that are followed; below, a track is a position in this list
    following: Ints  # [1]: how many
    base: Ints  # [track, day + 1]: the band's lowest lane
    size: Ints  # [track]: the band's lanes
    origin: Floats  # [track]: the sum that the last day's lowest lane stands for
    place: Ints  # [track]: a lane's position in each band
    work: Ints  # [1]: counts up


FENCE_SPAN = MOST_LANES + LANES
FIRST_ROW = (FENCES + 1) * FENCE_SPAN
NO_GUIDE = np.empty(0, np.uint8)


def new_paths(tables: Tables) -> Paths:
    (_, days, shifts), tracks = tables.cell_cost.shape, tables.tracked.sum.shape[1]
    states = int(tables.automata.states.max())
    table = np.zeros(FIRST_ROW + MOST_ROOM, np.uint32)  # only the pages in use take memory
    table = table[-table.ctypes.data % 64 // 4 :]  # rows start on cache lines
    table[:FENCE_SPAN] = UNREACHED

    def whole(*shape: int) -> Ints:
        return np.zeros(shape, np.int64)

    return Paths(
        np.zeros((days, shifts)),
        np.zeros(days, np.uint8),
        table,
        whole(FENCES),
        whole(days + 1, states),
        np.zeros((days + 1, states), np.uint32),
        whole(days + 1),
        np.zeros((days, shifts), np.uint8),
        whole(days, shifts),
        whole(days),
        whole(shifts),
        whole(tracks),
        whole(1),
        whole(tracks, days + 1),
        whole(tracks),
        np.zeros(tracks),
        whole(tracks),
        whole(1),
    )


@inlined
def _lay_bands(tables: Tables, paths: Paths, person: int, guide: Bytes, width: float) -> float:
    """Centre each band on the guide or, with none, on steady progress. Returns a row's lanes."""
    tracked, days, lanes = tables.tracked, len(paths.line), 1.0
    for position in range(paths.following[0]):
        base, track = paths.base[position], paths.tracks[position]
        grain = tracked.grain[person, track]
        for day in range(days):
            if not len(guide):
                base[day + 1] = base[day]
                for cost in tables.cell_cost[person, day, 1:]:
                    if cost < math.inf and tracked.counted[person, track, day]:
                        base[day + 1] = base[day] + 1
            elif counts(tracked, person, track, day, day > 0 and guide[day - 1] > 0):
                base[day + 1] = base[day] + tracked.lanes[person, track, guide[day]]
            else:
                base[day + 1] = base[day]
        error = 0.0  # of the guide's rounded total
        if len(guide):
            error = tracked_total(tracked, person, track, guide, 0, days) - grain * base[days]
        else:
            pace = tracked.aim[person, track] / grain / max(base[days], 1)
            for day in range(days + 1):
                base[day] = int(base[day] * pace + 0.5)
        top = max(tracked.top[person, track], base[days])
        reach = int(min(tracked.reach[person, track] * width, top))
        paths.size[position] = size = min(2 * reach + 1, top + 1)
        for day in range(days + 1):
            base[day] = max(min(base[day] - reach, top + 1 - size), 0)
        paths.origin[position] = error + grain * base[days]
        lanes *= size
    return lanes


@inlined
def _pick_shifts(tables: Tables, paths: Paths, person: int, guide: Bytes, breadth: int) -> float:
    """Each day's cheapest shift for each letter, in order of cost. Returns the costs' range.

    Past `breadth` of them, only a day off and the guide's letter are kept.
    """
    letter, cheapest, spread = tables.letter[person], paths.cheapest, 0.0
    for day in range(len(paths.line)):
        cost, picked, picks = paths.cost[day], paths.picked[day], 0
        for shift in range(len(cost)):
            first = letter[shift] == shift  # a letter is named after its first shift
            if first or cost[shift] < cost[cheapest[letter[shift]]]:
                cheapest[letter[shift]] = shift
        for first in range(len(cost)):
            if letter[first] == first and cost[cheapest[first]] < math.inf:
                position = picks
                while position and cost[picked[position - 1]] > cost[cheapest[first]]:
                    picked[position] = picked[position - 1]
                    position -= 1
                picked[position], picks = cheapest[first], picks + 1
        kept = working = 0
        for shift in picked[:picks]:
            if shift == 0 or working < breadth or letter[shift] == letter[guide[day]]:
                picked[kept], kept, working = shift, kept + 1, working + (shift > 0)
        paths.picks[day] = kept
        spread += cost[picked[kept - 1]] - cost[picked[0]]
    return spread


@inlined
def _move(
    tables: Tables, paths: Paths, person: int, track: int, day: int, shift: int, after_work: bool
) -> int:
    """How far a shift moves a lane along one band."""
    tracked, own = tables.tracked, paths.tracks[track]
    added = tracked.lanes[person, own, shift] * counts(tracked, person, own, day, after_work)
    return int(added + paths.base[track, day] - paths.base[track, day + 1])


@inlined
def _fence(
    tables: Tables, paths: Paths, person: int, day: int, shift: int, after_work: bool, lanes: int
) -> tuple[int, int]:
    """Where a shift's fence starts, or 0 if it bars every lane; and the shift's offset."""
    tracks, key, offset, stride = paths.following[0], 1, 0, 1
    for track in range(tracks):
        move, size = _move(tables, paths, person, track, day, shift, after_work), paths.size[track]
        if abs(move) >= size:
            return 0, 0
        key = (key + size * 2 * FENCE_SPAN + move) * 0x2545F4914F6CDD1D
        offset, stride = offset + move * stride, stride * size
    slot = (key >> 40) & (FENCES - 1)
    start, stride = (slot + 1) * FENCE_SPAN, 1
    if paths.fence_key[slot] != key:
        paths.fence_key[slot] = key
        paths.table[start : start + lanes] = 0
        for track in range(tracks):
            move = _move(tables, paths, person, track, day, shift, after_work)
            for lane in range(lanes):
                if not 0 <= lane // stride % paths.size[track] - move < paths.size[track]:
                    paths.table[start + lane] = UNREACHED
            stride *= paths.size[track]
    return start, offset


@inlined
def _step_cost(tables: Tables, person: int, step: np.uint32, scale: float) -> int:
    automata = tables.automata
    cost = automata.cost[step] - automata.least[person] + tables.penalty * automata.broken[step]
    return int(min(cost * scale, UNREACHED / 2))


@inlined
def _spread_forward(
    tables: Tables, paths: Paths, person: int, lanes: int, scale: float, lenient: bool
) -> int:
    """Fill each day's rows from the last's. Returns where the unused table starts, or 0 if full."""
    automata, table, span = tables.automata, paths.table, -(-lanes // LANES) * LANES
    states, rested, free, edges = automata.states[person], automata.rested[person], FIRST_ROW, 0
    relax(table, free, 0, 0, 0, 0, span)
    table[free], paths.row[0, automata.first[person]] = 0, free
    paths.live[0, 0], paths.lives[0] = automata.first[person], 1
    for day in range(len(paths.line)):
        if free + (states + 3) * span > len(table):
            return 0
        live, today, tomorrow = paths.live[day], paths.row[day], paths.row[day + 1]
        tomorrow[:states] = 0
        # On a Sunday, the states that follow work move differently from the rest.
        split = lives = paths.lives[day]
        for track in range(tables.tracked.always[person]):
            if tables.tracked.counted[person, track, day] == UNLESS_AFTER_WORK:
                while split and live[split - 1] >= rested:
                    split -= 1
        for pick in range(paths.picks[day]):
            shift, cost = paths.picked[day, pick], paths.picked_cost[day, pick]
            steps = step_index(tables, person, day, shift, 0)
            for after_work in range(1 + (split < lives)):
                fence, offset = _fence(tables, paths, person, day, shift, after_work > 0, lanes)
                if not fence:
                    continue
                for state in live[split:lives] if after_work else live[:split]:
                    step = np.uint32(steps + state)
                    if automata.broken[step] and not lenient:
                        continue
                    target = kept = tomorrow[automata.after[step]]
                    if not kept:
                        tomorrow[automata.after[step]] = target = free = free + span
                    added = cost + _step_cost(tables, person, step, scale)
                    relax(table, target, kept, today[state] - offset, fence, added, span)
                    edges += 1
        lives = 0
        for state in range(states):
            paths.live[day + 1, lives] = state
            lives += tomorrow[state] > 0
        paths.lives[day + 1] = lives
    paths.work[0] += edges * (4 + span // LANES) // 3
    return free + span


@inlined
def _best_end(
    tables: Tables, paths: Paths, person: int, lanes: int, scale: float, free: int, strict: bool
) -> tuple[float, int, int]:
    """The least cost with the tracked sums' own, and its state and lane."""
    tracked, table, days = tables.tracked, paths.table, len(paths.line)
    live, rows, span = paths.live[days, : paths.lives[days]], paths.row[days], -(-lanes // LANES)
    table[free + span * LANES : free + 2 * span * LANES] = 0
    relax(table, free, 0, 0, 0, 0, span * LANES)
    for state in live:
        relax(table, free, free, rows[state], free + span * LANES, 0, span * LANES)
    best, best_lane = math.inf, 0
    for lane in range(lanes):
        if table[free + lane] < UNREACHED:
            cost, rest = table[free + lane] / scale, lane
            for track in range(paths.following[0]):
                if cost >= best:
                    break
                (rest, place), own = divmod(rest, paths.size[track]), paths.tracks[track]
                total = paths.origin[track] + tracked.grain[person, own] * place
                more, violation = sum_cost(tables.sums, tracked.sum[person, own], total)
                more *= own < tracked.always[person]  # or else it is in the prices
                cost += math.inf if strict and violation else more + tables.penalty * violation
            if cost < best:
                best, best_lane = cost, lane
    for state in live:
        if table[rows[state] + best_lane] == table[free + best_lane]:
            return best, int(state), best_lane
    return best, 0, 0


@inlined
def _step_back(
    tables: Tables,
    paths: Paths,
    person: int,
    day: int,
    state: int,
    lane: int,
    scale: float,
    lenient: bool,
) -> tuple[int, int]:
    """Put the day's shift in the line. Returns the state and lane before it, and moves `place`."""
    automata, tracks = tables.automata, paths.following[0]
    value = paths.table[paths.row[day + 1, state] + lane]
    for pick in range(paths.picks[day]):
        shift = paths.picked[day, pick]
        if (shift > 0) != (state >= automata.rested[person]):
            continue
        steps = step_index(tables, person, day, shift, 0)
        for before in paths.live[day, : paths.lives[day]]:
            step, after_work = np.uint32(steps + before), before >= automata.rested[person]
            if automata.after[step] != state or (automata.broken[step] and not lenient):
                continue
            source, stride, inside = 0, 1, True
            for track in range(tracks):
                place = paths.place[track]
                place -= _move(tables, paths, person, track, day, shift, after_work)
                inside &= 0 <= place < paths.size[track]
                source, stride = source + place * stride, stride * paths.size[track]
            added = paths.picked_cost[day, pick] + _step_cost(tables, person, step, scale)
            if inside and paths.table[paths.row[day, before] + source] + added == value:
                for track in range(tracks):
                    paths.place[track] -= _move(
                        tables, paths, person, track, day, shift, after_work
                    )
                paths.line[day] = shift
                return int(before), source
    return 0, 0


@inlined
def _correct_rounding(tables: Tables, paths: Paths, person: int, lane: int) -> bool:
    """If rounding hid a broken limit from the line that ends in `lane`, allow for its error."""
    tracked, line, hidden = tables.tracked, paths.line, False
    for track in range(tracked.always[person]):
        lane, place = divmod(lane, paths.size[track])
        rounded = paths.origin[track] + tracked.grain[person, track] * place
        total, index = (
            tracked_total(tracked, person, track, line, 0, len(line)),
            tracked.sum[person, track],
        )
        if sum_cost(tables.sums, index, total)[1] > sum_cost(tables.sums, index, rounded)[1]:
            paths.origin[track] += total - rounded
            hidden = True
    return hidden


@inlined
def _walk(
    tables: Tables, paths: Paths, person: int, lanes: int, scale: float, strictness: int
) -> float:
    lenient = strictness == LENIENT
    free = _spread_forward(tables, paths, person, lanes, scale, lenient)
    if not free:
        return -math.inf
    first = math.inf
    for attempt in range(ATTEMPTS):
        cost, state, end = _best_end(
            tables, paths, person, lanes, scale, free, strictness == STRICT
        )
        if cost == math.inf:
            break
        first, rest, lane = first if attempt else cost, end, end
        for track in range(paths.following[0]):
            rest, paths.place[track] = divmod(rest, paths.size[track])
        for day in range(len(paths.line) - 1, -1, -1):
            state, lane = _step_back(tables, paths, person, day, state, lane, scale, lenient)
        if not _correct_rounding(tables, paths, person, end):
            break
    return first


@inlined
def _take_up_broken(tables: Tables, paths: Paths, person: int) -> bool:
    """Follow one more track: the one that the line breaks worst, if there is one."""
    tracked, following, worst = tables.tracked, paths.following[0], 0.0
    for track in range(tracked.always[person], tracked.known[person]):
        violation = track_violation(tables, person, track, paths.line)
        for position in range(following):
            violation *= paths.tracks[position] != track
        if violation > worst:
            worst, paths.tracks[following], paths.following[0] = violation, track, following + 1
    return worst > 0


@kernel
def cheapest_line(tables: Tables, paths: Paths, person: int, guide: Bytes, scope: Scope) -> float:
    """Put the cheapest line for `paths.cost` in `paths.line`, and return its cost, rounded down.

    That is infinite if the bands hold no line, and minus infinity if they are too wide to search.
    """
    automata, (days, shifts) = tables.automata, paths.cost.shape
    spread = _pick_shifts(tables, paths, person, guide, scope.breadth if len(guide) else shifts)
    dearest = automata.most[person] + tables.penalty * (scope.strictness == LENIENT)
    scale = UNREACHED / 2 / (spread + days * (dearest - automata.least[person]) or 1.0)
    floor = days * automata.least[person]
    for day in range(days):
        least = paths.cost[day, paths.picked[day, 0]]
        floor += least
        for pick in range(paths.picks[day]):
            paths.picked_cost[day, pick] = (
                paths.cost[day, paths.picked[day, pick]] - least
            ) * scale
    paths.following[0] = tables.tracked.always[person]
    for track in range(paths.following[0]):
        paths.tracks[track] = track
    cost, most_lanes, width = -math.inf, MOST_LANES, scope.width
    while True:
        lanes = _lay_bands(tables, paths, person, guide, width)
        if lanes > most_lanes:
            break
        paths.work[0] += days * (2 * shifts + 25)
        further = _walk(tables, paths, person, int(lanes), scale, scope.strictness)
        cost = max(further, cost)
        # Further tracks multiply the lanes, so a guided search goes on in the usual bands.
        most_lanes, width = min(scope.lanes, MOST_LANES), 1.0 if len(guide) else width
        if not (math.isfinite(further) and _take_up_broken(tables, paths, person)):
            break
    return float(floor + cost)
