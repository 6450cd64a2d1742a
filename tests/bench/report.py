"""What every benchmark is given, and what it returns."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    build: Path
    scratch: Path
    seed: int


@dataclass(frozen=True)
class Row:
    measured: str
    target: str = ""
    met: bool = True
    # How many times faster than the rival, for the table that is sorted by that.
    lead: float | None = None


Benchmark = tuple[str, Callable[[Settings], Row]]


def with_memory(settings: Settings, *command: str) -> tuple[dict, float]:
    """The reply of one run of the command line, and its peak gigabytes."""
    program = "/usr/bin/time", "-f%M", settings.build / "bin/graphinfo"
    run = subprocess.run([*program, *command, "--json"], capture_output=True, check=True)
    return json.loads(run.stdout), int(run.stderr.split()[-1]) / 1e6
