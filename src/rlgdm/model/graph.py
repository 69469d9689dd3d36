"""What the model sees: one graph for each level, and a row of features for each action."""

from enum import IntEnum, StrEnum
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Ints, Singles

NEIGHBOURS = 8
OVER_EDGES = np.full(NEIGHBOURS, 1 / NEIGHBOURS, np.float32)  # a product with it is a quick mean
NODE_FEATURES = 10
EDGE_FEATURES = 4


class LevelType(StrEnum):
    """A simple problem. Each has its own encoder and Q-head."""

    LOCATION = "location"
    ROUTING = "routing"
    COLOURING = "colouring"
    ASSIGNMENT = "assignment"
    TOUR = "tour"


class Graph(NamedTuple):
    """A plan at one level. Every feature is free of scale."""

    nodes: Singles  # [node, NODE_FEATURES]
    neighbours: Ints  # [node, NEIGHBOURS]
    edges: Singles  # [node, NEIGHBOURS, EDGE_FEATURES]


class Level(NamedTuple):
    """A graph in its place in the stack."""

    type: str  # a `LevelType`, or one of a user's own
    graph: Graph
    parts: Singles  # [subproblem, node] is 1 where the node belongs to the subproblem
    touched: Singles  # [action, node] is 1 where the action touches the node
    parents: Ints | None = None  # each node's node in the level above


class Kind(IntEnum):
    """What an action does, in terms that every family shares."""

    PROPOSE = 0  # look for more candidates
    SWITCH = 1  # give one candidate a trial
    DENOISE = 2  # search on, at the scheduled noise
    FOCUS = 3  # the same, within one subproblem
    PERTURB = 4  # with more noise
    INTENSIFY = 5  # with less
    EDIT = 6  # one elementary edit, and no burst


ADVISED = 1e-3  # the promise that marks the rule's choice, where a family estimates none


class Traits(NamedTuple):
    """An action's cheap estimates. Costs are shares of the plan's cost."""

    kind: Kind
    depth: float = 0.0  # the level acted on, from 0 at the top of the stack to 1 at its foot
    gain: float = 0.0  # the expected fall in cost
    doubt: float = 0.0  # the standard deviation of that
    promise: float = 0.0  # what the action is worth for the whole run's work, with the doubt
    effort: float = 1.0  # its work, over a burst's
    prior: float = 0.0  # the probability that an encoder's recovery head gives it
    tries: float = 0.0  # how often it was taken


class Situation(NamedTuple):
    """What holds for every action of a step."""

    progress: float  # from 1 to 0
    stall: float  # the progress since the best plan last improved
    violation: float  # of the best plan
    settled: float  # 1 once the search has a candidate to stay with
    best_promise: float


ACTION_FEATURES = len(Kind) + len(Traits._fields) - 1 + len(Situation._fields)


def _squash(share: float | Singles) -> Singles:
    """Shares from a hundredth of a percent to the whole, on a scale of about -2 to 2."""
    return np.asarray(np.arcsinh(np.clip(share, -1, 1) * 1e4) / 5, np.float32)


def action_features(traits: list[Traits], situation: Situation) -> Singles:
    kind, depth, gain, doubt, promise, effort, prior, tries = np.array(traits, np.float32).T
    features = np.zeros((len(traits), ACTION_FEATURES), np.float32)
    features[np.arange(len(traits)), kind.astype(int)] = 1
    features[:, len(Kind) : -len(situation)] = np.transpose(
        [
            depth,
            *_squash(np.array([gain, doubt, promise])),
            np.log2(effort.clip(1 / 64, 16)) / 4,
            prior,
            np.log1p(tries.clip(max=20)) / 2,
        ]
    )
    features[:, -len(situation) :] = (
        4 * situation.progress - 2,
        situation.stall,
        _squash(situation.violation),
        situation.settled,
        _squash(situation.best_promise),
    )
    return features
