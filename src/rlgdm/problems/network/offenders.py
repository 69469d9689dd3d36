"""Which stops a repair takes off their routes."""

import numpy as np

from rlgdm.arrays import Flags

from .instance import Instance
from .kernels.layout import UNSERVED, Links, Routes
from .kernels.ledger import OPEN, Ledger
from .numbering import Tour


def within_capacity(instance: Instance, links: Links) -> Links:
    """Of a plain network: each route as far as it and its site have room."""
    layout, kept = instance.layout, []
    room = layout.site_capacity.copy()
    for site, stops, _ in instance.unlink(links):
        loads = np.cumsum(layout.demand[stops])
        count = int(loads.searchsorted(min(layout.vehicle_capacity, room[site]), "right"))
        room[site] -= loads[count - 1] if count else 0
        kept.append(Tour(site, stops[:count]))
    return instance.link(kept)


def at_fault(ledger: Ledger, routes: Routes) -> Flags:
    """The stops of the routes that break a rule, or share in passing a limit."""
    tallies = ledger.tallies
    over = ledger.accounts["used"] > ledger.accounts["limit"]
    bases = ledger.stops[tallies["base"].clip(min=ledger.visits)]
    faulty = (tallies["late"] + tallies["overload"] + tallies["faults"]) > 0
    faulty |= over[ledger.vehicles["fleet"][routes.vehicle] + bases["period"]]
    faulty |= over[OPEN + tallies["lane"] // ledger.periods]
    faulty |= over[bases["account"][:, None] + np.arange(ledger.cargo.shape[1])].any(1)
    route = routes.route[: len(ledger.stops)]
    return np.asarray(faulty[route] & (route != UNSERVED))
