"""What `reproduce` and `run` both do with their cases: show the plan, carry it out, and report."""

import math
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import loky

from bench.cases import Case
from bench.folder import logged_rows, row_logs
from bench.plan import Plan, make_plan
from bench.runner import Runner
from graphnas.search.clock import Clock
from graphnas.search.executor import open_executor
from graphnas.search.folder import claim
from graphnas.search.progress import open_meter


@dataclass(frozen=True)
class Campaign:
    """`minutes` count from `started`, a `time.monotonic()`."""

    out: Path
    workers: int | None
    scheduler: str | None
    device: str
    started: float
    minutes: float | None = None

    def plan(self, cases: Iterable[Case]) -> tuple[Plan, dict[str, Any]]:
        plan = make_plan(cases, self.out)
        workers = self.workers or loky.cpu_count()
        estimate = {"core_seconds": plan.seconds, "workers": workers, "seconds": plan.seconds / workers}
        return plan, {"plan": plan.parts(), "estimate": estimate, "minutes": self.minutes}

    def carry_out(self, plan: Plan) -> dict[str, Any]:
        with claim(self.out, {}):
            for log in row_logs(self.out):
                log.mend()
            written = self._run(plan) if plan.trainings else 0
            summary = {"rows_written": written, "rows_left": plan.rows_left - written}
            if rows := logged_rows(self.out):
                # Imported late, so that pandas and seaborn take no memory during the work.
                from bench.report.summary import report

                summary |= report(rows, self.out, {entry.row(0).cell for entry in plan.entries})
        if written < plan.rows_left:
            print(f"Stopped after {self.minutes:g} minutes. Run it again for the rest.", file=sys.stderr)
        return summary

    def _run(self, plan: Plan) -> int:
        with (
            open_executor(self.workers, self.scheduler, self.device) as executor,
            open_meter(Clock(time.time(), None), True) as meter,
        ):
            runner = Runner(plan, executor, self.device, meter)
            runner.run(self.started + 60 * (self.minutes or math.inf))
        return runner.written
