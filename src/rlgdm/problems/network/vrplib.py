"""A reader for capacitated VRP files in the VRPLIB format."""

import re
from typing import Any

import numpy as np

from rlgdm.errors import InputError
from rlgdm.files.numbers import Numbers, count, number
from rlgdm.problems.family import Format

from .data import MOST_CUSTOMERS, Network, numbered

Lines = list[tuple[int, list[str]]]

KEYS = {"TYPE", "DIMENSION", "CAPACITY", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT"}
SECTIONS = {"NODE_COORD_SECTION", "DEMAND_SECTION", "DEPOT_SECTION", "EDGE_WEIGHT_SECTION"}
HARMLESS = {"NAME", "COMMENT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE", "DISPLAY_DATA_SECTION"}
ROUNDING = {"EUC_2D": "nearest", "CEIL_2D": "up", "EXACT_2D": "none", "EXPLICIT": "none"}
TRIANGLES = {  # which cells the numbers fill, row by row
    "LOWER_ROW": (np.tril_indices, -1),
    "LOWER_DIAG_ROW": (np.tril_indices, 0),
    "UPPER_ROW": (np.triu_indices, 1),
    "UPPER_DIAG_ROW": (np.triu_indices, 0),
}


class _Parts(dict[str, Lines]):
    """Each keyword's or section's lines."""

    def __init__(self, text: str) -> None:
        name = ""
        for line, content in enumerate(text.upper().splitlines(), start=1):
            words = content.replace(":", " ").split()
            if words == ["EOF"]:
                break
            if words and (not name or re.match(r"(?!NAN\b|INF\b)[A-Z]", words[0])):
                name = words.pop(0)
                if name not in KEYS | SECTIONS | HARMLESS:
                    raise InputError(f"line {line}: {name:.40} is not a supported keyword")
                if name in self and name not in HARMLESS:
                    raise InputError(f"line {line}: {name} comes twice")
                self[name] = []
            if words:
                self[name].append((line, words))

    def lines(self, name: str) -> Lines:
        if not self.get(name):
            raise InputError(f"{name} is missing or empty; is the file cut short?")
        return self[name]

    def word(self, name: str) -> tuple[str, int]:
        (line, words), *rest = self.lines(name)
        if rest or len(words) > 1:
            raise InputError(f"line {line}: {name} must have one value")
        return words[0], line

    def choice(self, name: str, allowed: list[str]) -> str:
        word, line = self.word(name)
        if word not in allowed:
            raise InputError(f"line {line}: {name} must be {' or '.join(allowed)}, not {word:.40}")
        return word

    def table(self, name: str, nodes: int, width: int) -> list[list[float]]:
        """A section with a line for each node, put in the nodes' order."""
        rows = {}
        for line, words in self.lines(name):
            if len(words) != width + 1:
                raise InputError(f"line {line}: {name} needs {width + 1} numbers a line")
            node = count(words[0], line, "the node", nodes)
            if node in rows:
                raise InputError(f"line {line}: node {node} comes twice in {name}")
            rows[node] = [number(word, line, f"node {node}'s value") for word in words[1:]]
        if missing := set(range(1, nodes + 1)) - rows.keys():
            raise InputError(f"{name} lacks node {min(missing)}; is the file cut short?")
        return [rows[node] for node in sorted(rows)]


def _depots(parts: _Parts, nodes: int) -> list[int]:
    *listed, (last, _) = [(w, line) for line, words in parts.lines("DEPOT_SECTION") for w in words]
    if last != "-1":
        listed.append((last, parts["DEPOT_SECTION"][-1][0]))
    return sorted({count(word, line, "a depot", nodes) - 1 for word, line in listed})


def _matrix(parts: _Parts, nodes: int) -> Any:
    layout = parts.choice("EDGE_WEIGHT_FORMAT", ["FULL_MATRIX", *TRIANGLES])
    cells, offset = TRIANGLES.get(layout, (None, 0))
    total = nodes * (nodes + 1) // 2 - nodes * abs(offset) if cells else nodes**2
    numbers = Numbers(parts.lines("EDGE_WEIGHT_SECTION"))
    weights = numbers.each("edge weight {}", total)
    numbers.finish()
    if not cells:
        return np.reshape(weights, (nodes, nodes))
    matrix, (rows, columns) = np.zeros((nodes, nodes)), cells(nodes, offset)
    matrix[rows, columns] = matrix[columns, rows] = weights
    return matrix


def _parse(text: str) -> Network:
    parts = _Parts(text)
    if "TYPE" in parts:
        parts.choice("TYPE", ["CVRP", "ACVRP"])
    nodes = count(*parts.word("DIMENSION"), "DIMENSION", MOST_CUSTOMERS + 1)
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
            "distances": _matrix(parts, nodes)[order].tolist() if weights == "EXPLICIT" else None,
        }
    )


def _recognise(text: str) -> bool:
    return bool(re.match(r"\s*(NAME|COMMENT|TYPE|DIMENSION|CAPACITY)\b", text, re.IGNORECASE))


VRPLIB = Format("vrplib", _recognise, _parse)
