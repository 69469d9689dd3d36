"""An Excel workbook's sheets."""

import datetime
import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element, iterparse

from openpyxl.styles import numbers
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, ROW_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS

from rlgdm.errors import InputError

from .archives import Archive
from .sheets import (
    HEADER_WITHIN,
    MOST_CELLS,
    MOST_COLUMNS,
    Fit,
    Row,
    Rows,
    Sheet,
    Unreadable,
    header_at,
    require_rows,
    require_size,
)

MOST_TEXTS = 500_000  # that differ
MOST_MERGED = 1_000_000  # cells in a sheet that take another's value
MOST_SPARE_TAGS = 1_000_000  # in a sheet, beyond those that its values need
TAGS_A_VALUE = 8  # as a formula or a text of its own, in a row of its own
LONGEST_FORMAT = 255  # as in Excel
TRUE = ("1", "true")
UNSAVED = Unreadable("holds a formula with no saved value; open the workbook and save it again")
FILLED_ROW = re.compile(rb"</(?:\w+:)?[vt]>(?<!></v>).*?(?:</(?:\w+:)?row>|\Z)", re.DOTALL)
# Formatting leaves such cells and rows behind, often down to the sheet's last row.
BLANKS = (rb'<c r="[^<>]*/>', rb'<row r="[^<>]*(?:/>|></row>)')
STRING_TAG, TEXT_TAG, RUN_TAG, MERGE_TAG, BOOK_TAG = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("si", "t", "r", "mergeCell", "workbook")
)


@contextmanager
def _intact() -> Iterator[None]:
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:  # the libraries raise every kind for a damaged file
        raise InputError(f"not a whole .xlsx workbook ({error!s:.100})") from None


def _text_in(string: Element) -> str:
    """Without phonetic guides. Several times quicker than openpyxl's own."""
    parts = (
        e.findtext(TEXT_TAG) if e.tag == RUN_TAG else e.text
        for e in string
        if e.tag in (TEXT_TAG, RUN_TAG)
    )
    return str(unescape("".join(filter(None, parts))))


def _spread(name: str, rows: list[Row], merges: list[str], header: int) -> None:
    """A merged cell holds for each cell that it covers. Titles and headings stay single."""
    lines, columns = [row.number for row in rows], sorted({at for row in rows for at in row.cells})
    count = 0
    for left, top, right, bottom in map(range_boundaries, merges):
        covered = rows[bisect_left(lines, top) : bisect_right(lines, bottom)]
        across = columns[bisect_left(columns, left - 1) : bisect_left(columns, right)]
        count += len(covered) * max(len(across), 1)
        require_size(name, count, MOST_MERGED, "merged cells")
        if top > header and covered and covered[0].number == top and left - 1 in covered[0].cells:
            cells = dict.fromkeys(across, covered[0].cells[left - 1])
            for row in covered:
                row.cells.update(cells)
    rows[:] = [Row(number, dict(sorted(cells.items()))) for number, cells in rows]


def _modest(name: str, xml: bytes, most: int) -> bytes:
    """A sheet without its blanks. Counting is many times quicker than parsing."""
    values = (xml.count(b"v>") + xml.count(b"is>")) // 2
    require_size(name, values, MOST_CELLS, "cells")
    if values > most and xml.count(b"row>") > most:
        counted = islice(FILLED_ROW.finditer(xml), most + HEADER_WITHIN + 1)
        require_rows(name, sum(1 for _ in counted), most)
    require_size(name, xml.count(b"/>"), MOST_CELLS, "empty cells that have a format")
    if b"<c>" not in xml and xml.count(b"<c ") == xml.count(b'<c r="'):  # each knows its place
        for blank in BLANKS:
            xml = re.sub(blank, b"", xml)
    spare = xml.count(b"<") - TAGS_A_VALUE * values
    require_size(name, spare, MOST_SPARE_TAGS, "XML tags that hold no value")
    return xml


class Workbook:
    def __init__(self, content: bytes) -> None:
        with _intact():
            self._archive = archive = Archive(content)
            name = archive.links("")["officeDocument"]
            book, self._links = archive.tree(name), archive.links(name)
            if book.tag != BOOK_TAG:
                raise InputError("not a plain Excel workbook; save it as .xlsx")
            self._parts = {
                sheet.attrib["name"]: self._links[link]
                for sheet in book.iterfind("{*}sheets/*")
                if (link := sheet.get(f"{{{REL_NS}}}id"))
            }
            flags = {key for each in book for key, value in each.items() if value in TRUE}
            self._epoch = MAC_EPOCH if "date1904" in flags else WINDOWS_EPOCH
            # A program that cannot calculate asks for that, and may write 0 meanwhile.
            self._uncalculated = "fullCalcOnLoad" in flags

    @cached_property
    def _strings(self) -> list[str]:
        part = self._links.get("sharedStrings")
        xml = self._archive.xml(part) if part else b"<none/>"
        count = max(xml.count(b"si>") // 2, xml.count(b"<") // TAGS_A_VALUE)
        require_size("the workbook", count, MOST_TEXTS, "different texts")
        strings = []
        for _, element in iterparse(io.BytesIO(xml)):
            if element.tag == STRING_TAG:
                strings.append(_text_in(element))
                element.clear()
        return strings

    @cached_property
    def _formats(self) -> dict[int, str]:
        """By style, those that change what a number means."""
        if "styles" not in self._links:
            return {}
        styles = self._archive.tree(self._links["styles"])
        codes = numbers.BUILTIN_FORMATS | {
            int(each.attrib["numFmtId"]): each.attrib["formatCode"][:LONGEST_FORMAT]
            for each in styles.iterfind("{*}numFmts/*")
        }
        telling = {
            number: code.lower()
            for number, code in codes.items()
            if numbers.is_date_format(code) or re.fullmatch("00+", code)
        }
        used = (int(each.get("numFmtId", 0)) for each in styles.iterfind("{*}cellXfs/*"))
        return {style: telling[number] for style, number in enumerate(used) if number in telling}

    def _formatted(self, number: float, code: str) -> Any:
        if code.isdecimal():
            return f"{int(number):0{len(code)}}" if number >= 0 and not number % 1 else number
        shown = numbers.is_datetime(numbers.STRIP_RE.sub("", code)) if "[h" not in code else "time"
        try:
            lasting = (shown == "time" and number < 366) or numbers.is_timedelta_format(code)
            value = from_excel(number, self._epoch, timedelta=lasting)
        except OverflowError, ValueError:
            return Unreadable(f"{number} is formatted as a date, but cannot be one")
        whole_day = isinstance(value, datetime.datetime) and shown == "date" and not number % 1
        return value.date() if whole_day else value

    def _value(self, element: Element, cell: dict[str, Any]) -> Any:
        value = cell["value"]
        if cell["data_type"] == "e":
            return Unreadable(f"holds the error {value}")
        if not value and len(element) and element.find(FORMULA_TAG) is not None:
            empty_text = element.get("t") == "str" and element.find(VALUE_TAG) is not None
            if self._uncalculated or (value is None and not empty_text):
                return UNSAVED
        if isinstance(value, str):
            return value.strip() or None
        code = self._formats.get(cell["style_id"])
        return self._formatted(value, code) if code and type(value) in (int, float) else value

    def _load(self, name: str, fit: Fit, most: int) -> Rows:
        with _intact():
            xml = _modest(name, self._archive.xml(self._parts[name]), most)
            parser, rows, merges = WorkSheetParser(None, self._strings, data_only=True), [], []
            for _, element in iterparse(io.BytesIO(xml)):
                if element.tag == ROW_TAG:
                    require_size(name, len(element), MOST_COLUMNS, "columns")
                    number, cells = parser.parse_row(element)
                    values = {
                        cell["column"] - 1: value
                        for each, cell in zip(element, cells, strict=True)
                        if (value := self._value(each, cell)) is not None
                    }
                    rows += [Row(number, values)] * bool(values)
                    element.clear()
                elif element.tag == MERGE_TAG:
                    merges.append(element.attrib["ref"])
            if merges and rows:
                _spread(name, rows, merges, rows[header_at(rows, fit)[1]].number)
        return Rows(rows)

    def sheets(self) -> list[Sheet]:
        return [Sheet(name.strip(), name, partial(self._load, name)) for name in self._parts]
