"""Each kind of picture, ready for its template, with the data that its script reads."""

import math
import statistics
from collections.abc import Iterable
from typing import Any, NamedTuple

from rlgdm.files.pictures import layout, style
from rlgdm.files.views import Day, Duty, Gantt, Grid, Map, Picture, Span, Tour

WEEKS_A_BLOCK = 4  # and one more, if that is the last: as many as fit across landscape A4
TICKS = 12  # at most, across the window
DEEPEST_ZOOM = 8  # doublings
BARS_ACROSS = 15  # typical ones, at the deepest zoom


class MapChart:
    kind, title = "map", "Map"

    def __init__(self, picture: Map) -> None:
        self.picture, self.layout = picture, layout.MapLayout(picture)
        self.points: list[list[float]] = self.layout.points.round(2).tolist()
        self._pairs = [f"{x:g} {y:g}" for x, y in self.points]

    def line(self, rows: Iterable[int]) -> str:
        return "M" + " ".join(self._pairs[row] for row in rows)

    def dots(self, rows: Iterable[int]) -> str:
        """Lines of no length, whose round ends keep their size at any zoom."""
        return "".join(f"M{self._pairs[row]}h0" for row in rows)

    def customers(self) -> str:
        return self.dots(r for r, place in enumerate(self.picture.places) if place.layer is None)

    def tours(self) -> list[tuple[int, Tour, str]]:
        """With their numbers and colours, in the order of drawing."""
        tours = self.picture.tours
        numbered = zip(range(len(tours)), tours, self.layout.colours, strict=True)
        return sorted(numbered, key=lambda each: each[1].layer)

    def shape(self, layer: int, size: float) -> str:
        return " ".join(f"{x * size:g},{-y * size:g}" for x, y in style.depot_corners(layer))

    def data(self) -> dict[str, Any]:
        places = zip(self.picture.places, self.points, strict=True)
        return {
            "places": [[place.id, *point, place.about, place.layer] for place, point in places],
            "tours": self.picture.tours,
            "missed": self.picture.missed,
            "ruler": [self.layout.ruler, self.layout.ruler_unit],
        }


class Block(NamedTuple):
    name: str
    weeks: list[list[Day]]
    days: list[Day]
    classes: list[str]  # of each day's cells


class GridChart:
    kind, title = "grid", "Who works when"

    def __init__(self, picture: Grid) -> None:
        self.picture = picture

    def _classes(self, day: Day) -> str:
        first_free = 0 < day.number == self.picture.frozen
        flags = {"w": layout.is_weekend(day), "m": day.weekday == 0, "thaw": first_free}
        return " ".join(name for name, holds in flags.items() if holds)

    def blocks(self) -> list[Block]:
        weeks, blocks = layout.weeks(self.picture.days), []
        while weeks:
            count = len(weeks) if len(weeks) <= WEEKS_A_BLOCK + 1 else WEEKS_A_BLOCK
            taken, weeks = weeks[:count], weeks[count:]
            days = [day for week in taken for day in week]
            name = f"{layout.day_name(days[0])} to {layout.day_name(days[-1])}"
            blocks.append(Block(name, taken, days, [*map(self._classes, days)]))
        return blocks

    def hours(self, duties: list[Duty]) -> str:
        shifts = self.picture.shifts
        return f"{sum(shifts[each.shift].hours for each in duties if each.shift is not None):,.1f}"

    def data(self) -> dict[str, Any]:
        return {}


class GanttChart:
    kind, title = "gantt", "Machines over time"

    def __init__(self, picture: Gantt) -> None:
        self.picture = picture
        self._start, self._length = picture.span[0], picture.span[1] - picture.span[0]

    def at(self, time: float) -> float:
        """In per cent of the chart's width."""
        return round(100 * (time - self._start) / self._length, 4)

    def width(self, start: float, end: float) -> float:
        return round(100 * max(end - start, 0) / self._length, 4)

    def boxes(self, spans: list[Span]) -> str:
        return "".join(f"M{self.at(a)} 0H{self.at(b)}v1H{self.at(a)}z" for a, b in spans)

    def ticks(self, zoom: int) -> list[layout.Tick]:
        ticks = layout.time_ticks(self.picture, TICKS * 2**zoom)
        return [layout.Tick(self.at(at), text) for at, text in ticks]

    def data(self) -> dict[str, Any]:
        lengths = [bar.end - bar.start for lane in self.picture.lanes for bar in lane.bars]
        typical = statistics.median([length for length in lengths if length > 0] or [self._length])
        zooms = min(max(math.log2(self._length / typical / BARS_ACROSS) + 2, 2), DEEPEST_ZOOM)
        return {
            "ticks": [self.ticks(zoom) for zoom in range(int(zooms) + 1)],
            "jobs": [
                [job.id, job.about, None if job.due is None else self.at(job.due)]
                for job in self.picture.jobs
            ],
        }


def chart_of(picture: Picture) -> MapChart | GridChart | GanttChart:
    if isinstance(picture, Map):
        return MapChart(picture)
    return GridChart(picture) if isinstance(picture, Grid) else GanttChart(picture)
