"""Tables, written here as CSV text, saved in each of the ways that planners save them."""

import csv
import datetime
import io
import re
import zipfile
from itertools import count

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

import rlgdm

SMALLEST = {
    "network": {
        "depots": "id,x,y\nD,0,0",
        "customers": "id,x,y,demand\nA,1,2,3\nB,4,5,6",
        "vehicles": "capacity\n9000",
        "settings": "speed,50",
    },
    "roster": {
        "shifts": "id,start,end\nE,07:00,15:00\nN,22:00,06:00",
        "staff": "id,skills\nAnn,senior\nBob,",
        "settings": "start,2027-03-01\ndays,61",
    },
    "shop": {
        "operations": "job,machine,duration\nA,Saw,3\nA,Mill,4\nB,Saw,5",
        "settings": "start,2027-03-01 07:00",
    },
}


def typed(text):
    """As a spreadsheet takes what is typed into a cell."""
    if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text):
        return float(text)
    if re.fullmatch(r"\d{4}-\d\d-\d\d( \d\d:\d\d)?", text):
        return (datetime.datetime if " " in text else datetime.date).fromisoformat(text)
    if re.fullmatch(r"([01]\d|2[0-3]):\d\d", text):
        return datetime.time.fromisoformat(text)
    return text or None


def rows_of(table):
    if not isinstance(table, str):
        return table
    return [[typed(text) for text in row] for row in csv.reader(io.StringIO(table))]


def save_csv(path, tables):
    path.mkdir()
    for name, text in tables.items():
        (path / f"{name}.csv").write_bytes(text if isinstance(text, bytes) else text.encode())


def save_openpyxl(path, tables, merges=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, table in tables.items():
        sheet = book.create_sheet(name)
        for row in rows_of(table):
            sheet.append(row)
    for name, cells in merges:
        book[name].merge_cells(cells)
    book.save(path)


def save_xlsxwriter(path, tables):
    codes = {datetime.date: "dd/mm/yy", datetime.datetime: "m/d/yy h:mm", datetime.time: "h:mm"}
    with xlsxwriter.Workbook(path) as book:
        formats = {kind: book.add_format({"num_format": code}) for kind, code in codes.items()}
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows_of(table)):
                for at, cell in enumerate(row):
                    sheet.write(number, at, cell, formats.get(type(cell)))


def save_pandas(path, tables):
    with pd.ExcelWriter(path) as writer:
        for name, table in tables.items():
            pd.DataFrame([dict(enumerate(row)) for row in rows_of(table)]).to_excel(
                writer, sheet_name=name, index=False, header=False
            )


SAVERS = {
    "csv": save_csv,
    "openpyxl": save_openpyxl,
    "xlsxwriter": save_xlsxwriter,
    "pandas": save_pandas,
}


class Planner:
    """Each table replaces that of the kind's smallest problem. None leaves it out."""

    def __init__(self, folder, way):
        self.way, self._paths = way, (folder / f"{n}{'.xlsx' * (way != 'csv')}" for n in count())

    def save(self, kind, merges=(), **tables):
        path = next(self._paths)
        tables = {k: v for k, v in (SMALLEST[kind] | tables).items() if v is not None}
        SAVERS[self.way](path, tables, *[merges] * bool(merges))
        return path

    def read(self, kind, **tables):
        return rlgdm.read(self.save(kind, **tables))

    def faults(self, kind, **tables):
        with pytest.raises(rlgdm.InputError) as raised:
            self.read(kind, **tables)
        return [fault.replace(".csv", "") for fault in raised.value.faults]

    def fault(self, kind, **tables):
        [fault] = self.faults(kind, **tables)
        return fault


@pytest.fixture(params=SAVERS)
def planner(request, tmp_path):
    return Planner(tmp_path, request.param)


@pytest.fixture
def folder(tmp_path):
    return Planner(tmp_path, "csv")


@pytest.fixture
def book(tmp_path):
    return Planner(tmp_path, "openpyxl")


@pytest.fixture
def edited(tmp_path):
    """The smallest network's workbook, with some bytes of one part replaced."""

    def edit(part, old, new):
        path = Planner(tmp_path, "xlsxwriter").save("network")
        with zipfile.ZipFile(path) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        assert old in parts[f"xl/{part}.xml"]
        parts[f"xl/{part}.xml"] = parts[f"xl/{part}.xml"].replace(old, new, 1)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
        return path

    return edit
