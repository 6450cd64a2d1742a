"""What any release stored opens whole in this one."""

import shutil
import subprocess
import sys

import graphinfo
import networkx as nx
import numpy as np
import pytest
from conftest import ROOT

RELEASES = [path for path in (ROOT / "tests/fixtures").iterdir() if path.is_dir()]
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def assert_predicts_as_it_did(client, model, release):
    found = client.predict(model=model, graph=nx.karate_club_graph()).probabilities
    before = np.loadtxt(release / "probabilities.csv", delimiter=",")
    np.testing.assert_allclose(found, before, atol=1e-5)


def test_a_state_folder_opens(release, start_server, tmp_path):
    # With new dates, or the dataset would have expired.
    shutil.copytree(release / "state", tmp_path / "state", copy_function=shutil.copy)
    client = graphinfo.connect((server := start_server()).address, token="ann")

    [dataset] = client.datasets()
    assert np.frombuffer(server.with_token("ann").download(dataset.id)).tolist() == [
        0,
        0,
        3,
        4,
        3,
        5,
    ]
    jobs = {job.status().name: job for job in client.jobs()}
    assert list(jobs["finished"].to_dataframe()["total_length"]) == [3, 5, 9]
    assert list(jobs["finished"].result(2).lengths) == [1, 2]
    assert_predicts_as_it_did(client, jobs["trained"].result().model, release)
    kept = jobs["cancelled"].to_dataframe()
    whole = jobs["cancelled"].resume().wait(120).to_dataframe()
    assert (len(kept), len(whole)) == (1, 12) and kept["total_length"][0] == whole["total_length"][
        0
    ]


def test_a_model_opens(release, client):
    assert_predicts_as_it_did(client, graphinfo.Model.load(release / "model.pb"), release)


def test_a_saved_run_opens(release, tmp_path):
    picture = tmp_path / "plot.png"
    subprocess.run(
        [sys.executable, "-m", "graphinfo.plot", release / "run", "-o", picture], check=True
    )
    assert picture.read_bytes().startswith(b"\x89PNG")
