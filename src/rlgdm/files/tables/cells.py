"""The kinds of single value that a cell holds, each with its reading and its writing."""

import datetime
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ..wording import WEEKDAYS, clock
from .names import Names, is_safe, quoted, unquoted
from .sheets import Unreadable
from .spellings import UNITS, CellError, Spellings, time_of, weekday_of

NOTHING = "none"  # an empty list, as against an empty cell
EXACT_DIGITS = 1e15  # a spreadsheet rounds longer numbers
SERIAL_EPOCH = datetime.date(1899, 12, 30)
SERIALS_NEAR = 366  # days around a problem's start, within which a number may be a date
ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")  # a long number, as a spreadsheet saves it in a CSV file
TOTAL = re.compile(r"(?i)(grand |sub-?)?totals?:?|sum:?")
# Unquoted: a footnote's mark, a ruled line, a label, an aside, a telling first word, or a sentence.
NOTE = re.compile(
    r'(?is)(?!".*"$)'
    r"([*†‡¹²³].*|[\W_]{3,}|.*\w: .+|\(.+\)"
    r"|(notes?|n\.?b|printed|(last )?updated)[.,]? .+|(\S+ ){4}.+)"
)
LAST_HOUR = 24
FLAGS = dict.fromkeys(("yes", "y", "true", "1", "x", "ja", "wahr", "oui", "vrai"), True)
FLAGS |= dict.fromkeys(("no", "n", "false", "0", "nein", "falsch", "non", "faux"), False)


@dataclass
class Context:
    names: Names = field(default_factory=Names)
    spellings: Spellings = field(default_factory=Spellings)
    start: datetime.date | None = None  # the problem's first date


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < EXACT_DIGITS else repr(value)
    if isinstance(value, datetime.datetime | datetime.time) and not value.microsecond:
        return str(value).removesuffix(":00")
    return str(value)


def _expected(what: str, value: Any) -> CellError:
    return CellError(f"expected {what} (found {as_text(value)!r:.60})")


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


class Cell:
    holds: ClassVar[str]  # for the reference
    numeric: ClassVar[bool] = False
    dated: ClassVar[bool] = False
    compound: ClassVar[bool] = False

    def parse(self, value: Any, context: Context) -> Any:
        raise NotImplementedError

    def spelt(self, value: Any, careful: bool) -> Any:
        """If `careful`, so that it has one reading whatever else the tables hold."""
        return value

    def described(self) -> str:
        return self.holds

    def read(self, value: Any, context: Context) -> Any:
        if isinstance(value, Unreadable):
            raise CellError(value.reason)
        # Records from Python may hold lists and mappings, which are the model's to judge.
        if isinstance(value, list | dict):
            if not self.compound:
                raise _expected("a single value", value)
            return value
        return self.parse(value, context)

    def written(self, value: Any, context: Context) -> Any:
        """As plainly as reads back the same."""
        plain = self.spelt(value, False)
        try:
            return plain if self.parse(plain, context) == value else self.spelt(value, True)
        except CellError:
            return self.spelt(value, True)


@dataclass(frozen=True)
class Name(Cell):
    kinds: tuple[str, ...] = ()  # that it refers to
    strict: bool = True  # whether it must be one of those
    coins: bool = False
    blanks: tuple[str, ...] = ()  # the words for None
    holds = "text"

    def _coins(self, names: Names) -> bool:
        return self.coins or (len(self.kinds) == 1 and self.kinds[0] in names.unlisted)

    def parse(self, value: Any, context: Context) -> str | None:
        name, names = unquoted(value), context.names
        if name is None:
            name = unicodedata.normalize("NFC", as_text(value))
            if ROUNDED.fullmatch(name) or (type(value) is float and abs(value) >= EXACT_DIGITS):
                raise CellError("a spreadsheet rounds so long a number; format the cell as text")
            if self._coins(names):
                return names.coined(name, self.kinds[0])
            meant = names.meant(name, self.kinds) if self.kinds else name
            if name.lower() in (self.blanks if meant is None else self.blanks[:1]):
                return None
            name = meant or name
        listed = self.strict and self.kinds and all(kind in names.exact for kind in self.kinds)
        if listed and not self._coins(names) and names.meant(name, self.kinds) != name:
            kinds = " or ".join(kind.replace("_", " ") for kind in self.kinds)
            if name.lower() not in self.blanks[:1]:
                raise CellError(f"{name!r:.60} is not one of the {kinds}")
        return name

    def spelt(self, value: str | None, careful: bool) -> str:
        if value is None:
            return self.blanks[0]
        plain = is_safe(value) and not careful and not TOTAL.fullmatch(value)
        return value if plain else quoted(value)


@dataclass(frozen=True)
class Number(Cell):
    blank: str | None = None  # the word for None
    holds, numeric = "number", True

    def parse(self, value: Any, context: Context) -> Any:
        if _is_number(value):
            return value
        if isinstance(value, str):
            if (number := context.spellings.number(value)) is not None:
                return number
            if self.blank and value.lower() in (self.blank, "-"):
                return None
        raise _expected("a number", value)

    def spelt(self, value: float | None, careful: bool) -> Any:
        return self.blank if value is None else value


def in_units(value: Any, unit: datetime.timedelta) -> Any:
    """A duration, or durations by name, as numbers."""
    if type(value) is dict:
        return {key: in_units(each, unit) for key, each in value.items()}
    return value / unit if isinstance(value, datetime.timedelta) else value


def _span(value: Any) -> datetime.timedelta | None:
    if isinstance(value, datetime.time):
        value = value.isoformat()
    if isinstance(value, str):
        return time_of(value)
    return value if isinstance(value, datetime.timedelta) else None


@dataclass(frozen=True)
class Duration(Cell):
    """A number in the column's own unit, or a `timedelta` where the cell gives a unit."""

    unit: str = "minutes"
    on_the_clock: bool = False  # a time of day
    blank: str | None = None  # the word for None
    holds, numeric = "duration", True

    def described(self) -> str:
        return "time, as 08:30" if self.on_the_clock else f"{self.unit}, or 1:30 or 1.5 h"

    def parse(self, value: Any, context: Context) -> Any:
        if _is_number(value):
            return value
        if (span := _span(value)) is not None:
            return span
        if isinstance(value, str):
            if self.on_the_clock and (exact := unquoted(value)) is not None:
                return exact
            if self.blank and value.lower() in (self.blank, "-"):
                return None
            if self.on_the_clock and re.fullmatch(r"0\d[.,]?[0-5]\d|[12]?\d[.,][03]0", value):
                raise CellError(f"{value} may be a time or minutes; write a time as 08:30")
            digits = value.lower().rstrip("abcdefghijklmnopqrstuvwxyz")
            number, unit = context.spellings.number(digits.strip()), value[len(digits) :].lower()
            if number is not None and abs(number) < 1e9 and unit in UNITS:
                return number * UNITS[unit]
            if number is not None and not unit:
                return number
        raise _expected("a number, or a time such as 8:30", value)

    def written(self, value: float | None, context: Context) -> Any:
        if value is None:
            return self.blank
        if self.on_the_clock and not value % 1 and value < 1e6:
            return clock(value)
        return quoted(repr(value)) if self.on_the_clock and value <= LAST_HOUR else value


class Clock(Cell):
    holds = "time, as 07:30"

    def parse(self, value: Any, context: Context) -> str:
        text = as_text(value)
        span = _span(value)
        if found := re.fullmatch(r"(\d\d?)(?:[.,]00| ?h)?|(\d\d?)(\d\d)|(0\d)\.(\d\d)", text):
            span = time_of(":".join([*filter(None, found.groups()), "00"]))
        elif isinstance(value, float) and 0 < value < 1:  # a time that has lost its format
            span = datetime.timedelta(minutes=round(24 * 60 * value, 3))
        if span is None or span % UNITS["minute"] or not 0 <= span / UNITS["day"] <= 1:
            raise _expected("a time such as 07:30", value)
        return clock(span / UNITS["minute"])


class Flag(Cell):
    holds = "yes or no"

    def parse(self, value: Any, context: Context) -> bool:
        if (flag := FLAGS.get(as_text(value).lower())) is None:
            raise _expected(self.holds, value)
        return flag

    def spelt(self, value: bool, careful: bool) -> str:
        return "yes" if value else "no"


@dataclass(frozen=True)
class Choice(Cell):
    options: tuple[str, ...]

    def described(self) -> str:
        return " or ".join(self.options)

    def parse(self, value: Any, context: Context) -> str:
        word = re.sub(r"[\s_-]+", " ", as_text(value).lower())
        for option in self.options:
            if option.replace("-", " ") in (word, f"{word}s"):
                return option
        raise _expected(self.described(), value)


def date_in(value: Any, context: Context) -> datetime.date | None:
    """A day, with no time. Midnight is none."""
    date = context.spellings.date(value) if isinstance(value, str) else value
    if isinstance(date, datetime.datetime):
        if date.time() != datetime.time():
            raise _expected("a date without a time", value)
        return date.date()
    return date if isinstance(date, datetime.date) else None


class Date(Cell):
    holds, dated = "date", True

    def parse(self, value: Any, context: Context) -> datetime.date:
        if (date := date_in(value, context)) is None:
            raise _expected("a date such as 2027-03-31", value)
        return date

    def spelt(self, value: str, careful: bool) -> datetime.date:
        return datetime.date.fromisoformat(value)

    def written(self, value: str, context: Context) -> Any:
        return self.spelt(value, False)


@dataclass(frozen=True)
class Day(Cell):
    """A date, a day's number, a range of either, or a name. A range of weekdays gives a tuple."""

    kinds: tuple[str, ...] = ()
    holds, dated = "date", True

    def _single(self, value: Any, context: Context) -> str | int | None:
        if date := date_in(value, context):
            return str(date)
        return int(text) if re.fullmatch(r"\d{1,9}", text := as_text(value)) else None

    def parse(self, value: Any, context: Context) -> Any:
        if (name := unquoted(value)) is not None:
            return name
        text = as_text(value)
        if name := context.names.meant(text, self.kinds):
            return name
        if (day := self._single(value, context)) is not None:
            return day
        if len(text) > 3 and (weekday := weekday_of(text)) is not None:  # such as Tues
            return text if text.lower() in WEEKDAYS else WEEKDAYS[weekday]
        for separator in (r"\.\.+|[–—…]| - | to ", "-"):
            if len(ends := [end.strip() for end in re.split(separator, text)]) == 2:
                first, last = map(weekday_of, ends)
                if first is not None and last is not None:
                    days = range(first, first + (last - first) % 7 + 1)
                    return tuple(WEEKDAYS[day % 7] for day in days)
                if None not in (dates := [self._single(end, context) for end in ends]):
                    return "{}..{}".format(*dates)
        return unicodedata.normalize("NFC", text)

    def spelt(self, value: str | int, careful: bool) -> Any:
        if isinstance(value, int):
            return value
        if not careful and re.fullmatch(r"(19|2\d)\d\d-\d\d-\d\d", value):
            return Spellings().date(value)
        return Name().spelt(value, careful)


class Moment(Cell):
    holds, numeric, dated = "date and time, or number", True, True

    def parse(self, value: Any, context: Context) -> Any:
        if (exact := unquoted(value)) is not None:
            return exact
        read = value
        if isinstance(value, str) and (read := context.spellings.number(value)) is None:
            read = context.spellings.date(value)
        if isinstance(read, datetime.date):
            return read
        if not _is_number(read):
            raise _expected("a date such as 2027-03-31 14:30, or a number", value)
        serial = context.start and context.start.toordinal() - SERIAL_EPOCH.toordinal()
        if serial and -SERIALS_NEAR <= read - serial <= 3 * SERIALS_NEAR:
            raise CellError(
                f"{as_text(value)} may be a date that has lost its format; format the cell as a "
                "date, or put a number in double quotes"
            )
        return read

    def written(self, value: float | str, context: Context) -> Any:
        if not isinstance(value, str):
            return super().written(value, context)
        kind = datetime.datetime if " " in value else datetime.date
        # A spreadsheet keeps no microseconds, and miscounts the first days of 1900.
        return value if "." in value or value < "1901" else kind.fromisoformat(value)

    def spelt(self, value: float | str, careful: bool) -> Any:
        return quoted(as_text(value)) if careful else value
