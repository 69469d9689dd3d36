"""Location-routing: which depots to open, and the routes from them. With one depot, a VRP."""

from rlgdm.engine.state import Starter
from rlgdm.problems.family import Family

from .changes import changes
from .check import check
from .data import Network
from .formats import PRODHON, SCHNEIDER
from .generate import example, layered_example
from .geojson import geojson, parse_geojson
from .obstacles import obstacles
from .plan import NetworkPlan
from .plan_sheets import plan_forms
from .sheets import FORM
from .solomon import SOLOMON
from .template import template
from .two_echelons import CONTARDO, NGUYEN, PRODHON_2E
from .view import levels, view
from .vrplib import VRPLIB


def _prepare(network: Network, start: NetworkPlan | None, elementary: bool) -> Starter:
    # Imported here, so that reading and checking do not wait for Numba.
    from .edits import EditState
    from .instance import Instance
    from .state import NetworkState

    instance = Instance(network, start)
    return lambda seat: (EditState if elementary else NetworkState)(instance, seat)


FAMILY = Family(
    Network,
    NetworkPlan,
    (PRODHON, SCHNEIDER, PRODHON_2E, NGUYEN, CONTARDO, VRPLIB, SOLOMON),
    example,
    check,
    obstacles,
    _prepare,
    FORM,
    plan_forms,
    parse_geojson,
    # Periods share the tables of legs, which are most of the set-up.
    finishing=lambda network: 1.0 if len(network.periods) > 1 else 0.1,
    example_like=lambda network: example if network.is_plain else layered_example,
    view=view,
    levels=levels,
    changes=changes,
    template=template,
    geojson=geojson,
)
