"""Saves samples of the benchmark-mi tasks (Czyz et al. 2023) to the folder given.

That package needs old libraries, so this runs in an environment of its own.
"""

import sys
from pathlib import Path

import bmi
import numpy as np

for name, task in bmi.benchmark.BENCHMARK_TASKS.items():
    x, y = task.sample(32_000, seed=0)
    np.savez(Path(sys.argv[1]) / f"{name}.npz", x=x, y=y, truth=task.mutual_information)
