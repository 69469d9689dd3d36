"""CSV files as sheets, and pages as CSV files."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from rlgdm.errors import InputError

from ..disk import naming, read_text, require_whole_folder
from .cells import as_text
from .names import is_safe, quoted
from .sheets import (
    HEADER_WITHIN,
    MOST_CELLS,
    Fit,
    Page,
    Row,
    Rows,
    Sheet,
    Unreadable,
    header_at,
    require_rows,
    require_size,
)

SUFFIXES = (".csv", ".tsv")
SEPARATORS = ",;\t|"
# A spreadsheet would run text that starts so. An apostrophe before it keeps it text.
FORMULA = re.compile(r"'*[=+\-@]")
ERRORS = {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"}


def _value(text: str) -> Any:
    if text[0] == "'" and FORMULA.match(text):
        return text[1:]
    if text[0] == "=" and (found := re.fullmatch(r'="([^"]+)"', text)):
        return found[1]  # how exports keep the zeros of 007
    return Unreadable(f"holds the error {text}") if text in ERRORS else text


def _rows(content: bytes, separator: str, place: str, strict: bool = True) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    number = 0
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        for number, texts in enumerate(reader, 1):
            if cells := {
                at: _value(cell) for at, text in enumerate(texts) if (cell := text.strip())
            }:
                yield Row(number, cells)
    except csv.Error as error:
        if strict:
            raise InputError(f"{place}, row {number + 1}: check its quotes ({error})") from None


def _load(path: Path, text: str | None, fit: Fit, most: int) -> Rows:
    place = path.name
    with naming(place):
        content = (text or read_text(path)).encode()
    content = re.sub(rb'\A"?sep=."?(?=[\r\n])', b"", content)
    require_size(place, max(map(content.count, f"{SEPARATORS}\n".encode())), MOST_CELLS, "cells")

    def suits(separator: str) -> tuple[float, int]:
        top = list(islice(_rows(content, separator, place, strict=False), HEADER_WITHIN))
        best, at = header_at(top, fit)
        return best, len(top[at].cells) if top else 0

    separator = max(SEPARATORS, key=suits)
    rows = list(islice(_rows(content, separator, place), most + HEADER_WITHIN + 1))
    require_rows(place, len(rows), most)
    return Rows(rows, separator)


def sheet_of(path: Path, text: str | None = None) -> Sheet:
    return Sheet(path.stem, path.name, partial(_load, path, text))


def files_in(folder: Path) -> list[Path]:
    files = (path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "~")))
    return [path for path in files if path.suffix.lower() in SUFFIXES and path.is_file()]


def sheets_in(folder: Path) -> list[Sheet]:
    require_whole_folder(folder)
    if not (files := files_in(folder)):
        raise InputError("the folder has no CSV files")
    return [sheet_of(path) for path in files]


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        cell = cell if is_safe(cell) else quoted(cell)
        return f"'{cell}" if FORMULA.match(cell) else cell
    return "" if cell is None else as_text(cell)


def csv_of(page: Page) -> bytes:
    """With a byte-order mark, without which Excel misreads accents."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_text(heading.label) for heading in page.headings)
    writer.writerows(map(_text, row) for row in page.rows)
    return text.getvalue().encode("utf-8-sig")


def file_name(page: Page) -> str:
    return f"{page.name.lower().replace(' ', '_')}.csv"
