"""The network's forward pass, written once: it runs on NumPy arrays and on PyTorch tensors."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

Array = Any  # an ndarray or a tensor
Weights = Mapping[str, Array]


class Summary(NamedTuple):
    """What a Q-head needs of an encoded level. Leading batch axes are allowed.

    Each row is a mean of node embeddings, followed by the mean of those nodes' parents'.
    """

    parts: Array  # [subproblem, 2 × width]
    touched: Array  # [action, 2 × width]
    shares: Array  # [subproblem]: 1/M, or 0 for padding


def relu(values: Array) -> Array:
    return values.clip(min=0)


def linear(weights: Weights, name: str, inputs: Array) -> Array:
    return inputs @ weights[f"{name}.weight"] + weights[f"{name}.bias"]


def _attention(weights: Weights, name: str, nodes: Array, messages: Array) -> Array:
    """GAT's softmax over each node's neighbours."""
    scores = (nodes @ weights[f"{name}.ask"])[:, None] + messages @ weights[f"{name}.answer"]
    odds = math.e ** (scores.clip(0, 20) + 0.2 * scores.clip(-100, 0))
    return odds / odds.sum(1)[:, None]


def _layer(
    weights: Weights, name: str, nodes: Array, neighbours: Array, along: Array, epsilon: Array
) -> Array:
    """The backbone is known by its weights. All take edge features, in which the plan lies."""
    if f"{name}.send" in weights:  # GraphSAGE
        heard = relu((nodes @ weights[f"{name}.send"])[neighbours] + along).mean(1) + epsilon
        return nodes @ weights[f"{name}.keep"] + linear(weights, f"{name}.update", heard)
    messages = nodes[neighbours] + along
    if f"{name}.ask" in weights:  # GAT
        heard = (nodes + (_attention(weights, name, nodes, messages) * messages).sum(1)) / 2
    else:  # GCN. Every node has as many neighbours, so its normalisation is a mean
        heard = (nodes + messages.sum(1)) / (1 + neighbours.shape[1])
    return linear(weights, f"{name}.update", heard + epsilon)


def propagate(weights: Weights, level: str, graph: Array, noise: Sequence[Array]) -> Array:
    """`noise` has each layer's ε of Eq. 5."""
    name = f"{level}.encoder"
    nodes = relu(linear(weights, f"{name}.nodes", graph.nodes))
    count, neighbours, features = graph.edges.shape
    edges = relu(linear(weights, f"{name}.edges", graph.edges.reshape(-1, features)))
    for layer, epsilon in enumerate(noise):
        along = linear(weights, f"{name}.{layer}.edge", edges).reshape(count, neighbours, -1)
        nodes = relu(_layer(weights, f"{name}.{layer}", nodes, graph.neighbours, along, epsilon))
    return nodes


def normalised(nodes: Array) -> Array:
    """To one length, as in GraphSAGE; otherwise Eq. 7 could be met by shrinking."""
    return nodes / ((nodes * nodes).mean(1)[:, None] + 1e-6) ** 0.5


def encode(weights: Weights, level: str, graph: Array, layers: int) -> Array:
    """The embeddings that the heads read."""
    return normalised(propagate(weights, level, graph, [0.0] * layers))


def recover_nodes(weights: Weights, level: str, embeddings: Array) -> Array:
    """The log-odds that each node is chosen in the solved instance."""
    return linear(weights, f"{level}.recovery.node", embeddings)[:, 0]


def recover_edges(weights: Weights, level: str, graph: Array, embeddings: Array) -> Array:
    """The log-odds that each edge is in the solved instance."""
    name = f"{level}.recovery"
    tails = (embeddings @ weights[f"{name}.tail"])[:, None]
    heads = (embeddings @ weights[f"{name}.head"])[graph.neighbours]
    hidden = relu(tails + heads + linear(weights, f"{name}.along", graph.edges))
    return linear(weights, f"{name}.edge", hidden)[..., 0]


def _conditioned(weights: Weights, level: str, pooled: Array) -> Array:
    """Eq. 8. The adapter is linear, so it may follow the pooling."""
    adapter = weights[f"{level}.q.adapter"]
    return pooled[..., : len(adapter)] + pooled[..., len(adapter) :] @ adapter


def subproblem_values(weights: Weights, level: str, summary: Summary, features: Array) -> Array:
    """Q for each action (rows) in each subproblem (columns) of a level."""
    name = f"{level}.q"
    parts = _conditioned(weights, level, summary.parts) @ weights[f"{name}.part"]
    actions = _conditioned(weights, level, summary.touched) @ weights[f"{name}.touched"]
    actions = actions + linear(weights, f"{name}.action", features)
    hidden = relu(actions[..., :, None, :] + parts[..., None, :, :])
    hidden = relu(linear(weights, f"{name}.hidden", hidden))
    return linear(weights, f"{name}.value", hidden)[..., 0]


def level_values(values: Array, shares: Array) -> Array:
    """Eq. 10: the mean over a level's subproblems."""
    return (values * shares[..., None, :]).sum(-1)


def level_weights(weights: Weights, stack: Sequence[str]) -> list[Array]:
    """The ς of Eq. 11. Kept by level type and normalised over the stack, so any depth has them."""
    raw = [math.e ** weights[f"{level}.q.importance"] for level in stack]
    return [weight / sum(raw) for weight in raw]


def joint_values(
    weights: Weights, stack: Sequence[str], summaries: Sequence[Summary], features: Array
) -> Array:
    """Eq. 11: Q_joint for each action."""
    return sum(
        weight * level_values(subproblem_values(weights, level, summary, features), summary.shares)
        for level, summary, weight in zip(
            stack, summaries, level_weights(weights, stack), strict=True
        )
    )
