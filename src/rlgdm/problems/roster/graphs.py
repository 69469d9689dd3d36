"""What the encoders see: a patch of the roster, of a few people over some days.

A node of the colouring level is a person's day, and its colour is the shift. At the assignment
level, those same cells are the agents and the shifts are the tasks.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags, Floats, Ints
from rlgdm.model.graph import Level, LevelType
from rlgdm.problems.simple.assignment.graphs import assignment_graph
from rlgdm.problems.simple.colouring.graphs import colouring_graph

from .editor import Editor

PEOPLE, DAYS = 6, 14
# A cell's neighbours, as steps in people and in days: those that rules and cover tie it to.
STEPS = np.array([(0, -1), (0, 1), (0, -2), (0, 2), (0, -7), (0, 7), (-1, 0), (1, 0)])


class Patch(NamedTuple):
    people: Ints
    days: slice

    @classmethod
    def around(cls, editor: Editor, interest: Floats) -> Patch:
        """The people of most interest, over a random run of days."""
        generator, days = editor.generator, editor.instance.days
        people = np.lexsort([generator.random(len(interest)), -interest])[:PEOPLE]
        first = int(generator.integers(max(days - DAYS, 0) + 1))
        return cls(people, slice(first, min(first + DAYS, days)))


@cache
def _neighbours(people: int, days: int) -> Ints:
    person, day = np.divmod(np.arange(people * days)[:, None], days)
    other, date = person + STEPS[:, 0], day + STEPS[:, 1]
    inside = (other >= 0) & (other < people) & (date >= 0) & (date < days)
    return np.asarray(np.where(inside, other * days + date, person * days + day))


def stack(editor: Editor, patch: Patch, cost: Floats, taken: Floats, touched: Flags) -> list[Level]:
    """For the editor's roster. `cost` and `taken` are by the patch's person, day and shift.

    `touched` is by action, person and day.
    """
    automata, roster, (people, days, shifts) = (
        editor.instance.true.automata,
        editor.roster,
        cost.shape,
    )
    colours = roster.lines[patch].ravel().astype(np.int64)
    first_step = automata.table[patch] + roster.state[patch]
    steps = first_step[..., None] + np.arange(shifts) * automata.states[patch.people, None, None]
    legal = ((automata.broken[steps] == 0) & (cost < np.inf)).reshape(-1, shifts)
    cells, neighbours = np.arange(people * days), _neighbours(people, days)
    broken = ~legal[cells, colours]
    clashes = (broken[:, None] & (STEPS[:, 1] < 0)) | (broken[neighbours] & (STEPS[:, 1] > 0))
    colouring = colouring_graph(neighbours, colours, clashes, legal.mean(1))

    flat = cost.reshape(-1, shifts)
    finite = flat[flat < np.inf]
    assignment = assignment_graph(flat.clip(max=finite.max()), taken.reshape(-1, shifts))
    holds = colours == np.arange(shifts)[:, None]  # [shift, cell]
    touched = touched.reshape(len(touched), -1)
    weeks = cells % days // 7 == np.arange(-(-days // 7))[:, None]

    def with_shifts(members: Flags) -> np.ndarray:
        return np.hstack([members, members @ holds.T]).astype(np.float32)

    lines = (cells // days == np.arange(people)[:, None]).astype(np.float32)
    parents = np.r_[cells, holds.argmax(1)]
    return [
        Level(LevelType.COLOURING, colouring, lines, touched.astype(np.float32)),
        Level(LevelType.ASSIGNMENT, assignment, with_shifts(weeks), with_shifts(touched), parents),
    ]
