"""A colouring's cost and broken rules, in plain Python. Shares nothing with the kernels."""

from rlgdm.engine.result import Verdict
from rlgdm.errors import require_known

from .data import Colouring, ColouringPlan


def check(problem: Colouring, plan: ColouringPlan) -> Verdict:
    colours = plan.colours
    require_known("node", colours, set(problem.nodes))
    bare = [f"node {node} has no colour" for node in problem.nodes if node not in colours]
    clashing = dict.fromkeys(
        (min(one, other), max(one, other))
        for one, other in problem.edges
        if colours.get(one, -1) == colours.get(other)
    )
    clashes = [
        f"nodes {one} and {other} are joined, and both have colour {colours[one]}"
        for one, other in clashing
    ]
    return Verdict({"colours": float(len(set(colours.values())))}, bare + clashes)
