"""A reader for the assignment files of Beasley's OR-Library: a size, then a square of costs."""

from rlgdm.files.numbers import Numbers, filled_lines, is_number, is_square, opening_widths
from rlgdm.problems.family import Format, Sign

from .data import MOST_A_SIDE, LinearAssignment


def _opens_with_a_size(text: str) -> bool:
    """A damaged file still has its size on a line of its own, above a row of costs."""
    first, second = opening_widths(text)
    return first == 1 and second > 1 and is_number(text.split(maxsplit=1)[0])


def _parse(text: str) -> LinearAssignment:
    numbers = Numbers(filled_lines(text))
    size = numbers.count("the number of agents", MOST_A_SIDE)
    costs = [numbers.each(f"agent A{row + 1}'s cost for T{{}}", size) for row in range(size)]
    numbers.finish()
    return LinearAssignment.from_arrays(costs=costs)


OR_LIBRARY = Format(
    "or-library-assign", {Sign.OPENING: _opens_with_a_size, Sign.COUNTS: is_square}, _parse
)
