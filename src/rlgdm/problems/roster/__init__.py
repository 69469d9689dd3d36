"""Nurse rostering: who works which shift on which day."""

from rlgdm.engine.state import Starter
from rlgdm.problems.family import Family

from .check import check, lines_of
from .data import RosterPlan, Ward
from .formats import CURTOIS_QU, parse_roster
from .generate import example
from .shorthand import rules_of


def _prepare(ward: Ward, start: RosterPlan | None, elementary: bool) -> Starter:
    # Imported here, so that reading and checking do not wait for Numba.
    from .edits import EditState
    from .instance import Instance
    from .state import RosterState

    instance = Instance(rules_of(ward))
    lines = None if start is None else instance.mended(lines_of(ward, instance.rules, start))
    return lambda seat: (EditState if elementary else RosterState)(instance, lines, seat)


# No obstacles: the search finds the reasons, and the closest roster with them.
FAMILY = Family(
    Ward, RosterPlan, (CURTOIS_QU,), example, check, lambda _: [], _prepare, parse_roster
)
