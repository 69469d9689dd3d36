"""A Matplotlib figure with a heading and a key, laid out in points. Nothing here uses pyplot."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from .style import INK, MUTED, printable

MARGIN, HEADING, KEY_ROW = 24.0, 66.0, 16.0
LEAST_WIDTH = 620.0  # room for the heading
LONGEST_NAME = 28  # characters
LETTER = 0.62  # a typical letter's width, over the font's size
# Where installed, they supply the scripts that Matplotlib's own font lacks.
FALLBACKS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS")

Box = tuple[float, float, float, float]  # left, top, right, bottom


@cache
def _families() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in FALLBACKS if name in installed)]


@contextmanager
def _missing_glyphs_allowed() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


class _QuietFigure(Figure):
    """A letter that no font has is drawn as a box, whoever draws the figure and whenever."""

    def draw(self, *args: Any, **options: Any) -> None:
        with _missing_glyphs_allowed():
            super().draw(*args, **options)

    def get_tightbbox(self, *args: Any, **options: Any) -> Any:
        with _missing_glyphs_allowed():
            return super().get_tightbbox(*args, **options)


def short(name: str, most: int = LONGEST_NAME) -> str:
    name = " ".join(printable(name).split())
    return name if len(name) <= most else f"{name[: most - 1]}…"


def text_width(text: str, size: float) -> float:
    return len(text) * LETTER * size


def write(on: Axes | Figure, x: float, y: float, text: str, size: float, **style: Any) -> None:
    style = {"color": INK, "va": "center", "family": _families()} | style
    on.text(x, y, printable(text), size=size, parse_math=False, usetex=False, **style)


def stamp(
    axes: Axes, text: str, points: Sequence[tuple[float, float]], size: float, colour: str = INK
) -> None:
    """The same text centred on many points, far quicker than writing it at each."""
    if not text.strip() or not points:
        return
    with _missing_glyphs_allowed():
        font = FontProperties(family=_families(), size=size)
        outline = TextPath((0, 0), printable(text).replace("$", r"\$"), prop=font)
        corners = np.asarray(outline.vertices)[np.asarray(outline.codes) != Path.CLOSEPOLY]
    middle = (corners[:, 0].min() + corners[:, 0].max()) / 2 if len(corners) else 0
    centred = outline.transformed(Affine2D().translate(-middle, -0.36 * size))
    stamps = PathCollection(
        [centred], [1], offsets=points, offset_transform=axes.transData, transform=Affine2D()
    )
    stamps.set(facecolor=colour, linewidth=0, zorder=4, clip_on=False, snap=False)
    axes.add_collection(stamps, autolim=False)


def fill(axes: Axes, boxes: Sequence[Box], colour: str, **style: Any) -> None:
    """Many rectangles as one path, which keeps an SVG file small."""
    if boxes:
        corners = np.array(boxes, float)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
        style = {"facecolor": colour, "linewidth": 0, "clip_on": False} | style
        axes.add_artist(PathPatch(Path.make_compound_path_from_polys(corners), **style))


def swatch(colour: str) -> Artist:
    return Patch(facecolor=colour, linewidth=0)


def sign(marker: Any, colour: str, **style: Any) -> Artist:
    return Line2D([], [], **{"marker": marker, "color": colour, "linestyle": ""} | style)


class Sheet:
    def __init__(
        self, heading: tuple[str, str], width: float, height: float, key: list[tuple[Artist, str]]
    ) -> None:
        """`width` and `height` are the picture's own. `heading` has a title and a line below."""
        labels = [short(label, 40) for _, label in key]
        self._width = max(width, LEAST_WIDTH, text_width(heading[1], 8.5)) + 2 * MARGIN
        widths = [text_width(label, 8) + 32 for label in labels] or [1]
        room = self._width - 2 * MARGIN
        columns = max(len(key) if sum(widths) < room else int(room // max(widths)), 1)
        self._height = HEADING + height + KEY_ROW * -(-len(key) // columns) + 1.5 * MARGIN
        self.figure: Figure = _QuietFigure((self._width / 72, self._height / 72), facecolor="white")
        self.figure.set_layout_engine("none")
        left = MARGIN / self._width
        write(self.figure, left, 1 - 27 / self._height, heading[0], 14, weight="bold")
        write(self.figure, left, 1 - 46 / self._height, heading[1], 9, color=MUTED)
        legend = self.figure.legend(
            [handle for handle, _ in key],
            ["-"] * len(key),  # Matplotlib would drop a label that starts with an underscore
            loc="lower left",
            bbox_to_anchor=(left, 0.7 * MARGIN / self._height),
            ncols=columns,
            frameon=False,
            borderaxespad=0,
            borderpad=0,
            columnspacing=1.4,
            prop={"family": _families(), "size": 8},
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=label, color=MUTED, parse_math=False, usetex=False)

    def axes(self, place: Box, limits: Box) -> Axes:
        """Bare axes. `place` is in points from the picture's top left corner."""
        left, top, right, bottom = place
        corner = (MARGIN + left) / self._width, 1 - (HEADING + bottom) / self._height
        size = (right - left) / self._width, (bottom - top) / self._height
        axes = self.figure.add_axes((*corner, *size))
        axes.set(xlim=limits[::2], ylim=limits[:0:-2])
        axes.set_axis_off()
        return axes
