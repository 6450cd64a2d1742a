"""GcnCapacity, on the pairs of Magner, Baranwal and Hero."""

import graphinfo
import networkx as nx
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")


def blocks(p1, p2, q, shares=(0.5, 0.5)):
    return {"block_model": {"shares": shares, "probabilities": [[p1, q], [q, p2]]}}


BASE, SEPARATED, TWIN = blocks(0.6, 0.4, 0.2), blocks(0.55, 0.45, 0.2), blocks(0.4, 0.2, 0.4)


def test_the_separated_pair_is_told_apart_at_any_depth(client):
    r = client.gcn_capacity(BASE, SEPARATED, n=500)
    assert r.delta == pytest.approx(1 / 14) == r.limit_distance[-1]
    assert r.noise_threshold == pytest.approx(1 / 14 / 1000)
    np.testing.assert_allclose(r.degree_profiles[0, [0, -1]], [0.3 / 0.35, 0.4 / 0.35], rtol=1e-6)
    assert r.verdict == "separable_when_deep" and (r.accuracy > 0.9).all()
    assert (r.distance > 2 * r.sampling_floor).all()
    assert 15 <= r.mixing_depth <= 19  # Exactly 15 on a typical graph.


def test_equal_degrees_defeat_only_the_deep_plug_in_test(client):
    r = client.gcn_capacity(BASE, TWIN, n=2000, depths=[1, 30])
    assert r.delta == 0 and r.limit_distance[0] == pytest.approx(7 / 6 - 13 / 12)
    assert r.accuracy[0] > 0.98 and r.accuracy[1] == pytest.approx(0.5, abs=0.1)
    assert r.trained_accuracy[1] > 0.93 and r.verdict == "separable_when_deep"
    assert r.error_lower_bound is None and "noise must be above" in r.bound_note


def test_noise_takes_the_verdict_from_deep_to_shallow_to_none(client):
    results = [client.gcn_capacity(BASE, TWIN, n=500, noise=e / 500) for e in (0, 0.4, 50)]
    assert [r.verdict for r in results] == [
        "separable_when_deep",
        "separable_only_when_shallow",
        "not_by_this_embedding",
    ]
    for values in results[-1].accuracy, results[-1].trained_accuracy:
        np.testing.assert_allclose(values, 0.5, atol=0.13)


@pytest.mark.parametrize("other", [SEPARATED, TWIN, BASE | {"scale": 0.1}])
def test_no_interval_lies_beyond_a_stated_bound(client, other):
    stated = 0
    for seed, noise in enumerate(np.geomspace(1e-5, 100, 15)):
        r = client.gcn_capacity(BASE, other, n=300, noise=noise, depths=[25, 40], seed=seed)
        if r.error_lower_bound is None:
            continue
        stated += 1
        assert r.verdict != "separable_when_deep" or r.error_lower_bound < 0.4
        assert r.error_lower_bound == pytest.approx((1 - r.delta / (600 * noise)) ** 300 / 2)
        for ends in r.accuracy_interval, r.trained_interval:
            assert ends[-1, 0] <= 1 - r.error_lower_bound
    assert 3 <= stated <= 11


@pytest.mark.parametrize(
    "fields, cause",
    [
        ({"depths": [1, 5]}, "no depth is past the mixing depth"),
        ({"model1": blocks(0.6, 0, 0.3)}, "model1 reach 0"),
        ({"model1": BASE | {"decay": 0.1}}, "not in the dense regime"),
        ({"model1": {"graphon": {"name": "product"}}}, "reach 0"),
        ({"activation": "relu", "weight_spread": 0.1}, "not a smooth activation"),
        ({"activation": "tanh"}, "below the root of n"),
    ],
)
def test_the_bound_is_not_stated_where_a_condition_fails(client, fields, cause):
    request = {"model0": BASE, "model1": TWIN, "n": 100, "noise": 1, "num_graphs": 10}
    assert client.gcn_capacity(**request).error_lower_bound == 0.5
    r = client.gcn_capacity(**request | fields)
    assert r.error_lower_bound is None and cause in r.bound_note


def test_the_bound_waits_until_unequal_scatter_is_drowned(client):
    """At this noise a likelihood-ratio test of the degrees errs 42% of the time, not 50%."""
    models = [{"graphon": {"name": "constant"}, "scale": p} for p in (0.4, 0.5)]
    r = client.gcn_capacity(*models, n=500, noise=0.0117, depths=[20], num_graphs=1000)
    assert r.error_lower_bound is None and r.verdict == "not_by_this_embedding"
    assert r.cut_distance == pytest.approx(0.1)


def test_tau_keeps_the_degrees_of_unequal_blocks(client):
    uneven = blocks(0.6, 0.4, 0.2, (0.3, 0.7))
    r = client.gcn_capacity(uneven, tau=-0.2, n=50)
    np.testing.assert_allclose(r.probabilities1 @ [0.3, 0.7], [0.32, 0.34])
    assert r.delta == 0 and r.probabilities1[0, 1] == pytest.approx(0.4)
    slides = client.gcn_capacity(uneven, blocks(0.4, 0.2, 0.4, (0.3, 0.7)), n=50)
    assert slides.delta == pytest.approx(0.184, abs=1e-3)
    with pytest.raises(graphinfo.InvalidInput, match="must be from -0.257143 to 0.171429"):
        client.gcn_capacity(uneven, tau=0.3, n=50)


def test_delta_of_smooth_models_has_its_closed_form(client):
    flat = {"graphon": {"name": "constant"}, "scale": 0.3}
    r = client.gcn_capacity({"graphon": {"name": "product"}}, flat, n=200, depths=[30])
    assert r.delta == pytest.approx(0.5, abs=1e-5)  # The mean of |2u - 1|.
    assert r.distance[0] == pytest.approx(0.5, abs=0.12)
    # Gaussian positions and kernel: degrees are sqrt(3/2) exp(-x^2/4) times their mean.
    x = np.linspace(-9, 9, 20_001)
    gaps = abs(1.5**0.5 * np.exp(-(x**2) / 4) - 1) * np.exp(-(x**2) / 2) / (2 * np.pi) ** 0.5
    r = client.gcn_capacity({"latent": {}}, flat, n=50)
    assert r.delta == pytest.approx(np.trapezoid(gaps, x), abs=1e-3)


@pytest.mark.parametrize("scale", [1, 0.04])
def test_drawn_graphs_behave_as_those_of_networkx(client, scale):
    """Dense and sparse graphs are held in different ways."""
    rng, table = np.random.default_rng(0), scale * np.array([[0.6, 0.2], [0.2, 0.4]])
    sizes = rng.multinomial(150, [0.5, 0.5], 30)
    theirs = [nx.stochastic_block_model(s, table, seed=i) for i, s in enumerate(sizes)]
    r = client.gcn_capacity(BASE | {"scale": scale}, graphs1=theirs, n=150)
    assert r.verdict == "not_by_this_embedding"
    np.testing.assert_allclose(r.distance, r.sampling_floor, rtol=0.25)


@pytest.mark.parametrize("activation", ["identity", "tanh", "relu"])
@pytest.mark.parametrize("weighted", [False, True])
def test_embeddings_match_the_dense_layers(client, activation, weighted):
    rng = np.random.default_rng(0)
    weights = np.eye(12) + rng.normal(0, 0.1, (3, 12, 12)) if weighted else None
    act = {"identity": lambda m: m, "tanh": np.tanh, "relu": lambda m: np.maximum(m, 0)}
    first = np.triu(rng.uniform(1, 3, (12, 12)) * (rng.random((12, 12)) < 0.7), 1)
    # Bipartite, and with an isolated node.
    graphs = (
        first + first.T,
        nx.to_numpy_array(nx.disjoint_union(nx.path_graph(11), nx.Graph({0: []}))),
    )

    def embed(a):
        p = (a + np.diag(~a.any(1))) / np.maximum(a.sum(1, keepdims=True), 1)
        m = np.eye(12)
        for k in range(40):
            m = act[activation](p @ m @ (weights[k % 3] if weighted else np.eye(12)))
            yield np.sort(m.mean(0))

    r = client.gcn_capacity(
        graphs0=[graphs[0]] * 4,
        graphs1=[graphs[1]] * 4,
        depths=range(1, 41),
        activation=activation,
        weights=weights,
    )
    expected = [abs(a - b).sum() for a, b in zip(*map(embed, graphs), strict=True)]
    np.testing.assert_allclose(r.distance, expected, rtol=2e-4)
    assert r.mixing_depth is None and r.error_lower_bound is None
    assert r.verdict == "too_few_graphs" and not r.sampling_floor.any()


def test_one_model_is_not_told_from_itself(client):
    for seed in range(10):
        r = client.gcn_capacity(BASE, BASE, n=80, seed=seed, weight_spread=seed % 2)
        assert r.verdict == "not_by_this_embedding"


def test_the_answer_does_not_depend_on_the_threads(client):
    with graphinfo.local(threads=1) as single:
        alone = single.gcn_capacity(BASE, TWIN, n=100).to_frame()
    for _ in range(20):
        assert client.gcn_capacity(BASE, TWIN, n=100).to_frame().equals(alone)


def test_the_command_reads_folders_of_graphs(cli, tmp_path):
    for name, make in ("rings", nx.cycle_graph), ("stars", nx.star_graph):
        (tmp_path / name).mkdir()
        for n in range(8, 28):
            nx.write_edgelist(make(n), tmp_path / name / f"{n}.txt", data=False)
    reply = cli.json("gcn-capacity", "--graphs0=rings", "--graphs1=stars", "--depths=1")
    assert reply["accuracy"]["values"] == [1]
    (tmp_path / "tu").mkdir()
    files = {
        "A": [f"{3 * g + 1},{3 * g + j}" for g in range(9) for j in (2, 3)],
        "graph_indicator": [g + 1 for g in range(9) for _ in range(3)],
        "graph_labels": [-1] * 4 + [1] * 5,
    }
    for name, lines in files.items():
        (tmp_path / f"tu/X_{name}.txt").write_text("\n".join(map(str, lines)))
    output = cli("gcn-capacity", "--graphs0=tu:label=-1", "--graphs1=tu:2,5..9").stdout
    assert "graphs0: 4 graphs" in output and "graphs1: 6 graphs" in output and "verdict" in output
