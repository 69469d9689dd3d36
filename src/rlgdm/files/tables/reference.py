"""What every table and column means, for a workbook's guide and for the manual."""

from collections.abc import Iterator

from .reader import GUIDE
from .schema import SETTINGS, Column, Form, Shape
from .sheets import Heading, Page
from .writer import default_of

HEADINGS = ("table", "column", "meaning", "holds", "if empty")
ADVICE = (
    "Replace the example's rows with your own. Delete or leave empty any table or column that you "
    "do not need. Columns may be in any order, and you may add your own. Separate the items of a "
    "list with commas; the word none is an empty list."
)


def _line(column: Column) -> list[str]:
    holds = "only for reading" if column.hint.derived else column.cell.described()
    return [column.name, column.hint.meaning, holds, default_of(column)]


def explained(form: Form) -> Iterator[tuple[str, str, list[list[str]]]]:
    """Each table's title, its meaning, and a line for each column."""
    if form.settings:
        meaning = "A row for each setting: its name, then its value."
        yield SETTINGS.capitalize(), meaning, [_line(column) for column in form.settings]
    for table in form.tables.values():
        if table.hint.shown:
            columns = [] if table.shape is Shape.GRID else table.columns
            yield (
                table.title,
                table.hint.meaning,
                [_line(column) for column in columns if column.hint.shown],
            )


def guide(form: Form) -> Page:
    rows: list[list[str | None]] = [["(all)", None, ADVICE, None, None]]
    for title, meaning, lines in explained(form):
        rows.append([title, None, meaning, None, None])
        rows += [[title, *(cell.replace("`", "") or None for cell in line)] for line in lines]
    return Page(GUIDE, list(map(Heading, HEADINGS)), rows, locked=True)
