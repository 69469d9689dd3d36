"""Benchmark files that are nothing but numbers, read in order with their line numbers."""

import math
import re
from collections.abc import Callable, Sequence

from rlgdm.errors import InputError

Line = tuple[int, list[str]]  # its number and its words

OPENING = 100_000  # characters, from which a layout is judged
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


def number(word: str, line: int, what: str) -> float:
    if not is_number(word) or not math.isfinite(float(word)):
        raise InputError(f"line {line}: {what} must be a number (found {word!r:.40})")
    return float(word)


def count(word: str, line: int, what: str, limit: int) -> int:
    value = number(word, line, what)
    if not value.is_integer() or not 1 <= value <= limit:
        raise InputError(f"line {line}: {what} must be a whole number from 1 to {limit:,}")
    return int(value)


def filled_lines(text: str) -> list[Line]:
    """Each line that has anything on it, as its number and its words."""
    lines = enumerate(map(str.split, text.splitlines()), start=1)
    return [(line, words) for line, words in lines if words]


def opening_widths(text: str) -> tuple[int, int]:
    """The number of words on each of the first two lines that have any."""
    lines = (words for line in text.splitlines() if (words := line.split()))
    return len(next(lines, [])), len(next(lines, []))


def line_widths(text: str) -> list[int]:
    """The number of words on each line that has any. Of a long text, only the opening's."""
    return [len(words) for _, words in filled_lines(text[:OPENING])]


def is_square(text: str) -> bool:
    """Whether the text is a size and its square of words, and not a cut file of two counts."""
    head = text.split(maxsplit=1)
    if not head or not is_number(head[0]):
        return False
    size, words = float(head[0]), len(text.split())
    if size < 1 or words != 1 + size * size:
        return False
    first, second = opening_widths(text)
    return len(filled_lines(text)) == words if first == second == 1 else first != 2


def opens_like(text: str, first_line: int, length: Callable[[float, float], float]) -> bool:
    """Whether the text starts with two counts, laid out as a format's or giving its length."""
    words = text.split()
    if not words or not all(map(is_number, words[:2])):
        return False
    first, second = opening_widths(text)
    if first == first_line and (first > 1 or second <= 1) and not is_square(text):
        return True
    return len(words) > 2 and len(words) == length(float(words[0]), float(words[1]))


def row(words: list[str], line: int, owner: str, fields: Sequence[str]) -> dict[str, float]:
    """A line that has exactly one number for each field."""
    if len(words) != len(fields):
        raise InputError(
            f"line {line}: {owner} must have {len(fields)} numbers ({', '.join(fields)}), "
            f"but has {len(words)} ({' '.join(words)!r:.40})"
        )
    return {
        field: number(word, line, f"{owner}'s {field}")
        for field, word in zip(fields, words, strict=True)
    }


class Numbers:
    def __init__(self, lines: list[Line]) -> None:
        self._words = ((word, line) for line, words in lines for word in words)

    def _next(self, what: str) -> tuple[str, int]:
        found = next(self._words, None)
        if found is None:
            raise InputError(f"the file ends before {what}; it is cut short or lacks a number")
        return found

    def one(self, what: str) -> float:
        return number(*self._next(what), what)

    def count(self, what: str, limit: int) -> int:
        return count(*self._next(what), what, limit)

    def each(self, what: str, total: int) -> list[float]:
        """`what` has {} where the count, from 1, belongs."""
        return [self.one(what.format(index + 1)) for index in range(total)]

    def finish(self) -> None:
        for word, line in self._words:
            raise InputError(f"line {line}: more than the counts at the top allow ({word!r:.40})")


class Rows:
    """A record on each line, so that a missing number cannot shift the fields that follow it."""

    def __init__(self, text: str) -> None:
        self._lines = iter(filled_lines(text))
        self.line = 0  # of the last row taken

    def take(self, owner: str, *fields: str) -> dict[str, float]:
        self.line, words = next(self._lines, (0, []))
        if not words:
            raise InputError(f"the file ends before {owner}; it is cut short or lacks a line")
        return row(words, self.line, owner, fields)

    def count(self, value: float, what: str, limit: int) -> int:
        """`value` is from the last row taken."""
        return count(repr(value), self.line, what, limit)

    def finish(self) -> None:
        Numbers(list(self._lines)).finish()
