"""The flexible job shop: which machine runs each operation, and when."""

from rlgdm.engine.state import Starter
from rlgdm.problems.family import Family

from .changes import changes
from .check import check, slots_of
from .data import Shop, ShopPlan
from .earliest import obstacles
from .formats import FORMATS
from .generate import example, plain_example
from .plan_sheets import plan_forms
from .rules import Rules
from .sheets import FORM
from .template import template
from .view import levels, view

# Breaks put cliffs in the cost, where short searches of 40 tasks can agree on a plan 9% too dear.
SMALL_PLAIN, SMALL_UNBROKEN, SMALL = 120, 60, 25  # tasks


def _is_small(shop: Shop) -> bool:
    breaks = any(each.calendar or each.closed for each in (*shop.machines, *shop.pools))
    most = SMALL_PLAIN if shop.is_plain else SMALL if breaks else SMALL_UNBROKEN
    return len(Rules(shop).tasks) <= most


def _prepare(shop: Shop, start: ShopPlan | None, elementary: bool) -> Starter:
    # Imported here, so that reading and checking do not wait for Numba.
    from .edits import EditState
    from .instance import Instance
    from .state import ShopState

    instance = Instance(Rules(shop))
    slots = None if start is None else slots_of(instance.rules, start)
    return lambda seat: (EditState if elementary else ShopState)(instance, slots, seat)


FAMILY = Family(
    Shop,
    ShopPlan,
    FORMATS,
    example,
    check,
    _prepare,
    FORM,
    plan_forms,
    obstacles=obstacles,
    finishing=lambda shop: 0.7,
    is_small=_is_small,
    examples=(example, plain_example),
    example_like=lambda shop: plain_example if shop.is_plain else example,
    view=view,
    levels=levels,
    changes=changes,
    template=template,
)
