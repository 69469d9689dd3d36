"""The kinds of problem. A new one is a folder and a line here."""

from . import network, roster
from .family import AnyFamily
from .simple import assignment, colouring, location, tour

FAMILIES: dict[str, AnyFamily] = {
    family.problem.kind: family
    for family in (each.FAMILY for each in (network, roster, location, colouring, assignment, tour))
}
