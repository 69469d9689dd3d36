import datetime
import io
import math
import subprocess
import sys
import warnings
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

import rlgdm
from rlgdm import drawing
from rlgdm.files.pictures import style
from rlgdm.files.pictures.layout import MapLayout, time_ticks
from rlgdm.files.views import Gantt, Map, Place, Tour

AWKWARD = "_$\\x{$\x01\ufffe--<日&"


def network(name, stops=("C",)):
    problem = {
        "depots": [{"id": name, "x": 0, "y": 0}],
        "customers": [{"id": "C", "x": 3, "y": 4, "demand": 1}],
        "vehicle": {},
    }
    plan = rlgdm.NetworkPlan.from_dict({"routes": [{"from": name, "stops": stops}]})
    return rlgdm.evaluate(rlgdm.Network.from_dict(problem), plan)


def roster(name):
    problem = {"days": 2, "shifts": [{"id": name, "minutes": 60}], "staff": [{"id": name + "!"}]}
    plan = rlgdm.RosterPlan(roster={name + "!": [name, None]})
    return rlgdm.evaluate(rlgdm.Ward.from_dict(problem), plan)


def schedule(name):
    problem = {"machines": [name], "jobs": [{"id": name, "operations": [{"machines": {name: 5}}]}]}
    row = {"job": name, "step": 1, "machine": name, "start": 0, "end": 5}
    plan = rlgdm.ShopPlan.from_dict({"operations": [row]})
    return rlgdm.evaluate(rlgdm.Shop.from_dict(problem), plan)


def pixels_of(result, colour):
    image = imread(io.BytesIO(drawing.picture(result, "png")))[..., :3]
    return int((np.abs(image - to_rgb(colour)).max(axis=-1) < 0.01).sum())


@pytest.mark.parametrize("make", [network, roster, schedule])
def test_awkward_ids_give_valid_svg_with_no_warning_and_no_setting_changed(make, caplog):
    settings = matplotlib.rcParams.copy()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        svg = drawing.picture(make(AWKWARD), "svg")
        drawing.figure(make(AWKWARD)).savefig(io.BytesIO(), dpi=20, bbox_inches="tight")
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert dict.__eq__(matplotlib.rcParams, settings)
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


@pytest.mark.parametrize("make", [roster, schedule])
def test_work_is_painted(make):
    assert pixels_of(make("A"), style.tint(0)) > 1000


def test_only_a_map_with_a_customer_unserved_has_red():
    assert pixels_of(network("D"), style.ALARM) == 0
    assert pixels_of(network("D", stops=[]), style.ALARM) > 100


def test_no_drawing_library_loads_before_it_is_needed_and_pyplot_never_does():
    script = """if True:
        import sys, rlgdm, rlgdm.drawing
        result = rlgdm.evaluate(rlgdm.example("network", 5), rlgdm.NetworkPlan())
        names = "jinja2", "matplotlib", "matplotlib.pyplot"
        for step in (id, rlgdm.drawing.report, rlgdm.drawing.notebook):
            step(result)
            print(*(name for name in names if name in sys.modules), end=";")
    """
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout == ";jinja2;jinja2 matplotlib;"


def laid_out(points, ground="plane", tours=()):
    places = [Place(f"P{row}", x, y, "") for row, (x, y) in enumerate(points)]
    return MapLayout(Map(places, [*tours], ["depots"], [""], [[]], ground))


def test_a_map_has_one_scale_with_north_upwards():
    layout = laid_out([(0, 0), (30, 0), (0, 40)])
    origin, east, north = layout.points
    unit = layout.ruler_length / layout.ruler
    assert [*(east - origin), *(north - origin)] == pytest.approx([30 * unit, 0, 0, -40 * unit])


def test_degrees_are_projected_to_kilometres_even_across_the_date_line():
    layout = laid_out([(179.5, 60), (-179.5, 60)], "globe")
    drawn = math.dist(*layout.points) * layout.ruler / layout.ruler_length
    assert drawn == pytest.approx(55.6, abs=0.1)
    assert layout.points[0, 0] < layout.points[1, 0]


def test_names_that_would_overlap_go_above_and_below_and_then_give_way():
    assert laid_out([(5, 5)] * 3).named == {0: -17, 1: 17}


def test_neighbouring_routes_differ_in_colour():
    tours = [Tour("", "", 0, 0, [0, stop]) for stop in range(1, 30)]
    colours = laid_out([(x, 0) for x in range(30)], tours=tours).colours
    assert all(len(set(colours[first : first + 3])) == 3 for first in range(27))


@pytest.mark.parametrize(
    ("hours", "first", "text"),
    [(10, 0.5, "07:00\nWed 3 Mar"), (200, 17.5, "Thu\n4 Mar"), (1500, 113.5, "8 Mar\n2027")],
)
def test_ticks_fall_on_whole_hours_midnights_and_mondays(hours, first, text):
    origin = datetime.datetime(2027, 3, 3, 6, 30)
    ticks = time_ticks(Gantt([], [], (0, hours), None, "hours", 3600, origin), 12)
    assert ticks[0] == (first, text)
    assert 4 < len(ticks) <= 12
