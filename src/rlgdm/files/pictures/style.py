"""The colours, signs and words that the report and the pictures share."""

import re

from rlgdm.files.views import Gantt, Grid, Map, Mark, Staffing

INK, MUTED, FAINT, RULE, SHADE = "#1c2430", "#5b6675", "#a3acb9", "#dde2e9", "#eef1f5"
ALARM, GOOD, WARM = "#c0262d", "#1a7446", "#8a5a00"
ALARM_TINT, WARM_TINT, CLOSED = "#fbe3e3", "#fdf0cf", "#e2e6ec"
# No red, which is kept for what is wrong.
COLOURS = (
    *("#2f6fc0", "#e08a1e", "#2c9a6a", "#8a5cc2", "#1ba3b8"),
    *("#cf5fa3", "#8a9a22", "#96613a", "#4a4fa8", "#5f7f8f"),
)


def _tint(colour: str, strength: float) -> str:
    parts = bytes.fromhex(colour[1:])
    return "#" + bytes(round(255 - strength * (255 - part)) for part in parts).hex()


# Pale enough to write on.
TINTS = tuple(_tint(colour, strength) for strength in (0.36, 0.6) for colour in COLOURS)

# Each is a sign and a colour, so that nothing depends on colour alone.
MARKS: dict[Mark, tuple[str, str, str]] = {
    "met": ("✓", GOOD, "Request met"),
    "unmet": ("✗", ALARM, "Request not met"),
    "pinned": ("▪", INK, "Pinned"),
    "changed": ("Δ", INK, "Changed since it was published"),
}
GAPS = {"short": "Short: on duty / wanted", "over": "Over: on duty / wanted"}
DASHES = ((), (4, 2), (1, 2))  # of the upper echelons' routes, in line widths
STEM = 0.35  # the opacity of a route's legs to and from its depot, which would hide the rest
VEIL = 0.75  # the opacity of closed hours
SKETCH_NOTE = "The problem has no coordinates, so places are laid out from its distances."

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Without the characters that XML forbids."""
    return _UNPRINTABLE.sub("\ufffd", text)


def tint(number: int) -> str:
    return TINTS[number % len(TINTS)]


def dashes(layer: int) -> tuple[int, ...]:
    return DASHES[(layer - 1) % len(DASHES)] if layer else ()


def depot_corners(layer: int) -> list[tuple[float, float]]:
    """A shape for each echelon, about two units across, with y upwards."""
    shapes = (
        [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
        [(0.0, -1.4), (1.4, 0.0), (0.0, 1.4), (-1.4, 0.0)],
        [(-1.4, -1.0), (1.4, -1.0), (0.0, 1.5)],
    )
    corners = shapes[layer % len(shapes)]
    return [*corners, corners[0]]


def layer_names(chart: Map) -> list[str]:
    return [f"Open: {name}" for name in chart.layers] if chart.layers[1:] else ["Open depot"]


def signs_in(grid: Grid) -> set[str]:
    """What its key must explain."""
    duties = {duty for line in grid.lines.values() for duty in line}
    gaps = {day.gap for row in grid.cover.values() for day in row if day}
    return {
        *(mark for duty in duties for mark in duty.marks),
        *("leave" for duty in duties if duty.leave),
        *("short" if gap < 0 else "over" for gap in gaps if gap),
    }


def on_duty(day: Staffing) -> str:
    return f"{day.present}/{day.present - day.gap}" if day.gap else str(day.present)


def axis_name(gantt: Gantt) -> str:
    return "" if gantt.origin else gantt.unit.capitalize()


def has_late(gantt: Gantt) -> bool:
    return any(job.late for job in gantt.jobs)
