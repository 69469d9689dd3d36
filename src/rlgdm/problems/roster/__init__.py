"""Nurse rostering: who works which shift on which day."""

from rlgdm.engine.state import Starter
from rlgdm.problems.family import Family

from .changes import changes
from .check import check, lines_of
from .data import RosterPlan, Ward
from .formats import CURTOIS_QU, parse_roster
from .generate import example
from .plan_sheets import plan_forms
from .sheets import FORM
from .shorthand import rules_of
from .template import template
from .view import levels, view

SMALL_CELLS = 600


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
    Ward,
    RosterPlan,
    (CURTOIS_QU,),
    example,
    check,
    _prepare,
    FORM,
    plan_forms,
    parse_roster,
    is_small=lambda ward: len(ward.staff) * ward.days <= SMALL_CELLS,
    view=view,
    levels=levels,
    changes=changes,
    template=template,
)
