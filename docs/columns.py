"""Prints columns.md from the data models. `make docs` runs it."""

from rlgdm.files.tables.reference import HEADINGS, explained
from rlgdm.problems import FAMILIES

INTRODUCTION = """# Tables and columns

Every table and column of each kind of problem and of its plans. [Spreadsheets](tables.md) says how
cells may be written. `make docs` generates this page from the data models."""


def sections(form, heading):
    for title, meaning, lines in explained(form):
        yield f"### {heading}: {title}\n\n{meaning}"
        rows = [[name.capitalize() for name in HEADINGS[1:]], ["---"] * 4]
        rows += [[f"`{name}`", *rest] for name, *rest in lines]
        if lines:
            yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def page():
    parts = [INTRODUCTION]
    for kind, family in FAMILIES.items():
        name = kind.replace("-", " ").capitalize()
        parts += [f"## {name}", *sections(family.form, name)]
        for form in family.plan_forms(family.example(5, 0), None).forms:
            parts += sections(form, f"{name} plan")
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    print(page(), end="")
