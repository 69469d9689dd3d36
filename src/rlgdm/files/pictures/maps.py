"""A route map, with a panel for each period."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from rlgdm.files.views import Map
from rlgdm.files.wording import money

from . import style
from .layout import MapLayout
from .sheet import Sheet, fill, short, sign, write

MOST_PANELS = 6
POINT = 0.72  # for each unit of the layout's page
CAPTION = 20.0


def _line_style(layer: int) -> Any:
    return (0, style.dashes(layer)) if style.dashes(layer) else "solid"


def _key(chart: Map, layout: MapLayout) -> list[tuple[Artist, str]]:
    key = [
        (sign(style.depot_corners(layer), style.INK, markersize=8), name)
        for layer, name in enumerate(style.layer_names(chart))
    ]
    if not all(chart.places[row].open for row in layout.depots):
        key.append((sign("s", style.FAINT, markerfacecolor="white"), "Not opened"))
    key.append((sign("o", style.COLOURS[0], linestyle="-", markersize=4), layout.key))
    key += [
        (sign("", style.INK, linestyle=_line_style(layer)), f"Route from {name}")
        for layer, name in enumerate(chart.layers[1:], 1)
    ]
    return key + [(sign("X", style.ALARM), "Not served")] * any(chart.missed)


def _routes(axes: Axes, chart: Map, layout: MapLayout, period: int) -> None:
    points, batches = layout.points, dict[tuple[int, str], list[list[int]]]()
    for tour, colour in zip(chart.tours, layout.colours, strict=True):
        if tour.period == period:
            batches.setdefault((tour.layer, colour), []).append(tour.places)
    for (layer, colour), tours in sorted(batches.items()):
        look: dict[str, Any] = {"colors": colour, "linewidths": layout.line * POINT, "zorder": 2}
        if layer:
            look |= {"linewidths": 1.5, "linestyles": [_line_style(layer)], "zorder": 3}
            lines = [points[places + places[:1] * (len(places) > 2)] for places in tours]
        else:
            stems = [points[[places[1], places[0], places[-1]]] for places in tours]
            axes.add_collection(LineCollection(stems, alpha=style.STEM, **look), autolim=False)
            lines = [points[places[1:]] for places in tours]
            _dots(axes, np.concatenate(lines), "o", layout.dot, colour, zorder=2.5)
        axes.add_collection(LineCollection(lines, **look), autolim=False)


def _dots(axes: Axes, points: Any, marker: Any, size: float, colour: str, **look: Any) -> None:
    look = {"markersize": size * POINT, "markeredgewidth": 0, "color": colour, **look}
    axes.plot(*points.T, linestyle="", marker=marker, scalex=False, scaley=False, **look)


def _places(axes: Axes, chart: Map, layout: MapLayout, period: int) -> None:
    points, places = layout.points, chart.places
    visited = {row for tour in chart.tours if tour.period == period for row in tour.places}
    idle = [row for row, place in enumerate(places) if place.layer is None and row not in visited]
    _dots(axes, points[idle], "o", layout.dot, style.FAINT, zorder=1)
    _dots(axes, points[chart.missed[period]], "X", layout.dot + 5, style.ALARM, zorder=4)
    depots = layout.depots
    for is_open, face, edge in (False, "white", style.FAINT), (True, style.INK, "white"):
        for layer in range(len(chart.layers)):
            rows = [r for r in depots if (places[r].layer, places[r].open) == (layer, is_open)]
            corners = style.depot_corners(layer)
            size = 2 * layout.depot * float(np.abs(corners).max())
            edges = {"markeredgecolor": edge, "markeredgewidth": 1}
            _dots(axes, points[rows], corners, size, face, zorder=5, **edges)
    halo = [withStroke(linewidth=2.5, foreground="white")]
    for row, drop in layout.named.items():
        (x, y), place = points[row], places[row]
        look = {"weight": "bold"} if place.open else {"color": style.MUTED}
        write(
            axes, x, y + drop, short(place.id), 8, ha="center", path_effects=halo, zorder=6, **look
        )


def _frame(axes: Axes, chart: Map, layout: MapLayout) -> None:
    page = [(0, 0, layout.width, layout.height)]
    fill(axes, page, "none", edgecolor=style.RULE, linewidth=0.8)
    foot = layout.height - 14
    if chart.ground == "sketch":
        write(axes, 14, foot, style.SKETCH_NOTE, 8, color=style.MUTED)
    else:
        end, text = 14 + layout.ruler_length, money(layout.ruler) + layout.ruler_unit
        fill(axes, [(14, foot - 0.7, end, foot + 0.7)], style.MUTED)
        write(axes, end + 6, foot, text, 8, color=style.MUTED)


def draw(chart: Map, heading: tuple[str, str]) -> Figure:
    layout, panels = MapLayout(chart), min(len(chart.periods), MOST_PANELS)
    if panels < len(chart.periods):
        heading = heading[0], f"{heading[1]} · The first {panels} of {len(chart.periods)} periods"
    columns, caption = min(panels, 2), CAPTION * (panels > 1)
    width, height = (side * POINT * 0.75 ** (columns - 1) for side in (layout.width, layout.height))
    across, down = width + 10, height + caption + 10
    size = across * columns - 10, down * -(-panels // columns) - 10
    sheet = Sheet(heading, *size, _key(chart, layout))
    for period in range(panels):
        left, top = across * (period % columns), down * (period // columns) + caption
        page = 0, 0, layout.width, layout.height
        axes = sheet.axes((left, top, left + width, top + height), page)
        axes.set_aspect("equal")
        if caption:
            write(axes, 0, -6, short(chart.periods[period]), 10, weight="bold", va="bottom")
        _frame(axes, chart, layout)
        _routes(axes, chart, layout, period)
        _places(axes, chart, layout, period)
    return sheet.figure
