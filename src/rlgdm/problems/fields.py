"""Durations, clock times and dates, as the families' records hold them."""

import datetime
import re
from contextlib import suppress
from numbers import Real
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator

from rlgdm.files.wording import WEEKDAYS
from rlgdm.records import LARGEST, Amount, Holds, Id, not_a_flag

DAY_MINUTES = 24 * 60
WEEK_PARTS = {"weekdays": range(5), "weekends": range(5, 7), "weekend": range(5, 7)} | {
    spelling: range(index, index + 1)
    for index, name in enumerate(WEEKDAYS)
    for spelling in (name, name[:3], f"{name}s")
}
Item = TypeVar("Item")


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | int | datetime.date | dict) else value


def _minutes(value: object) -> object:
    if isinstance(value, datetime.timedelta):
        return value.total_seconds() / 60
    if isinstance(value, str):
        if found := re.fullmatch(r"(\d+) *[:h] *([0-5]\d)( *min)?", value.strip().lower()):
            return 60 * int(found[1]) + int(found[2])
        if found := re.fullmatch(r"(\d+(\.\d+)?) *h", value.strip().lower()):
            value = round(60 * float(found[1]), 6)
    if (isinstance(value, str) and not value.strip().isdecimal()) or (
        isinstance(value, float) and value % 1
    ):
        raise ValueError('Input should be whole minutes, or hours such as "7:25" or "37.5 h"')
    return not_a_flag(value)


def _any_minutes(value: object) -> object:
    if isinstance(value, datetime.time):
        value = f"{value:%H:%M:%S}"
    if isinstance(value, str):
        if found := re.fullmatch(r"(\d+):([0-5]\d):([0-5]\d)", value.strip()):
            return 60 * int(found[1]) + int(found[2]) + int(found[3]) / 60
        with suppress(ValueError):
            return float(value)
    return value if isinstance(value, Real) else _minutes(value)


def _clock_time(value: object) -> str:
    found = re.fullmatch(r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)(:00)?", str(value).strip())
    if not found:
        raise ValueError('Input should be a time on the 24-hour clock, such as "07:30"')
    return f"{int(found[1]):02}:{found[2]}"


def _day(value: object) -> str | int:
    if isinstance(value, datetime.date):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise ValueError("Input should be a date, a day's number, or a name")
    return int(value.__index__())


def _date(value: object) -> datetime.date:
    try:
        return datetime.date.fromisoformat(str(_day(value)))
    except ValueError:
        raise ValueError("Input should be a real date, written as 2027-03-31") from None


def _moment(value: object) -> float | datetime.date:
    if isinstance(value, str):
        text = value.strip()
        with suppress(ValueError):
            if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
                value = datetime.date.fromisoformat(text)
            elif re.match(r"\d{4}-\d\d-\d\d", text):
                value = datetime.datetime.fromisoformat(text)
            else:
                value = float(text)
    number: Any = value
    if isinstance(value, Real) and not isinstance(value, bool) and abs(number) <= LARGEST:
        return float(number) if number % 1 else int(number)
    if not isinstance(value, datetime.date) or not 1900 <= value.year <= 9000:
        raise ValueError("Input should be a number, or written as 2027-03-31 or 2027-03-31 14:30")
    if isinstance(value, datetime.datetime) and value.tzinfo:
        raise ValueError("Input should be a local time, with no time zone")
    return value


def _written(moment: float | datetime.date) -> float | str:
    return str(moment) if isinstance(moment, datetime.date) else moment


def minute_of_day(time: str) -> int:
    return 60 * int(time[:2]) + int(time[3:])


Whole = Annotated[int, Field(ge=0, le=10**9), BeforeValidator(not_a_flag)]
Minutes = Annotated[int, Field(ge=0, le=10**9), BeforeValidator(_minutes), Holds.MINUTES]
AnyMinutes = Annotated[Amount, BeforeValidator(_any_minutes), Holds.MINUTES]  # whole or not
ClockTime = Annotated[str, BeforeValidator(_clock_time), Holds.CLOCK]
Date = Annotated[datetime.date, BeforeValidator(_date), Holds.DATE]
Day = Annotated[int | str, BeforeValidator(_day), Holds.DAY]
Moment = Annotated[
    float | datetime.date, PlainValidator(_moment), PlainSerializer(_written, object), Holds.MOMENT
]
OneOrMore = Annotated[list[Item], BeforeValidator(_listed)]
Names = OneOrMore[Id]
SomeNames = Annotated[Names, Field(min_length=1)]
Days = OneOrMore[Day]
