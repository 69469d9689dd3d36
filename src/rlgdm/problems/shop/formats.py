"""Readers for the job-shop and flexible job-shop benchmarks, and for Taillard's own layout."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

from rlgdm.errors import InputError
from rlgdm.files.numbers import OPENING, Line, count, filled_lines, is_number, number
from rlgdm.problems.family import Format, Sign

from .data import MOST_MACHINES, MOST_OPERATIONS, Shop

Route = list[dict[int, float]]  # for each step, the durations by the file's machine numbers
RouteReader = Callable[[Line, str, int], Route]  # from a line, its job and the machine count

SAMPLE = 20  # rows, from which a layout is judged
NARROWEST = 4  # numbers in a row that is neither a header nor a pair of another family's
REGULAR = 6  # jobs in the smallest public instance; smaller examples are often ragged

_COMMENT = re.compile(r"(#|//|%)[^\r\n]*|^[ \t]*[-+=*]{3}[^\r\n]*", re.MULTILINE)
_TAILLARD_TITLE = re.compile(r"^[ \t]*nb[ \t]+of[ \t]+jobs", re.IGNORECASE | re.MULTILINE)
_TAILLARD_TIMES = re.compile(r"^[ \t]*times[ \t:]*\r?\n[ \t]*\d", re.IGNORECASE | re.MULTILINE)


def _lines(text: str) -> list[Line]:
    return filled_lines(_COMMENT.sub("", text))


def _below_titles(lines: list[Line]) -> list[Line]:
    """The header and all that follows it."""
    for index, (_, words) in enumerate(lines):
        if all(map(is_number, words)):
            above = lines[index - 1][1] if index else []
            mistyped_header = len(above) < NARROWEST <= len(words) and any(map(is_number, above))
            return lines[index - mistyped_header :]
    return []


def _counts(lines: list[Line], widest: int) -> tuple[int, int]:
    """The jobs and machines in the header. Its other numbers, such as bounds, are never used."""
    if not lines:
        raise InputError("the file ends before a line with the numbers of jobs and machines")
    line, words = lines[0]
    if not 2 <= len(words) <= widest:
        found = " ".join(words)
        raise InputError(f"line {line}: expected the numbers of jobs and machines ({found!r:.40})")
    return (
        count(words[0], line, "the number of jobs", MOST_OPERATIONS),
        count(words[1], line, "the number of machines", MOST_MACHINES),
    )


def _time(word: str, line: int, what: str) -> float:
    time = number(word, line, what)
    if time < 0:
        raise InputError(f"line {line}: {what} must not be negative (found {word:.40})")
    return time


def _machine(word: str, line: int, place: str, machines: int) -> int:
    value = number(word, line, f"{place}'s machine")
    if not value.is_integer() or not 0 <= value <= machines:
        raise InputError(f"line {line}: {place}'s machine {word:.40} is not one of the {machines}")
    return int(value)


def _choices(pairs: list[str], line: int, place: str, machines: int) -> dict[int, float]:
    durations: dict[int, float] = {}
    for word, duration in zip(pairs[::2], pairs[1::2], strict=True):
        machine = _machine(word, line, place, machines)
        time = _time(duration, line, f"{place}'s duration")
        if durations.setdefault(machine, time) != time:
            raise InputError(f"line {line}: {place} has two durations on machine {machine}")
    return durations


def _plain_route(row: Line, job: str, machines: int) -> Route:
    """A machine and a duration for each step."""
    line, words = row
    if len(words) % 2:
        raise InputError(
            f"line {line}: {job} has {len(words)} numbers, but each step is a machine and a "
            "duration; one is missing or extra"
        )
    return [
        _choices(words[at : at + 2], line, f"{job} step {step}", machines)
        for step, at in enumerate(range(0, len(words), 2), 1)
    ]


def _flexible_route(row: Line, job: str, machines: int) -> Route:
    """The number of steps; for each, a number of machines, then each machine and its duration."""
    line, words = row
    steps = count(words[0], line, f"{job}'s number of steps", MOST_OPERATIONS)
    route, end = [], 1
    for step in range(1, steps + 1):
        place, start = f"{job} step {step}", end + 1
        if end < len(words):
            end += 2 * count(words[end], line, f"{place}'s number of machines", machines)
        end += 1
        if end > len(words):
            raise InputError(
                f"line {line}: {job} ends in step {step} of {steps}; "
                "the line is cut short or lacks a number"
            )
        route.append(_choices(words[start:end], line, place, machines))
    if end < len(words):
        raise InputError(f"line {line}: {job} has more numbers than its {steps} steps take")
    return route


def _routes(lines: list[Line], read_route: RouteReader) -> tuple[dict[int, Route], int]:
    """Each job's route by its line, and the number of machines."""
    jobs, machines = _counts(lines, widest=3)
    routes, operations = {}, 0
    for job, row in enumerate(lines[1 : 1 + jobs], 1):
        routes[row[0]] = read_route(row, f"job J{job}", machines)
        operations += len(routes[row[0]])
        if operations > MOST_OPERATIONS:
            raise InputError(f"line {row[0]}: a shop has at most {MOST_OPERATIONS:,} operations")
    if len(routes) < jobs:
        raise InputError(
            f"line {lines[0][0]} declares {jobs:,} jobs, but the file lists {len(routes):,}; "
            "it is cut short, or that count is wrong"
        )
    return routes, machines


def _base(routes: dict[int, Route], machines: int, usual: int) -> int:
    """The number of the file's first machine."""
    lowest, highest = (
        [line for line, route in routes.items() if any(machine in step for step in route)]
        for machine in (0, machines)
    )
    if lowest and highest:
        raise InputError(
            f"line {lowest[0]} has machine 0 and line {highest[0]} has machine {machines}, "
            f"but the header declares only {machines}"
        )
    return 0 if lowest else 1 if highest else usual


def _shop(routes: dict[int, Route], machines: int, usual_base: int, **more: object) -> Shop:
    base = _base(routes, machines, usual_base)
    ids = {base + index: f"M{index + 1}" for index in range(machines)}
    jobs = [
        {
            "id": f"J{job}",
            "operations": [{"machines": {ids[m]: step[m] for m in step}} for step in route],
        }
        for job, route in enumerate(routes.values(), 1)
    ]
    return Shop.from_dict({"machines": list(ids.values()), "jobs": jobs, **more})


def _require_width(row: Line, width: int, what: str) -> None:
    line, words = row
    if len(words) != width:
        raise InputError(f"line {line}: {what} must have {width} numbers (found {len(words)})")


def _surplus(row: Line, jobs: int) -> str:
    return f"line {row[0]}: more than the {jobs:,} jobs that the header declares"


def _setups(rows: list[Line], jobs: int, machines: int) -> list[dict[str, object]]:
    """From a matrix for each machine, whose row is the previous job."""
    if rows and len(rows[0][1]) != jobs:
        raise InputError(f"{_surplus(rows[0], jobs)}, and not a row of {jobs} setup times")
    sharing = defaultdict(list)
    for index, (line, words) in enumerate(rows):
        machine, previous = divmod(index, jobs)
        if machine == machines:
            raise InputError(f"line {line}: more than the setup times of {machines} machines")
        _require_width((line, words), jobs, "a row of setup times")
        for following, word in enumerate(words):
            if time := _time(word, line, "a setup time"):
                sharing[previous, following, time].append(f"M{machine + 1}")
    if 0 < len(rows) < jobs * machines:
        raise InputError(
            f"the setup times from line {rows[0][0]} have {len(rows):,} rows, not {jobs} for each "
            f"of {machines} machines; the file is cut short or lacks a row"
        )
    return [
        {"previous": f"J{previous + 1}", "next": f"J{following + 1}", "time": time}
        | ({"machines": ids} if len(ids) < machines else {})
        for (previous, following, time), ids in sharing.items()
    ]


def _parse_job_shop(text: str) -> Shop:
    lines = _below_titles(_lines(text))
    routes, machines = _routes(lines, _plain_route)
    if rest := lines[1 + len(routes) :]:
        raise InputError(_surplus(rest[0], len(routes)))
    # Jobs may be of any length, so only this pattern betrays a file that is cut in its last line.
    *others, last = map(len, routes.values())
    regular = len(routes) >= REGULAR and set(others) == {machines}
    if regular and last < machines and not text.rstrip(" \t").endswith(("\n", "\r")):
        raise InputError(
            f"line {lines[-1][0]}: the last job has {last} steps and the others {machines}, so the "
            "file seems cut short; if it is whole, end it with a line break"
        )
    return _shop(routes, machines, usual_base=0)


def _parse_flexible(text: str) -> Shop:
    lines = _below_titles(_lines(text))
    routes, machines = _routes(lines, _flexible_route)
    setups = _setups(lines[1 + len(routes) :], len(routes), machines)
    return _shop(routes, machines, usual_base=1, setups=setups)


def _succeeds(read: Callable[..., object], *arguments: object) -> bool:
    try:
        read(*arguments)
    except InputError:
        return False
    return True


def _opening(text: str) -> tuple[list[str], list[Line], int, int]:
    """The header, the first jobs' rows, and the counts, or their limits if they are damaged."""
    lines = _below_titles(_lines(text[:OPENING]))
    if not lines or not 2 <= len(lines[0][1]) < NARROWEST:
        return [], [], 0, 0
    sound = _succeeds(_counts, lines, NARROWEST)
    jobs, machines = _counts(lines, NARROWEST) if sound else (MOST_OPERATIONS, MOST_MACHINES)
    return lines[0][1], lines[1 : 1 + min(jobs, SAMPLE)], jobs, machines


def _readings(text: str) -> Sequence[Callable[[str], Shop]]:
    """The parsers that fit the text or, if it is damaged, the one that fits most of its rows."""
    header, rows, jobs, machines = _opening(text)
    if not rows:
        return []
    plain, flexible = (
        sum(_succeeds(read_route, row, "", machines) for row in rows)
        for read_route in (_plain_route, _flexible_route)
    )
    widths = [len(words) for _, words in rows]
    if max(widths[:3]) < NARROWEST:  # other families open with pairs too, so nothing may be amiss
        return [_parse_job_shop] if plain and _succeeds(_parse_job_shop, text) else []
    if 2 * max(plain, flexible) < len(rows) and not _has_a_long_row_each(text, jobs):
        return []
    # A third number in the header is, as a rule, the mean number of machines for a step.
    if flexible > plain or (len(header) == 3 and 2 * flexible >= len(rows)):
        return [_parse_flexible]
    if plain > flexible:
        return [_parse_job_shop]
    sound = [parse for parse in (_parse_job_shop, _parse_flexible) if _succeeds(parse, text)]
    paired = len(header) == 2 and 2 * sum(width % 2 for width in widths) <= len(rows)
    return sound or [_parse_job_shop if paired else _parse_flexible]


def _has_a_long_row_each(text: str, jobs: int) -> bool:
    """This holds of a shop even where a wrong number of machines spoils every row."""
    rows = _below_titles(_lines(text))[1:]
    return len(rows) == jobs > 1 and all(len(words) >= NARROWEST for _, words in rows)


def _taillard_instance(text: str, which: int | None) -> list[Line]:
    lines = _lines(text)
    starts = [at for at, (_, words) in enumerate(lines) if _TAILLARD_TITLE.match(" ".join(words))]
    instances = [lines[start:end] for start, end in pairwise([0, *starts[1:], len(lines)])]
    total = len(instances)
    if which is None and total > 1:
        raise InputError(
            f"the file holds {total} instances; "
            f"choose one with --format taillard:1 to taillard:{total}"
        )
    if which is not None and not 1 <= which <= total:
        raise InputError(f"there is no instance {which}; the file holds {total}, counted from 1")
    return _below_titles(instances[(which or 1) - 1])


def _taillard_table(lines: list[Line], heading: str, jobs: int, machines: int) -> list[Line]:
    """The rows under `heading`, which must be the first line."""
    if lines and " ".join(lines[0][1]).rstrip(" :").lower() != heading.lower():
        raise InputError(f"line {lines[0][0]}: expected the heading {heading!r}")
    rows = lines[1 : 1 + jobs]
    for job, row in enumerate(rows, 1):
        _require_width(row, machines, f"job J{job}'s row of {heading}")
    if len(rows) < jobs:
        raise InputError(
            f"the instance ends before job J{len(rows) + 1}'s row of {heading}; "
            "it is cut short or lacks a row"
        )
    return rows


def _parse_taillard(text: str, which: int | None = None) -> Shop:
    lines = _taillard_instance(text, which)
    jobs, machines = _counts(lines, widest=6)  # with two seeds and two bounds
    times = _taillard_table(lines[1:], "Times", jobs, machines)
    orders = _taillard_table(lines[2 + jobs :], "Machines", jobs, machines)
    if rest := lines[3 + 2 * jobs :]:
        raise InputError(_surplus(rest[0], jobs))
    routes: dict[int, Route] = {}
    for job, ((above, durations), (line, order)) in enumerate(zip(times, orders, strict=True), 1):
        places = [f"job J{job} step {step + 1}" for step in range(machines)]
        routes[line] = [
            {_machine(word, line, place, machines): _time(time, above, f"{place}'s duration")}
            for place, word, time in zip(places, order, durations, strict=True)
        ]
        if len(set().union(*routes[line])) < machines:
            raise InputError(f"line {line}: job J{job} must visit each machine once")
    return _shop(routes, machines, usual_base=1)


def _recognise_taillard(text: str) -> bool:
    opening = text[:OPENING]
    titled = _TAILLARD_TITLE.search(opening) and not _readings(text)
    return bool(titled or _TAILLARD_TIMES.search(opening))


FORMATS = (
    Format(
        "job-shop", {Sign.CONTENT: lambda text: _parse_job_shop in _readings(text)}, _parse_job_shop
    ),
    Format(
        "flexible-job-shop",
        {Sign.CONTENT: lambda text: _parse_flexible in _readings(text)},
        _parse_flexible,
    ),
    Format(
        "taillard",
        {Sign.CONTENT: _recognise_taillard},
        _parse_taillard,
        parse_numbered=_parse_taillard,
    ),
)
