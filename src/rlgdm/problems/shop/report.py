"""What a planner asks of a schedule: what holds it back, and what is late."""

from rlgdm.errors import abridged
from rlgdm.records import Record

from .data import shown


class LateJob(Record):
    job: str
    by: float  # in the shop's unit


class Report(Record):
    unit: str
    makespan: float
    bottleneck: str | None  # the machine with the greatest load
    machine_load: dict[str, float]  # work and setups, as a share of the open time from now
    pool_load: dict[str, float]
    late: list[LateJob]  # the latest first

    def describe(self) -> list[str]:
        lines = []
        if self.bottleneck:
            load = self.machine_load[self.bottleneck]
            lines.append(f"the bottleneck is {self.bottleneck}, busy {load:.0%} of its open time")
            busier = {pool: share for pool, share in self.pool_load.items() if share > load}
            lines += [
                f"the pool {pool} is busier, at {share:.0%}" for pool, share in busier.items()
            ]
        if self.late:
            lines.append(f"{len(self.late)} late:")
            delays = [f"{each.job} by {shown(each.by)} {self.unit}" for each in self.late]
            lines += [f"  {line}" for line in abridged(delays)]
        return lines
