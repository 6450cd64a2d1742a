"""Every method with default options, at three sizes, through each interface, beside a rival.

As a program, it times one rival: METHOD FILE, where the file holds the fields and gets the answer.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import graphinfo
import numpy as np
from clients import local
from graphinfo.schema import method_names
from graphinfo.submissions import method_name
from report import Benchmark, Row, Settings, with_memory
from rivals_of import RIVALS
from service import server
from workloads import WORKLOADS

HEADER = "| Method | Usual size | Core | Python | gRPC | CLI | MB | Growth | Rival | Lead |\n"
HEADER += "| --- " * 10 + "|"
PATIENCE = 10  # Seconds that a rival gets, or else three times our own.


def best(run: Callable) -> tuple[float, object]:
    """Of up to five runs, within about a second."""
    times = []
    while len(times) < 5 and sum(times) < 1:
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return min(times), result


def call_afresh(client: graphinfo.Client, method: str, fields: dict) -> object:
    """With its uploads, which a client otherwise makes only once."""
    client._transport._uploads.clear()
    return getattr(client, method)(**fields)


def flags_of(fields: dict, folder: Path, prefix: str = "") -> Iterator[str]:
    """The same request for the command line, with its arrays in files."""
    for key, value in fields.items():
        name = prefix + key.replace("_", "-")
        path = folder / f"{name}.npy"
        if isinstance(value, graphinfo.Model):
            value.save(path := path.with_suffix(".pb"))
        elif key == "graphs":
            rows = [np.insert(g["edges"], 0, i, axis=1) for i, g in enumerate(value)]
            style = {"header": "graph,source,target", "comments": ""}
            np.savetxt(path := path.with_suffix(".csv"), np.vstack(rows), "%d", ",", **style)
        elif key in ("graph", "other"):
            np.save(path, value["edges"])
        elif isinstance(value, dict):
            yield from flags_of(value, folder, f"{name}.")
            continue
        elif isinstance(value, np.ndarray) and key != "deformations":
            np.save(path, value)
        else:
            rows = (",".join(map(str, row)) for row in np.atleast_2d(value))
            yield f"--{name}={';'.join(rows)}"
            continue
        yield f"--{name}={path}"


def time_rival(
    method: str, fields: dict, tiny: dict, scratch: Path, patience: float
) -> tuple[float, object]:
    """In a process of its own, so that it can be stopped. Then there is no answer."""
    path = scratch / "rival.pickle"
    path.write_bytes(pickle.dumps((tiny, fields)))
    command = [sys.executable, __file__, method, path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, process_group=0) as run:
        run.stdout.readline()
        try:
            assert run.wait(patience) == 0
        except subprocess.TimeoutExpired:
            os.killpg(run.pid, signal.SIGKILL)  # Its workers would slow the next case.
            return patience, None
    return pickle.loads(path.read_bytes())


def survey(method: str, settings: Settings) -> Row:
    warnings.simplefilter("ignore", graphinfo.GraphinfoWarning)
    workload, rival = WORKLOADS[method], RIVALS[method]
    sizes = workload.usual // 10, workload.usual, workload.usual * 10
    times = {way: [] for way in ("core", "Python", "gRPC", "CLI")}
    ratios, shown, peaks, name = [], [], [], rival.name
    with server(settings) as (address, _), local(settings) as own:
        shared = graphinfo.connect(address)
        tiny = workload.fields(own, sizes[0], settings.seed)
        for size in sizes:
            fields = workload.fields(own, size, settings.seed)
            seconds, ours = best(partial(getattr(own, method), **fields))
            times["Python"].append(seconds)
            times["core"].append(min(seconds, ours.provenance.compute_seconds))
            times["gRPC"].append(best(partial(call_afresh, shared, method, fields))[0])
            command = method.replace("_", "-"), *flags_of(fields, settings.scratch)
            wall, (_, gigabytes) = best(partial(with_memory, settings, *command))
            times["CLI"].append(wall)
            peaks.append(1000 * gigabytes)

            patience = max(PATIENCE, 3 * seconds)
            theirs, answer = time_rival(method, fields, tiny, settings.scratch, patience)
            if size == workload.usual and answer is not None and not rival.agrees(answer, ours):
                name += "; its answer differs"
            ratios.append(theirs / seconds)
            shown.append(f"{'>' * (answer is None)}{ratios[-1]:.1f}x")
    cells = [" / ".join(f"{1000 * t:.{t < 0.01:d}f}" for t in row) for row in times.values()]
    growth = times["core"][2] / times["core"][1]
    cells += [f"{peaks[1]:.0f} / {peaks[2]:.0f}", f"{growth:.0f}x", name, " / ".join(shown)]
    worst = min(ratios[1:])
    return Row(" | ".join([f"{sizes[1]:,} {workload.unit}", *cells]), "2x", worst >= 2, worst)


def benchmarks() -> Iterator[Benchmark]:
    covered = {method_name(method) for method in WORKLOADS.keys() & RIVALS.keys()}
    assert covered == set(method_names()), f"no case for {set(method_names()) - covered}"
    for method in WORKLOADS:
        yield f"survey: {method}", partial(survey, method)


if __name__ == "__main__":
    run, file = RIVALS[sys.argv[1]].run, Path(sys.argv[2])
    first, timed = pickle.loads(file.read_bytes())
    run(first)
    print(flush=True)
    file.write_bytes(pickle.dumps(best(partial(run, timed))))
