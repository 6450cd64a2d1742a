"""What every benchmark is given, and what it returns."""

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


Benchmark = tuple[str, Callable[[Settings], Row]]
