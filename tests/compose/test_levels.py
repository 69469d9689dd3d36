"""Moves keep a decision whole, quick scores are true, and graphs are what the model takes."""

from itertools import combinations
from random import Random

import numpy as np
import pytest

from rlgdm.compose import Assignment, Colouring, Location, Routing, Tour
from rlgdm.model.graph import EDGE_FEATURES, NEIGHBOURS, NODE_FEATURES


def levels(count, scale=1):
    def apart(one, other):
        return scale * ((7 * one + 13 * other) % 17)

    items, options = range(count), range(100, 104)
    size = {item: 0.1 * (1 + item % 3) for item in items}
    data = {"price": apart, "allowed": lambda i, o: (i + o) % 5, "size": size}
    data["capacity"] = 0.06 * count
    conflicts = {pair: 1 + sum(pair) % 3 for pair in combinations(items, 2) if sum(pair) % 4 == 1}
    return [
        Assignment(items, options, **data),
        Location(items, options, opening=9 * scale, **data),
        Colouring(items, options, conflicts, closeness=apart, **data),
        Routing(items, apart, depot=100, size=size, capacity=0.7, vehicles=1 + count // 3),
        Tour(items, apart),
    ]


@pytest.mark.parametrize("count", [1, 2, 9])
@pytest.mark.parametrize("kind", range(5))
def test_every_move_gives_a_whole_decision_with_a_true_score(kind, count):
    level, random = levels(count)[kind], Random(0)
    decision = level.start(random, None)
    score = level.score(decision)
    for change in [level.move, level.mend, level.jump] * 100:
        before, new = repr(decision), change(decision, random)
        assert repr(decision) == before
        decision, score = new, level.rescore(decision, score, new)
        assert level.read(decision) == decision
        assert score == pytest.approx(level.score(decision))
        assert bool(score.violation) == bool(list(level.broken(decision)))


@pytest.mark.parametrize("count", [1, 2, 9, 70])
@pytest.mark.parametrize("kind", range(5))
def test_graphs_fit_the_model_and_are_free_of_scale(kind, count):
    level, larger = levels(count)[kind], levels(count, 1024)[kind]
    decision = level.start(Random(0), None)
    graph, nodes = level.graph(decision), len(level.nodes(decision))
    assert graph.nodes.shape == (nodes, NODE_FEATURES)
    assert graph.edges.shape == (nodes, NEIGHBOURS, EDGE_FEATURES)
    assert 0 <= graph.neighbours.min() <= graph.neighbours.max() < nodes
    for own, scaled in zip(graph, larger.graph(decision), strict=True):
        assert np.isfinite(own).all()
        np.testing.assert_allclose(own, scaled, atol=1e-5)
