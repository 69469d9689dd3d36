"""The report as a reader meets it, in headless Chromium driven over its debugging pipe."""

import base64
import json
import os
import re
import shutil
import subprocess

import pytest

import rlgdm
from rlgdm import drawing

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM or os.name != "posix", reason="no chromium on PATH")

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--window-size=1300,1000"),
]
HOSTILE = "</script><img src=x onerror=\"document.title='x'\"><script>document.title='x'</script>"


class Browser:
    def __init__(self, folder):
        self._folder, self._sent, self._unread, self._session = folder, 0, b"", {}
        self.events = []
        command = [CHROMIUM, *FLAGS, "--remote-debugging-pipe", f"--user-data-dir={folder}/profile"]
        command += ["--no-sandbox"] * (os.geteuid() == 0)
        # Chromium reads commands on descriptor 3, and answers on 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read(2**16)
            assert chunk, "Chromium has ended"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def send(self, method, **parameters):
        self._sent += 1
        message = {"id": self._sent, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self._receive()).get("id") != self._sent:
            pass
        return answer["result"]

    def heard(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, result, scripts=True):
        page = self._folder / f"report-{self._sent}.html"
        page.write_text(drawing.report(result), "utf-8")
        self.send("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.events.clear()
        self.send("Page.navigate", url=page.as_uri())
        while not self.heard("Page.loadEventFired"):
            self._receive()

    def __call__(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def shown(self, selector):
        """The texts of the elements that can be seen."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        displayed = """function shows(e) {
            return !e || getComputedStyle(e).display != 'none' && shows(e.parentElement) }"""
        return self(f"{elements}.filter({displayed}).map(e => e.textContent)")

    def box(self, selector):
        element = f"document.querySelector({json.dumps(selector)})"
        return self(f"{element}.getBoundingClientRect().toJSON()")

    def click(self, selector):
        self(f"document.querySelector({json.dumps(selector)}).scrollIntoView({{block: 'center'}})")
        box = self.box(selector)
        at = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        self.send("Input.dispatchMouseEvent", type="mouseMoved", **at)
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **at)

    def type(self, selector, text):
        self.click(selector)
        self("document.activeElement.select()")
        self.send("Input.insertText", text=text)

    def printed(self):
        return base64.b64decode(self.send("Page.printToPDF", preferCSSPageSize=True)["data"])

    def close(self):
        self._process.stdin.close()  # on which it quits
        self._process.wait(20)
        self._process.stdout.close()


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("reports"))
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium):
    """No test may end with an error in a script, a breach of the policy or a request made."""
    yield chromium
    assert chromium.heard("Runtime.exceptionThrown", "Log.entryAdded") == []
    assert len(chromium.heard("Network.requestWillBeSent")) == 1  # the page itself


def network(name="Mill"):
    places = {name: (0, 40), "Dairy": (40, 40), "Farm": (40, 0)}
    problem = {
        "periods": [{"id": "Mon"}, {"id": "Tue"}],
        "echelons": [{"id": "plants"}, {"id": "hubs"}],
        "depots": [
            {"id": "Plant", "echelon": "plants", "x": -30, "y": 0},
            {"id": "Hub", "echelon": "hubs", "x": 0, "y": 0},
        ],
        "vehicles": [{"id": "lorry", "echelon": "plants"}, {"id": "van", "echelon": "hubs"}],
        "customers": [{"id": id_, "x": x, "y": y, "demand": 1} for id_, (x, y) in places.items()],
    }
    routes = [
        {"from": "Plant", "stops": ["Hub"], "period": "Mon"},
        {"from": "Hub", "stops": [*places], "period": "Mon"},
        {"from": "Hub", "stops": ["Farm"], "period": "Tue"},
    ]
    plan = rlgdm.NetworkPlan.from_dict({"routes": routes})
    return rlgdm.evaluate(rlgdm.Network.from_dict(problem), plan)


def roster(name="P0", people=3, days=56):
    staff = [name, *(f"P{number}" for number in range(1, people))]
    problem = {
        "start": "2027-03-01",
        "days": days,
        "shifts": [{"id": "E", "minutes": 480}],
        "staff": [{"id": each} for each in staff],
        "cover": [{"shift": "E", "minimum": people + 1}],
        "requests": [{"person": name, "dates": "2027-03-02"}],
    }
    plan = rlgdm.RosterPlan(roster={each: ["E"] * days for each in staff})
    return rlgdm.evaluate(rlgdm.Ward.from_dict(problem), plan)


def schedule(name="J0"):
    jobs = [name, *(f"J{number}" for number in range(1, 40))]
    steps = [{"machines": {"saw": 10}}, {"machines": {"drill": 10}}]
    problem = {
        "start": "2027-03-01 06:00",
        "machines": ["saw", "drill"],
        "jobs": [{"id": job, "operations": steps, "due": 300} for job in jobs],
    }
    rows = [
        {"job": job, "step": step, "machine": machine, "start": start, "end": start + 10}
        for number, job in enumerate(jobs)
        for step, machine, start in [(1, "saw", 10 * number), (2, "drill", 10 * number + 10)]
    ]
    plan = rlgdm.ShopPlan.from_dict({"operations": rows})
    return rlgdm.evaluate(rlgdm.Shop.from_dict(problem), plan)


@pytest.mark.parametrize("make", [network, roster, schedule])
def test_markup_in_an_id_is_found_and_shown_as_text(browser, make):
    browser.open(make(HOSTILE))
    browser.type("#find", HOSTILE)
    assert browser("document.images.length + document.scripts.length") == 2
    assert browser("document.title") != "x"
    assert browser.shown("#found, .people th")[0].startswith(HOSTILE)


@pytest.mark.parametrize(
    ("make", "selector", "count"),
    [(network, "[data-tour]", 2), (roster, ".block", 2), (schedule, ".op", 80)],
)
def test_the_picture_needs_no_script(browser, make, selector, count):
    browser.open(make(), scripts=False)
    assert len(browser.shown(selector)) == count
    assert browser.shown("input") == []


def test_a_click_on_the_map_names_a_route_or_a_depot(browser):
    browser.open(network())
    browser.click(".trunk")
    assert browser.shown("#found")[0].startswith("Route 1\nFrom Plant, lorry, Mon")
    browser.click(".depot[data-layer='0']")
    assert browser.shown("#found")[0].startswith("Hub\nOpen, with 2 routes")


def test_an_echelon_can_be_hidden(browser):
    browser.open(network())
    browser.click(".layer[value='1']")
    assert browser.shown("#map .trunk") == []
    assert "Plant" not in browser.shown("#map text")


def test_a_row_of_routes_leads_to_its_period_on_the_map(browser):
    browser.open(network())
    assert browser.shown("#map .missed") == []
    browser.click("tr[data-find='Route 3']")
    assert browser.shown("#period-name") == ["Tue"]
    assert len(browser.shown("#map .missed")) == 2


def test_zooming_the_map_spreads_places_and_keeps_signs_their_size(browser):
    browser.open(network())
    route, sign = browser.box("#map .trunk"), browser.box("#map .depot")
    browser.click("#in")
    assert browser.box("#map .trunk")["width"] == pytest.approx(2 * route["width"], rel=0.02)
    assert browser.box("#map .depot")["width"] == pytest.approx(sign["width"], rel=0.02)


def test_dates_stay_in_sight_down_a_long_roster(browser):
    browser.open(roster(people=80))
    browser("document.querySelector('.people tr:nth-child(30)').scrollIntoView()")
    assert browser.box(".roster thead")["top"] == pytest.approx(0, abs=1)


def test_a_roster_shows_one_block_of_weeks_and_prints_them_all_in_landscape(browser):
    browser.open(roster(days=112))
    browser.click("#later")
    assert browser.shown(".weeks th")[0] == "29 Mar 2027"
    browser.send("Emulation.setEmulatedMedia", media="print")
    blocks = browser.shown(".block")
    browser.send("Emulation.setEmulatedMedia", media="")
    assert len(blocks) == 4
    width, height = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", browser.printed()).groups()
    assert (round(float(width)), round(float(height))) == (842, 595)


def test_a_long_list_is_filtered_and_sorted(browser):
    browser.open(schedule())
    browser.type("#jobs .filter", "j3")
    browser.click("#jobs th button")
    assert browser.shown("#jobs td:first-child") == ["J3", *(f"J{n}" for n in range(30, 40))]
    assert browser.shown("#jobs h2 small") == ["11 of 40"]


def test_finding_a_job_zooms_to_it_and_keeps_the_machines_in_sight(browser):
    browser.open(schedule())
    names, ticks = browser.box(".lane:not(.axis) .machine"), browser.shown("#ticks span")
    browser.type("#find", "J35")
    assert browser.shown(".op.chosen") == ["J35", "J35"]
    assert browser.shown("#found") == ["J35: Due Mon 1 Mar 2027, 11:00; late by 1 h 10 min"]
    assert browser.box(".lane:not(.axis) .machine")["left"] == names["left"]
    assert names["right"] < browser.box(".op.chosen")["left"] < browser.box("#gantt")["right"]
    assert len(browser.shown("#ticks span")) > len(ticks)
