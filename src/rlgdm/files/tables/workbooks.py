"""An Excel workbook's sheets. Sizes are checked on the packed file, before any cell is read."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element, iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles import numbers
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, ROW_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import fromstring

from rlgdm.errors import InputError

from .sheets import (
    HEADER_WITHIN,
    MOST_CELLS,
    Fit,
    Row,
    Rows,
    Sheet,
    Unreadable,
    require_rows,
    require_size,
)

MOST_UNPACKED = 200 * 2**20
MOST_TEXTS = 500_000  # that differ
# Real sheets pack to a tenth or so. A large one that packs a hundredfold is all repetition.
LARGE_PART, MOST_RATIO = 4 * 2**20, 100
UNSAVED = Unreadable("holds a formula with no saved value; open the workbook and save it again")
FILLED_ROW = re.compile(rb"[^>]</(?:\w+:)?[vt]>.*?</(?:\w+:)?row>", re.DOTALL)
STRING_TAG, TEXT_TAG, RUN_TAG, MERGE_TAG = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("si", "t", "r", "mergeCell")
)


@contextmanager
def _intact() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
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


def _filled_down(rows: list[Row], merges: list[str]) -> None:
    """A cell that is merged down a column holds for each row that it spans."""
    position = {row.number: index for index, row in enumerate(rows)}
    budget = MOST_CELLS
    for left, top, right, bottom in map(range_boundaries, merges):
        if left == right and top in position and left - 1 in (first := rows[position[top]].cells):
            for index in range(position[top] + 1, len(rows)):
                number, cells = rows[index]
                if number > bottom or (budget := budget - 1) < 0:
                    break
                rows[index] = Row(
                    number, dict(sorted((cells | {left - 1: first[left - 1]}).items()))
                )


class Workbook:
    def __init__(self, content: bytes) -> None:
        with _intact():
            self._reader = reader = ExcelReader(io.BytesIO(content), keep_links=False)
            self._archive: zipfile.ZipFile = reader.archive
            self._require_modest()
            reader.read_manifest()
            reader.read_workbook()
            self._parts = {sheet.name: rel.target for sheet, rel in reader.parser.find_sheets()}
            # A program that cannot calculate asks for that, and may write 0 meanwhile.
            book = self._xml(reader.parser.workbook_part_name)
            self._uncalculated = bool(re.search(rb'fullCalcOnLoad="(1|true)"', book))

    def _require_modest(self) -> None:
        parts = [each for each in self._archive.infolist() if "/media/" not in each.filename]
        unpacked = sum(part.file_size for part in parts)
        require_size("unpacked, the workbook", -(-unpacked >> 20), MOST_UNPACKED >> 20, "MB")
        if unpacked > max(LARGE_PART, MOST_RATIO * sum(part.compress_size for part in parts)):
            raise InputError(f"the workbook unpacks to more than {MOST_RATIO} times its size")

    def _xml(self, name: str) -> bytes:
        xml = self._archive.read(name)
        if b"<!ENTITY" in xml:
            raise InputError("the workbook declares XML entities")
        return xml

    @cached_property
    def _strings(self) -> list[str]:
        part = self._reader.package.find(SHARED_STRINGS)
        xml = b"<none/>" if part is None else self._xml(part.PartName[1:])
        require_size("the workbook", xml.count(b"si>") // 2, MOST_TEXTS, "different texts")
        strings = []
        for _, element in iterparse(io.BytesIO(xml)):
            if element.tag == STRING_TAG:
                strings.append(_text_in(element))
                element.clear()
        return strings

    @cached_property
    def _formats(self) -> dict[int, str]:
        """By style, those that change what a number means."""
        if ARC_STYLE not in self._archive.namelist():
            return {}
        root = fromstring(self._xml(ARC_STYLE))
        for part in list(root):  # fonts, fills and named styles may run to megabytes
            if not part.tag.endswith(("numFmts", "cellXfs")):
                root.remove(part)
        styles = Stylesheet.from_tree(root)
        custom = dict(enumerate(styles.number_formats, numbers.BUILTIN_FORMATS_MAX_SIZE))
        codes = numbers.BUILTIN_FORMATS | custom
        found = {at: codes.get(each.numFmtId, "") for at, each in enumerate(styles.cell_styles)}
        return {
            style: code.lower()
            for style, code in found.items()
            if numbers.is_date_format(code) or re.fullmatch("00+", code)
        }

    def _formatted(self, number: float, code: str) -> Any:
        if code.isdecimal():
            return f"{int(number):0{len(code)}}" if number >= 0 and not number % 1 else number
        shown = numbers.is_datetime(numbers.STRIP_RE.sub("", code)) if "[h" not in code else "time"
        try:
            lasting = (shown == "time" and number < 366) or numbers.is_timedelta_format(code)
            value = from_excel(number, self._reader.wb.epoch, timedelta=lasting)
        except (OverflowError, ValueError):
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
            xml = self._xml(self._parts[name])
            require_size(name, xml.count(b"v>") // 2, MOST_CELLS, "cells")
            if xml.count(b"row>") > most:
                counted = islice(FILLED_ROW.finditer(xml), most + HEADER_WITHIN + 1)
                require_rows(name, sum(1 for _ in counted), most)
            parser, rows, merges = WorkSheetParser(None, self._strings, data_only=True), [], []
            for _, element in iterparse(io.BytesIO(xml)):
                if element.tag == ROW_TAG:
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
            _filled_down(rows, merges)
        return Rows(rows)

    def sheets(self) -> list[Sheet]:
        return [Sheet(name.strip(), name, partial(self._load, name)) for name in self._parts]
