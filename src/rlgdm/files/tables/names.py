"""The names that tables define, and what a reference to one means however it is typed."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

# XML cannot hold these, or a spreadsheet library gives them a meaning.
_UNSAFE = r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]|(?<=x[0-9A-Fa-f]{4})_|^<(?=r>)"
_UNSAFE += (
    r"|^#(?=[A-Z/0]+[!?A]$)|(?<=;)[=+\-@]"  # an error's name; a formula after another separator
)
_QUOTED = r'"(?:[^"\\]|\\.)*"'


def is_safe(text: str) -> bool:
    return bool(text) and text == text.strip() and not re.search(_UNSAFE, text)


def quoted(text: str) -> str:
    """In double quotes, a name is read exactly as it stands."""
    return re.sub(_UNSAFE, lambda c: f"\\u{ord(c[0]):04x}", json.dumps(text, ensure_ascii=False))


def unquoted(value: object) -> str | None:
    if isinstance(value, str) and len(value) > 1 and value[0] == value[-1] == '"':
        with suppress(ValueError):
            return str(json.loads(value)).encode().decode()  # half a surrogate pair is no text
    return None


def split(text: str, separator: str, most: int = -1) -> list[str]:
    """At a pattern, outside quotes."""
    parts, start = list[str](), 0
    for found in re.finditer(f"(?<![^\\s,;:|]){_QUOTED}|({separator})", text):
        if found[1] and len(parts) != most:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    return [*parts, text[start:].strip()]


def _loosely(name: str) -> str:
    folded = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    whole = re.fullmatch(r"(\d+)(?:[.,]0+)?", folded)
    return whole[1].lstrip("0") if whole else folded


class Names:
    """By kind, which is mostly a table's name."""

    def __init__(self, known: Mapping[str, Iterable[str]] | None = None) -> None:
        self.exact: dict[str, dict[str, None]] = {}  # in order
        self.unlisted: set[str] = set()  # kinds whose table is left out
        self._loose: dict[str, dict[str, list[str]]] = {}
        for kind, names in (known or {}).items():
            self.define(kind, names)

    def define(self, kind: str, names: Iterable[str]) -> None:
        self.exact.setdefault(kind, {}).update(dict.fromkeys(names))
        self._loose.pop(kind, None)

    def _by_spelling(self, kind: str) -> dict[str, list[str]]:
        if kind not in self._loose:
            self._loose[kind] = defaultdict(list)
            for name in self.exact.get(kind, ()):
                self._loose[kind][_loosely(name)].append(name)
        return self._loose[kind]

    def meant(self, name: str, kinds: tuple[str, ...]) -> str | None:
        """Itself, or the only name that differs in letter case, spaces or zeros alone."""
        for kind in kinds:
            if name in self.exact.get(kind, ()):
                return name
        near = {each for kind in kinds for each in self._by_spelling(kind).get(_loosely(name), ())}
        return near.pop() if len(near) == 1 else None

    def coined(self, name: str, kind: str) -> str:
        """For a kind that no table lists, such as skills: the first spelling stands."""
        spellings = self._by_spelling(kind)[_loosely(name)]
        if not spellings:
            spellings.append(name)
            self.exact.setdefault(kind, {})[name] = None
        return spellings[0]
