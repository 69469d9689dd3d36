"""Four weeks on a made-up hospital ward."""

from typing import Any

from .data import Ward

SENIORS, NURSES, PART_TIME = 6, 10, 3
HOUR = 60


def _person(name: str, hours: int, **more: Any) -> dict[str, Any]:
    limits = {"min_run": 2, "max_run": 5, "min_days_off": 2, "max_weekends": 3}
    minutes = {
        "min_minutes": (hours - 23) * HOUR,
        "contract_minutes": hours * HOUR,
        "max_minutes": (hours + 8) * HOUR,
    }
    return {"id": name, **minutes, **limits, "overtime_pay": 5, "max_shifts": {"N": 7}} | more


def template() -> Ward:
    staff = [_person(f"Senior {n}", 150, skills=["senior"]) for n in range(1, SENIORS + 1)]
    staff += [_person(f"Nurse {n}", 90 if n <= PART_TIME else 150) for n in range(1, NURSES + 1)]
    staff[0]["previous"] = ["L", "N", "N"]
    staff[SENIORS] |= {"shifts": ["E", "L"], "max_shifts": {}}
    away = {"Senior 2": "2027-03-08..2027-03-12", "Nurse 5": "2027-03-15..2027-03-19"}
    return Ward.from_dict(
        {
            "start": "2027-03-01",
            "days": 28,
            "min_rest_hours": 11,
            "shifts": [
                {"id": "E", "start": "07:00", "end": "14:30"},
                {"id": "L", "start": "14:00", "end": "21:30"},
                {"id": "N", "start": "21:15", "end": "07:15"},
            ],
            "staff": staff,
            "cover": [
                {"shift": "E", "dates": "weekdays", "minimum": 3, "preferred": 4},
                {"shift": "E", "dates": "weekends", "minimum": 2, "preferred": 3},
                {"shift": "L", "minimum": 2, "preferred": 3},
                {"shift": "N", "minimum": 2, "maximum": 2},
                *({"shift": shift, "skill": "senior", "minimum": 1} for shift in "EL"),
            ],
            "leave": [{"person": who, "dates": when, "minutes": 450} for who, when in away.items()],
            "requests": [
                {"person": "Nurse 2", "dates": "Wed", "weight": 10},
                {"person": "Nurse 7", "dates": ["2027-03-13", "2027-03-14"], "weight": 20},
                {"person": "Senior 4", "dates": "Fri", "shift": "L", "wanted": False, "weight": 5},
                {"person": "Senior 5", "dates": "2027-03-02", "weight": 8},
                {"person": "Nurse 9", "dates": "weekends", "weight": 4},
                {"person": "Senior 1", "dates": "2027-03-03", "shift": "E", "weight": 3},
                {"person": "Senior 3", "dates": "2027-03-01..2027-03-03", "weight": 6},
            ],
            "pins": [{"person": "Senior 3", "dates": "2027-03-02", "shift": "E"}],
            "patterns": [
                {"id": "two days off after nights", "sequence": ["N", "off"], "then": ["off"]},
                {"id": "no night before leave", "sequence": ["N", "leave"]},
                {"id": "lone night", "sequence": ["not N", "N", "not N"], "weight": 15},
                {"id": "split weekend", "sequence": ["work", "off"], "dates": "Sat", "weight": 10},
            ],
            "counts": [{"id": "48-hour week", "unit": "minutes", "per": "week", "maximum": "48 h"}],
            "fair_shares": [{"id": "nights", "shifts": "N", "weight": 2}],
        }
    )
