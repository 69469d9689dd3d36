"""Readers for TSPLIB's problems and tours."""

from typing import cast

import numpy as np

from rlgdm.errors import InputError
from rlgdm.files.keywords import ROUNDING, TOUR_TYPES, Parts, declared_type, find_keyword
from rlgdm.files.numbers import count
from rlgdm.problems.family import Format, Sign
from rlgdm.problems.network.data import Rounding

from .data import MOST_CITIES, MOST_IN_A_MATRIX, Metric, TourPlan, TravellingSalesman

METRICS: dict[str, Metric] = {
    **dict.fromkeys([*ROUNDING, "EUC_3D"], "euclidean"),
    **dict.fromkeys(["MAN_2D", "MAN_3D"], "manhattan"),
    **dict.fromkeys(["MAX_2D", "MAX_3D"], "maximum"),
    "ATT": "tsplib-att",
    "GEO": "tsplib-geo",
}
ROUNDINGS = ROUNDING | {"ATT": "up", "GEO": "none"}  # the others round to the nearest
REFUSED = {
    "TOUR_SECTION": "this is a plan, not a problem",
    "FIXED_EDGES_SECTION": "FIXED_EDGES_SECTION forces edges into the tour, which is not supported",
}


def _parse(text: str) -> TravellingSalesman:
    if (declared := declared_type(text)) not in (None, "TSP", "ATSP", "TOUR"):
        raise InputError(f"TYPE must be TSP or ATSP, not {declared:.40}")
    parts = Parts(text, REFUSED, MOST_CITIES)
    for name, cause in REFUSED.items():
        if name in parts:
            raise InputError(cause)
    cities, weights = parts.dimension(), parts.choice("EDGE_WEIGHT_TYPE", list(METRICS))
    if weights == "EXPLICIT":
        count(*parts.word("DIMENSION"), "the DIMENSION of a matrix", MOST_IN_A_MATRIX)
        distances = parts.matrix(cities)
        np.fill_diagonal(distances, 0)  # files hold any filler there
        return TravellingSalesman.from_arrays(distances=distances)
    if "EDGE_WEIGHT_SECTION" in parts:
        raise InputError(f"EDGE_WEIGHT_SECTION needs the EDGE_WEIGHT_TYPE EXPLICIT, not {weights}")
    return TravellingSalesman.from_arrays(
        points=parts.table("NODE_COORD_SECTION", cities, 3 if weights.endswith("3D") else 2),
        metric=METRICS[weights],
        rounding=cast(Rounding, ROUNDINGS.get(weights, "nearest")),
    )


def parse_tour(text: str, problem: TravellingSalesman) -> TourPlan | None:
    """The file numbers the cities from 1, in the problem's order."""
    if not find_keyword(text, "TOUR_SECTION"):
        if declared_type(text) is None:
            return None
        raise InputError("TOUR_SECTION is missing; is this a problem, or a tour that is cut short?")
    parts, cities = Parts(text, {"TOUR_SECTION"}, MOST_CITIES), problem.cities
    if "DIMENSION" in parts and parts.dimension() != len(cities):
        raise InputError(f"a tour of {parts.dimension():,} cities, not {len(cities):,}")
    listed = [(word, line) for line, words in parts.lines("TOUR_SECTION") for word in words]
    end = next((place for place, (word, _) in enumerate(listed) if word == "-1"), len(listed))
    if end == len(listed) < len(cities):
        raise InputError("TOUR_SECTION does not end with -1; is the file cut short?")
    for word, line in listed[end:]:
        if word != "-1":
            raise InputError(f"line {line}: a second tour begins; a plan holds one")
    numbers = (count(word, line, "a city", len(cities)) for word, line in listed[:end])
    return TourPlan(tour=[cities[number - 1].id for number in numbers])


def _recognise(text: str) -> bool:
    return declared_type(text) in TOUR_TYPES


TSPLIB = Format("tsplib", {Sign.CONTENT: _recognise}, _parse)
