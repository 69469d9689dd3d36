"""A reader for the assignment files of Beasley's OR-Library: a size, then a square of costs."""

from rlgdm.files.numbers import Numbers, filled_lines, is_number, is_square, opening_widths
from rlgdm.problems.family import Format
from rlgdm.problems.network.formats import is_laid_out_as_a_network, prodhon_echelons
from rlgdm.problems.shop.formats import is_a_shop

from .data import MOST_A_SIDE, LinearAssignment


def _recognise(text: str) -> bool:
    if is_square(text):
        return not (is_a_shop(text) or is_laid_out_as_a_network(text))
    # A damaged file still has its size on a line of its own, above a row of costs.
    first, second = opening_widths(text)
    sized = first == 1 and second > 1 and is_number(text.split(maxsplit=1)[0])
    return sized and not (prodhon_echelons(text) or is_laid_out_as_a_network(text))


def _parse(text: str) -> LinearAssignment:
    numbers = Numbers(filled_lines(text))
    size = numbers.count("the number of agents", MOST_A_SIDE)
    costs = [numbers.each(f"agent A{row + 1}'s cost for T{{}}", size) for row in range(size)]
    numbers.finish()
    return LinearAssignment.from_arrays(costs=costs)


OR_LIBRARY = Format("or-library-assign", _recognise, _parse)
