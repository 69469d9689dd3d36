"""Pages as an Excel workbook. Text is always written as text, never as a formula or a link."""

import datetime
import io
import zipfile
from collections.abc import Sequence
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
NARROWEST, WIDEST = 6, 70
DATE, MOMENT = "yyyy-mm-dd", "yyyy-mm-dd hh:mm"
INK, FAINT, WEEKEND = "#1f3a5f", "#6b7280", "#55708f"


class _Exact(float):
    """XlsxWriter keeps 16 digits, and a double needs 17."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self)


class _Book:
    def __init__(self, file: io.BytesIO) -> None:
        self.book = xlsxwriter.Workbook(file, {"in_memory": True})
        self._style = cache(lambda **style: self.book.add_format({"valign": "top"} | style))

    def _write(self, sheet: Any, row: int, column: int, value: Any, style: dict[str, Any]) -> None:
        if isinstance(value, datetime.date):
            timed = isinstance(value, datetime.datetime)
            code = MOMENT + ":ss" * bool(getattr(value, "second", 0)) if timed else DATE
            dated = {"align": "left", "num_format": code} | {
                k: v for k, v in style.items() if v != "@"
            }
            sheet.write_datetime(row, column, value, self._style(**dated))
        elif isinstance(value, str):
            text = value if is_safe(value) else quoted(value)
            sheet.write_string(row, column, text, self._style(**style))
        else:
            sheet.write_number(
                row, column, _Exact(value) if value % 1 else value, self._style(**style)
            )

    def _column(self, sheet: Any, page: Page, column: int, heading: Heading) -> None:
        cells = [row[column] for row in page.rows]
        sample = [
            as_text(round(c, 4) if isinstance(c, float) else c) for c in cells[:SAMPLED_ROWS] if c
        ]
        daily = isinstance(heading.label, datetime.date)
        label = 0 if daily else len(as_text(heading.label)) + 2 * page.filters
        width = max(label, NARROWEST - 2, *map(len, sample)) + 2
        style: dict[str, Any] = {"num_format": "@"} if heading.textual else {}
        style |= {"num_format": heading.format} if heading.format and not daily else {}
        style |= {"font_color": FAINT} if heading.derived else {}
        style |= {"text_wrap": True} if width > WIDEST else {}
        style |= {"align": "center"} if page.colours and column else {}
        style |= {"align": "left"} if heading.label == "value" else {}
        sheet.set_column(column, column, min(width, WIDEST), self._style(**style))

        shade = WEEKEND if daily and heading.label.weekday() > 4 else INK
        top = {"bold": True, "font_color": "white", "bg_color": FAINT if heading.derived else shade}
        if daily:
            top |= {"num_format": "ddd d mmm", "text_wrap": True, "align": "center", "font_size": 9}
            sheet.set_row(0, 38)
        self._write(sheet, 0, column, heading.label, top)
        if heading.note:
            sheet.write_comment(0, column, heading.note, {"width": 300, "height": 130})
        if heading.choices:
            offer = {"validate": "list", "source": list(heading.choices)}
            sheet.data_validation(1, column, len(cells) + SPARE_ROWS, column, offer)
        plain = self._style(**style)
        for row, value in enumerate(cells, 1):
            if type(value) is int:
                sheet.write_number(row, column, value, plain)
            elif value is not None:
                self._write(sheet, row, column, value, style)

    def add(self, page: Page) -> None:
        sheet, last = self.book.add_worksheet(page.name), len(page.headings) - 1
        for column, heading in enumerate(page.headings):
            self._column(sheet, page, column, heading)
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
    """The picture goes beside the first page's table."""
    file = io.BytesIO()
    book = _Book(file)
    for page in pages:
        book.add(page)
    if picture:
        options = {"image_data": io.BytesIO(picture), "description": "The plan"}
        book.book.worksheets()[0].insert_image(len(pages[0].rows) + 2, 0, "plan.png", options)
    book.book.close()
    with zipfile.ZipFile(file, "a") as archive:
        archive.comment = UNTOUCHED
    return file.getvalue()
