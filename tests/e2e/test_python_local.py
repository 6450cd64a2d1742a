"""The private server's life, and the package's installation."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import graphinfo
import numpy as np
import pytest
from scipy.spatial import cKDTree

SLOW_CALL = """
import graphinfo
client = graphinfo.local()
print(client.address, flush=True)
try:
    client.spanning_tree({"n": 400_000, "distribution": {"dimensions": 40}})
except KeyboardInterrupt:
    print(client.spanning_tree([0, 3]).total_length, flush=True)
    input()
"""


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def stat(pid):
    """The fields after the program's name; empty once the process is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []


def cpu_ticks(pid):
    return int(stat(pid)[11]) + int(stat(pid)[12])


@pytest.fixture
def busy_python():
    """Python in the midst of a long call, its server's id, and their temporary folder."""
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [sys.executable, "-c", SLOW_CALL],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"TMPDIR": folder},
            start_new_session=True,
            # A shell's background jobs inherit Ctrl-C ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as python,
    ):
        assert python.stdout.readline().startswith(f"unix:{folder}/")
        [server] = [
            p.name for p in Path("/proc").glob("[0-9]*") if stat(p.name)[1:2] == [str(python.pid)]
        ]
        assert soon(lambda: cpu_ticks(server) > 30)
        yield python, server, Path(folder)
        python.kill()
        assert soon(lambda: not any(Path(folder).iterdir()))


def test_nothing_is_left_when_python_is_killed(busy_python):
    python, server, folder = busy_python
    os.killpg(python.pid, signal.SIGKILL)
    assert soon(lambda: stat(server)[:1] in ([], ["Z"]))
    assert list(folder.iterdir()) == []


def test_ctrl_c_cancels_the_call_and_spares_the_server(busy_python):
    python, server, _ = busy_python
    os.killpg(python.pid, signal.SIGINT)
    assert python.stdout.readline() == "3.0\n"

    def rests():
        before = cpu_ticks(server)
        time.sleep(0.3)
        return cpu_ticks(server) - before < 2

    assert soon(rests)


def test_closing_removes_the_folder():
    with graphinfo.local(threads=1) as client:
        folder = Path(client.address.removeprefix("unix:")).parent
        assert folder.stat().st_mode & 0o777 == 0o700
    assert not folder.exists()


def test_without_the_program_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(graphinfo.ServerUnavailable, match=r"\./dev build"):
        graphinfo.local()


def test_large_arrays_pass_as_files_that_are_not_kept():
    x = np.random.default_rng(0).normal(size=(40_000, 3))
    with graphinfo.local() as client, ThreadPoolExecutor(4) as pool:
        results = list(pool.map(client.neighbor_graph, [x] * 4))
        with pytest.raises(graphinfo.InvalidInput, match="row 40000, column 0 is NaN"):
            client.neighbor_graph(np.r_[x, [[np.nan] * 3]])
        assert client.datasets() == []
        of_job = client.submit("neighbor_graph", x=x).result()
    # They outlive the server, and each is its own to change.
    results[0].distances[:] = 0
    distances, rows = cKDTree(x).query(x, 6)
    for result in *results[1:], of_job:
        assert np.array_equal(result.neighbors, rows[:, 1:])
        assert np.allclose(result.distances, distances[:, 1:], rtol=1e-12)
