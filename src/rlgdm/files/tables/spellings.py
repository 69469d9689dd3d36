"""Numbers, dates and times as people type them. What has two readings is refused."""

import datetime
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain

from ..wording import WEEKDAYS

MONTHS = "january february march april may june july august september october november december"
MARKS, ORDERS = ("point", "comma"), ("day first", "month first")
LONGEST_NUMBER = 100  # characters
CURRENCY = r"[$€£¥₹]|eur|usd|gbp|chf"
UNITS = {
    spelling: datetime.timedelta(**{unit: 1})
    for unit, spellings in {
        "seconds": "s sec secs second seconds",
        "minutes": "min mins minute minutes",
        "hours": "h hr hrs hour hours",
        "days": "d day days",
    }.items()
    for spelling in spellings.split()
}

_GAPS = " '’\xa0\u2009\u202f"  # between thousands
_NUMBER = r"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{1}]\d{{3}})+|\d+)(?:[{0}]\d*)?|[{0}]\d+)(?:e[-+]?\d+)?"
_NUMBERS = {"point": _NUMBER.format(".", "," + _GAPS), "comma": _NUMBER.format(",", "." + _GAPS)}
_CLOCK = r"(\d{1,6})(?: ?[:h] ?([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)?(?: ?([ap])\.?m\.?| ?min)?"
_SLASHED = r"(?<![\d/.-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d/]|[.-]\d)"
_MONTH = r"(?P<m>[a-z]{3,9})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_DATES = (
    r"(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
    rf"{_DAY}\.?[ /-]?{_MONTH},?[ /-]?(?P<y>\d{{4}}|\d\d)",
    rf"{_MONTH} {_DAY},? (?P<y>\d{{4}})",
    r"(?P<first>\d\d?)(?P<mark>[/.-]) ?(?P<second>\d\d?)(?P=mark) ?(?P<y>\d{4}|\d\d)",
)
_DATED = [
    rf"(?:(?:{'|'.join(day[:3] for day in WEEKDAYS)})[a-z]*\.?,? )?{date}(?:(?:,? +|t)(?P<t>.+))?"
    for date in _DATES
]


class CellError(ValueError):
    """What is wrong with one cell."""


def _readings(text: str) -> dict[str, float]:
    if len(text) > LONGEST_NUMBER:
        return {}
    bare = re.sub(rf"^(?:{CURRENCY})\s*|\s*(?:{CURRENCY})$", "", text.lower().replace("−", "-"))
    readings = {}
    for mark, pattern in _NUMBERS.items():
        if re.fullmatch(pattern, bare):
            digits = re.sub(f"[{_GAPS}{',' if mark == 'point' else '.'}]", "", bare)
            readings[mark] = float(digits.replace(",", "."))
    return readings


def time_of(text: str) -> datetime.timedelta | None:
    """From midnight, or a length such as 37:30."""
    found = re.fullmatch(_CLOCK, text.lower())
    if not found or not (found[2] or found[4]):
        return None
    hours = int(found[1])
    if found[4]:
        if not 1 <= hours <= 12:
            return None
        hours = hours % 12 + 12 * (found[4] == "p")
    return datetime.timedelta(hours=hours, minutes=int(found[2] or 0), seconds=float(found[3] or 0))


def weekday_of(text: str) -> int | None:
    fitting = (len(text) > 2 and day.startswith(text.lower()) for day in WEEKDAYS)
    return next((index for index, fits in enumerate(fitting) if fits), None)


def may_be_swapped(cells: Iterable[object]) -> bool:
    """Whether a spreadsheet seems to have read a column's dates in the other order.

    It then makes date cells of those that it can, such as 03/04, and leaves 25/04 as text.
    """
    dates, texts = [], []
    for cell in cells:
        if isinstance(cell, datetime.date):
            dates.append(cell)
        elif isinstance(cell, str) and (found := re.fullmatch(rf"{_SLASHED}(?: \d+:.*)?", cell)):
            texts.append(max(int(found[1]), int(found[3])))
    turnable = all(each.day <= 12 for each in dates) and any(e.day != e.month for e in dates)
    return turnable and min(texts, default=0) > 12


class Spellings:
    """How some sheets write numbers and dates: as stated, or as their other cells show.

    Those cells are looked at only when a value has two readings.
    """

    def __init__(self, separator: str | None = ",", earliest: datetime.date | None = None) -> None:
        self._separator = separator
        self._earliest = earliest  # a plan has no date before its problem's start
        self.numbers: list[Callable[[], Iterable[object]]] = []
        self.dates: list[Callable[[], Iterable[object]]] = []
        self.mark: str | None = None
        self.order: str | None = None

    @staticmethod
    def _texts(columns: list[Callable[[], Iterable[object]]]) -> set[str]:
        cells = chain.from_iterable(column() for column in columns)
        return {cell for cell in cells if isinstance(cell, str)}

    @cached_property
    def _shown_mark(self) -> str | None:
        readings = map(_readings, self._texts(self.numbers))
        marks = {mark for each in readings if len(each) == 1 for mark in each}
        return "both" if len(marks) > 1 else min(marks, default=None)

    @cached_property
    def _shown_order(self) -> str | None:
        dates = [
            (int(year) + 2000 * (len(year) == 2), int(first), int(second))
            for text in self._texts(self.dates)
            for first, _, second, year in re.findall(_SLASHED, text.replace("..", " "))
        ]
        orders = {ORDERS[b > 12] for _, a, b in dates if (a > 12) != (b > 12)}
        if not orders and dates and self._earliest:
            firsts = min((year, b, a) for year, a, b in dates), min(dates)
            start = self._earliest.timetuple()[:3]
            orders = {order for order, first in zip(ORDERS, firsts, strict=True) if first >= start}
        return orders.pop() if len(orders) == 1 else None

    def number(self, text: str) -> float | None:
        if re.fullmatch(r"-?\d{1,15}", text):
            return int(text)
        readings = _readings(text)
        if len(set(readings.values())) < 2:
            return min(readings.values(), default=None)
        usual = "point" if "." in text and self._separator != ";" else None
        mark = self.mark or self._shown_mark or usual
        if mark not in readings:
            low, high = sorted(readings.values())
            raise CellError(
                f"{text} may be {low:g} or {high:g}; add the setting decimal_mark (point or comma)"
            )
        return readings[mark]

    def _day_and_month(self, found: re.Match[str]) -> tuple[int, int]:
        first, second = int(found["first"]), int(found["second"])
        if found["mark"] == "-" and len(found["y"]) == 2:
            raise CellError(f"{found[0]} may have its year first or last; write the year in full")
        if first == second or max(first, second) > 12:
            return max(first, second), min(first, second)
        order = self.order or self._shown_order or (ORDERS[0] if found["mark"] == "." else None)
        if order is None:
            raise CellError(
                f"{found[0]} may have its day or its month first; write it as year-month-day"
                + ", or add the setting date_order (day first or month first)"
                * (not self._earliest)
            )
        return (first, second) if order == ORDERS[0] else (second, first)

    def date(self, text: str) -> datetime.date | None:
        """With its time, if it has one."""
        words = " ".join(text.lower().split())
        found = next(filter(None, (re.fullmatch(each, words) for each in _DATED)), None)
        time = time_of(found["t"]) if found and found["t"] else None
        if not found or (found["t"] and time is None):
            return None
        if "first" in found.groupdict():
            day, month = self._day_and_month(found)
        elif found["m"].isdecimal():
            day, month = int(found["d"]), int(found["m"])
        else:
            months = [each.startswith(found["m"]) for each in MONTHS.split()]
            if not any(months):
                return None
            day, month = int(found["d"]), months.index(True) + 1
        try:
            midnight = datetime.datetime(
                int(found["y"]) + 2000 * (len(found["y"]) == 2), month, day
            )
            if time is not None and time > UNITS["day"]:
                raise ValueError
            return midnight.date() if time is None else midnight + time
        except ValueError, OverflowError:
            raise CellError(f"{text} is not a real date and time") from None
