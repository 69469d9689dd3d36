"""CSV files as sheets, and pages as CSV files."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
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
    MOST_COLUMNS,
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

ALONE = "the table"  # in messages that name its file already
SUFFIXES = (".csv", ".tsv")
SEPARATORS = ",;\t|"
OPENING = 2**19  # bytes in which the header is sought; the cut may halve a letter
SHEET_LINES = 2**20  # as in a spreadsheet
# A spreadsheet would run text that starts so. An apostrophe before it keeps it text.
FORMULA = re.compile(r"'*[=+\-@]")
ERROR = re.compile(r"#[A-Z/0]+[!?A]")  # such as #N/A, #DIV/0! or #NAME?
SLIPPED = Unreadable("is one cell more than the header has")


def _value(text: str) -> Any:
    if text[0] == "'" and FORMULA.match(text):
        return text[1:]
    if text[0] == "=" and (found := re.fullmatch(r'="([^"]+)"', text)):
        return found[1]  # how exports keep the zeros of 007
    return (
        Unreadable(f"holds the error {text}") if text[0] == "#" and ERROR.fullmatch(text) else text
    )


def _rows(
    content: bytes, separator: str, place: str, strict: bool = True
) -> Iterator[tuple[Row, int]]:
    """Each that is filled, with its number of cells, the empty ones too."""
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", "ignore", newline="")
    number = 0
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        for number, texts in enumerate(reader, 1):
            if any(texts):
                require_size(place, len(texts), MOST_COLUMNS, "columns")
                cells = {
                    at: _value(cell) for at, text in enumerate(texts) if (cell := text.strip())
                }
                if cells:
                    yield Row(number, cells), len(texts)
    except csv.Error as error:
        if strict:
            raise InputError(f"{place}, row {number + 1}: check its quotes ({error})") from None


def _mark_slips(rows: Sequence[Row], widths: Sequence[int]) -> None:
    """A stray comma, as in 2,5, moves the rest of its row along, even if only empty cells fall off.

    Some programs end every row but the header with a comma, which moves nothing.
    """
    usual = max(widths[0], min(widths[1:], default=0))
    for row, width in zip(rows, widths, strict=True):
        if width > usual:
            row.cells.setdefault(width - 1, SLIPPED)


def _load(path: Path, text: str | None, fit: Fit, most: int) -> Rows:
    place = path.name if text is None else ALONE
    with naming(place):
        content = (text or read_text(path)).encode()
    require_size(place, max(map(content.count, SEPARATORS.encode())), MOST_CELLS, "cells")
    require_size(place, max(map(content.count, b"\r\n")), SHEET_LINES, "lines")
    content = re.sub(rb'\A"?sep=."?(?=[\r\n])', b"", content)

    def suits(separator: str) -> tuple[float, int, int]:
        lines = _rows(content[:OPENING], separator, place, strict=False)
        top = [row for row, _ in islice(lines, HEADER_WITHIN)]
        best, at = header_at(top, fit)
        return best, len(top[at].cells) if top else 0, at

    fits = {separator: suits(separator) for separator in SEPARATORS}
    separator = max(fits, key=lambda each: fits[each][:2])
    rows, widths = list[Row](), list[int]()
    for row, width in islice(_rows(content, separator, place), most + HEADER_WITHIN + 1):
        rows.append(row)
        widths.append(width)
    require_rows(place, len(rows), most)
    if separator == "," and rows:
        header = fits[separator][2]
        _mark_slips(rows[header:], widths[header:])
    return Rows(rows, separator)


def sheet_of(path: Path, text: str | None = None) -> Sheet:
    return Sheet(path.stem, path.name if text is None else ALONE, partial(_load, path, text))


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
