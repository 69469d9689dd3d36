"""Moments as numbers: the shop's units since its start."""

import datetime
import re

from rlgdm.errors import InputError

from .data import UNIT_SECONDS, Period, Shop, shown

LATEST = 1e9  # units; a double still holds a millionth of one
MOST_DATED_SECONDS = 500 * 365 * 86_400
SLACK = 2e-6  # units by which two times may differ and be equal: dates stop at microseconds


def _midnight(day: datetime.date) -> datetime.datetime:
    return datetime.datetime.combine(day, datetime.time())


class Times:
    def __init__(self, shop: Shop) -> None:
        start = shop.start
        if start is not None and not isinstance(start, datetime.date):
            raise InputError(f"start must be a date, or a date and time (found {start})")
        self.start = (
            start if start is None or isinstance(start, datetime.datetime) else (_midnight(start))
        )
        self.unit_seconds = UNIT_SECONDS[shop.unit]
        self.latest = min(LATEST, MOST_DATED_SECONDS / self.unit_seconds) if start else LATEST
        self.now = 0.0 if shop.now is None else self.number(shop.now, "now")
        if self.now < 0:
            raise InputError("now is before the start")

    def number(self, moment: float | datetime.date, place: str, *, closing: bool = False) -> float:
        """A date alone is the start of its day, or the end if it is `closing` something."""
        number = moment
        if isinstance(number, datetime.date):
            if self.start is None:
                raise InputError(f"{place}: {shown(moment)} is a date, so the shop needs a start")
            if not isinstance(number, datetime.datetime):
                number = _midnight(number) + datetime.timedelta(days=closing)
            number = (number - self.start).total_seconds() / self.unit_seconds
        elif self.start and re.fullmatch(r"20\d\d(0[1-9]|1[0-2])[0-3]\d", str(moment)):
            raise InputError(f"{place}: {moment} may be a date or a number; write it as a date")
        if abs(number) > self.latest:
            raise InputError(f"{place}: {shown(moment)} is too far from the start")
        return number

    def snapped(self, duration: float) -> float:
        """To a whole second, if it is as good as one: three times 2.666667 hours fill a shift."""
        whole = round(duration * self.unit_seconds) / self.unit_seconds
        return whole if abs(whole - duration) <= SLACK else duration

    def span(self, period: Period, place: str) -> tuple[float, float]:
        start, end = self.number(period.start, place), self.number(period.end, place, closing=True)
        if end <= start:
            raise InputError(f"{place}: {shown(period.end)} is not after {shown(period.start)}")
        return start, end

    def moment(self, number: float) -> float | datetime.datetime:
        """A date and time, where the shop has a start."""
        if self.start is None:
            return number
        return self.start + datetime.timedelta(seconds=number * self.unit_seconds)

    def shown(self, number: float) -> str:
        return shown(self.moment(number))

    @property
    def into_week(self) -> float:
        """Seconds from Monday's midnight to the start. A shop with no dates starts then."""
        if self.start is None:
            return 0.0
        return self.start.weekday() * 86_400 + (self.start - _midnight(self.start)).total_seconds()
