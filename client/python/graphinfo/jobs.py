"""A job on the server, and its results."""

import sys
import time
import warnings
from dataclasses import dataclass
from typing import Any

lazy import pandas as pd
lazy from matplotlib.axes import Axes
lazy from tqdm import tqdm

from .errors import GraphinfoError, GraphinfoWarning, ServerUnavailable, TimedOut, from_code
from .responses import columns_of, from_response
from .schema import message, name_of
lazy from .client import Client
lazy from .plot import draw_sweep

# How long a wait outlasts its server.
PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class JobStatus:
    """A job at one moment; docs/api.md describes the fields under Job."""

    id: str
    name: str
    method: str
    state: str  # "queued", "running", "succeeded", "failed" or "cancelled"
    rows: int
    finished_rows: int
    failed_rows: int
    progress: float  # From 0 to 1. Training counts its epochs.
    seconds_left: float | None
    note: str
    error: str
    warnings: list[str]


def status_of(job: Any) -> JobStatus:
    return JobStatus(
        job.id,
        job.name,
        job.method,
        name_of(job, "state") or "",
        job.rows,
        job.finished_rows,
        job.failed_rows,
        max(job.progress, job.finished_rows / job.rows),
        job.seconds_left if job.HasField("seconds_left") else None,
        job.note,
        job.failure.message,
        [warning.message for warning in job.warnings],
    )


class Job:
    """It lives on the server: `client.job(id)` finds it again from any program."""

    def __init__(self, client: Client, job: Any) -> None:
        self._client = client  # Keeps the server of local() running.
        self._transport = client._transport
        self._last = job
        self.id: str = job.id

    def __repr__(self) -> str:
        seen = status_of(self._last)
        rows = f"{seen.finished_rows}/{seen.rows} rows"
        return f"<graphinfo.Job {self.id}: {seen.method}, last seen {seen.state} with {rows}>"

    def _ask(self, method: str) -> JobStatus:
        self._last = self._transport.ask("Jobs", method, id=self.id)
        return status_of(self._last)

    def status(self) -> JobStatus:
        return self._ask("Get")

    def cancel(self) -> Job:
        """Stops it, and keeps the finished rows."""
        self._ask("Cancel")
        return self

    def resume(self) -> Job:
        """Computes the rows that it lacks."""
        self._ask("Resume")
        return self

    def delete(self) -> None:
        self._transport.ask("Jobs", "Delete", id=self.id)

    def wait(self, timeout: float | None = None, *, progress: bool | None = None) -> Job:
        """Returns when it has succeeded, and raises if it fails or is cancelled.

        A timeout or Ctrl-C ends the wait, not the job. By default a terminal or a notebook
        gets a progress bar.
        """
        seen = sys.stderr.isatty() or "ipykernel" in sys.modules
        with tqdm(
            desc=self._last.name or self._last.method,
            total=self._last.rows,
            initial=self._last.finished_rows,
            unit="row",
            disable=not (seen if progress is None else progress),
            delay=0 if progress else 0.5,
        ) as bar:
            self._follow(timeout, bar)
        job, status = self._last, status_of(self._last)
        if status.state == "cancelled":
            raise GraphinfoError(f"job {self.id} was cancelled; resume() goes on with it")
        if status.state == "failed":
            raise from_code(job.failure.code, status.error)
        failed = f"{job.failed_rows} of {job.rows} rows failed; see the column error"
        for text in status.warnings + [failed] * (job.failed_rows > 0):
            warnings.warn(text, GraphinfoWarning, stacklevel=2)
        return self

    def _follow(self, timeout: float | None, bar: Any) -> None:
        start = heard = time.monotonic()
        while True:
            left = None if timeout is None else start + timeout - time.monotonic()
            try:
                for job in self._transport.read("Jobs", "Watch", left, id=self.id):
                    self._last = job
                    heard = float("inf")
                    bar.set_postfix_str(self._last.note, refresh=False)
                    bar.update(max(job.finished_rows, round(job.progress * job.rows, 2)) - bar.n)
                return
            except TimedOut:
                raise TimedOut(f"job {self.id} goes on after {timeout} s") from None
            except ServerUnavailable:
                heard = min(heard, time.monotonic())
                if time.monotonic() - heard > PATIENCE_SECONDS:
                    raise
                time.sleep(0.5)

    def result(self, row: int | None = None) -> Any:
        """What the plain call returns or raises, for one row of the table.

        Without `row`, this waits for a job of one row. In a sweep, arrays are None unless it
        was run with keep_arrays.
        """
        if row is None:
            if self._last.rows > 1:
                raise GraphinfoError("this is a sweep; give the row, or use to_dataframe()")
            self.wait()
        found = self._transport.ask("Jobs", "GetRow", id=self.id, row=row or 0)
        if found.HasField("failure"):
            raise from_code(found.failure.code, found.failure.message)
        response = message(f"{self._last.method}Response").FromString(found.response.value)

        def fetch(array: Any) -> Any:
            kept = array.WhichOneof("source") or array.strings
            return self._transport.fetch(array) if kept else None

        result = from_response(response, fetch)
        result.inputs = {}
        for warning in result.warnings:
            warnings.warn(warning.message, GraphinfoWarning, stacklevel=2)
        return result

    def _columns(self, **options: bool) -> dict[str, Any]:
        status = self.status()
        if status.finished_rows < status.rows:
            text = f"only {status.finished_rows} of {status.rows} rows are finished"
            warnings.warn(text, GraphinfoWarning, stacklevel=3)
        timeout = self._transport.timeout
        parts = self._transport.read("Jobs", "ReadResults", timeout, id=self.id, **options)
        return columns_of(list(parts))

    def to_dataframe(self, *, timings: bool = False) -> pd.DataFrame:
        """A row for each point and repeat that is finished."""
        return pd.DataFrame(self._columns(timings=timings))

    def summary(self, *, timings: bool = False) -> pd.DataFrame:
        """For each point and numeric result, the mean over repeats and its 95% interval."""
        return pd.DataFrame(self._columns(summary=True, timings=timings))

    def plot(
        self, field: str | None = None, *, x: str | None = None, ax: Axes | None = None
    ) -> Axes:
        """A result's mean against the varied field `x`, with its 95% band.

        They default to the first result and the first numeric axis. Other axes make the lines.
        """
        summary = self._columns(summary=True, timings=True)
        return draw_sweep(summary, self._last, field, x, ax)
