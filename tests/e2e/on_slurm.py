"""The Slurm executor. test_slurm.py runs these inside deploy/slurm/trial-cluster."""

import subprocess
import time

import graphinfo
import numpy as np
import pandas as pd
import pytest
from sweeps import ENDLESS, GAUSSIAN, until, wrapped_worker


def slurm(*words):
    time.sleep(0.1)
    return subprocess.check_output(words, text=True)


def running():
    """Each task's node."""
    lines = slurm("squeue", "--noheader", "--array", "--states=RUNNING", "--format=%i %N")
    return dict(line.split() for line in lines.splitlines())


@pytest.fixture
def start(start_server, tmp_path):
    flags = f"--listen=unix:{tmp_path}/socket", f"--slurm-dir={tmp_path}/shared 100%a"
    return lambda *more, poll=0.2: start_server(
        "--executor=slurm", f"--slurm-poll={poll}", *flags, *more
    )


def test_the_table_equals_the_local_one_through_every_mishap(start, client, tmp_path):
    # Until the gate opens, each worker is frozen once its bookmark shows published rows.
    gate = f"""(
        until (($(od -An -td4 -j4 "tasks/$SLURM_ARRAY_TASK_ID.at") + 0)); do sleep 0.02; done
        kill -STOP $$
        until [ -e {tmp_path}/gate ]; do sleep 0.1; done
        kill -CONT $$
    ) 2>/dev/null &"""
    flags = "--slurm-tasks=4", wrapped_worker(tmp_path, gate)
    sweep = {"x": GAUSSIAN, "vary": {"x.n": [3, 300, 6000]}, "repeats": 240}
    server = start(*flags)
    with graphinfo.connect(server.address) as own:
        job = own.sweep("entropy", **sweep)
        until(lambda: len(running()) == 2 and job.status().finished_rows)

        cancelled, requeued = running()
        slurm("scancel", cancelled)
        slurm("scontrol", "requeue", requeued)
        lost, node = until(
            lambda: [t for t in running().items() if t[0] not in (cancelled, requeued)]
        )[0]
        until(lambda: any(tmp_path.glob(f"shared*/*/*/tasks/{lost.split('_')[1]}.at")))
        slurm("scontrol", "update", f"NodeName={node}", "State=DOWN", "Reason=test")

        server.kill()
        start(*flags)
        with graphinfo.connect(server.address) as again:
            job = again.job(job.id)
            time.sleep(1)
            assert len(set(slurm("squeue", "--noheader", "--format=%F").split())) == 1
            assert job.status().finished_rows < 720
            (tmp_path / "gate").touch()
            slurm("scontrol", "update", f"NodeName={node}", "State=RESUME")
            with pytest.warns(graphinfo.GraphinfoWarning, match="240 of 720 rows failed"):
                tables = [
                    j.wait(240).to_dataframe() for j in (job, client.sweep("entropy", **sweep))
                ]
    pd.testing.assert_frame_equal(*tables, check_exact=True)
    until(lambda: not any(tmp_path.glob("shared*/*/*")))


def test_site_options_arrive_secrets_do_not_and_cancel_clears_the_queue(
    start, tmp_path, monkeypatch
):
    monkeypatch.setenv("GRAPHINFO_TOKEN", "secret")
    site = "--slurm-partition=main", "--slurm-account=lab", "--slurm-time=7", "--slurm-memory=300M"
    spy = wrapped_worker(tmp_path, f"env >{tmp_path}/env")
    server = start(*site, "--slurm-option=--comment=a b;c", spy)
    with graphinfo.connect(server.address) as own:
        job = own.sweep("entropy", name="$(touch x)", **ENDLESS)
        until(lambda: job.status().finished_rows)
        listed = slurm("squeue", "--noheader", "--format=%j|%P|%a|%l|%m|%k").splitlines()
        assert set(listed) == {f"graphinfo-{job.id}|main|lab|7:00|300M|a b;c"}
        assert "secret" not in (tmp_path / "env").read_text()
        job.cancel()
        until(lambda: not slurm("squeue", "--noheader"))


def test_rows_that_were_published_outlast_a_cancel(start, tmp_path):
    with graphinfo.connect(start("--slurm-tasks=1", poll=100).address) as own:
        job = own.sweep("entropy", x={"n": 50}, repeats=30)
        until(lambda: any(tmp_path.glob("shared*/*/*/results/[!.]*")))
        job.cancel()
        until(lambda: job.status().finished_rows == 30)


def test_results_that_cannot_be_written_fail_the_job(start, tmp_path):
    quota = wrapped_worker(tmp_path, "trap '' XFSZ; ulimit -f 1")
    with (
        graphinfo.connect(start(quota, "--slurm-tasks=1").address) as own,
        pytest.raises(graphinfo.GraphinfoError, match="File too large"),
    ):
        own.submit("neighbor_graph", x={"n": 500}).wait(120)


def test_large_arrays_go_both_ways(start, client):
    x = np.random.default_rng(0).normal(size=(300_000, 2))
    with graphinfo.connect(start().address) as own:
        found = own.submit("neighbor_graph", x=x, k=2).wait(120).result()
    np.testing.assert_array_equal(found.distances, client.neighbor_graph(x, k=2).distances)


@pytest.mark.parametrize(
    ("flag", "cause"),
    [("--slurm-partition=none", "invalid partition"), ("--worker=/none", "/none: not found")],
)
def test_a_wrong_set_up_fails_the_job_with_its_cause(start, flag, cause):
    with (
        graphinfo.connect(start(flag).address) as own,
        pytest.raises(graphinfo.GraphinfoError, match=cause),
    ):
        own.submit("entropy", x={"n": 50}).wait(120)
