"""What the Python client and the command's table reader add."""

import subprocess
import time
import timeit
from collections.abc import Iterator
from functools import partial
from itertools import product

import graphinfo
import numpy as np
import pandas as pd
from clouds import cloud
from report import Benchmark, Row, Settings
from service import server


def local(settings: Settings) -> graphinfo.Client:
    return graphinfo.local(program=settings.build / "bin/graphinfo-server")


def small_call(settings: Settings) -> Row:
    x = cloud("gaussian", 50, 3, settings.seed)
    with local(settings) as client:
        times = timeit.repeat(partial(client.neighbor_graph, x), number=1, repeat=3000)
    median, tail = 1000 * np.quantile(times, [0.5, 0.99])
    return Row(f"median {median:.2f} ms, p99 {tail:.2f} ms", "under 1 ms", median < 1)


def large_call(n: int, shared: bool, downloads: bool, settings: Settings) -> Row:
    """Each run has new data, so nothing is reused."""
    costs = []
    with (
        server(settings) as (address, _),
        graphinfo.connect(address) if shared else local(settings) as client,
    ):
        for _ in range(7):
            x = np.random.default_rng().normal(size=(n, 3))
            start = time.perf_counter()
            result = client.neighbor_graph(x, queries=None if downloads else x[:1])
            added = time.perf_counter() - start - result.provenance.compute_seconds
            megabytes = (x.nbytes + result.neighbors.nbytes + result.distances.nbytes) / 1e6
            costs.append(1000 * added / megabytes)
    cost = np.median(costs)
    return Row(f"{cost:.2f} ms per MB of {megabytes:.0f}", "under 2 ms", cost < 2)


def read_table(form: str, settings: Settings) -> Row:
    """The whole command, which stops at a bad option once the file is read."""
    path = settings.scratch / "table.csv"
    block = pd.DataFrame(cloud("gaussian", 20_000, 20, settings.seed)).add_prefix("c")
    if form != "full digits":
        block = block.round(3)
    style = {"index": False}
    if form == "from R":
        block, style = block.assign(site="north").rename(index=str), {"quoting": 2}
    text = block.to_csv(header=False, **style)
    copies = 200_000_000 // len(text)
    with path.open("w") as file:
        file.writelines([block[:0].to_csv(**style), *[text] * copies])
    theirs = min(timeit.repeat(partial(pd.read_csv, path), number=1, repeat=3))
    command = ["/usr/bin/time", "-f%e %M", settings.build / "bin/graphinfo", "entropy", "--x", path]
    runs = [subprocess.run([*command, "--k=0"], capture_output=True, text=True) for _ in range(3)]
    assert f"{copies * len(block)} rows, 20 columns" in runs[0].stdout
    seconds, kilobytes = min(tuple(map(float, run.stderr.split()[-2:])) for run in runs)
    path.unlink()
    ratio, arrays = theirs / seconds, 1024 * kilobytes / (copies * len(block) * 20 * 8)
    return Row(
        f"{seconds:.2f} s, pandas {theirs:.2f} s: {ratio:.1f}x; memory {arrays:.2f} arrays",
        "2x; under 2",
        ratio >= 2 and arrays < 2,
    )


def benchmarks() -> Iterator[Benchmark]:
    yield "python: small call", small_call
    for n, shared, downloads in product((100_000, 3_000_000), (False, True), (False, True)):
        name = f"python: {'connect' if shared else 'local'}, {'up and down' if downloads else 'up'}"
        yield f"{name}, n={n}", partial(large_call, n, shared, downloads)
    for form in "full digits", "three decimals", "from R":
        yield f"cli: 200 MB CSV, {form}", partial(read_table, form)
