"""A roster grid. A long or large one shrinks to fit, and then drops its small print."""

from collections import defaultdict

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rlgdm.files.views import Grid

from . import layout, style
from .sheet import LETTER, Box, Sheet, fill, short, sign, stamp, swatch, text_width, write

CELL = 24.0, 17.0  # in points, at full size
LARGEST = 1900.0, 1500.0  # of all the cells together
HEAD = 40.0
LEGIBLE = 4.0  # the smallest font worth drawing
LONGEST_SHIFT = 6  # characters
CORNERS = {"met": (0.82, 0.3), "unmet": (0.82, 0.3), "pinned": (0.16, 0.22), "changed": (0.17, 0.7)}
GAP_COLOURS = {"short": (style.ALARM_TINT, style.ALARM), "over": (style.WARM_TINT, style.WARM)}


def _key(grid: Grid) -> list[tuple[Artist, str]]:
    used = style.signs_in(grid)
    key = [
        (swatch(style.tint(number)), f"{shift.id}  {shift.about}")
        for number, shift in enumerate(grid.shifts)
    ]
    key += [(swatch(style.CLOSED), "Leave")] * ("leave" in used)
    key += [
        (sign("", colour), f"{glyph} {meaning}")
        for mark, (glyph, colour, meaning) in style.MARKS.items()
        if mark in used
    ]
    key += [(swatch(GAP_COLOURS[gap][0]), style.GAPS[gap]) for gap in GAP_COLOURS if gap in used]
    return key + [(sign("|", style.INK, markersize=10), "End of the frozen past")] * bool(
        grid.frozen
    )


class _Cells:
    """Gathers the cells that look alike, so that each look is drawn once."""

    def __init__(self, width: float, height: float) -> None:
        self._width, self.size = width, min(8.0, 0.62 * height)
        self._boxes: dict[str, list[Box]] = defaultdict(list)
        self._texts: dict[tuple[str, str, float], list[tuple[float, float]]] = defaultdict(list)

    def paint(self, day: int, row: float, colour: str) -> None:
        self._boxes[colour].append((day + 0.04, row + 0.06, day + 0.96, row + 0.94))

    def write(self, x: float, y: float, text: str, colour: str, scale: float = 1) -> None:
        self._texts[text, colour, scale].append((x, y))

    def draw(self, axes: Axes) -> None:
        for colour, boxes in self._boxes.items():
            fill(axes, boxes, colour, zorder=2)
        for (text, colour, scale), points in self._texts.items():
            size = min(self.size * scale, 0.9 * self._width / LETTER / max(len(text), 2))
            if size >= LEGIBLE or (scale < 1 and self._width > 2 * LEGIBLE):
                stamp(axes, text, points, size, colour)


def _duties(cells: _Cells, grid: Grid) -> None:
    names = [short(shift.id, LONGEST_SHIFT) for shift in grid.shifts]
    for row, line in enumerate(grid.lines.values()):
        for day, duty in enumerate(line):
            if duty.shift is not None:
                cells.paint(day, row, style.tint(duty.shift))
                cells.write(day + 0.5, row + 0.5, names[duty.shift], style.INK)
            elif duty.leave:
                cells.paint(day, row, style.CLOSED)
                cells.write(day + 0.5, row + 0.62, "leave", style.MUTED, 0.75)
            for mark in duty.marks:
                (x, y), (glyph, colour, _) = CORNERS[mark], style.MARKS[mark]
                cells.write(day + x, row + y, glyph, colour, 0.85)


def _cover(cells: _Cells, grid: Grid, first: float) -> None:
    for index, days in enumerate(grid.cover.values()):
        for day, each in enumerate(days):
            if each and each.gap:
                paint, ink = GAP_COLOURS["short" if each.gap < 0 else "over"]
                cells.paint(day, first + index, paint)
                cells.write(day + 0.5, first + index + 0.5, style.on_duty(each), ink)
            elif each:
                cells.write(day + 0.5, first + index + 0.5, str(each.present), style.MUTED)


def _calendar(
    axes: Axes, cells: _Cells, grid: Grid, cell: tuple[float, float], rows: float
) -> None:
    line, hair = 11 / cell[1], 0.3 / cell[0]
    weekends = [(d.number, 0, d.number + 1, rows) for d in grid.days if layout.is_weekend(d)]
    fill(axes, weekends, style.SHADE)
    free = 0.0  # where the last week's name ends
    for first, *rest in layout.weeks(grid.days):
        left, name = first.number, layout.day_name(first)
        fill(axes, [(left - hair, -3.2 * line, left + hair, rows)], style.FAINT, zorder=3)
        if left >= free and (len(rest) > 1 or len(grid.days) < 7):
            write(axes, left + 3 / cell[0], -2.7 * line, name, 8, weight="bold")
            free = left + (text_width(name, 8) + 10) / cell[0]
    for day in grid.days:
        cells.write(day.number + 0.5, -1.6 * line, layout.WEEKDAYS[day.weekday][:2], style.MUTED)
        cells.write(day.number + 0.5, -0.6 * line, str(layout.day_number(day)), style.INK)
    if grid.frozen:
        edge = grid.frozen - 3 * hair, -2 * line, grid.frozen + 3 * hair, rows
        fill(axes, [edge], style.INK, zorder=3)


def draw(grid: Grid, heading: tuple[str, str]) -> Figure:
    days, first_cover = len(grid.days), len(grid.lines) + 0.5
    rows = first_cover + len(grid.cover) if grid.cover else len(grid.lines)
    longest = max(len(short(shift.id, LONGEST_SHIFT)) for shift in grid.shifts)
    wide = max(CELL[0], longest * LETTER * 8 + 10)
    cell = min(wide, LARGEST[0] / days), min(CELL[1], LARGEST[1] / rows)
    cells = _Cells(*cell)
    names = [(row + 0.5, short(name)) for row, name in enumerate(grid.lines)]
    names += [(first_cover + i + 0.5, short(f"Cover {need}")) for i, need in enumerate(grid.cover)]
    left = max(text_width(name, cells.size) for _, name in names) + 8
    right, bottom = left + days * cell[0], HEAD + rows * cell[1]
    sheet = Sheet(heading, right, bottom, _key(grid))
    axes = sheet.axes((left, HEAD, right, bottom), (0, 0, days, rows))
    if cells.size >= LEGIBLE:
        for y, name in names:
            write(axes, -left / cell[0], y, name, cells.size)
        hair = 0.2 / cell[1]
        rules = [(-left / cell[0], y + 0.5 - hair, days, y + 0.5 + hair) for y, _ in names]
        fill(axes, rules, style.RULE, zorder=1.5, snap=False)
    _calendar(axes, cells, grid, cell, rows)
    _duties(cells, grid)
    _cover(cells, grid, first_cover)
    cells.draw(axes)
    return sheet.figure
