"""A family that the engine and the trainer have never heard of: lower a number."""

import numpy as np

from rlgdm.engine.state import Action, Observation, Offer, Score
from rlgdm.model.graph import (
    EDGE_FEATURES,
    NEIGHBOURS,
    NODE_FEATURES,
    Graph,
    Kind,
    Level,
    LevelType,
    Traits,
)

GRAPH = Graph(
    np.ones((2, NODE_FEATURES), np.float32),
    np.zeros((2, NEIGHBOURS), np.int64),
    np.ones((2, NEIGHBOURS, EDGE_FEATURES), np.float32),
)
KINDS = [Kind.DENOISE, Kind.FOCUS, Kind.PERTURB, Kind.INTENSIFY]


class Countdown:
    """Only perturbing lowers the cost, and the rule's advice is a mere guess."""

    natural_work = 1

    def __init__(self, seat, cost=2000.0):
        self.generator, self.cost = seat.generator, cost

    def observe(self, burst):
        actions = [Action(Traits(KINDS[index])) for index in self.generator.permutation(4)]
        ones = np.ones((4, 2), np.float32)
        return Observation(actions, lambda: [Level(LevelType.ROUTING, GRAPH, ones[:1], ones)], 0)

    def apply(self, action, burst):
        self.cost -= action.traits.kind == Kind.PERTURB

    def offer(self):
        return Offer(Score(0.0, self.cost), self.cost)

    def adopt(self, offers):
        self.cost = min([self.cost, *(offer.plan for offer in offers)])

    def repair(self):
        return self.cost
