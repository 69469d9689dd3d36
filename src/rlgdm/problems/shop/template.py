"""A week's orders in a made-up machine shop."""

from typing import Any

from .data import Shop

ORDERS = [  # product, quantity, the day in March 2027 that it is due, priority
    ("Shaft", 40, 1, 1),
    ("Flange", 30, 1, 2),
    ("Bracket", 60, 2, 1),
    ("Housing", 12, 2, 3),
    ("Shaft", 25, 3, 1),
    ("Flange", 45, 3, 1),
    ("Housing", 16, 3, 2),
    ("Bracket", 40, 4, 1),
    ("Shaft", 50, 4, 1),
    ("Flange", 20, 2, 1),
    ("Housing", 10, 4, 1),
    ("Bracket", 50, 4, 1),
]


def _step(name: str, machines: dict[str, float], **more: Any) -> dict[str, Any]:
    return {"name": name, "machines": machines, "pausable": True} | more


def _products() -> list[dict[str, Any]]:
    tended = {"needs": "Machinists"}
    coat = {"name": "coat", "machines": {"Coating": 1}, "fixed_time": 45, "wait": 120}
    routings = {
        ("Shaft", "steel"): [
            _step("cut", {"Saw": 2}),
            _step("turn", {"Lathe 1": 7, "Lathe 2": 9}, **tended),
            _step("cut keyway", {"Mill 1": 3, "Mill 2": 3}),
        ],
        ("Flange", "brass"): [
            _step("cut", {"Saw": 1.5}),
            _step("turn", {"Lathe 1": 6, "Lathe 2": 6}, **tended),
            _step("drill", {"Mill 1": 4, "Mill 2": 5}),
        ],
        ("Bracket", "steel"): [
            _step("cut", {"Saw": 1}),
            _step("mill", {"Mill 1": 5, "Mill 2": 6}, **tended),
            coat,
        ],
        ("Housing", "aluminium"): [
            _step("mill", {"Mill 1": 22}, **tended),
            _step("bore", {"Lathe 1": 12, "Lathe 2": 15}),
            coat,
        ],
    }
    return [
        {"id": name, "family": metal, "operations": steps}
        for (name, metal), steps in routings.items()
    ]


def template() -> Shop:
    jobs: list[dict[str, Any]] = [
        {"id": f"WO-{number}", "product": product, "quantity": pieces}
        | {"due": f"2027-03-{day:02}", "priority": priority}
        for number, (product, pieces, day, priority) in enumerate(ORDERS, 101)
    ]
    jobs[8]["release"] = "2027-03-02 12:00"
    assembly = [_step("assemble", {"Bench": 15}), _step("test", {"Bench": 5})]
    gearboxes = {"id": "WO-113", "quantity": 12, "due": "2027-03-04", "priority": 3}
    jobs.append(gearboxes | {"after": ["WO-104", "WO-105"], "operations": assembly})
    cutting = ["Saw", "Lathe 1", "Lathe 2", "Mill 1", "Mill 2"]
    machines: list[dict[str, Any]] = [
        {"id": name, "calendar": "Day shift"} for name in (*cutting, "Coating", "Bench")
    ]
    machines[3]["closed"] = [{"start": "2027-03-03 07:00", "end": "2027-03-03 11:00"}]
    hours = {"days": "weekdays", "start": "07:00", "end": "16:00"}
    return Shop.from_dict(
        {
            "start": "2027-03-01 07:00",
            "calendars": [{"id": "Day shift", "shifts": [hours]}],
            "machines": machines,
            "pools": [{"id": "Machinists", "units": 2, "calendar": "Day shift"}],
            "products": _products(),
            "jobs": jobs,
            "setups": [{"time": 20, "machines": cutting}],
        }
    )
