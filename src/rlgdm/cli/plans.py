"""The commands `check` and `compare`."""

from pathlib import Path
from typing import Annotated

import typer

import rlgdm
from rlgdm.errors import abridged
from rlgdm.files.wording import counted, money

from . import options
from .display import print_costs, print_table
from .files import read_aloud, read_plan_aloud, require_outputs, write_outputs


def check(
    problem: options.ProblemFile,
    plan: Annotated[Path, typer.Argument(help="A workbook, or a CSV, JSON or GeoJSON file.")],
    out: options.Outputs = None,
    file_format: options.Format = None,
) -> None:
    """Cost a plan, and list the rules that it breaks."""
    data = read_aloud(problem, file_format)
    require_outputs(data, out, [plan])
    result = rlgdm.evaluate(data, read_plan_aloud(plan, data))
    print_costs("feasible" if result.feasible else "not feasible", result.costs, [])
    for violation in result.violations:
        typer.echo(f"  {violation}")
    for line in [*(result.report.describe() if result.report else []), *write_outputs(result, out)]:
        typer.echo(line)
    raise typer.Exit(0 if result.feasible else 1)


def _print_costs_of(comparison: rlgdm.Comparison) -> None:
    before, after = comparison.before, comparison.after
    costs = comparison.costs | {"total": (before.cost or 0, after.cost or 0)}
    rows = [
        [kind, f"{old:,.2f}", f"{new:,.2f}", f"{new - old:+z,.2f}"]
        for kind, (old, new) in costs.items()
    ]
    rows.append(["broken rules", *(f"{len(each.violations):,}" for each in (before, after)), ""])
    print_table(["", "first", "second", "change"], rows)


def _verdict(comparison: rlgdm.Comparison) -> str:
    saving, base = comparison.saving, abs(comparison.before.cost or 0)
    share = f" ({abs(saving) / base:.1%})" if base else ""
    if abs(saving) <= 1e-9 * base:
        text = "the second plan costs the same"
    elif saving > 0:
        text = f"the second plan saves {money(saving)}{share}"
    else:
        text = f"the second plan costs {money(-saving)}{share} more"
    if broken := len(comparison.after.violations):
        return f"{text}, but breaks {counted(broken, 'rule')}"
    return text + ", and keeps the rules that the first breaks" * bool(comparison.mended)


def compare(
    problem: options.ProblemFile,
    first: Annotated[Path, typer.Argument(help="A plan, such as today's.")],
    second: Annotated[Path, typer.Argument(help="Another, such as the solver's.")],
    whole: Annotated[bool, typer.Option("--all", help="List every change.")] = False,
    file_format: options.Format = None,
) -> None:
    """Show what changes from one plan to another, and what that saves."""
    data = read_aloud(problem, file_format)
    comparison = rlgdm.compare(data, read_plan_aloud(first, data), read_plan_aloud(second, data))
    typer.echo(f"{_verdict(comparison)}\n")
    _print_costs_of(comparison)
    typer.echo()
    for line in comparison.summary:
        typer.echo(line)
    lists = {
        "only the first breaks": comparison.mended,
        "the second breaks": comparison.after.violations,
        "changes" + " (--all lists every one)" * (not whole): comparison.changes,
    }
    for heading, lines in lists.items():
        if lines:
            typer.echo("\n  ".join([f"{heading}:", *(lines if whole else abridged(lines))]))
    raise typer.Exit(0 if comparison.after.feasible else 1)
