"""A result as a report, a figure, a picture or a notebook's cell."""

import base64
from typing import TYPE_CHECKING, Any

from .engine.result import Status
from .errors import InputError
from .files.views import Fact, Table, View
from .files.wording import counted, money

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .files.report.page import Page
    from .results import Result

# Jinja and Matplotlib are slow to load, so each is imported only by the functions that need it.


def view_of(result: Result[Any]) -> View:
    if show := result.data.family.view:
        return show(result.data, result.plan, result.report)
    title = result.problem.replace("-", " ").capitalize()
    if result.cost is None:
        return View(title, None, [], [])
    summary, *lines = result.plan.describe()
    note = f"{summary[0].upper()}{summary[1:]}."
    return View(title, None, [], [Table.of_lines("The plan", lines, note)])


def standing(result: Result[Any]) -> str:
    if result.feasible:
        return "Keeps every rule" + ", and is proven best" * (result.status == Status.OPTIMAL)
    broken = counted(len(result.violations), "rule")
    if result.controller is None and result.status == Status.NONE_FOUND:
        return f"Breaks {broken}"
    proven = result.status == Status.INFEASIBLE
    verdict = "No plan can keep every rule" if proven else "No plan was found that keeps every rule"
    return verdict if result.cost is None else f"{verdict}; the closest breaks {broken}"


def _cost(result: Result[Any]) -> list[Fact]:
    if result.cost is None:
        return []
    bounded = bool(result.lower_bound) and result.status != Status.OPTIMAL
    note = f"no plan can cost under {money(result.lower_bound or 0)}" * bounded
    return [Fact("Total cost", money(result.cost), note)]


def _page(result: Result[Any], view: View) -> Page:
    from .files.report.page import Page
    from .files.report.search import Search

    history, levels = result.statistics.history, result.data.family.levels(result.data)
    searched = Search(history, levels, result.controller or "", result.seconds, result.lower_bound)
    return Page(
        view=view,
        standing=standing(result),
        feasible=result.feasible,
        facts=[*_cost(result), *view.facts],
        costs=result.costs,
        reasons=result.reasons,
        violations=[] if result.violations == result.reasons else result.violations,
        alternatives=[each.describe() for each in result.alternatives],
        notes=result.data.notes,
        search=searched if history else None,
    )


def _figure(result: Result[Any], view: View) -> Figure:
    if view.picture is None:
        raise InputError(
            f"the kind {result.problem} has no picture; only network, roster and shop do. "
            "Write it as .html, .xlsx, .csv or .json"
        )
    from .files.pictures.figures import draw

    figures = [f"{fact.label} {fact.value}" for fact in (*_cost(result), *view.facts[:3])]
    return draw(view.picture, (view.title, " · ".join([standing(result), *figures])))


def report(result: Result[Any]) -> str:
    """One HTML page that needs no other file."""
    from .files.report.page import render

    return render(_page(result, view_of(result)))


def figure(result: Result[Any]) -> Figure:
    return _figure(result, view_of(result))


def picture(result: Result[Any], file_format: str) -> bytes:
    """`file_format` is "png" or "svg"."""
    drawn = figure(result)
    from .files.pictures.figures import saved

    return saved(drawn, file_format)


def notebook(result: Result[Any]) -> str:
    """The headline and the picture, as a piece of HTML."""
    from .files.report.page import render_snippet

    view, image = view_of(result), ""
    if view.picture:
        from .files.pictures.figures import saved

        image = base64.b64encode(saved(_figure(result, view), "png")).decode()
    return render_snippet(_page(result, view), image)
