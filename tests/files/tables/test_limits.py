"""Files past the limits, and small files that unpack to or declare a great deal."""

import pytest

import rlgdm

CUSTOMERS, END = "worksheets/sheet2", b"</sheetData>"


def rows(count, cells=b"<c><v>%d</v></c>"):
    return b"".join(b'<row r="%d">%s</row>' % (n, cells % n) for n in range(4, count + 4)) + END


def merges(*ranges):
    return END + b"<mergeCells>%s</mergeCells>" % b"".join(
        b'<mergeCell ref="%s"/>' % each for each in ranges
    )


REFUSED = {
    "100 times its size": lambda: (CUSTOMERS, END, b" " * 2**23 + END),
    "10,000 rows": lambda: (CUSTOMERS, END, rows(11_000)),
    "16,384 columns": lambda: (CUSTOMERS, END, b"<row>" + b"<c/>" * 17_000 + b"</row>" + END),
    "hold no value": lambda: (CUSTOMERS, END, b"<a/>" * 1_010_000 + END),
    "merged cells": lambda: (CUSTOMERS, END, rows(2_000)[:-12] + merges(*[b"A2:D9999"] * 200)),
    "entities": lambda: ("workbook", b"<workbook", b'<!DOCTYPE a [<!ENTITY b "c">]><workbook'),
    "styles.xml has more": lambda: ("styles", b"</cellXfs>", b"<a/>" * 1_010_000 + b"</cellXfs>"),
}
READ = {
    "a far cell": lambda: (
        CUSTOMERS,
        END,
        b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>' + END,
    ),
    "a huge merge": lambda: (CUSTOMERS, END, merges(b"F2:XFD1048576")),
    "formatted blanks": lambda: (CUSTOMERS, END, rows(30_000, b'<c r="A%d" s="0"/>')),
    "many styles": lambda: (
        "styles",
        b"</cellXfs>",
        b'<xf numFmtId="14"/>' * 65_000 + b"</cellXfs>",
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_workbook_is_refused(edited, cause):
    with pytest.raises(rlgdm.InputError, match=cause):
        rlgdm.read(edited(*REFUSED[cause]()))


@pytest.mark.parametrize("case", READ)
def test_a_bloated_workbook_is_read(edited, case):
    assert [each.demand for each in rlgdm.read(edited(*READ[case]())).customers] == [3, 6]


@pytest.mark.parametrize(
    ("line", "count", "cause"),
    [
        ("A,1,2,3\n", 1_000_000, "10,000 rows"),
        (",", 5_000_001, "5,000,000 cells"),
        ("a,", 17_000, "16,384 columns"),
        ("\n", 1_100_000, "1,048,576 lines"),
    ],
)
def test_a_csv_file_is_refused(folder, line, count, cause):
    assert cause in folder.fault("network", customers="id,x,y,demand\n" + line * count)


def test_a_period_of_a_billion_days(folder):
    fault = folder.fault("roster", settings="days,1000000000", published="person,0\nAnn,E")
    assert fault.startswith("settings, row 1, column B (days): ")


def test_a_sparse_matrix_that_would_be_held_in_full(folder):
    ids = ["D", *(f"C{n}" for n in range(3_000))]
    customers = "\n".join(["id,demand", *(f"{name},1" for name in ids[1:])])
    lines = [",".join(['"from / to, all places"', *ids]), ",".join(["D", *["1"] * len(ids)])]
    distances = "\n".join([*lines, *(f"{name},1" for name in ids[1:])])
    assert "5,000,000 cells" in folder.fault("network", customers=customers, distances=distances)


def test_a_long_cell(folder):
    customers = f"id,x,y,demand\nA,1,2,1{' ' * 100_000}x"
    assert "expected a number" in folder.fault("network", customers=customers)
