"""A colouring problem and its plan, in the user's own ids."""

from collections import defaultdict
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from rlgdm.problems.family import Problem
from rlgdm.records import Id, Record, require_unique

# The set-up and the check run on the clock and cannot be cut short.
MOST_NODES, MOST_EDGES = 5_000, 500_000


class Colouring(Problem):
    kind: ClassVar[str] = "colouring"

    nodes: Annotated[list[Id], Field(min_length=1, max_length=MOST_NODES)]
    edges: Annotated[list[tuple[Id, Id]], Field(max_length=MOST_EDGES)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require_unique("nodes", self.nodes)
        known = set(self.nodes)
        for place, (one, other) in enumerate(self.edges, start=1):
            if one not in known or other not in known:
                raise ValueError(f"edges #{place}: no node {other if one in known else one}")
            if one == other:
                raise ValueError(f"edges #{place}: joins node {one} to itself")
        return self


class ColouringPlan(Record):
    colours: dict[Id, Annotated[int, Field(ge=0, strict=True)]] = Field(default_factory=dict)

    def describe(self) -> list[str]:
        """A summary, then a line for each colour."""
        classes: dict[int, list[str]] = defaultdict(list)
        for node, colour in self.colours.items():
            classes[colour].append(node)
        lines = [f"colour {colour}: {' '.join(classes[colour])}" for colour in sorted(classes)]
        return [f"{len(classes)} colour{'s' * (len(classes) != 1)}", *lines]
