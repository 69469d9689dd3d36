"""The kinds of problem. A new one is a folder and a line here."""

from rlgdm.errors import InputError

from . import network, roster, shop
from .family import AnyFamily
from .simple import assignment, colouring, location, tour

FAMILIES: dict[str, AnyFamily] = {
    each.FAMILY.problem.kind: each.FAMILY
    for each in (network, roster, shop, location, colouring, assignment, tour)
}


def family_named(kind: object) -> AnyFamily:
    if not isinstance(kind, str) or kind.strip().lower() not in FAMILIES:
        raise InputError(f"the kind of problem must be {' or '.join(FAMILIES)} (found {kind!r})")
    return FAMILIES[kind.strip().lower()]
