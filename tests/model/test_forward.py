import math

import numpy as np
import pytest
import torch
from scipy.special import softmax
from tiny import q_values, seat, untrained

import rlgdm
from rlgdm.engine.clock import Burst
from rlgdm.model import forward
from rlgdm.model.graph import ACTION_FEATURES, Graph
from rlgdm.problems.network.instance import Instance
from rlgdm.problems.network.state import NetworkState


@pytest.fixture(scope="module")
def levels():
    return (
        NetworkState(Instance(rlgdm.example("network", 30)), seat())
        .observe(Burst.untimed())
        .levels()
    )


def features_for(levels):
    return np.random.default_rng(0).random((len(levels[0].touched), ACTION_FEATURES), np.float32)


def test_eq_10_is_the_mean_over_subproblems():
    values = np.array([[1.0, 2.0, 6.0], [0.0, 0.0, 3.0]])
    assert forward.level_values(values, np.full(3, 1 / 3)) == pytest.approx([3, 1])


def one_wire_head(level, importance):
    """Q = the subproblem's embedding + the action's feature."""
    one, zero = np.ones((1, 1)), np.zeros(1)
    head = {"adapter": 0 * one, "part": one, "touched": 0 * one, "importance": np.log([importance])}
    for layer in ("action", "hidden", "value"):
        head |= {f"{layer}.weight": one, f"{layer}.bias": zero}
    return {f"{level}.q.{name}": weight for name, weight in head.items()}


def test_eq_11_by_hand():
    weights = one_wire_head("location", 1) | one_wire_head("routing", 3)
    top = forward.Summary(np.array([[8.0, 0]]), np.zeros((2, 2)), np.array([1.0]))
    foot = forward.Summary(np.array([[2.0, 0], [6, 0]]), np.zeros((2, 2)), np.array([0.5, 0.5]))
    values = forward.joint_values(
        weights, ["location", "routing"], [top, foot], np.array([[0], [1]])
    )
    assert values == pytest.approx([0.25 * 8 + 0.75 * 4, 0.25 * 9 + 0.75 * 5])


def test_level_weights_start_uniform_at_any_depth():
    shares = forward.level_weights(untrained().weights, ["location", "routing"] * 3)
    assert np.ravel(shares) == pytest.approx([1 / 6] * 6)


def test_the_encoder_matches_a_loop_over_nodes(levels):
    weights, graph = untrained().weights, levels[1].graph
    noise = np.random.default_rng(0).normal(size=(2, len(graph.nodes), 32))

    def dense(name, inputs):
        return inputs @ weights[f"routing.encoder.{name}.weight"]  # biases start at zero

    nodes = [np.maximum(dense("nodes", row), 0) for row in graph.nodes]
    for layer in range(2):
        send, keep = (weights[f"routing.encoder.{layer}.{name}"] for name in ("send", "keep"))
        updated = []
        for node, own in enumerate(nodes):
            messages = [
                nodes[other] @ send + dense(f"{layer}.edge", np.maximum(dense("edges", edge), 0))
                for other, edge in zip(graph.neighbours[node], graph.edges[node], strict=True)
            ]
            heard = np.maximum(messages, 0).mean(0) + noise[layer, node]  # Eq. 5
            updated.append(np.maximum(own @ keep + dense(f"{layer}.update", heard), 0))
        nodes = updated
    expected = [row / math.sqrt(np.mean(row**2)) for row in nodes]
    np.testing.assert_allclose(
        forward.normalised(forward.propagate(weights, "routing", graph, noise)), expected, atol=1e-3
    )


@pytest.mark.parametrize("backbone", ["gcn", "gat"])
def test_the_other_backbones_match_a_loop_over_nodes(levels, backbone):
    weights, graph = untrained(backbone=backbone, layers=1).weights, levels[1].graph
    own = {name.removeprefix("routing.encoder."): each for name, each in weights.items()}
    nodes, expected = np.maximum(graph.nodes @ own["nodes.weight"], 0), []
    for node, others, edges in zip(nodes, graph.neighbours, graph.edges, strict=True):
        messages = nodes[others] + np.maximum(edges @ own["edges.weight"], 0) @ own["0.edge.weight"]
        heard = np.mean([node, *messages], axis=0)
        if backbone == "gat":
            scores = (node @ own["0.ask"] + messages @ own["0.answer"]).ravel()
            heard = (node + softmax(np.where(scores > 0, scores, scores / 5)) @ messages) / 2
        expected.append(np.maximum(heard @ own["0.update.weight"], 0))
    np.testing.assert_allclose(
        forward.propagate(weights, "routing", graph, [0]), expected, atol=1e-4
    )


@pytest.mark.parametrize("backbone", ["sage", "gcn", "gat"])
def test_numpy_and_torch_agree(levels, backbone):
    model, stack = untrained(backbone=backbone), [level.type for level in levels]
    tensors = {name: torch.tensor(weight) for name, weight in model.weights.items()}
    graph = Graph(*map(torch.tensor, levels[0].graph))
    embeddings = forward.encode(tensors, "location", graph, 2)
    np.testing.assert_allclose(embeddings, model.embed("location", levels[0].graph), atol=1e-4)
    summaries = [forward.Summary(*map(torch.tensor, each)) for each in model.summarise(levels)]
    values = forward.joint_values(tensors, stack, summaries, torch.tensor(features_for(levels)))
    np.testing.assert_allclose(values, q_values(model, levels, features_for(levels)), atol=1e-5)


def test_eq_8_the_level_above_counts_only_once_the_adapter_has_learned(levels):
    model, features = untrained(), features_for(levels)
    orphaned = [levels[0], levels[1]._replace(parents=None)]
    assert (q_values(model, levels, features) == q_values(model, orphaned, features)).all()
    model.weights["routing.q.adapter"] += 0.1
    assert (q_values(model, levels, features) != q_values(model, orphaned, features)).any()
