"""Jobs and sweeps, through Python and through a stock gRPC client."""

import os
import sqlite3
import subprocess
import time

import graphinfo
import grpc
import numpy as np
import pandas as pd
import pytest
from conftest import POOL
from scipy import stats
from sweeps import ENDLESS, GAUSSIAN, until, workers_of

X = np.random.default_rng(1).normal(size=(200, 2))


@pytest.fixture
def remote(server):
    with graphinfo.connect(server.address) as own:
        yield own


def test_each_row_is_the_plain_call_with_its_seed(client):
    vary = {"k": [1, 4], ("x.n", "y.sample.n"): [60, 90], "kind": ["kl", "renyi"]}
    job = client.sweep("divergence", x=GAUSSIAN, y=GAUSSIAN, seed=7, vary=vary, repeats=2)
    table = job.wait().to_dataframe()
    assert list(table)[:7] == ["k", "x.n", "y.sample.n", "kind", "repeat", "seed", "value"]
    assert table[["k", "x.n", "kind", "repeat"]].values.tolist() == [
        [k, n, kind, r]
        for k in (1, 4)
        for n in (60, 90)
        for kind in ("kl", "renyi")
        for r in (0, 1)
    ]
    for row in table.to_dict("records"):
        sample = {**GAUSSIAN, "n": row["x.n"]}
        seed = 7 + row["repeat"]
        plain = client.divergence(sample, sample, k=row["k"], kind=row["kind"], seed=seed)
        assert (row["seed"], row["value"]) == (seed, plain.value)
        assert row["interval.upper"] == plain.interval.upper


def test_the_table_ignores_the_number_of_workers(client):
    sweep = {"x": GAUSSIAN, "vary": {"x.n": [50, 5000]}, "repeats": 9}
    with graphinfo.local(threads=1) as single:
        tables = [own.sweep("entropy", **sweep).wait().to_dataframe() for own in (client, single)]
    pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_columns_of_a_joint_sample_stay_joint(client):
    law = {"distribution": {"dimensions": 2}, "n": 2000}
    job = client.sweep(
        "mutual_information",
        x={**law, "columns": [0]},
        y={**law, "columns": [1]},
        vary={("x.distribution.correlation", "y.distribution.correlation"): [0, 0.6, 0.9]},
        repeats=3,
    )
    means = job.wait().summary().query("field == 'value'")["mean"]
    np.testing.assert_allclose(means, -np.log(1 - np.array([0, 0.6, 0.9]) ** 2) / 2, atol=0.04)


def test_the_summary_has_students_intervals_and_names_their_meaning(client):
    job = client.sweep("entropy", x=GAUSSIAN, vary={"x.n": [40, 80]}, repeats=7).wait()
    summary = job.summary().query("field == 'value'").set_index("x.n")
    for n, values in job.to_dataframe().groupby("x.n")["value"]:
        interval = stats.t.interval(0.95, 6, values.mean(), stats.sem(values))
        found = summary.loc[n, ["count", "mean", "sd", "lower", "upper"]].tolist()
        assert found == pytest.approx([7, values.mean(), values.std(), *interval], rel=1e-10)

    def spread(**fields):
        return set(client.sweep("divergence", repeats=2, **fields).wait().summary()["spread"])

    drawn = {"distribution": {"dimensions": 2}, "n": 50}
    assert set(summary["spread"]) == {"sampling error"}
    assert spread(x=X, y=X + 1) == {"seed variation"}
    assert spread(x=X, y=drawn) == {"sampling error of y"}


def test_a_point_that_fails_is_a_row(client):
    points = [{"k": 3, "norm": None}, {"k": 900, "norm": "max"}, {"k": None, "norm": "max"}]
    job = client.sweep("entropy", x=X, points=points)
    with pytest.warns(graphinfo.GraphinfoWarning, match="1 of 3 rows failed"):
        table = job.wait().to_dataframe()
    assert table["error"].str.startswith("k: is 900").tolist() == [False, True, False]
    assert np.isnan(table["value"][1])
    assert table["value"][2] == client.entropy(X, norm="max").value
    with pytest.raises(graphinfo.InvalidInput, match="k: is 900"):
        job.result(1)
    with pytest.raises(graphinfo.InvalidInput, match="k: is 900"):
        client.submit("entropy", x=X, k=900).result()


def test_arrays_can_be_varied_and_kept(client):
    large = np.random.default_rng(2).normal(size=(300_000, 2))
    arrays = {"small": X, "large": large}
    job = client.sweep("neighbor_graph", vary={"x": arrays}, k=2, keep_arrays=True).wait()
    assert job.to_dataframe()["x"].tolist() == ["small", "large"]
    for row, x in enumerate(arrays.values()):
        np.testing.assert_array_equal(
            job.result(row).distances, client.neighbor_graph(x, k=2).distances
        )
    with pytest.warns(graphinfo.GraphinfoWarning, match="keep_arrays"):
        assert client.sweep("neighbor_graph", x=X).result().distances is None
    assert client.submit("neighbor_graph", x=X, k=3).result().distances.shape == (200, 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": {"kk": [1]}}, "kk: is not a field; EntropyRequest has x, kind"),
        ({"vary": {"k.a": [1]}}, "k has no fields"),
        ({"vary": {"k": [1, 2.5]}}, 'k: "2.5" is not a whole number'),
        ({"vary": {"kind": ["best"]}}, "is not one of shannon, renyi"),
        ({"vary": {"k": []}}, "k: has no values"),
        ({"vary": {"k": 3}}, "k: takes a list"),
        ({"vary": {("k", "k"): [1]}}, "k: is also varied as k"),
        ({"vary": {"x.n": [5]}}, "the request gives data there"),
        ({"vary": {"given.distribution": [1]}}, "vary its fields"),
        ({"points": [{"k": 1}, {"alpha": 1}]}, "the same keys"),
        ({"vary": {("k", "alpha"): [(1, 2)]}}, "the whole tuple"),
        ({"repeats": 0}, "repeats: is 0"),
        ({"repeats": 2, "seed": 2**32 - 1}, "seed \\+ repeats"),
        ({"name": "a\nb"}, "name: holds a control character"),
        ({"vary": {"k": range(1, 5001)}, "repeats": 2001}, "10005000 rows.*limit is 10000000"),
    ],
)
def test_a_wrong_sweep_is_refused_at_submission(client, options, message):
    before = len(client.jobs())
    with pytest.raises((graphinfo.InvalidInput, graphinfo.LimitExceeded), match=message):
        client.sweep("entropy", x=X, **options)
    assert len(client.jobs()) == before


def test_varied_tables_must_be_aligned_too(client):
    x, y = pd.Series(X[:, 0]), pd.Series(X[:, 1]).sample(frac=1, random_state=0)
    for sweep in {"points": [{"x": x, "y": y}]}, {"vary": {"x": [x], "y": [y]}}:
        with pytest.raises(graphinfo.InvalidInput, match="in another order"):
            client.sweep("mutual_information", **sweep)


def test_a_varied_seed_shows_the_seed_that_was_used(client):
    job = client.sweep("entropy", x={"n": 50}, vary={"seed": [1, 10]}, repeats=2)
    assert job.wait().to_dataframe()["seed"].tolist() == [1, 2, 10, 11]


def test_no_field_is_hidden_by_a_keyword_of_sweep():
    keywords = graphinfo.Client.sweep.__kwdefaults__.keys()
    for method in POOL.FindServiceByName("graphinfo.v1.Estimators").methods:
        assert not keywords & set(method.input_type.fields_by_name)


def test_a_request_id_makes_one_job(client):
    first, again = (client.submit("entropy", x=X, request_id="once") for _ in range(2))
    assert first.id == again.id
    with pytest.raises(graphinfo.GraphinfoError, match=f"another submission, job {first.id}"):
        client.submit("entropy", x=X, k=2, request_id="once")


def test_a_running_sweep_can_be_read_cancelled_resumed_and_deleted(server, remote):
    job = remote.sweep("entropy", **ENDLESS)
    assert until(lambda: job.status().seconds_left) > 60
    with pytest.raises(graphinfo.TimedOut):
        job.wait(0.05)
    assert {os.getpriority(os.PRIO_PROCESS, pid) for pid in workers_of(server)} == {19}
    with pytest.warns(graphinfo.GraphinfoWarning, match="of 1000000 rows are finished"):
        assert len(job.to_dataframe()) > 0

    before = job.cancel().status().finished_rows
    until(lambda: not workers_of(server) and not any((server.state / "work").iterdir()))
    kept = job.status().finished_rows
    with pytest.raises(graphinfo.GraphinfoError, match="was cancelled"):
        job.wait()
    assert job.status().finished_rows == kept >= before
    job.resume()
    until(lambda: job.status().finished_rows > kept)

    job.delete()
    assert remote.jobs() == []
    until(lambda: not workers_of(server) and not any((server.state / "work").iterdir()))
    with pytest.raises(graphinfo.GraphinfoError, match="there is no job"):
        job.status()


@pytest.mark.parametrize("n", [3000, 1_500_000], ids=["short points", "long points"])
def test_a_new_job_gets_a_turn_beside_endless_ones(remote, n):
    endless = [remote.sweep("entropy", x={**GAUSSIAN, "n": n}, repeats=10**6) for _ in range(2)]
    until(lambda: all(job.status().state == "running" for job in endless))
    assert remote.submit("entropy", x=X).wait(60).result().value == remote.entropy(X).value


def test_a_stock_client_submits_watches_and_lists_in_pages(server):
    _, tree = server.rpc("SpanningTree")
    request = {
        "type_url": "type.googleapis.com/graphinfo.v1.SpanningTreeRequest",
        "value": tree(x={"values": [0, 3, 4]}).SerializeToString(),
    }
    ids = [server.call("Jobs.Submit", request=request).id for _ in range(5)]
    watch, name = server.rpc("Jobs.Watch")
    assert list(watch(name(id=ids[0])))[-1].finished_rows == 1
    response = type(server.call("SpanningTree", x={"values": [0, 1]}))()
    assert server.call("Jobs.GetRow", id=ids[0]).response.Unpack(response)
    assert response.lengths.values == [1, 3]

    pages = [server.call("Jobs.List", page_size=2)]
    while token := pages[-1].next_page_token:
        pages.append(server.call("Jobs.List", page_size=2, page_token=token))
    assert [[job.id for job in page.jobs] for page in pages] == [ids[:2:-1], ids[2:0:-1], ids[:1]]

    for wrong in {}, {"request": {"type_url": "a/b"}}, {"request": {**request, "value": b"\xff"}}:
        with pytest.raises(grpc.RpcError) as refusal:
            server.call("Jobs.Submit", **wrong)
        assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_a_long_table_comes_in_parts_that_a_stock_client_takes(server, remote):
    fields = {"x": {"n": 10}, "estimator": "knn", "interval": False}
    job = remote.sweep("entropy", vary={"k": [1, 2]}, repeats=40_000, **fields).wait()
    read, request = server.rpc("Jobs.ReadResults")
    parts = list(read(request(id=job.id)))
    assert len(parts) > 1
    assert [r for part in parts for r in part.columns[1].numbers] == [*range(40_000)] * 2
    assert job.summary()["count"].tolist() == [40_000] * 2


def test_datasets_expire_unless_a_job_needs_them(start_server):
    server = start_server()
    needed, old, recent = (server.upload(X + i)["dataset_id"] for i in range(3))
    _, entropy = server.rpc("Entropy")
    value = entropy(x={"dataset_id": needed}).SerializeToString()
    request = {"type_url": "/graphinfo.v1.EntropyRequest", "value": value}
    job = server.call("Jobs.Submit", request=request, sweep={"repeats": 10**6}).id
    server.call("Jobs.Cancel", id=job)
    assert server.stop() == 0
    for name, days in (needed, 31), (old, 31), (recent, 29):
        os.utime(server.state / "datasets/local" / name, (time.time() - days * 86400,) * 2)

    with graphinfo.connect(start_server().address) as client:
        until(lambda: len(client.datasets()) == 2)
        assert {d.id: (d.shape, d.needed_by) for d in client.datasets()} == {
            needed: (X.shape, job),
            recent: (X.shape, None),
        }
        with pytest.raises(graphinfo.GraphinfoError, match=f"job {job} needs this dataset"):
            client.delete_dataset(needed)
        client.job(job).delete()
        client.delete_dataset(needed)
        assert [dataset.id for dataset in client.datasets()] == [recent]


def test_a_store_of_a_later_format_is_left_alone(tmp_path):
    database = sqlite3.connect(tmp_path / "jobs.sqlite")
    database.execute("PRAGMA user_version = 2")
    database.close()
    before = (tmp_path / "jobs.sqlite").read_bytes()
    command = ["graphinfo-server", "--listen", "127.0.0.1:0", "--state-dir", tmp_path]
    refusal = subprocess.run(command, capture_output=True, text=True, timeout=20)
    assert "format 2, which needs a newer" in refusal.stderr
    assert (tmp_path / "jobs.sqlite").read_bytes() == before


def test_the_plot_has_a_line_and_a_band_for_each_other_axis(client, capsys):
    vary = {"k": [1, 5], "x.n": [1000, 10, 100]}
    job = client.sweep("entropy", x=GAUSSIAN, estimator="knn", vary=vary, repeats=4)
    ax = job.wait(progress=True).plot(x="x.n")
    assert "24/24" in capsys.readouterr().err
    means = job.to_dataframe().groupby(["k", "x.n"])["value"].mean()
    for line, k in zip(ax.lines, vary["k"], strict=True):
        assert (line.get_label(), line.get_xdata().tolist()) == (f"k={k}", [10, 100, 1000])
        np.testing.assert_allclose(line.get_ydata(), means[k])
    assert (len(ax.collections), ax.get_xscale()) == (2, "log")
    assert "sampling error" in ax.get_title()


def test_a_job_keeps_arrays_of_text(client):
    fields = {"graph": [("ann", "bo"), ("bo", "cy")], "signal": {"ann": 1, "bo": 2, "cy": 3}}
    assert list(client.submit("filter_signal", **fields).result().nodes) == ["ann", "bo", "cy"]
