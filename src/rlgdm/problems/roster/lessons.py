"""The levels of solved rosters, for encoders that are trained on wards directly."""

import numpy as np

from rlgdm.engine.curriculum import Lesson
from rlgdm.model.graph import Graph
from rlgdm.problems.lessons import solved
from rlgdm.problems.simple.colouring.lessons import MOST_NOISE

from .check import lines_of
from .editor import Editor
from .generate import Shape, generate
from .graphs import Patch, stack
from .instance import Instance
from .shorthand import rules_of

SOLVING_STEPS = 4


def _graphs(generator: np.random.Generator, steps: int, level: int) -> list[Graph]:
    """Noise gives cells random shifts. The prices stay those of the solved roster."""
    ward = generate(Shape.random(int(generator.integers(8, 21)), generator), generator)
    instance = Instance(rules_of(ward))
    best = instance.mended(lines_of(ward, instance.rules, solved(ward, SOLVING_STEPS, generator)))
    editor = Editor(instance, generator)
    editor.load(best)
    patch = Patch.around(editor, np.zeros(instance.staff))
    cost, onset = editor.prices(*patch), generator.random(best.shape)
    random = (generator.random(instance.allowed.shape) + instance.allowed).argmax(2)
    graphs = []
    for noise in np.linspace(0, MOST_NOISE, steps + 1):
        lines = editor.load(np.where(onset < noise, random, best).astype(np.uint8)).lines[patch]
        taken, touched = np.eye(instance.shifts)[lines], np.ones((1, *lines.shape), np.bool_)
        graphs.append(stack(editor, patch, cost, taken, touched)[level].graph)
    return graphs


def ward_colouring_lesson(generator: np.random.Generator, steps: int) -> Lesson:
    graphs = _graphs(generator, steps, 0)
    alike = graphs[0].edges[..., 0] > 0
    return Lesson(graphs, np.count_nonzero(alike, axis=1) > 0, alike)


def ward_assignment_lesson(generator: np.random.Generator, steps: int) -> Lesson:
    graphs = _graphs(generator, steps, 1)
    pairs = graphs[0].edges[..., 0] > 0
    return Lesson(graphs, pairs[:, 0], pairs)
