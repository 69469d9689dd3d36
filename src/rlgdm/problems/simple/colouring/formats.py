"""A reader for DIMACS .col files."""

import re

from rlgdm.errors import InputError
from rlgdm.files.numbers import count, filled_lines, number
from rlgdm.problems.family import Format, Sign

from .data import MOST_EDGES, MOST_NODES, Colouring

_OPENING = re.compile(r"\s*(c\s|p\s+(edges?|col)\b|e\s+\d)", re.IGNORECASE)
_HEADER = re.compile(r"^[ \t]*p[ \t]+(edges?|col)[ \t]+\d", re.IGNORECASE | re.MULTILINE)
_TOO_MANY = f"a graph may have at most {MOST_EDGES:,} edges"


def _counts(line: int, words: list[str]) -> tuple[int, int]:
    if len(words) != 4 or words[0].lower() != "p" or not _HEADER.match(" ".join(words)):
        raise InputError(f"line {line}: expected 'p edge NODES EDGES' ({' '.join(words)!r:.40})")
    nodes = count(words[2], line, "the number of nodes", MOST_NODES)
    edges = number(words[3], line, "the number of edges")
    if not edges.is_integer() or edges < 0:
        raise InputError(f"line {line}: the number of edges must be a whole number from 0")
    if edges > 2 * MOST_EDGES:  # each may be listed twice
        raise InputError(f"line {line}: {_TOO_MANY}")
    return nodes, int(edges)


def _parse(text: str) -> Colouring:
    lines = [(line, words) for line, words in filled_lines(text) if words[0][0] not in "cC"]
    if not lines:
        raise InputError("the file ends before the line 'p edge NODES EDGES'; it is cut short")
    (top, header), *listed = lines
    nodes, declared = _counts(top, header)
    edges: dict[tuple[int, int], None] = {}
    for line, words in listed:
        if len(words) != 3 or words[0].lower() != "e":
            cut = "; the file is cut short" * (line == lines[-1][0] and len(words) < 3)
            raise InputError(f"line {line}: expected 'e NODE NODE' ({' '.join(words)!r:.40}){cut}")
        one, other = sorted(count(word, line, "a node", nodes) for word in words[1:])
        if one != other:  # no colouring satisfies a loop, and published results ignore them
            edges[one, other] = None
        if len(edges) > MOST_EDGES:
            raise InputError(f"line {line}: {_TOO_MANY}")
    if declared not in (len(listed), len(edges)):
        cause = "it is cut short, or " * (len(listed) < declared) + "that count is wrong"
        raise InputError(
            f"line {top} declares {declared:,} edges, but the file lists {len(listed):,}; {cause}"
        )
    return Colouring.from_dict({"nodes": list(range(1, nodes + 1)), "edges": list(edges)})


DIMACS = Format(
    "dimacs",
    {
        Sign.OPENING: lambda text: bool(_OPENING.match(text)),
        Sign.CONTENT: lambda text: bool(_HEADER.search(text)),
    },
    _parse,
)
