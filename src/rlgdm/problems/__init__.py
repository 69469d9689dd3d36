"""The kinds of problem. A new one is a folder and a line here."""

from . import network
from .family import AnyFamily
from .simple import assignment, colouring, location

FAMILIES: dict[str, AnyFamily] = {
    family.problem.kind: family
    for family in (network.FAMILY, location.FAMILY, colouring.FAMILY, assignment.FAMILY)
}
