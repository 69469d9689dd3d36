"""Fills the templates. They escape every value, and the page may run no script but its own."""

import base64
import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from rlgdm.errors import abridged
from rlgdm.files.pictures import layout, style
from rlgdm.files.views import Entry, Fact, Share, Table, View
from rlgdm.files.wording import counted, money

from .charts import chart_of
from .search import Search
from .tables import typeset


@dataclass(frozen=True)
class Page:
    view: View
    standing: str  # the status, in words
    feasible: bool
    facts: list[Fact]
    costs: dict[str, float]
    reasons: list[str]
    violations: list[str]
    alternatives: list[str]
    notes: list[str]
    search: Search | None


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(style=style, layout=layout, money=money, counted=counted)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text("utf-8")


def _costs(page: Page) -> Table:
    costs, names = page.costs, page.view.cost_names
    # A reward is a cost below zero, and leaves no whole to take shares of.
    whole = sum(costs.values()) if min(costs.values(), default=0) >= 0 and len(costs) > 1 else 0
    rows: list[dict[str, Entry]] = [
        {
            "For": names.get(kind, kind.capitalize()),
            "Cost": cost,
            "Share": Share(cost / whole) if whole else None,
        }
        for kind, cost in sorted(costs.items(), key=lambda each: -each[1])
    ]
    return Table("Cost", rows)


def render(page: Page) -> str:
    trouble = [
        Table.of_lines("Why no plan exists", page.reasons),
        Table.of_lines("Broken rules", page.violations),
    ]
    caveat = (
        "Each had a shorter search. “About” estimates its cost after one as long as this plan's."
    )
    details = [
        _costs(page),
        *page.view.tables,
        Table.of_lines("Other choices of depots", page.alternatives, caveat),
        Table.of_lines("Notes on the input", page.notes),
    ]
    chart = chart_of(page.view.picture) if page.view.picture else None
    script = _asset("page.js") + (_asset(f"{chart.kind}.js") if chart else "")
    html = (
        _templates()
        .get_template("page.html")
        .render(
            page=page,
            chart=chart,
            trouble=[typeset(table) for table in trouble if table.rows],
            details=[typeset(table) for table in details if table.rows],
            css=_asset("page.css") + (_asset(f"{chart.kind}.css") if chart else ""),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
    return style.printable(html)


def render_snippet(page: Page, image: str) -> str:
    """`image` is a PNG file in base 64, or empty."""
    faults, template = abridged(page.reasons or page.violations), "snippet.html"
    html = _templates().get_template(template).render(page=page, image=image, faults=faults)
    return style.printable(html)
