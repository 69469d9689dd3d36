"""A reader for the VRPs with time windows of Solomon, and of Gehring and Homberger."""

import re

from rlgdm.errors import InputError
from rlgdm.files.numbers import OPENING, Line, count, filled_lines, is_number, number, row
from rlgdm.problems.family import Format, Sign

from .data import MOST_CUSTOMERS, Network

COLUMNS = ("number", "x", "y", "demand", "earliest", "latest", "service_time")
HEADINGS = "CUST NO.  XCOORD.  YCOORD.  DEMAND  READY TIME  DUE DATE  SERVICE TIME"
MOST_VEHICLES = 10**9

_FLEET = re.compile(r"(vehicles?:? )?number:?( \d+)?( capacity.*)?|vehicles?:?", re.IGNORECASE)
_TABLE = re.compile(r"customers?:?$|cust(omer)?\.? ?no\b", re.IGNORECASE)
# One of the two headings that no other format has. Either is enough, in case the other is lost.
_MARK = re.compile(
    r"(?<![^\r\n])[^\S\r\n]*(number\s+capacity\s*[\r\n]|cust(omer)?\.?\s*no\b.*coord)",
    re.IGNORECASE,
)


def _recognise(text: str) -> bool:
    return bool(_MARK.search(text[:OPENING]))


def _sections(text: str) -> tuple[list[Line], list[Line]]:
    """The fleet's lines and the table's, with their headings. All above them is a title."""
    lines = filled_lines(text)
    joined = [" ".join(words) for _, words in lines]
    start = next((at for at, line in enumerate(joined) if _FLEET.fullmatch(line)), None)
    if start is None:
        raise InputError("the heading VEHICLE, with the fleet's NUMBER and CAPACITY, is missing")
    table = next((at for at in range(start, len(lines)) if _TABLE.match(joined[at])), None)
    if table is None:
        raise InputError("the file ends before the heading CUSTOMER; it is cut short or lacks it")
    return lines[start:table], lines[table:]


def _vehicle(lines: list[Line]) -> dict[str, float]:
    words = [(word, line) for line, each in lines for word in each]
    labels = [word.rstrip(":").lower() for word, _ in words]
    known = ("vehicle", "vehicles", "number", "capacity")
    values = [word for word, label in zip(words, labels, strict=True) if label not in known]
    if len(values) != 2 or [each for each in labels if each in known[2:]][:1] == ["capacity"]:
        found = " ".join(word for word, _ in words)
        raise InputError(
            f"line {words[-1][1]}: expected the fleet's NUMBER, then its CAPACITY ({found!r:.60})"
        )
    return {
        "count": count(*values[0], "the number of vehicles", MOST_VEHICLES),
        "capacity": number(*values[1], "the vehicle capacity"),
    }


def _letters(words: list[str]) -> str:
    return re.sub(r"customer|cust|[^a-z]", "", "".join(words).lower())


def _below_headings(lines: list[Line]) -> list[Line]:
    for at, (line, words) in enumerate(lines):
        if any(map(is_number, words)):
            return lines[at:]
        # Columns in another order would be misread without a sign.
        if _letters(words) not in ("", "s", _letters([HEADINGS])):
            raise InputError(f"line {line}: the columns must be {HEADINGS}")
    return []


def _places(lines: list[Line]) -> list[dict[str, object]]:
    """The depot, then the customers."""
    if len(lines) < 2:
        raise InputError("the file ends before customer C1; it is cut short")
    if len(lines) > MOST_CUSTOMERS + 1:
        raise InputError(f"a network has at most {MOST_CUSTOMERS:,} customers")
    places: list[dict[str, object]] = []
    first = 1 if lines[0][1][0] == "1" else 0  # some copies number the depot 1
    for index, (line, words) in enumerate(lines):
        name = f"C{index}" if index else "D1"
        place = row(words, line, f"{'customer' if index else 'depot'} {name}", COLUMNS)
        # The file has no count, so only the numbering shows a lost line.
        if place.pop("number") != first + index:
            raise InputError(
                f"line {line}: expected number {first + index} (found {words[0]:.40}); "
                "a line is missing, repeated or out of order"
            )
        if not index and (place.pop("demand") or place.pop("service_time")):
            raise InputError(
                f"line {line}: the first row must be the depot, with no demand or service time"
            )
        places.append({"id": name, **place})
    return places


def _parse(text: str) -> Network:
    fleet, table = _sections(text)
    vehicle = _vehicle(fleet)
    depot, *customers = _places(_below_headings(table))
    return Network.from_dict(
        {
            "depots": [depot],
            "customers": customers,
            "vehicle": vehicle,
            "decimals": 1,
            "speed": 60,  # so that a leg's time equals its distance
        }
    )


SOLOMON = Format("solomon", {Sign.HEADINGS: _recognise}, _parse)
