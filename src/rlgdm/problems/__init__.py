"""The kinds of problem. A new one is a folder and a line here."""

from . import network, roster, shop
from .family import AnyFamily
from .simple import assignment, colouring, location, tour

FAMILIES: dict[str, AnyFamily] = {
    each.FAMILY.problem.kind: each.FAMILY
    for each in (network, roster, shop, location, colouring, assignment, tour)
}
