"""What a user gives: ids, data and functions. Each fault is named where it is found."""

import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from numbers import Integral, Real
from typing import Any

from rlgdm.errors import InputError, abridged
from rlgdm.records import LARGEST

Id = Any  # anything hashable
# One value for all; a function of the ids; or a mapping by id, by pair, or by one and the other.
Data = float | Mapping[Any, Any] | Callable[..., Any]
Cost = Callable[[Any], float | Mapping[str, float]]  # a total, or one for each kind
Breach = str | tuple[str, float]  # a broken rule, perhaps with how far it is broken
Rules = Callable[[Any], Iterable[Breach] | None]
COLLECTIONS = (tuple, list, set, frozenset)


def call[Value](what: object, function: Callable[..., Value], *arguments: Any) -> Value:
    """Whatever goes wrong is put down to `what`, and keeps its traceback as the cause."""
    try:
        return function(*arguments)
    except InputError as error:
        raise InputError(f"{what}: {error}") from error.__cause__
    except Exception as error:
        raise InputError(f"{what} raised {type(error).__name__}: {error}") from error


def number(what: object, value: Any, least: float = -LARGEST) -> float:
    if (type(value) in (float, int) or isinstance(value, Real)) and least <= value <= LARGEST:
        return float(value)
    raise InputError(f"{what} must be a number from {least:g} to {LARGEST:g} (found {value!r:.60})")


def _entry(data: Any, ids: tuple[Id, ...]) -> Any:
    if callable(data):
        return data(*ids)
    if isinstance(data, Real):
        return data
    if len(ids) == 1:
        return data[ids[0]]
    return data[ids] if isinstance(data, Mapping) and ids in data else data[ids[0]][ids[1]]


def entry(name: str, data: Data, *ids: Id, least: float = -LARGEST) -> float:
    try:
        value = _entry(data, ids)
        if type(value) in (float, int) and least <= value <= LARGEST:
            return float(value)
    except Exception as error:
        missing = isinstance(error, LookupError) and not callable(data)
        fault = "is missing" if missing else f"raised {type(error).__name__}: {error}"
        raise InputError(f"{name} of {listed(ids)} {fault}") from error
    return number(f"{name} of {listed(ids)}", value, least)


class Table[Value](dict[Any, Value]):
    """Fills itself as it is read. What it holds depends on its `sources` alone."""

    def __init__(self, fill: Callable[[Any], Value], *sources: object) -> None:
        self._fill, self._sources = fill, sources

    def __missing__(self, key: Hashable) -> Value:
        value = self[key] = self._fill(key)
        return value

    def matches(self, other: object) -> bool:
        return isinstance(other, Table) and all(
            map(_same, self._sources, other._sources, strict=False)
        )


def _same(one: object, other: object) -> bool:
    return one is other or (isinstance(one, tuple) and operator.eq(one, other))


def amounts(name: str, data: Data, least: float = 0.0) -> Table[float]:
    return Table(lambda item: entry(name, data, item, least=least), data)


def listed(ids: Iterable[Id]) -> str:
    return ", ".join(abridged([repr(each) for each in ids]))


def ids_of(kind: str, given: Iterable[Id]) -> tuple[Id, ...]:
    """A set's order differs between runs, so it is sorted."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"the {kind} must be a list of ids (found {given!r:.60})")
    ids = tuple(sorted(given, key=repr) if isinstance(given, set | frozenset) else given)
    try:
        repeated = len(set(ids)) < len(ids)
    except TypeError as error:
        raise InputError(f"the {kind} need ids that can be a dict's keys ({error})") from None
    if repeated:
        raise InputError(f"two {kind} have the id {next(i for i in ids if ids.count(i) > 1)!r}")
    return ids


def costs_of(function: Cost | None, subject: Any, kind: str) -> dict[str, float]:
    if function is None:
        return {}
    found = call("cost", function, subject)
    kinds = found.items() if isinstance(found, Mapping) else [(kind, found)]
    return {str(name): number(f"the cost {name!r}", value) for name, value in kinds}


def breaches_of(function: Rules | None, subject: Any) -> list[tuple[str, float]]:
    return [] if function is None else call("rules", list, _breaches(function, subject))


def _breaches(function: Rules, subject: Any) -> Iterator[tuple[str, float]]:
    found = function(subject)
    if isinstance(found, str | bool):
        raise InputError(f"must yield or list the broken rules (found {found!r:.60})")
    for each in found or ():
        if isinstance(each, str):
            yield each, 1.0
        elif isinstance(each, tuple) and len(each) == 2 and number("how far", each[1]) > 0:
            yield str(each[0]), float(each[1])
        else:
            raise InputError(
                f"a broken rule is a message, or one with an amount above 0 (found {each!r:.60})"
            )


def plain(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, Mapping):
        return {label(key): plain(each) for key, each in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=str)
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if value is None or isinstance(value, str | bool | float):
        return value
    return int(value) if isinstance(value, Integral) else str(value)


def label(name: Id) -> str:
    """The same for an id, and for what a file makes of it."""
    return str(plain(name))


def restored(value: Any, like: Any, ids: Iterable[Id]) -> Any:
    """Undoes `plain`, as far as the `ids` and a value of the same shape tell how."""
    keys = {label(each): each for each in ids}

    def back(value: Any, like: Any) -> Any:
        if isinstance(value, Mapping):
            like = like if isinstance(like, Mapping) else {}
            known, inner = {label(key): key for key in like} | keys, next(iter(like.values()), None)
            return {
                known.get(key, key) if isinstance(key, str) else key: back(each, inner)
                for key, each in value.items()
            }
        if label(value) in keys and plain(keys[label(value)]) == value:
            return keys[label(value)]
        if not isinstance(value, list):
            return value
        kind, sample = (type(like), like) if type(like) in COLLECTIONS else (tuple, ())
        return kind(back(each, next(iter(sample), None)) for each in value)

    return back(value, like)


def resolved(kind: str, names: Iterable[Any], ids: Iterable[Id]) -> list[Id]:
    """The ids that `names` stand for."""
    own = {each: each for each in ids}
    labelled, found = {label(each): each for each in own}, []
    if len(labelled) < len(own):
        raise InputError(f"two {kind} ids read the same as text, as 1 and '1' do")
    for name in names:
        if label(name) not in labelled:
            raise InputError(f"there is no {kind} {name!r}")
        found.append(labelled[label(name)])
    return found
