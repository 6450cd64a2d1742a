"""Crashes, full disks and the like. GRAPHINFO_KILLS=100 gives the long crash test."""

import contextlib
import os
import random
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import graphinfo
import numpy as np
import pandas as pd
import pytest
from sweeps import ENDLESS, GAUSSIAN, until, workers_of, wrapped_worker

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")

SWEEP = {"x": GAUSSIAN, "vary": {"x.n": [3, 300, 3000], "k": [2, 5]}, "repeats": 60}


@pytest.fixture(scope="module")
def undisturbed(client):
    return client.sweep("entropy", **SWEEP).wait().to_dataframe()


def assert_whole(job, undisturbed):
    pd.testing.assert_frame_equal(job.wait(600).to_dataframe(), undisturbed, check_exact=True)


def test_kills_at_random_moments_lose_and_double_nothing(start_server, undisturbed, tmp_path):
    chance = random.Random(int(os.environ.get("GRAPHINFO_KILLS_SEED", 0)))
    address = f"unix:{tmp_path}/socket"
    server = start_server("--listen", address)
    acknowledged = {}

    def submit(key):
        with contextlib.suppress(graphinfo.ServerUnavailable), graphinfo.connect(address) as own:
            acknowledged[key] = own.sweep("entropy", request_id=key, **SWEEP).id

    kills = keys = 0
    seen = {}
    while kills < int(os.environ.get("GRAPHINFO_KILLS", 8)):
        with graphinfo.connect(address) as client, ThreadPoolExecutor(1) as pool:
            now = {job.id: job.status().finished_rows for job in client.jobs()}
            assert all(now[job] >= seen.get(job, 0) for job in {*seen, *acknowledged.values()})
            seen = now
            if sum(rows < len(undisturbed) for rows in now.values()) < 2:
                keys += 1
                pool.submit(submit, str(keys))
            # Often within the submission, or the start of a worker.
            time.sleep(chance.uniform(0, chance.choice([0.01, 0.6, 0.6])))
            if chance.random() < 0.5:
                server.kill()
                server = start_server("--listen", address)
                kills += 1
            elif workers := workers_of(server):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(chance.choice(workers), signal.SIGKILL)
                    kills += 1

    with graphinfo.connect(address) as client:
        for key in map(str, range(1, keys + 1)):
            job = client.sweep("entropy", request_id=key, **SWEEP)
            assert job.id == acknowledged.get(key, job.id)
            assert_whole(job, undisturbed)
        assert len(client.jobs()) == keys


def test_a_restart_gives_out_no_finished_point_and_ends_no_wait(start_server, tmp_path):
    address = f"unix:{tmp_path}/socket"
    server = start_server("--listen", address)
    with graphinfo.connect(address) as client, ThreadPoolExecutor(1) as pool:
        job = client.sweep("entropy", x={**GAUSSIAN, "n": 3000}, repeats=400)
        waiting = pool.submit(job.wait, 120)
        until(lambda: job.status().finished_rows)
        finished = set(job.to_dataframe()["repeat"])
        server.kill()
        start_server(
            "--listen", address, wrapped_worker(tmp_path, f'cp "$2/tasks/$4" {tmp_path}/task$4')
        )
        assert waiting.result().status().finished_rows == 400
    tasks = [path.read_bytes().partition(b"\n")[2] for path in tmp_path.glob("task*")]
    given = set(np.frombuffer(b"".join(tasks), np.int32))
    assert given and not given & finished


def test_a_damaged_result_file_is_computed_again(start_server, undisturbed, tmp_path):
    # The first worker runs on a copy of the folder, and one byte of its results is changed.
    damage = f"""if mkdir {tmp_path}/once; then
        cp -r "$2" {tmp_path}/copy && graphinfo-worker --job {tmp_path}/copy --task "$4"
        printf '?' | dd of="$(ls {tmp_path}/copy/results/* | head -1)" bs=1 seek=40 conv=notrunc
        exec mv {tmp_path}/copy/results/* "$2/results"
    fi"""
    with graphinfo.connect(
        start_server(wrapped_worker(tmp_path, damage), "--workers=1").address
    ) as client:
        job = client.sweep("entropy", **SWEEP)
        assert_whole(job, undisturbed)
        assert "a result file was damaged" in job.status().warnings[0]


@pytest.mark.parametrize("how", ["foreseen", "unforeseen"])
def test_a_point_out_of_memory_is_a_row_and_can_be_resumed(start_server, tmp_path, how):
    limited = wrapped_worker(tmp_path, "ulimit -d 150000")
    server = start_server("--job-memory-limit=0.1" if how == "foreseen" else limited)
    sweep = {"x": GAUSSIAN, "vary": {"x.n": [100, 2_000_000, 200]}, "k": 1}
    with graphinfo.connect(server.address) as client:
        job = client.sweep("neighbor_graph", **sweep).wait()
        errors = job.to_dataframe()["error"]
        assert (errors[0], "memory" in errors[1], errors[2]) == ("", True, "")
    assert server.stop() == 0
    with graphinfo.connect(start_server().address) as client:
        status = client.job(job.id).resume().wait().status()
        assert (status.finished_rows, status.failed_rows) == (3, 0)


def test_a_point_that_always_crashes_its_worker_is_a_row(start_server, tmp_path):
    server = start_server(wrapped_worker(tmp_path, "ulimit -c 0; ulimit -S -t 1"))
    with graphinfo.connect(server.address) as client:
        sizes = {"x.n": [100, 3_000_000, 200]}
        errors = client.sweep("entropy", x=GAUSSIAN, vary=sizes).wait().to_dataframe()["error"]
    assert (errors[0], "CPU time limit" in errors[1], errors[2]) == ("", True, "")


@pytest.mark.parametrize("missing", [True, False])
def test_a_worker_that_cannot_run_fails_the_job(start_server, tmp_path, missing):
    flag = "--worker=/none" if missing else wrapped_worker(tmp_path, "echo no library; exit 127")
    with graphinfo.connect(start_server(flag).address) as client:
        cause = "cannot run /none" if missing else "status 127: no library"
        with pytest.raises(graphinfo.GraphinfoError, match=cause):
            client.sweep("entropy", **SWEEP).wait(60)


def test_a_full_disk_fails_the_job_and_keeps_its_rows(start_server, undisturbed, tmp_path):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("a small disk needs root")
    mount = (
        f'mkdir {tmp_path}/state && mount -t tmpfs -o size=12m none {tmp_path}/state && exec "$@"'
    )
    server = start_server(wrapper=["unshare", "--mount", "sh", "-c", mount, "sh"])
    filler = Path(f"/proc/{server.process.pid}/root{server.state}/filler")

    def fill():
        with contextlib.suppress(OSError), filler.open("ab", 0) as file:
            while file.write(bytes(4096)):
                pass

    with graphinfo.connect(server.address) as client:
        earlier = client.sweep("entropy", **SWEEP).wait()
        spare = client.sweep("entropy", **ENDLESS).cancel()
        job = client.sweep("entropy", **SWEEP)
        kept = until(lambda: job.status().finished_rows)
        fill()
        with pytest.raises(graphinfo.LimitExceeded, match="No space left|disk is full"):
            job.wait(60)
        assert len(job.to_dataframe()) >= kept
        assert_whole(earlier, undisturbed)
        assert client.entropy({"n": 100}).value > 0
        spare.delete()

        filler.unlink()
        assert_whole(job.resume(), undisturbed)
