"""A solver for problems whose decisions come in levels."""

from .api import check, compare, evaluate, example, solve, template
from .comparison import Comparison
from .engine.result import Status, Verdict
from .engine.search import Progress
from .errors import InputError
from .model.model import Model
from .problems.network.data import Customer, Depot, Echelon, Network, Period, Vehicle
from .problems.network.plan import NetworkPlan, Route
from .problems.reading import read, read_plan
from .problems.roster.data import RosterPlan, Ward
from .problems.shop.data import Shop, ShopPlan
from .problems.simple.assignment.data import AssignmentPlan, LinearAssignment
from .problems.simple.colouring.data import Colouring, ColouringPlan
from .problems.simple.location.data import FacilityLocation, LocationPlan
from .problems.simple.tour.data import TourPlan, TravellingSalesman
from .results import Result

__all__ = [
    "AssignmentPlan",
    "Colouring",
    "ColouringPlan",
    "Comparison",
    "Customer",
    "Depot",
    "Echelon",
    "FacilityLocation",
    "InputError",
    "LinearAssignment",
    "LocationPlan",
    "Model",
    "Network",
    "NetworkPlan",
    "Period",
    "Progress",
    "Result",
    "RosterPlan",
    "Route",
    "Shop",
    "ShopPlan",
    "Status",
    "TourPlan",
    "TravellingSalesman",
    "Vehicle",
    "Verdict",
    "Ward",
    "check",
    "compare",
    "evaluate",
    "example",
    "read",
    "read_plan",
    "solve",
    "template",
]
