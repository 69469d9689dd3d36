"""Job-shop and flexible job-shop benchmark files."""

from rlgdm.problems.family import Format

FORMATS: tuple[Format, ...] = ()
