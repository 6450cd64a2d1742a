"""sweep, jobs and datasets on the command line."""

import fcntl
import io
import os
import pty
import signal
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from graphinfo.saved import load
from sweeps import until

WINE = ROOT / "data/wine.csv"
ENDLESS = "sweep", "entropy", "--x.sample.n=3000", "--repeats=1000000"


def results(cli, *words):
    job = cli(*words, "--detach").stdout.removesuffix("\n")
    assert cli("jobs", "wait", job).returncode == 0
    text = cli("jobs", "results", job).stdout
    return job, pd.read_csv(io.StringIO(text))


@pytest.mark.parametrize("where", ["embedded", "server", "state folder of a server"])
def test_a_detached_sweep_gives_the_plain_calls(cli, where, start_server, monkeypatch):
    if where == "server":
        monkeypatch.setenv("GRAPHINFO_SERVER", start_server().address)
    elif where != "embedded":
        monkeypatch.setenv("GRAPHINFO_STATE_DIR", str(start_server().state))
    job, table = results(cli, "sweep", "entropy", "--x", WINE, "--vary=k=1..2,5", "--repeats=2")
    assert table[["k", "repeat"]].values.tolist() == [[k, r] for k in (1, 2, 5) for r in (0, 1)]
    assert table["value"][3] == cli.json("entropy", "--x", WINE, "--k=2", "--seed=1")["value"]
    assert cli.json("jobs", "results", job, "--row=3")["value"] == table["value"][3]
    assert f"{job}  succeeded  6/6" in cli("jobs", "list").stdout
    assert cli.json("jobs", "show", job)["state"] == "JOB_STATE_SUCCEEDED"
    assert cli("jobs", "delete", job).returncode == 0
    assert "there is no job" in cli("jobs", "show", job).stderr


def test_the_server_of_an_embedded_sweep_ends_by_itself(cli, tmp_path):
    report = cli("sweep", "entropy", "--x", WINE, "--vary=k=1,900", "--repeats=3", "--output=out")
    assert "not sampling error" in report.stdout
    assert "3 of 6 rows failed, the first with: k: is 900" in report.stderr
    assert len(pd.read_csv(tmp_path / "out/results.csv")) == 6
    assert pd.read_csv(tmp_path / "out/summary.csv")["failed"].iloc[-1] == 3

    def free():
        with (tmp_path / "own-state/lock").open() as lock:
            try:
                return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB) is None
            except BlockingIOError:
                return False

    until(free)


def test_it_gives_way_to_a_server_of_ones_own(cli, start_server, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHINFO_STATE_DIR", str(tmp_path / "state"))
    job = cli(*ENDLESS, "--detach").stdout.strip()
    server = start_server()
    assert server.call("Jobs.Cancel", id=job).rows == 1_000_000


def test_commands_started_together_share_one_state_folder(cli):
    command = ["graphinfo", "sweep", "entropy", "--x.sample.n=50", "--repeats=3"]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(6)]
    assert [run.wait(60) for run in runs] == [0] * 6
    assert len(cli.json("jobs", "list")["jobs"]) == 6


def test_a_terminal_shows_the_time_left_and_ctrl_c_cancels(cli):
    screen, terminal = pty.openpty()
    with subprocess.Popen(["graphinfo", *ENDLESS], stderr=terminal) as run:
        os.close(terminal)
        shown = b""
        while b" left" not in shown:
            shown += os.read(screen, 1000)
        run.send_signal(signal.SIGINT)
        assert run.wait(20) == 1
    os.close(screen)
    [job] = cli.json("jobs", "list")["jobs"]
    assert job["state"] == "JOB_STATE_CANCELLED"
    assert cli("jobs", "wait", job["id"]).returncode == 1
    assert "of 1000000 rows are finished" in cli("jobs", "results", job["id"]).stderr


def test_a_plain_method_detaches_and_keeps_its_arrays(cli, tmp_path):
    job, table = results(cli, "spanning-tree", "--x", "0;3;4")
    assert table["total_length"].tolist() == [4]
    cli("jobs", "results", job, "--row=0", "--output=out")
    assert np.load(tmp_path / "out/lengths.npy").tolist() == [1, 3]


def test_files_vary_as_plain_calls_read_them_and_their_names_stay_text(cli, tmp_path):
    names = ["=1+1.csv", 'a "b", c.csv']
    for rows, name in enumerate(names):
        pd.read_csv(WINE)[rows * 20 :].to_csv(tmp_path / name, index=False)
    _, table = results(
        cli,
        *("sweep", "bayes-error", "--zip"),
        *("--vary", "x=" + ";".join(names)),
        *("--vary", "labels=" + ";".join(f"{name}:cultivar" for name in names)),
    )
    assert table["x"].tolist() == ["'" + names[0], names[1]]
    plain = [cli.json("bayes-error", f"--x={n}", f"--labels={n}:cultivar")["value"] for n in names]
    assert table["value"].tolist() == plain
    targets = f"--vary=y={WINE}:alcohol,{WINE}:proline"
    assert "name the columns" in cli.error("sweep", "mutual-information", "--x", WINE, targets)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--vary=kay=1"], "kay: is not a field"),
        (["--vary=k"], "write FIELD=VALUE,VALUE"),
        (["--vary=k=5..1"], "runs backwards"),
        (["--vary=k=1,x"], 'k: "x" is not a whole number'),
        (["--vary=k=1,2", "--vary=alpha=1", "--zip"], "equal lengths"),
        (["--vary=k=900,901"], "k: is 900"),
    ],
)
def test_a_wrong_sweep_is_bad_input(cli, words, message):
    assert message in cli.error("sweep", "entropy", "--x", WINE, *words)


def test_datasets_are_listed_and_deleted(cli, server):
    stored = server.upload(np.zeros((7, 2)))["dataset_id"]
    assert f"{stored}  7 by 2" in cli("datasets", "list", "--server", server.address).stdout
    cli("datasets", "delete", stored, "--server", server.address)
    assert cli.json("datasets", "list", "--server", server.address)["datasets"] == []


def test_a_training_sweep_shows_and_draws_the_validation_score(cli, server):
    club = nx.karate_club_graph()
    nx.to_pandas_edgelist(club).to_csv(cli.folder / "edges.csv", index=False)
    sides = pd.Series(nx.get_node_attributes(club, "club"), name="side").rename_axis("id")
    sides.to_csv(cli.folder / "sides.csv")
    sweep = "sweep train-node-classifier --graph edges.csv --labels sides.csv --vary layers=1,2"
    shown = cli(*sweep.split(), "--repeats=2", "--output=out", "--server", server.address).stdout
    assert "validation_accuracy" in shown and "test_accuracy" not in shown
    rows = pd.read_csv(io.StringIO(cli(*shown.split("rows: graphinfo ")[1].split()).stdout))
    drawn = load(cli.folder / "out").plot().lines[0].get_ydata()
    assert drawn == pytest.approx(rows.groupby("layers")["validation_accuracy"].mean().to_numpy())
    plot = [sys.executable, "-m", "graphinfo.plot", "out", "--field=test_accuracy"]
    assert subprocess.check_output(plot, cwd=cli.folder, text=True) == "out/plot.png\n"
