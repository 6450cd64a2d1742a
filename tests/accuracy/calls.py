"""Calls the command on arrays."""

import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from report import Settings


def ask(settings: Settings, method: str, *flags: str, **arrays: np.ndarray) -> dict:
    command = [settings.build / "bin/graphinfo", method, "--json", *flags]
    with tempfile.TemporaryDirectory(dir=settings.scratch) as folder:
        for name, array in arrays.items():
            np.save(f"{folder}/{name}.npy", array)
            command += [f"--{name}", f"{folder}/{name}.npy"]
        return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))


def repeat(settings: Settings, count: int, run) -> dict[str, np.ndarray]:
    """Calls run(rng, seed flags), and gathers each entry of its results."""

    def once(index):
        return run(np.random.default_rng([settings.seed, index]), ("--seed", str(index)))

    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(once, range(count)))
    return {key: np.array([result[key] for result in results]) for key in results[0]}
