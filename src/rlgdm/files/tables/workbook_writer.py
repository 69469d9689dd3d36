"""Pages as an Excel workbook. Text is always written as text, never as a formula or a link."""

import datetime
import io
import zipfile
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import xlsxwriter

from .cells import as_text
from .names import is_safe, quoted
from .sheets import Heading, Page

# The archive's comment. Any program that saves the workbook again drops it.
UNTOUCHED = b"as rlgdm wrote it"
SPARE_ROWS = 1_000  # below the last, that still offer a column's choices
SAMPLED_ROWS = 200  # for the width of a column
NARROWEST, WIDEST = 7, 70
LINE, MOST_LINES = 15, 25  # in points, and in one row
TEXT, DATE, MOMENT = "@", "yyyy-mm-dd", "yyyy-mm-dd hh:mm"
INK, FAINT, WEEKEND = "#1f3a5f", "#6b7280", "#55708f"


class _Exact(float):
    """XlsxWriter keeps 16 digits, and a double needs 17."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self)


def _width(page: Page, column: int) -> int:
    """In characters. A date as a heading wraps."""
    label = page.headings[column].label
    cells = (row[column] for row in page.rows[:SAMPLED_ROWS])
    texts = [as_text(round(c, 4) if isinstance(c, float) else c) for c in cells if c is not None]
    heading = 0 if isinstance(label, datetime.date) else len(as_text(label)) + 3 * page.filters
    return max(heading, NARROWEST - 2, *map(len, texts)) + 2


class _Book:
    def __init__(self, file: io.BytesIO) -> None:
        self.book = xlsxwriter.Workbook(file, {"in_memory": True})
        self._style = cache(lambda **style: self.book.add_format({"valign": "top"} | style))

    def _writer(self, sheet: Any, column: int, style: dict[str, Any]) -> Callable[[int, Any], None]:
        plain = self._style(**style)
        own = {key: value for key, value in style.items() if value != TEXT}
        dated = cache(lambda code: self._style(**{"num_format": code} | own))
        safe = cache(lambda text: text if is_safe(text) else quoted(text))

        def write(row: int, value: Any) -> None:
            if isinstance(value, str):
                sheet.write_string(row, column, safe(value), plain)
            elif isinstance(value, datetime.date):
                timed = isinstance(value, datetime.datetime)
                code = MOMENT + ":ss" * bool(getattr(value, "second", 0)) if timed else DATE
                sheet.write_datetime(row, column, value, dated(code))
            elif value is not None:
                sheet.write_number(row, column, _Exact(value) if value % 1 else value, plain)

        return write

    def _heading(self, sheet: Any, column: int, heading: Heading, align: str) -> None:
        style = {"bold": True, "font_color": "white", "align": align}
        style["bg_color"] = FAINT if heading.derived else INK
        if isinstance(label := heading.label, datetime.date):
            style |= {"text_wrap": True, "font_size": 9}
            style |= {"bg_color": WEEKEND} if label.weekday() > 4 else {}
            sheet.set_row(0, 2.6 * LINE)
            # As text, since a date cell cannot wrap. In English, whatever the locale.
            weekday, month, day, _, year = label.ctime().split()
            sheet.write_string(0, column, f"{weekday}\n{day} {month}\n{year}", self._style(**style))
        else:
            self._writer(sheet, column, style)(0, label)
        if heading.note:
            note = heading.note.replace("`", "")
            sheet.write_comment(0, column, note, {"width": 300, "height": 130})

    def _column(self, sheet: Any, page: Page, column: int) -> None:
        heading, width = page.headings[column], _width(page, column)
        align = "center" if page.colours and column else "left"
        style: dict[str, Any] = {"align": align, "text_wrap": width > WIDEST}
        style |= {"font_color": FAINT} if heading.derived else {}
        if code := heading.format or TEXT * heading.textual:
            style["num_format"] = code
        sheet.set_column(column, column, min(width, WIDEST), self._style(**style))
        self._heading(sheet, column, heading, align)
        if heading.choices:
            offer = {"validate": "list", "source": list(heading.choices)}
            sheet.data_validation(1, column, len(page.rows) + SPARE_ROWS, column, offer)
        write = self._writer(sheet, column, style)
        for row, cells in enumerate(page.rows, 1):
            write(row, cells[column])
            # Not every program makes room for wrapped text.
            if width > WIDEST and (length := len(as_text(cells[column]))) > WIDEST:
                sheet.set_row(row, LINE * min(length // (WIDEST - 6) + 1, MOST_LINES))

    def add(self, page: Page) -> None:
        sheet, last = self.book.add_worksheet(page.name), len(page.headings) - 1
        for column in range(last + 1):
            self._column(sheet, page, column)
        sheet.freeze_panes(1, 1)
        if page.filters and page.rows:
            sheet.autofilter(0, 0, len(page.rows), last)
        # As rules, so that a cell's colour follows an edit.
        for text, colour in page.colours.items() if page.rows and last else ():
            if is_safe(text) and len(text) < 100:
                rule = {
                    "type": "cell",
                    "criteria": "==",
                    "value": '"{}"'.format(text.replace('"', '""')),
                }
                fill = self.book.add_format({"bg_color": colour})
                sheet.conditional_format(1, 1, len(page.rows), last, rule | {"format": fill})
        if page.locked:
            sheet.protect(options={"autofilter": True, "format_columns": True})
        if page.locked or not page.rows:
            sheet.set_tab_color("#c4c9d0")
        sheet.set_landscape()
        sheet.set_paper(9)  # A4
        sheet.repeat_rows(0)
        sheet.repeat_columns(0)
        sheet.fit_to_pages(-(-len(page.headings) // 32), 0)
        sheet.set_footer("&L&A&R&P / &N")


def workbook_of(pages: Sequence[Page], picture: bytes | None = None) -> bytes:
    """The picture goes below the first page's table."""
    file = io.BytesIO()
    book = _Book(file)
    for page in pages:
        book.add(page)
    if picture:
        options = {"image_data": io.BytesIO(picture), "description": "The plan"}
        first = book.book.worksheets()[0]
        first.insert_image(len(pages[0].rows) + 2, 0, "plan.png", options)
        first.fit_to_pages(1, 1)
    book.book.close()
    with zipfile.ZipFile(file, "a") as archive:
        archive.comment = UNTOUCHED
    return file.getvalue()
