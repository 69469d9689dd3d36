"""New multilevel problems, composed in plain Python and solved with the shipped model."""

from .choices import Assignment, Location
from .colouring import Colouring
from .graphs import graph_of
from .level import Each, Level
from .plans import Plan
from .sequences import Routing, Tour
from .stack import Stack
from .teaching import pretrain

__all__ = [
    "Assignment",
    "Colouring",
    "Each",
    "Level",
    "Location",
    "Plan",
    "Routing",
    "Stack",
    "Tour",
    "graph_of",
    "pretrain",
]
