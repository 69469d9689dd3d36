"""Which column a heading means, which table a sheet is, and what only looks like one."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from .cells import Context, Duration, as_text
from .lists import Keyed, Path, is_numeric
from .names import split
from .schema import Column, singular
from .sheets import Row
from .spellings import CURRENCY, UNITS, CellError

IGNORED = "#"  # before a heading or a sheet's name
LONGEST = 200  # characters of a heading that is compared with the known ones
ALIKE = 0.8  # difflib's ratio: one slip in five letters
TITLE_FIT = 0.1  # a table's name alone in a row is its header only if no other row is
KEYED_FIT = 0.2  # of a header that has only the likes of `capacity (kg)`
BRACKETED = r"[(\[](.*)[)\]]"
LAYOUT = r"h+:mm|yyyy-mm-dd( hh:mm)?"
RULE_WORDS = {"min", "max", "must", "limit", "capacity", "window", "deadline", "setup"}
RULE_WORDS |= {"availability", "unavailable", "holiday", "vacation"}
SHORT = {"minimum": "min", "maximum": "max"}


def words_of(heading: str) -> list[str]:
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", heading[:LONGEST])
    )
    return [SHORT.get(word, word) for word in re.findall(r"[^\W_]+", spaced.casefold())]


def key_of(heading: str) -> str:
    return "".join(words_of(heading))


def lookalike(heading: str, known: Iterable[str], absent: Iterable[str]) -> str | None:
    """A name that it misspells or, of those that are absent, one that it holds or abridges."""
    key, words = key_of(heading), {singular(word) for word in words_of(heading)}
    keys = {key_of(name): name for name in known}
    jumbled = [each for each in keys if sorted(each) == sorted(key)]
    if close := jumbled or get_close_matches(key, keys, 1, ALIKE):
        return keys[close[0]]
    for name in absent:
        own, short = {singular(word) for word in words_of(name)}, key_of(name)
        within = len(short) > 2 and (own <= words or (words and words <= own))
        slipped = len(short) == 3 and get_close_matches(key, [short], 1, 0.65) and len(key) < 5
        if name != "id" and (within or slipped or (len(key) > 2 and short.startswith(key))):
            return name
    return None


def sounds_like_a_rule(heading: str) -> bool:
    return not RULE_WORDS.isdisjoint(map(singular, words_of(heading)))


class Meaning(NamedTuple):
    column: Column
    path: Path = ()  # the keys that the heading gives
    unit: str | None = None  # of its numbers
    rank: int = 0  # where two headings mean one column, the lower is taken


EXACT, ALIAS, LAST_RESORT = range(3)


class Headings:
    def __init__(self, table: str, columns: list[Column]) -> None:
        self.columns, self._meanings = columns, dict[str, Meaning]()
        self._table = table
        for column in columns:
            self._add(column.name, Meaning(column))
        for column in columns:
            name = column.name
            for alias in (name, singular(name), f"{name}s", *column.hint.aliases.split(",")):
                self._add(alias, Meaning(column, rank=ALIAS))
                if "minutes" in alias:
                    hours = alias.replace("minutes", "hours")
                    self._add(hours, Meaning(column, (), "hours", ALIAS))
            if name == "id":
                one = "person" if table == "staff" else singular(table)
                for alias in (one, table, f"{one} id", f"{one} no", f"{table} id", "code"):
                    self._add(alias, Meaning(column, rank=ALIAS))
                for alias in ("name", f"{one} name"):
                    self._add(alias, Meaning(column, rank=LAST_RESORT))
            elif getattr(column.cell, "kinds", ()):
                self._add(f"{name} id", Meaning(column, rank=ALIAS))

    def _add(self, heading: str, meaning: Meaning) -> None:
        if key := key_of(heading):
            self._meanings.setdefault(key, meaning)

    def plain(self, heading: str) -> Meaning | None:
        """A unit, a currency or a layout may follow in brackets."""
        if heading.startswith(IGNORED):
            return None
        found = re.fullmatch(rf"(.*?)\s*{BRACKETED}", heading[:LONGEST])
        if found and (meaning := self._meanings.get(key_of(found[1]))):
            cell, label = meaning.column.cell, found[2].strip().lower()
            if re.fullmatch(LAYOUT, label):
                return meaning
            if isinstance(cell.leaf if isinstance(cell, Keyed) else cell, Duration):
                if label in UNITS:
                    return meaning._replace(unit=label)
            elif is_numeric(cell) and re.fullmatch(CURRENCY, label):
                return meaning
        return None if ":" in heading[:-1] else self._meanings.get(key_of(heading))

    def resembled(self, heading: str, absent: list[Column]) -> Column | None:
        """The column that it misspells, by its own name or, if it is absent, by another."""
        known = {
            alias: each for each in absent for alias in each.hint.aliases.split(",") if alias
        } | {each.name: each for each in self.columns if not each.hint.derived}
        shown = [each.name for each in absent if each.hint.shown]
        return known.get(lookalike(heading, known, shown) or "")

    def _keyed_starts(self, heading: str) -> Iterable[tuple[Column, Keyed, str]]:
        for column in self.columns:
            if isinstance(column.cell, Keyed):
                for name in filter(None, (column.name, *column.hint.aliases.split(","))):
                    start = r"[\s_-]*".join(map(re.escape, words_of(name)))
                    if found := re.fullmatch(rf"(?is){start}([\s_:(\[-].*)", heading):
                        yield column, column.cell, found[1].lstrip(" _-")

    def keyed(self, heading: str, context: Context) -> Meaning | None:
        """As `demand: kg`, `demand (kg)` or `demand kg`. With a colon, the key must be known."""
        fault = None
        for column, cell, rest in self._keyed_starts(heading):
            explicit, inner = rest.startswith(":"), re.fullmatch(BRACKETED, rest)
            parts = split(inner[1] if inner else rest.removeprefix(":"), ":")
            kinds, names = cell.keys[0].kinds, context.names
            known = names.meant(parts[0], kinds)
            if explicit or inner or known:
                try:
                    path = cell.path(parts, context)
                except CellError as error:
                    fault = fault or error
                    continue
                if explicit or known:
                    return Meaning(column, path)
        if fault:
            raise fault
        return None

    def labelled(self, heading: str, context: Context) -> tuple[Column, str] | None:
        """`demand (kg)` where no measures are named: the brackets only give the unit."""
        for column, cell, rest in self._keyed_starts(heading):
            unnamed = not any(context.names.exact.get(kind) for kind in cell.keys[0].kinds)
            found = re.fullmatch(BRACKETED, rest)
            if found and unnamed and cell.alone == "value" and not isinstance(cell.leaf, Duration):
                return column, found[1].strip().lower()
        return None

    def fit(self, row: Row) -> float:
        if len(row.cells) == 1 and key_of(as_text(*row.cells.values())) == key_of(self._table):
            return TITLE_FIT
        meanings = (self.plain(cell) for cell in row.cells.values() if isinstance(cell, str))
        ranks = {each.column.name: each.rank for each in meanings if each}
        keyed = (any(self._keyed_starts(as_text(cell))) for cell in islice(row.cells.values(), 9))
        return sum(1 / (1 + rank) for rank in ranks.values()) or KEYED_FIT * any(keyed)


def texts_of(cells: Mapping[int, object]) -> dict[int, str]:
    return {index: as_text(cell) for index, cell in cells.items()}
