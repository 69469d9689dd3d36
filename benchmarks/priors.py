"""Can a recovery head tell a shop's machines? The oracle finds that knowing them would pay.

Each prior pins the quarter of the flexible operations that it is surest of. Runs have fixed work.
"""

import tempfile
from pathlib import Path

import numpy as np
from oracle import SEEDS, machines_of, pinned, run
from practice import MAKERS, practice

from rlgdm.engine.curriculum import Course, Lesson
from rlgdm.measuring import paired
from rlgdm.model.forward import recover_edges
from rlgdm.model.model import shipped_model
from rlgdm.problems.shop.instance import Instance
from rlgdm.problems.shop.rules import Rules
from rlgdm.problems.simple.assignment.graphs import assignment_graph
from rlgdm.training.settings import Settings
from rlgdm.training.train import train

LESSONS, LABEL_WORK, PINNED = 48, 2, 0.25


class Choices:
    """A shop's operations and machines as an assignment, at the machines' prices."""

    def __init__(self, shop):
        instance = Instance(Rules(shop))
        modes, count = instance.tables.modes, instance.count
        self.regret = np.full((count, len(shop.machines)), np.inf)
        self.regret[modes.task, modes.machine] = modes.regret
        able = np.isfinite(self.regret)
        cost = np.where(able, self.regret, 2 * modes.regret.max() + instance.mean_time)
        self.graph = assignment_graph(cost, able / able.sum(1)[:, None])
        self.machines = self.graph.neighbours[:count] - count  # of each operation's edges
        self.names = np.empty((count, len(shop.machines)), object)
        for row, task in enumerate(instance.rules.tasks):
            for column, machine in enumerate(shop.machines):
                self.names[row, column] = shop.jobs[task.job].id, task.step, machine.id

    def surest(self, model):
        """With no model, by the prices alone."""
        scores = -self.regret
        if model:
            embeddings = model.embed("assignment", self.graph)
            odds = recover_edges(model.weights, "assignment", self.graph, embeddings)
            scores = np.full_like(scores, -1e9)
            np.put_along_axis(scores, self.machines, odds[: len(scores)], 1)
            scores[np.isinf(self.regret)] = -np.inf
        rows = np.flatnonzero(np.isfinite(self.regret).sum(1) > 1)
        leads = np.diff(np.sort(scores[rows])[:, -2:]).ravel()
        chosen = rows[np.argsort(-leads, kind="stable")[: int(PINNED * len(rows))]]
        return set(self.names[chosen, scores[chosen].argmax(1)])


def is_flexible(shop):
    return any(len(step.machines) > 1 for job in shop.jobs for step in job.operations)


def lesson(generator, steps):
    """Labelled by a longer run of a shop that is none of those below."""
    while not is_flexible(shop := MAKERS["shop"](generator)):
        pass
    choices, best = Choices(shop), machines_of(run(shop, 0, times=LABEL_WORK)[0].plan)
    taken = np.array([[name in best for name in row] for row in choices.names])
    count, neighbours = len(taken), choices.graph.neighbours
    pairs = np.vstack(
        [
            np.take_along_axis(taken, choices.machines, 1),
            np.take_along_axis(taken.T, neighbours[count:], 1),
        ]
    )
    return Lesson([choices.graph] * (steps + 1), pairs[:, 0], pairs)


if __name__ == "__main__":
    settings = Settings(
        lessons=LESSONS, pretrain_steps=500, diffusion_steps=1, episodes=0, learning_rate=3e-3
    )
    with tempfile.TemporaryDirectory() as folder:
        fitted = train([Course("machines", {"assignment": lesson}, None)], Path(folder), settings)
    priors = {
        "the prices": None,
        "the shipped head": shipped_model(),
        "a head fitted to long runs": fitted,
    }
    changes = {name: [] for name in priors}
    for shop in filter(is_flexible, practice("shop", 16)):
        choices, usual = Choices(shop), np.array([run(shop, s)[0].cost for s in range(SEEDS)])
        for name, model in priors.items():
            told = pinned(shop, choices.surest(model))
            changes[name].append([100 * (told(s)[0].cost / usual[s] - 1) for s in range(SEEDS)])
    for name, each in changes.items():
        print(f"| {name} | {paired(each)} | {len(each)} shops |")
