import dataclasses
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from tiny import two_towns

import rlgdm
from rlgdm import drawing
from rlgdm.engine.result import Status
from rlgdm.engine.search import Statistics
from rlgdm.engine.worker import Step
from rlgdm.files.report.search import ACTIONS, CONTROLLERS, Search
from rlgdm.files.report.tables import typeset
from rlgdm.files.views import Share, Table
from rlgdm.problems import FAMILIES
from rlgdm.problems.network.plan import Alternative


class Reading(HTMLParser):
    """A page's tags, and the text that a reader sees."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self._texts = [], [], []
        self.feed(html)
        self.text = " ".join(" ".join(self._texts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += [name for name, _ in attributes]

    def handle_data(self, data):
        if not self.cdata_elem:
            self._texts.append(data)


def evaluated(*routes, network=None):
    routes = [{"from": depot, "stops": stops} for depot, *stops in routes]
    return rlgdm.evaluate(network or two_towns(), rlgdm.NetworkPlan.from_dict({"routes": routes}))


def best(**changes):
    return dataclasses.replace(evaluated(("D1", "C1", "C2"), ("D2", "C3", "C4")), **changes)


def text_of(result):
    return Reading(drawing.report(result)).text


def test_a_report_leads_with_the_standing_and_the_cost_and_then_breaks_that_down():
    text = text_of(best())
    assert "Keeps every rule Total cost 44" in text
    assert "Distance driven 24 55% Opening depots 20 45%" in text
    assert "The search" not in text


def test_a_plan_that_was_only_evaluated_says_how_many_rules_it_breaks():
    text = text_of(evaluated(("D1", "C1", "C2")))
    assert "Breaks 2 rules" in text
    assert "customer C3 is not served" in text
    assert "found" not in text


def test_a_search_that_failed_says_so():
    result = dataclasses.replace(evaluated(("D1", "C1", "C2", "C3")), controller="rule")
    assert "No plan was found that keeps every rule; the closest breaks 1 rule" in text_of(result)


def test_an_impossible_problem_gives_its_reasons_once_and_no_cost():
    result = rlgdm.solve(two_towns(demand=[1, 1, 1, 9]), steps=1)
    text = text_of(result)
    assert result.status == Status.INFEASIBLE
    assert text.count(result.reasons[0]) == 1
    assert "No plan can keep every rule" in text
    assert "Total cost" not in text


def test_the_bound_the_alternatives_and_the_readers_notes_are_shown():
    result = best(lower_bound=40, alternatives=[Alternative(depots=["D1"], cost=230, expected=222)])
    result.data._notes = ("the column Colour was left out",)
    text = text_of(result)
    assert "no plan can cost under 40" in text
    assert "D1: about 222.00 (best plan 230.00)" in text
    assert "the column Colour was left out" in text


def test_no_line_of_a_long_list_is_lost():
    network = rlgdm.example("network", 3000)
    assert text_of(evaluated(network=network)).count(" is not served") == 3000


def test_the_search_is_told_by_level_in_plain_words():
    history = [
        Step(0.1, 0, "propose", 0, None),
        Step(0.5, 1, "denoise", 1, 50),
        Step(0.7, 0, "denoise", 1, 60),
        Step(0.9, 0, "perturb", 1, 44),
    ]
    text = text_of(best(statistics=Statistics(history), controller="learned", seconds=1.0))
    assert "The learned controller chose 4 steps in 1.0 seconds" in text
    assert "After 0.50 s it had a plan that cost 50. Its last gain came at 0.90 s" in text
    assert "Which depots to open Drew up new candidates 1" in text
    assert "Routes to customers Refined the current plan 2 Shook the plan up 1" in text


def test_every_action_and_controller_has_words():
    from rlgdm.engine import controllers
    from rlgdm.model.graph import Kind

    assert set(ACTIONS) == {kind.name.lower() for kind in Kind}
    assert set(CONTROLLERS) == set(controllers.CONTROLLERS)


def test_a_long_search_makes_a_short_curve_that_only_falls():
    history = [Step(n / 100, 0, "edit", 0, 1e6 / (n + 1)) for n in range(50_000)]
    search = Search(history, ["plan"], "rule", 500, None)
    heights = [float(y) for y in re.findall(r"V([\d.]+)", search.curve().path)]
    assert heights == sorted(heights)
    assert 100 < len(heights) <= 401
    assert search.strips()["plan"][0].path.count("M") <= 401


def test_a_report_refers_to_no_other_file_and_names_no_path(tmp_path):
    two_towns().write(tmp_path / "towns.json")
    html = drawing.report(evaluated(network=rlgdm.read(tmp_path / "towns.json")))
    assert "default-src 'none'" in html
    assert not re.search(r'https?:|src=|url\(|@import|href="[^#]', html)
    assert str(tmp_path) not in html
    assert str(Path(rlgdm.__file__).parent) not in html


@pytest.mark.parametrize("write", [drawing.report, drawing.notebook])
def test_an_id_is_never_markup(write):
    name = "</script><marquee onstart='x'>\"{{ 7*7 }}<!--"
    document = json.dumps(two_towns().model_dump(exclude_none=True))
    network = rlgdm.Network.from_dict(json.loads(document.replace('"C3"', json.dumps(name))))
    page = Reading(write(evaluated(("D1", "C1", "C2"), network=network)))
    assert "marquee" not in page.tags
    assert not [each for each in page.attributes if each.startswith("on")]
    assert f"customer {name} is not served" in page.text


@pytest.mark.parametrize("kind", [kind for kind, family in FAMILIES.items() if not family.view])
def test_a_simple_kind_has_a_report_and_a_notebook_cell_but_no_picture(kind):
    result = rlgdm.solve(rlgdm.example(kind, 6), steps=2, threads=1)
    text, cell = text_of(result), Reading(drawing.notebook(result))
    assert all(line in text for line in result.plan.describe()[1:])
    assert "Total cost" in cell.text
    assert "img" not in cell.tags
    with pytest.raises(rlgdm.InputError, match=f"{kind} has no picture"):
        drawing.picture(result, "png")


def test_a_notebook_cell_has_the_headline_and_the_picture():
    html = best()._repr_html_()
    assert "Total cost 44" in Reading(html).text
    assert 'src="data:image/png;base64,iVBOR' in html


def test_a_table_drops_empty_columns_and_lines_up_its_numbers():
    rows = [{"a": 1200, "b": None, "c": Share(1.2)}, {"a": 0.5, "b": "", "d": 3.0}]
    columns = typeset(Table("Title", rows)).columns
    texts = {column.heading: [cell.text for cell in column.cells] for column in columns}
    assert texts == {"a": ["1,200.00", "0.50"], "c": ["120%", ""], "d": ["", "3"]}
    assert columns[1].cells[0].alarming
