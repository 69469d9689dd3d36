"""A Gantt chart."""

from collections import defaultdict

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rlgdm.files.views import Gantt, Span

from . import style
from .layout import time_ticks
from .sheet import Box, Sheet, fill, short, sign, stamp, swatch, text_width, write

WIDTHS = 820.0, 1500.0  # in points, for few and for many bars on a lane
LANE, TALLEST, HEAD = 32.0, 1500.0, 28.0
LEGIBLE = 4.0  # the smallest font worth drawing


def _key(gantt: Gantt) -> list[tuple[Artist, str]]:
    entries = [
        (swatch(style.tint(0)), "Operation, coloured by job", True),
        (sign("_", style.ALARM, markersize=14, mew=2.5), "Of a late job", style.has_late(gantt)),
        (swatch(style.MUTED), "Setup", any(lane.setups for lane in gantt.lanes)),
        (swatch(style.CLOSED), "Closed", any(lane.closed for lane in gantt.lanes)),
        (sign("|", style.INK, markersize=10, mew=1.5), "Now", gantt.now is not None),
    ]
    return [(handle, label) for handle, label, used in entries if used]


def _band(spans: list[list[Span]], top: float, bottom: float) -> list[Box]:
    """From each lane's spans."""
    return [
        (start, row + top, end, row + bottom)
        for row, lane in enumerate(spans)
        for start, end in lane
    ]


def _bars(axes: Axes, gantt: Gantt, point: float, size: float) -> None:
    """`point` is the time that one point stands for."""
    boxes, late, labels = defaultdict(list), [], defaultdict(list)
    names = [short(job.id) for job in gantt.jobs]
    for row, lane in enumerate(gantt.lanes):
        for job, start, end, _, (left, right) in lane.bars:
            # A sliver of white parts neighbours, and the shortest bar is still seen.
            end = max(end - min(0.6 * point, (end - start) / 5), start + 0.3 * point)
            boxes[style.tint(job)].append((start, row + 0.14, end, row + 0.86))
            if gantt.jobs[job].late:
                late.append((start, row + 0.76, end, row + 0.86))
            if size >= LEGIBLE and (right - left) / point > text_width(names[job], size) + 1:
                labels[names[job]].append(((left + right) / 2, row + 0.48))
    for colour, each in boxes.items():
        fill(axes, each, colour, zorder=2, snap=False)
    fill(axes, late, style.ALARM, zorder=2.5, snap=False)
    for name, points in labels.items():
        stamp(axes, name, points, size)


def draw(gantt: Gantt, heading: tuple[str, str]) -> Figure:
    lanes, (start, end) = gantt.lanes, gantt.span
    width = min(max(WIDTHS[0], 12 * max(len(lane.bars) for lane in lanes)), WIDTHS[1])
    pitch = min(LANE if len(lanes) < 12 else 0.7 * LANE, TALLEST / len(lanes))
    point = (end - start) / width
    size, names = min(8.5, 0.7 * pitch), [short(lane.name) for lane in lanes]
    left = max(text_width(name, size) for name in [*names, style.axis_name(gantt)]) + 40
    right, bottom = left + width, HEAD + pitch * len(lanes)
    sheet = Sheet(heading, right + 10, bottom, _key(gantt))
    axes = sheet.axes((left, HEAD, right, bottom), (start, 0, end, len(lanes)))
    margin, above = start - left * point, -5 / pitch
    write(axes, margin, above, style.axis_name(gantt), 8, color=style.MUTED, va="bottom")
    for row, lane in enumerate(lanes if size >= LEGIBLE else []):
        write(axes, margin, row + 0.5, names[row], size)
        if lane.load is not None:
            load = f"{lane.load:.0%}"
            write(axes, start - 6 * point, row + 0.5, load, size - 1, color=style.MUTED, ha="right")
    if lanes[0].load is not None:
        write(
            axes, start - 6 * point, above, "Busy", 7.5, color=style.MUTED, ha="right", va="bottom"
        )
    ticks = time_ticks(gantt, int(width / 65))
    for at, text in ticks:
        write(axes, at + 3 * point, above, text, 7.5, color=style.MUTED, va="bottom")
    lines = {"colors": style.RULE, "linewidths": 0.6, "zorder": 1, "clip_on": False}
    axes.vlines([tick.at for tick in ticks], -HEAD / pitch, len(lanes), **lines)  # type: ignore[arg-type]
    axes.hlines(range(len(lanes) + 1), margin, end, **lines)  # type: ignore[arg-type]
    _bars(axes, gantt, point, min(7.0, 0.5 * pitch))
    fill(
        axes, _band([lane.setups for lane in lanes], 0.38, 0.62), style.MUTED, zorder=2, snap=False
    )
    # Over the bars, so that work that pauses is seen to.
    closed = _band([lane.closed for lane in lanes], 0, 1)
    fill(axes, closed, style.CLOSED, alpha=style.VEIL, zorder=3, snap=False)
    if gantt.now is not None:
        axes.axvline(gantt.now, color=style.INK, linewidth=1.5, zorder=5, clip_on=False)
    return sheet.figure
