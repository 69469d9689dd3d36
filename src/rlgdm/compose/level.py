"""The base of every level type: one simple problem, with its start, its moves and its graph."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar, Self

from rlgdm.engine.state import Score
from rlgdm.errors import InputError
from rlgdm.model.graph import Graph

from .given import Breach, Cost, Id, Rules, Table, breaches_of, ids_of, number, resolved, restored

JUMP_MOVES = 4
PATCH = 48  # the most items in a built-in level's graph, so that a decision stays cheap


class Level[Decision](ABC):
    """A decision is plain data in the user's ids. No method may change one that it is given.

    `cost` and `rules` are the user's own terms for this subproblem's decision alone.
    """

    type: ClassVar[str]  # names its encoder and Q-head

    def __init__(
        self, items: Iterable[Id], *, cost: Cost | None = None, rules: Rules | None = None
    ) -> None:
        self.items, self.cost, self.rules = ids_of("items", items), cost, rules

    def __init_subclass__(cls) -> None:
        """A quicker score that is inherited knows nothing of a subclass's own terms."""
        super().__init_subclass__()
        for term, score in (("broken", "score"), ("broken", "rescore"), ("price", "rescore")):
            if term in vars(cls) and score not in vars(cls):
                setattr(cls, score, getattr(Level, score))

    def require_whole(self) -> None:
        """For a level that is no subproblem, whose data can be about no ids but its own."""
        resolved("item", (), self.items)

    @abstractmethod
    def start(self, random: Random, previous: Decision | None) -> Decision:
        """A first decision. `previous` is this subproblem's before a level above changed it."""

    @abstractmethod
    def move(self, decision: Decision, random: Random) -> Decision:
        """A random neighbour."""

    @abstractmethod
    def graph(self, decision: Decision) -> Graph:
        """What the encoder sees."""

    def price(self, decision: Decision) -> float:
        """The cost that its own data give."""
        return 0.0

    def broken(self, decision: Decision) -> Iterable[Breach]:
        """The rules of its own that the decision breaks."""
        return ()

    def groups(self, decision: Decision) -> Mapping[Id, Sequence[Id]]:
        """The items, by what `Each` makes a subproblem for."""
        raise InputError(
            f"a {self.type} level has no groups for `Each`; use a function of the plan"
        )

    def read(self, given: Any) -> Decision:
        """A decision from a user or a JSON file, in its own form. Refuses a malformed one."""
        decision: Decision = restored(given, self.start(Random(0), None), self.items)
        return decision

    def mend(self, decision: Decision, random: Random) -> Decision:
        """A move that aims at a broken rule."""
        return self.move(decision, random)

    def regroup(self, decision: Decision, item: Id, random: Random) -> Decision:
        """A move that takes the item out of its group, whose subproblem breaks a rule."""
        return self.move(decision, random)

    def jump(self, decision: Decision, random: Random) -> Decision:
        """A change too large to pay at once, which is given a trial."""
        for _ in range(JUMP_MOVES):
            decision = self.move(decision, random)
        return decision

    def nodes(self, decision: Decision) -> Sequence[Id]:
        """What the graph's first nodes stand for, which ties them to the next level's."""
        return self.items

    @classmethod
    def example(cls, random: Random) -> Self:
        """A random problem to pretrain on."""
        raise InputError(f"{cls.__name__} needs the class method `example` to be pretrained")

    def score(self, decision: Decision) -> Score:
        violation = sum(amount for _, amount in breaches_of(self.broken, decision))
        return Score(violation, number("the price", self.price(decision)))

    def rescore(self, old: Decision, score: Score, new: Decision) -> Score:
        """The score of `new`, for a level that can work it out sooner from that of `old`."""
        return self.score(new)

    def inherit(self, older: Level[Any]) -> None:
        """Take over what an earlier subproblem looked up in the same data."""
        theirs = vars(older)
        for name, table in vars(self).items():
            if type(table) is Table and table.matches(theirs.get(name)):
                setattr(self, name, theirs[name])


AnyLevel = Level[Any]


@dataclass(frozen=True)
class Each:
    """A subproblem for each group of the level called `above`, made by `make(key, items)`."""

    above: str
    make: Callable[[Id, tuple[Id, ...]], AnyLevel]


Declared = AnyLevel | Each | Callable[[Mapping[str, Any]], AnyLevel]
