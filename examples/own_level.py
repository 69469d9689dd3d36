"""A level type of one's own: choosing what to pack. Run `python examples/own_level.py FOLDER`."""

import sys
from random import Random

import rlgdm
from rlgdm import compose


class Knapsack(compose.Level):
    """A decision is a tuple of the items that are packed, in the order of `items`."""

    type = "knapsack"

    def __init__(self, worth, weight, limit):
        super().__init__(worth)
        self.worth, self.weight, self.limit = worth, weight, limit

    def start(self, random, previous):
        return tuple(item for item in self.items if item in (previous or ()))

    def move(self, packed, random):
        flipped = random.choices(self.items, k=random.randint(1, 3))
        return tuple(item for item in self.items if (item in packed) != (item in flipped))

    def price(self, packed):
        """What is left behind."""
        return sum(self.worth[item] for item in self.items if item not in packed)

    def broken(self, packed):
        if (excess := sum(self.weight[item] for item in packed) - self.limit) > 0:
            yield f"the load is {excess:g} over the limit", excess / max(self.weight.values())

    def graph(self, packed):
        """The first feature is the decision, which pretraining learns to recover."""
        worth, weight = max(self.worth.values()), max(self.weight.values())
        room = self.limit / sum(self.weight.values())
        return compose.graph_of(
            [
                [i in packed, self.worth[i] / worth, self.weight[i] / weight, room]
                for i in self.items
            ]
        )

    @classmethod
    def example(cls, random):
        items = range(random.randint(10, 20))
        worth, weight = ({item: random.randint(1, 99) for item in items} for _ in range(2))
        return cls(worth, weight, random.uniform(0.3, 0.6) * sum(weight.values()))


if __name__ == "__main__":
    model = compose.pretrain(Knapsack, sys.argv[1])
    problem = compose.Stack({"packed": Knapsack.example(Random(1))})
    result = rlgdm.solve(problem, time_limit=1, model=model)
    print(result.status, result.cost, result.plan["packed"])
