"""A reader for capacitated VRP files in the VRPLIB format."""

from typing import Any

import numpy as np

from rlgdm.errors import InputError
from rlgdm.files.keywords import ROUNDING, TOUR_TYPES, Parts, declared_type
from rlgdm.files.numbers import count, number
from rlgdm.problems.family import Format, Sign

from .data import MOST_CUSTOMERS, Network, numbered

KEYWORDS = {"CAPACITY", "DEMAND_SECTION", "DEPOT_SECTION"}


def _depots(parts: Parts, nodes: int) -> list[int]:
    *listed, (last, _) = [(w, line) for line, words in parts.lines("DEPOT_SECTION") for w in words]
    if last != "-1":
        listed.append((last, parts["DEPOT_SECTION"][-1][0]))
    return sorted({count(word, line, "a depot", nodes) - 1 for word, line in listed})


def _parse(text: str) -> Network:
    parts = Parts(text, KEYWORDS, MOST_CUSTOMERS + 1)
    if "TYPE" in parts:
        parts.choice("TYPE", ["CVRP", "ACVRP"])
    nodes = parts.dimension()
    weights = parts.choice("EDGE_WEIGHT_TYPE", list(ROUNDING))
    points = np.full((nodes, 2), None)
    if weights != "EXPLICIT":
        points = np.array(parts.table("NODE_COORD_SECTION", nodes, 2))
    demand = np.array(parts.table("DEMAND_SECTION", nodes, 1))[:, 0]
    depots = _depots(parts, nodes)
    if demand[depots].any():
        raise InputError("DEMAND_SECTION gives a depot a demand")
    customers = sorted(set(range(nodes)) - set(depots))
    order = np.ix_(depots + customers, depots + customers)

    def located(kind: str, rows: list[int], **columns: Any) -> list[dict[str, Any]]:
        return numbered(kind, len(rows), {"x": points[rows, 0], "y": points[rows, 1], **columns})

    return Network.from_dict(
        {
            "depots": located("depot", depots),
            "customers": located("customer", customers, demand=demand[customers]),
            "vehicle": {"capacity": number(*parts.word("CAPACITY"), "CAPACITY")},
            "rounding": ROUNDING[weights],
            "distances": parts.matrix(nodes)[order].tolist() if weights == "EXPLICIT" else None,
        }
    )


def _recognise(text: str) -> bool:
    return declared_type(text) not in (None, *TOUR_TYPES)


VRPLIB = Format("vrplib", {Sign.CONTENT: _recognise}, _parse)
