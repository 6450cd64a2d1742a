import os
import subprocess

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.metrics import mutual_info_score

CANCER = ROOT / "data" / "cancer.csv"


def test_help_comes_from_the_proto_comments(cli):
    assert "Bounds the least error" in cli("--help").stdout
    text = " ".join(cli("entropy", "--help").stdout.split())
    assert "--k INTEGER Neighbours of each point. Default: 5." in text
    assert "knn-graph: The textbook estimate" in text


@pytest.mark.parametrize(("norm", "metric"), [("euclidean", "euclidean"), ("max", "chebyshev")])
def test_saved_neighbours_equal_scipys(cli, norm, metric):
    x = np.random.default_rng(0).normal(size=(400, 9))
    np.save(cli.folder / "x.npy", x)
    reply = cli.json("neighbor-graph", "--x", "x.npy", "--k", 3, "--norm", norm, "--output", "out")
    assert (reply["neighbors"]["shape"], reply["neighbors"]["integers"]) == ([400, 3], [])
    distances = cdist(x, x, metric)
    assert np.array_equal(np.load(cli.folder / "out/neighbors.npy"), distances.argsort()[:, 1:4])
    assert np.allclose(np.load(cli.folder / "out/distances.npy"), np.sort(distances)[:, 1:4])


def test_cross_edges_equal_those_of_scipys_tree(cli):
    both = np.random.default_rng(1).normal(size=(300, 4))
    np.save(cli.folder / "x.npy", both[:120])
    np.save(cli.folder / "y.npy", both[120:])
    tree = minimum_spanning_tree(cdist(both, both)).tocoo()
    cross = (tree.row < 120) != (tree.col < 120)
    inputs = ("--x", "x.npy", "--y", "y.npy")
    test = cli.json("two-sample-test", *inputs, "--gamma", 2)["friedman_rafsky"]
    assert test["cross_edges"] == cross.sum()
    assert test["cross_length"] == pytest.approx((tree.data[cross] ** 2).sum())
    divergence = cli.json("divergence", *inputs, "--estimator", "mst")
    assert divergence["raw_value"] == pytest.approx(1 - cross.sum() * 300 / (2 * 120 * 180))


def test_csv_output_reads_back_exactly(cli):
    cli.json("spanning-tree", "--x", "0,0;1,1;1,3", "--output", "out", "--format", "csv")
    assert (cli.folder / "out/edges.csv").read_text() == "0,1\n1,2\n"
    assert list(np.loadtxt(cli.folder / "out/lengths.csv")) == [2**0.5, 2]


def test_a_server_gives_the_embedded_answer(cli, server):
    command = ("bayes-error", "--x", CANCER, "--labels", f"{CANCER}:diagnosis")
    embedded = cli.json(*command)["upper_bound"]
    assert cli.json(*command, "--server", server.address)["upper_bound"] == embedded
    environment = os.environ | {"GRAPHINFO_SERVER": server.address}
    assert cli.json(*command, env=environment)["upper_bound"] == embedded
    server.stop()
    assert server.log.read_text().count('"method":"BayesError"') == 2
    unreachable = cli(*command, "--server", server.address)
    assert (unreachable.returncode, "cannot reach" in unreachable.stderr) == (1, True)


def test_numeric_labels_are_left_out_of_the_features(cli):
    (cli.folder / "t.csv").write_text("a,y\n" + "".join(f"{i},{i % 2}\n" for i in range(40)))
    assert cli.json("bayes-error", "--x", "t.csv", "--labels", "./t.csv:y")["cross_edges"] == 39


def test_switches_have_both_forms(cli):
    inputs = ("two-sample-test", "--x", "1,2,4", "--y", "-3,5,9")
    for flag, value in ("--standardize", "true"), ("--no-standardize", "false"):
        assert cli.json(*inputs, flag)["provenance"]["options"]["standardize"] == value


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "x: is missing"),
        (("--x", "absent.csv"), 'there is no file "absent.csv"'),
        (("--x", f"{CANCER}:size"), 'has no column "size"; its columns are mean_radius,'),
        (("--x", "1,2;3"), "row 1 has 1 values, but row 0 has 2"),
        (("--x", "1,2,nan"), 'column 2 is "nan"'),
        (("--x", "1,2,3"), "k: is 5"),
        (("--x", "1,2,3", "--k", "2.5"), "not a whole number"),
        (("--x", "1,2,3", "--kind", "gibbs"), "one of shannon, renyi, tsallis"),
        (("--x", "1,2,3", "--alpha", "0.5"), "set kind to renyi"),
        (("--nonsense",), "--nonsense"),
    ],
)
def test_bad_input_is_named_with_status_two(cli, arguments, message):
    assert message in cli.error("entropy", *arguments)


def test_a_missing_value_in_another_column_changes_nothing(cli):
    table = np.random.default_rng(0).normal(size=(300, 3)) @ np.triu(np.ones((3, 3)))
    np.savetxt(cli.folder / "whole.csv", table, delimiter=",")
    table[5, 2] = np.nan
    np.savetxt(cli.folder / "gap.csv", table, delimiter=",")
    whole, gap = (
        cli.json("mutual-information", "--x", f"{name}:0", "--y", f"{name}:1")["value"]
        for name in ("whole.csv", "gap.csv")
    )
    assert whole == gap > 0.2


@pytest.mark.parametrize(
    "values", [[*range(100), 2000], [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7]]
)
def test_integers_and_floats_give_one_result(cli, values):
    np.save(cli.folder / "y.npy", values + np.random.default_rng(0).normal(size=len(values)))
    results = []
    for kind in int, float:
        np.save(cli.folder / "x.npy", np.array(values, dtype=kind))
        shared = cli.json("mutual-information", "--x", "x.npy", "--y", "y.npy")
        results.append((shared["raw_value"], cli.json("entropy", "--x", "x.npy")["value"]))
    assert results[0] == results[1]


def test_a_target_column_is_left_out_of_the_features(cli):
    wine = ROOT / "data" / "wine.csv"
    reply = cli.json("rank-features", "--x", wine, "--y", f"{wine}:total_phenols")
    assert reply["ranked_names"][0] == "flavanoids"
    assert "total_phenols" not in reply["ranked_names"]


def test_too_little_memory_for_linear_algebra_is_an_error_and_no_hang():
    command = "graphinfo graph-entropy --kind von-neumann --graph -"
    run = subprocess.run(
        ["sh", "-c", f"ulimit -d 150000; exec {command}"],
        input="a,b\nb,c\n",
        capture_output=True,
        text=True,
        timeout=30,
    )
    assert "ran out of memory" in run.stderr


@pytest.fixture
def patients(cli):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"Dose, mg": rng.normal(size=400), "smoker": rng.random(400) < 0.4})
    table["ill"] = table["smoker"] ^ (rng.random(400) < 0.1)
    table.to_csv(cli.folder / "patients.csv", index=False)
    return table


@pytest.mark.parametrize("spell", [str, str.upper, str.lower])
def test_true_and_false_are_one_and_zero(cli, patients, spell):
    patients.astype({"smoker": int}).to_csv(cli.folder / "numbers.csv", index=False)
    patients["smoker"] = patients["smoker"].map(str).map(spell)
    patients.to_csv(cli.folder / "words.csv", index=False)
    words, numbers = (
        cli.json("bayes-error", "--x", name, "--labels", f"{name}:ill")
        for name in ("words.csv", "numbers.csv")
    )
    assert words["value"] == numbers["value"] == pytest.approx(0.1, abs=0.04)
    assert words["classes"] == ["False", "True"]


def test_the_ranking_has_each_value_beside_its_name(cli, patients):
    command = "rank-features", "--x", "patients.csv:Dose, mg,smoker", "--labels", "patients.csv:ill"
    first, second = cli(*command).stdout.split("\n\n")[1].splitlines()[1:]
    expected = mutual_info_score(patients["smoker"], patients["ill"])
    assert first.startswith("smoker") and second.startswith("Dose, mg")
    assert float(first.split()[1]) == pytest.approx(expected, abs=0.02)


def test_drop_missing_says_why_it_leaves_a_node(cli):
    (cli.folder / "nodes.csv").write_text("id,age\na,30\nb,\nc,41\n")
    (cli.folder / "edges.csv").write_text("source,target\na,b\nb,c\n")
    fit = "goodness-of-fit", "--graph", "edges.csv", "--node-covariates", "nodes.csv"
    assert 'node "b" has no value in column "age"' in cli.error(*fit, "--drop-missing")


def test_no_library_comes_from_the_working_directory(cli):
    for name in "libtbb.so.12", "libm.so.6":
        (cli.folder / name).write_text("not a library" * 10)
    assert cli("--version").returncode == 0
