"""Every fault at once, each in its place, and none that only follows from another."""

import pandas as pd
import pytest

import rlgdm


def places(faults):
    return [fault.partition(": ")[0] for fault in faults]


def test_a_network(planner):
    faults = planner.faults(
        "network",
        customers="Title\n\nid,lat,lon,demand,depots\nA,53,1,lots\nB,95,1,2\nC,53,1,-1\n"
        "B,53,1,1\nE,53,1,1,Nowhere\nF,53,1,1,D\nG,53,1",
        depots="id,lat,lon,capacty,opening_cost\nD,53,1,5,-3\nH,53,1",
        vehicles="id,count\nvan,2.5\nlorry,1",
    )
    assert places(faults) == [
        "customers, row 4, column D (demand)",
        "customers, row 5, column B (lat)",
        "customers, row 6, column D (demand)",
        "customers, row 7, column A (id)",
        "customers, row 8, column E (depots)",
        "customers, row 10, column D (demand)",
        "depots, row 1, column D (capacty)",
        "depots, row 2, column E (opening_cost)",
        "vehicles, row 2, column B (count)",
    ]


def test_a_ward(planner):
    faults = planner.faults(
        "roster",
        staff="id,skills,max_run\n1,senior,-5\n2,,3",
        shifts="id,start,end\nE,07:00,15:00\nN,late,06:00",
        cover="shift,skill,minimum,maximum\nE,senior,1\nN,,1\nX,,1\nE,,3,2\nE,chef,1",
        leave="person,dates\n1,2027-03-02\n3,2027-03-02\n2,2028-01-01",
    )
    assert places(faults) == [
        "cover, row 4, column A (shift)",
        "cover, row 5, column C (minimum)",
        "cover, row 6, column B (skill)",
        "leave, row 3, column A (person)",
        "leave, row 4, column B (dates)",
        "shifts, row 3, column B (start)",
        "staff, row 2, column C (max_run)",
    ]


def test_a_shop(planner):
    faults = planner.faults(
        "shop",
        jobs="id,due,quantity\nA,soon\nB,,0\nC\nD",
        machines="id\nSaw",
        operations="job,machine,duration\nA,Saw,-1\nB,Drill,2\nC,Saw\nD,Saw,1\nZ,Saw,1",
        pins="job,step,machine\nD,4,Saw",
    )
    assert places(faults) == [
        "jobs, row 2, column B (due)",
        "jobs, row 3, column C (quantity)",
        "operations, row 2, column C (duration)",
        "operations, row 3, column B (machine)",
        "operations, row 4, column C (duration)",
        "operations, row 6, column A (job)",
        "pins, row 2, column B (step)",
    ]


@pytest.mark.parametrize(
    ("kind", "tables", "text"),
    [
        ("network", {"customers": "A,1,2,3"}, "customers: no row names its columns"),
        ("network", {"depots": None}, "the table Depots is missing"),
        ("network", {"depots": "x,y\n0,0"}, "no column is called id"),
        ("network", {"customers": "id,x,y,demand\nA,1,2,3,5"}, "more cells than headings"),
        ("network", {"distances": ",D,A,B\nD,0,1,far\nA,1,0,3\nB,2,3,0"}, "row 2, column D (B)"),
        ("network", {"distances": ",D,A,B\nD,0,1,-2\nA,1,0,3\nB,2,3,0"}, "row 2, column D (B)"),
        ("network", {"customers": 'id,x,y,demand\n"A,1,2,3'}, "check its quotes"),
        ("network", {"customers": "id\nZoë".encode("cp1252")}, "not UTF-8"),
        ("network", {"settings": "version,2\nsped,x"}, "newer"),
        ("roster", {"settings": "start,2027-03-01"}, "the setting days is needed"),
        ("roster", {"settings": "start,x\ndays,7", "leave": "person,day\nAnn,2027-03-01"}, "start"),
        ("shop", {"operations": "A,Saw,3"}, "no row names its columns"),
        ("shop", {"operations": "A,Saw,3", "jobs": "id\nA"}, "no row names its columns"),
        ("shop", {"operations": "job,machine,duration\nA,Saw,x"}, "row 2, column C"),
        ("shop", {"operations": "job,duration\nA,3"}, "no column is called machine"),
        ("shop", {"jobs": "id,after\nA,B\nB,A"}, "cycle"),
    ],
)
def test_one_mistake_is_one_fault(folder, kind, tables, text):
    assert text in folder.fault(kind, **tables)


def test_the_message_is_cut_short_but_the_faults_are_not():
    customers = pd.DataFrame(
        {"id": range(60), "x": 0, "y": 0, "demand": [f"n{n}" for n in range(60)]}
    )
    with pytest.raises(rlgdm.InputError, match=r"(?s)60 faults.*and 10 more") as raised:
        rlgdm.Network.from_tables(
            depots=[{"id": "D", "x": 0, "y": 0}], customers=customers, vehicle={"count": 1}
        )
    assert places(raised.value.faults) == [
        f"customers, row {n}, column demand" for n in range(1, 61)
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xd0\xcf\x11\xe0", "old .xls"),
        (b"PK\x03\x04mimetypeapplication/vnd.oasis.opendocument", "OpenDocument"),
        (b"PK\x03\x04 cut short", "not a whole .xlsx"),
    ],
)
def test_other_files(content, cause, tmp_path):
    (tmp_path / "a.xlsx").write_bytes(content)
    with pytest.raises(rlgdm.InputError, match=cause):
        rlgdm.read(tmp_path / "a.xlsx")


def test_half_a_surrogate_pair(folder):
    assert "row 2, column B" in folder.fault("roster", leave='person,dates\nAnn,"""\\ud800"""')


@pytest.mark.parametrize(
    "parts",
    [
        {"objective": {1: {}}},
        {"jobs": [{"id": "A", "after": [1]}]},
        {"jobs": [{"id": ["A"]}]},
        {"operations": [{"job": "A", "step": [1], "machine": "M", "duration": 1}]},
    ],
)
def test_lists_and_mappings_where_they_do_not_belong(parts):
    operations = [{"job": "A", "machine": "M", "duration": 1}]
    with pytest.raises(rlgdm.InputError):
        rlgdm.Shop.from_tables(**{"operations": operations} | parts)
