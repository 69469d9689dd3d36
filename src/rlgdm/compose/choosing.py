"""What the levels share in which every item takes one option."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from random import Random
from typing import Any

from rlgdm.engine.state import Score
from rlgdm.errors import InputError
from rlgdm.problems.family import exceeds

from .given import Cost, Data, Id, Rules, Table, amounts, call, entry, ids_of, listed, resolved
from .level import Level

Choices = dict[Id, Id]  # each item's option, in the order of the items
Allowed = Mapping[Id, Collection[Id]] | Callable[[Id, Id], object]


def _permitted(allowed: Allowed | None, item: Id, options: tuple[Id, ...]) -> Iterable[Id]:
    if callable(allowed):
        return call(f"allowed of {item!r}", lambda: [o for o in options if allowed(item, o)])
    if allowed is None or item not in allowed:
        return options
    own = ids_of(f"allowed options of {item!r}", allowed[item])
    return [option for option in options if option in own]  # a subproblem may lack some


def _require_form(allowed: object) -> None:
    """Any other form would restrict nothing, in silence."""
    if allowed is None or callable(allowed):
        return
    first = next(iter(allowed.values()), ()) if isinstance(allowed, Mapping) else None
    if isinstance(first, Mapping | str) or not isinstance(first, Collection):
        raise InputError(
            "allowed must be a function of the item and the option, or a dict of each item's "
            f"list of options (found {allowed!r:.60})"
        )


class Choice(Level[Choices]):
    """`hint` is what an option is likely to cost elsewhere. It steers moves, and is not charged."""

    def __init__(
        self,
        items: Iterable[Id],
        options: Iterable[Id],
        *,
        price: Data = 0.0,
        hint: Data = 0.0,
        allowed: Allowed | None = None,
        size: Data = 1.0,
        capacity: Data | None = None,
        cost: Cost | None = None,
        rules: Rules | None = None,
    ) -> None:
        super().__init__(items, cost=cost, rules=rules)
        _require_form(allowed)
        self._allowed, self._offered = allowed, (offered := ids_of("options", options))
        # A subproblem may be left no option. Its items then take None, and break a rule.
        self.options = options = offered or (None,)

        def priced(item: Id) -> dict[Id, float]:
            return {o: entry("price", price, item, o) for o in _permitted(allowed, item, offered)}

        def ranked(item: Id) -> dict[Id, float]:
            row = {o: paid + entry("hint", hint, item, o) for o, paid in self.prices[item].items()}
            return dict(sorted(row.items(), key=lambda each: each[1])) or dict.fromkeys(options, 0)

        self.prices = Table(priced, price, allowed, options)  # of each item's allowed options
        # Best first. An item that is allowed none must still take one, and breaks a rule.
        self.estimates = Table(ranked, price, allowed, options, hint)
        self.sizes = amounts("size", size)
        self.capacities = None if capacity is None or not offered else amounts("capacity", capacity)

    def require_whole(self) -> None:
        super().require_whole()
        if self.items and not self._offered:
            raise InputError(f"there is no option for {listed(self.items)}")
        resolved("option", (), self.options)
        for item, own in self._allowed.items() if isinstance(self._allowed, Mapping) else ():
            if item not in self.items:
                raise InputError(f"allowed: there is no item {item!r}")
            for option in ids_of(f"allowed options of {item!r}", own):
                if option not in self.options:
                    raise InputError(f"there is no option {option!r}")

    def loads(self, decision: Choices) -> dict[Id, float]:
        loads, sizes = dict.fromkeys(self.options, 0.0), self.sizes
        for item, option in decision.items():
            loads[option] += sizes[item]
        return loads

    def fits(self, item: Id, option: Id, loads: Mapping[Id, float]) -> bool:
        limits = self.capacities
        return limits is None or not exceeds(loads[option] + self.sizes[item], limits[option])

    def _overloads(self, decision: Choices) -> Iterator[tuple[Id, float, float]]:
        if (limits := self.capacities) is not None:
            for option, load in self.loads(decision).items():
                if load and load > limits[option] and exceeds(load, limits[option]):
                    yield option, load, limits[option]

    def overload(self, decision: Choices) -> float:
        """In items of the mean size, so that it weighs about as much as a broken rule each."""
        excess = sum(load - limit for _, load, limit in self._overloads(decision))
        return excess and excess * len(self.items) / sum(self.sizes[item] for item in self.items)

    def price(self, decision: Choices) -> float:
        prices = self.prices
        return sum([prices[item].get(option, 0.0) for item, option in decision.items()])

    def broken(self, decision: Choices) -> Iterator[str]:
        for item, option in decision.items():
            if option not in self.prices[item]:
                yield f"{item} may not take {option}" if self._offered else f"{item} has no option"
        for option, load, limit in self._overloads(decision):
            yield f"{option} holds {load:g}, over its capacity of {limit:g}"

    def score(self, decision: Choices) -> Score:
        prices = self.prices
        barred = sum([option not in prices[item] for item, option in decision.items()])
        return Score(barred + self.overload(decision), self.price(decision))

    def groups(self, decision: Choices) -> dict[Id, list[Id]]:
        groups: dict[Id, list[Id]] = {option: [] for option in self.options}
        for item, option in decision.items():
            groups[option].append(item)
        return {option: items for option, items in groups.items() if items}

    def read(self, given: Any) -> Choices:
        if not isinstance(given, Mapping):
            raise InputError(f"expected a dict of each item's option (found {given!r:.60})")
        items = resolved("item", given, self.items)
        found = dict(zip(items, resolved("option", given.values(), self.options), strict=True))
        if missing := [item for item in self.items if item not in found]:
            raise InputError(f"nothing is chosen for {listed(missing)}")
        return {item: found[item] for item in self.items}

    def start(self, random: Random, previous: Choices | None) -> Choices:
        old = previous or {}
        kept = {i: old[i] for i in self.items if i in old and old[i] in self.estimates[i]}
        return self.completed(kept, random)

    def completed(self, placed: Choices, random: Random, barred: Collection[Id] = ()) -> Choices:
        """The hardest of the other items goes first, to its best option that has room."""
        loads = self.loads(placed)
        for item in sorted((each for each in self.items if each not in placed), key=self.ease):
            row = self.estimates[item]
            ranks = {
                option: (self.trouble(item, option, placed, loads), row[option], random.random())
                for option in [each for each in row if each not in barred] or row
            }
            placed[item] = min(ranks, key=ranks.__getitem__)
            loads[placed[item]] += self.sizes[item]
        return {item: placed[item] for item in self.items}

    def ease(self, item: Id) -> tuple[float, ...]:
        return len(self.prices[item]), -self.sizes[item]

    def trouble(self, item: Id, option: Id, placed: Choices, loads: Mapping[Id, float]) -> float:
        """The rules that the choice would break."""
        return not self.fits(item, option, loads)

    def other_option(self, item: Id, decision: Choices, random: Random) -> Id:
        """Any can be drawn, and the better ones more often."""
        others = [each for each in self.estimates[item] if each != decision[item]]
        return others[int(len(others) * random.random() ** 2)] if others else decision[item]

    def move(self, decision: Choices, random: Random) -> Choices:
        return self.regroup(decision, random.choice(self.items), random)

    def mend(self, decision: Choices, random: Random) -> Choices:
        full = [option for option, *_ in self._overloads(decision)]
        culprits = [i for i, o in decision.items() if o in full or o not in self.prices[i]]
        return self.regroup(decision, random.choice(culprits or self.items), random)

    def regroup(self, decision: Choices, item: Id, random: Random) -> Choices:
        """Move the item. One that was there makes way if need be, and sometimes anyway."""
        old, new = decision[item], self.other_option(item, decision, random)
        if new == old:
            return decision
        moved = decision | {item: new}
        crowded = self.capacities is not None and not self.fits(item, new, self.loads(decision))
        if random.random() < (0.9 if crowded else 0.2) and (
            there := [each for each, option in decision.items() if option == new]
        ):
            other = random.choice(there)
            swaps = old in self.estimates[other] and random.random() < 0.8
            moved[other] = old if swaps else self.other_option(other, decision, random)
        return moved
