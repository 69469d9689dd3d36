"""The project's own JSON files, each of which states its format's version."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from pydantic import PositiveInt

from rlgdm.errors import InputError
from rlgdm.records import Record

VERSION = 1  # of problems and plans


class _Stamp(Record):
    version: PositiveInt


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f'the key "{key}" comes twice in {record.get("id", "one object")}')
    return record


def parse_json(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise InputError("expected a JSON object, in { }")
    return document


def require_version(version: int, newest: int = VERSION) -> None:
    if version > newest:
        raise InputError(f"format version {version} is newer than {newest}; upgrade rlgdm")


def parse_document(text: str, newest: int = VERSION) -> dict[str, Any]:
    """The document without its version. One typed by hand may leave that out: it is then 1."""
    document = parse_json(text)
    version = _Stamp.from_dict({"version": document.pop("version", 1)}).version
    require_version(version, newest)
    return document


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def _laid_out(value: Any, depth: int) -> str:
    """A record is one line. The document, its entries and their lists of records are spread out."""
    if isinstance(value, dict):
        nested = any(isinstance(each, list | dict) for each in value.values())
        if depth == 0 or (depth == 1 and nested):
            rows = [f"{_encode(key)}: {_laid_out(each, depth + 1)}" for key, each in value.items()]
            return _spread("{", rows, "}", depth)
    elif isinstance(value, list | tuple) and value and (depth == 1 or isinstance(value[0], dict)):
        return _spread("[", map(_encode, value), "]", depth)
    return _encode(value)


def _spread(opening: str, rows: Iterable[str], closing: str, depth: int) -> str:
    margin = "\n" + "  " * depth
    return f"{opening}{margin}  " + f",{margin}  ".join(rows) + margin + closing


def json_of(document: dict[str, Any]) -> str:
    """With one record a line, so that people can read and compare the files."""
    return _laid_out({"version": VERSION, **document}, 0) + "\n"
