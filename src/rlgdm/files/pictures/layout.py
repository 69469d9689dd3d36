"""Where things go, in the report and the pictures alike: projection, colouring, ticks and weeks."""

import datetime
import math
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats
from rlgdm.files.views import Day, Gantt, Map

from .style import COLOURS, INK

KM_A_DEGREE = 111.195
MAP_WIDTH = 1000.0
MAP_HEIGHTS = 360.0, 720.0  # the least and the most
MAP_MARGIN = 40.0
MOST_NAMED = 40  # depots, or places in all, whose names fit on a whole map
NAME_LETTER, NAME_LINE = 8.0, 12.0  # the room that a name takes on the map
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
HOUR, DAY, WEEK = 3_600, 86_400, 604_800
# In seconds. Longer steps are multiples of a week.
CLOCK_STEPS = (1, 5, 15, 30, 60, 300, 900, 1800, *(HOUR * n for n in (1, 2, 3, 6, 12, 24, 48)))


class Tick(NamedTuple):
    at: float
    text: str


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10 … times a power of ten that is no smaller."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [step * n for n in range(math.ceil(low / step - 1e-9), math.floor(high / step) + 1)]


def number_ticks(low: float, high: float, most: int) -> list[Tick]:
    step = round_step((high - low) / most)
    decimals = max(-math.floor(math.log10(step)), 0)
    return [Tick(at, f"{at:,.{decimals}f}") for at in _multiples(low, high, step)]


def time_ticks(gantt: Gantt, most: int) -> list[Tick]:
    """With dates, each has two lines: the time or the weekday, then the date."""
    if gantt.origin is None:
        return number_ticks(*gantt.span, most)
    midnight = datetime.datetime.combine(gantt.origin, datetime.time())
    monday = midnight - datetime.timedelta(midnight.weekday())
    offset = (gantt.origin - monday).total_seconds()
    low, high = (offset + time * gantt.unit_seconds for time in gantt.span)
    least = (high - low) / most
    steps = (step for step in CLOCK_STEPS if step >= least)
    step, ticks = next(steps, WEEK * max(round_step(least / WEEK), 1)), []
    for seconds in _multiples(low, high, step):
        moment = monday + datetime.timedelta(seconds=seconds)
        weekday, date = WEEKDAYS[moment.weekday()], f"{moment.day} {moment:%b}"
        if step < DAY:
            text = f"{moment:%H:%M{':%S' * (step < 60)}}\n{weekday} {date}"
        else:
            text = f"{weekday}\n{date}" if step < WEEK else f"{date}\n{moment.year}"
        ticks.append(Tick((seconds - offset) / gantt.unit_seconds, text))
    return ticks


def day_number(day: Day) -> int:
    return day.date.day if day.date else day.number


def day_name(day: Day) -> str:
    return f"{day.date.day} {day.date:%b %Y}" if day.date else f"Day {day.number}"


def is_weekend(day: Day) -> bool:
    return day.weekday >= WEEKDAYS.index("Sat")


def weeks(days: list[Day]) -> list[list[Day]]:
    """From Monday. The first and the last may be short."""
    return [list(week) for _, week in groupby(days, lambda day: day.number - day.weekday)]


def _projected(chart: Map) -> Floats:
    points = np.array([(place.x, place.y) for place in chart.places])
    if chart.ground == "globe":
        # Longitudes count from their circular mean, so that a map may span the date line.
        middle = np.angle(np.exp(1j * np.radians(points[:, 0])).sum(), deg=True)
        latitude = (points[:, 1].min() + points[:, 1].max()) / 2
        points[:, 0] = ((points[:, 0] - middle + 180) % 360 - 180) * np.cos(np.radians(latitude))
        points *= KM_A_DEGREE
    return points


def _colours_apart(points: Floats) -> list[str]:
    """Each point takes the colour whose nearest use is furthest from it."""
    nearest, chosen = np.full((len(COLOURS), len(points)), np.inf), []
    x, y = points.T.copy()
    for index in range(len(points)):
        colour = int(nearest[:, index].argmax())
        np.minimum(nearest[colour], (x - x[index]) ** 2 + (y - y[index]) ** 2, out=nearest[colour])
        chosen.append(COLOURS[colour])
    return chosen


class MapLayout:
    """A map on a page `MAP_WIDTH` wide, with y downwards and the same scale both ways."""

    def __init__(self, chart: Map) -> None:
        self._chart, points = chart, _projected(chart)
        extent, room = np.ptp(points, axis=0), np.array([MAP_WIDTH, MAP_HEIGHTS[1]])
        per_unit = float((extent / (room - 2 * MAP_MARGIN)).max()) or 1.0
        self.width = MAP_WIDTH
        self.height = max(float(extent[1]) / per_unit + 2 * MAP_MARGIN, MAP_HEIGHTS[0])
        centred = (points - points.min(axis=0) - extent / 2) / per_unit
        self.points: Floats = centred * (1, -1) + (self.width / 2, self.height / 2)
        self.ruler = round_step(60 * per_unit)  # the distance that the scale bar stands for
        self.ruler_length = self.ruler / per_unit
        self.ruler_unit = " km" * (chart.ground == "globe")
        self.dot = float(np.clip(45 / len(points) ** 0.37, 1.8, 8))  # a customer's diameter
        self.line = float(np.clip(self.dot / 3.5, 0.6, 2))
        self.depot = 7.0 if len(self.depots) <= MOST_NAMED else 4.0  # half a marker's width
        self._lowest = [tour for tour in chart.tours if not tour.layer]
        depots = {tour.places[0] for tour in self._lowest}
        self.by_depot = len(depots) > 2 and len(self._lowest) > len(COLOURS) * len(chart.periods)

    @property
    def depots(self) -> list[int]:
        """In the order of drawing: the open ones on top."""
        places = self._chart.places
        rows = (row for row, place in enumerate(places) if place.layer is not None)
        return sorted(rows, key=lambda row: places[row].open)

    @property
    def named(self) -> dict[int, float]:
        """The places whose names there is room for, and how far below each its name goes."""
        places, depots = self._chart.places, self.depots
        choices = [*range(len(places))], depots, [row for row in depots if places[row].open]
        rows = next((rows for rows in choices if len(rows) <= MOST_NAMED), [])
        named, taken = {}, list[tuple[float, float, float]]()
        for row in sorted(rows, key=lambda row: not places[row].open):
            (x, y), half = self.points[row], NAME_LETTER * len(places[row].id) / 2
            for drop in (-self.depot - 10, self.depot + 10):
                if all(abs(x - u) > half + w or abs(y + drop - v) > NAME_LINE for u, v, w in taken):
                    named[row] = drop
                    taken.append((x, y + drop, half))
                    break
        return named

    @cached_property
    def colours(self) -> list[str]:
        """For each tour. Many are coloured by depot, which shows each depot's district."""
        tours = self._chart.tours
        keys = [tour.places[0] if self.by_depot else row for row, tour in enumerate(tours)]
        centres = {
            key: self.points[tour.places[:1] if self.by_depot else tour.places[1:]].mean(axis=0)
            for key, tour in zip(keys, tours, strict=True)
            if not tour.layer
        }
        apart = _colours_apart(np.array([*centres.values()]).reshape(-1, 2))
        chosen = dict(zip(centres, apart, strict=True))
        return [INK if tour.layer else chosen[key] for key, tour in zip(keys, tours, strict=True)]

    @property
    def key(self) -> str:
        return "Route, coloured by depot" if self.by_depot else "Route"
