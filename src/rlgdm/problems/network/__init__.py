"""Location-routing: which depots to open, and the routes from them. With one depot, a VRP."""

from rlgdm.engine.state import Starter
from rlgdm.problems.family import Family, Maker

from .changes import changes
from .check import check
from .data import MOST_TABLED, Network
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

SMALL_STOPS = 70


def _prepare(network: Network, start: NetworkPlan | None, elementary: bool) -> Starter:
    # Imported here, so that reading and checking do not wait for Numba.
    from .edits import EditState
    from .instance import Instance
    from .state import NetworkState

    instance = Instance(network, start)
    return lambda seat: (EditState if elementary else NetworkState)(instance, seat)


EXAMPLES: dict[tuple[bool, bool], Maker[Network]] = {  # by whether it is plain, and tabled
    (True, True): example,
    (False, True): layered_example,
    (True, False): lambda _, seed: example(MOST_TABLED, seed),
    (False, False): lambda _, seed: layered_example(MOST_TABLED, seed),
}
FAMILY = Family(
    Network,
    NetworkPlan,
    (PRODHON, SCHNEIDER, PRODHON_2E, NGUYEN, CONTARDO, VRPLIB, SOLOMON),
    example,
    check,
    _prepare,
    FORM,
    plan_forms,
    parse_geojson,
    finishing=lambda network: 1.0 if len(network.periods) > 1 else 0.1,
    obstacles=obstacles,
    is_small=lambda network: len(network.places) * len(network.period_weights) <= SMALL_STOPS,
    examples=tuple(EXAMPLES.values()),
    example_like=lambda network: EXAMPLES[network.is_plain, network.is_tabled],
    view=view,
    levels=levels,
    changes=changes,
    template=template,
    geojson=geojson,
)
