"""Files of keywords and sections, in the layout that TSPLIB and VRPLIB share."""

import re
from collections.abc import Collection

import numpy as np

from rlgdm.arrays import Floats
from rlgdm.errors import InputError

from .numbers import Numbers, count, number

Lines = list[tuple[int, list[str]]]

TOUR_TYPES = ("TSP", "ATSP", "TOUR", "HCP", "SOP")  # TSPLIB's, but for CVRP
KEYS = {"TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT"}
SECTIONS = {"NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION"}
HARMLESS = {"NAME", "COMMENT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE", "DISPLAY_DATA_SECTION"}
ROUNDING = {"EUC_2D": "nearest", "CEIL_2D": "up", "EXACT_2D": "none", "EXPLICIT": "none"}
TRIANGLES = {  # which cells the numbers fill, row by row: by columns is the mirror by rows
    "LOWER_ROW": (np.tril_indices, -1),
    "LOWER_DIAG_ROW": (np.tril_indices, 0),
    "UPPER_ROW": (np.triu_indices, 1),
    "UPPER_DIAG_ROW": (np.triu_indices, 0),
    "UPPER_COL": (np.tril_indices, -1),
    "UPPER_DIAG_COL": (np.tril_indices, 0),
    "LOWER_COL": (np.triu_indices, 1),
    "LOWER_DIAG_COL": (np.triu_indices, 0),
}

_OPENING = re.compile(r"\s*(NAME|COMMENT|TYPE|DIMENSION|CAPACITY|EDGE_WEIGHT_TYPE)\b", re.I)


def find_keyword(text: str, pattern: str) -> re.Match[str] | None:
    """The first match that begins a line, whichever way lines end."""
    return re.search(rf"(?:^|[\r\n])[^\S\r\n]*(?:{pattern})\b", text, re.I)


def declared_type(text: str) -> str | None:
    """The file's TYPE, or what its keywords imply. None for a file in another layout."""
    if not _OPENING.match(text):
        return None
    if found := find_keyword(text, r"TYPE\b[\s:]*(\w+)"):
        return found[1].upper()
    return "CVRP" if find_keyword(text, "CAPACITY|DEMAND_SECTION|DEPOT_SECTION") else "TSP"


class Parts(dict[str, Lines]):
    """Each keyword's or section's lines. `own` are the format's keywords beside the shared ones."""

    def __init__(self, text: str, own: Collection[str], most_nodes: int) -> None:
        name, self._most_nodes = "", most_nodes
        for line, content in enumerate(text.upper().splitlines(), start=1):
            words = content.replace(":", " ").split()
            if words == ["EOF"]:
                break
            if words and (not name or re.match(r"(?!NAN\b|INF\b)[A-Z]", words[0])):
                name = words.pop(0)
                if name not in KEYS | SECTIONS | HARMLESS and name not in own:
                    raise InputError(f"line {line}: {name:.40} is not a supported keyword")
                if name in self and name not in HARMLESS:
                    raise InputError(f"line {line}: {name} comes twice")
                self[name] = []
            if words:
                self[name].append((line, words))
                if name == "DIMENSION":
                    self.dimension()  # so that a huge file is refused before it is parsed

    def dimension(self) -> int:
        return count(*self.word("DIMENSION"), "DIMENSION", self._most_nodes)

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

    def matrix(self, nodes: int) -> Floats:
        layout = self.choice("EDGE_WEIGHT_FORMAT", ["FULL_MATRIX", *TRIANGLES])
        cells, offset = TRIANGLES.get(layout, (None, 0))
        total = nodes * (nodes + 1) // 2 - nodes * abs(offset) if cells else nodes**2
        numbers = Numbers(self.lines("EDGE_WEIGHT_SECTION"))
        weights = numbers.each("edge weight {}", total)
        numbers.finish()
        if not cells:
            return np.reshape(weights, (nodes, nodes))
        matrix, (rows, columns) = np.zeros((nodes, nodes)), cells(nodes, offset)
        matrix[rows, columns] = matrix[columns, rows] = weights
        return matrix
