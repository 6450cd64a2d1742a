"""GnnLimit and GnnStability, on the models of Keriven, Bietti and Vaiter."""

import graphinfo
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")
LINE = {"latent": {"distribution": {"family": "uniform"}, "width": 0.3}}
SHARES, TABLE = np.array([0.35, 0.65]), np.array([[0.7, 0.1615], [0.1615, 0.4515]])
EVEN_DEGREES = {"block_model": {"shares": SHARES, "probabilities": TABLE}}
GRID = (np.arange(1500) + 0.5) / 1500


def on_the_line(weights, points, signal, count=1500):
    """The default network, where the first `count` points are an even grid."""
    w = np.exp(-((points[:, None] - points[:count]) ** 2) / (2 * 0.3**2))
    s = w / np.sqrt(np.outer(w.sum(1), w.sum(1)[:count]))
    z, rest = signal[:, None], weights
    for inputs in 1, 16:
        b0, b1, bias, rest = np.split(rest, np.cumsum([16 * inputs, 16 * inputs, 16]))
        z = np.maximum(z @ b0.reshape(-1, 16) + s @ z[:count] @ b1.reshape(-1, 16) + bias, 0)
    return z @ rest[:16] + rest[16]


def test_the_limit_matches_a_fine_quadrature(client):
    r = client.gnn_limit(LINE, sizes=[100, 200])
    points = np.r_[GRID, r.positions[:, 0]]
    expected = on_the_line(r.weights, points, points)
    np.testing.assert_allclose(r.limit[:, 0], expected[1500:], atol=1e-4)
    assert r.pooled_limit[0] == pytest.approx(expected[:1500].mean(), abs=1e-4)
    again = client.gnn_limit(LINE, {"weights": r.weights}, sizes=[100, 200])
    np.testing.assert_array_equal(again.errors, r.errors)


@pytest.mark.parametrize(
    "sparsity, slope",
    [({}, -0.5), ({"decay": 0.5, "scale": 4}, -0.25), ({"regime": "sparse", "scale": 8}, 0)],
)
def test_errors_fall_at_the_predicted_rate(client, sparsity, slope):
    r = client.gnn_limit(LINE | sparsity, sizes=[125, 250, 500, 1000, 2000], num_graphs=16)
    assert r.slope == pytest.approx(slope, abs=0.1)
    assert r.predicted_slope == (pytest.approx(slope) if slope else None)


@pytest.mark.parametrize(
    "space",
    [
        {"dimensions": 2, "correlation": 0.6},
        {"family": "student_t", "degrees": 9},
        {"family": "dirichlet", "concentration": [1, 2, 3]},
        {"mixture": {"shares": [1, 3], "shifts": [0, 2]}},
    ],
)
def test_the_limit_integrates_each_distribution(client, space):
    network = {"layers": 1, "width": 1, "order": 0, "weights": [1, 0, 1, 0]}
    model = {"latent": {"distribution": space}, "signal": "norm"}
    mean = np.linalg.norm(client.sample_points(space, n=400_000).x, axis=1).mean()
    r = client.gnn_limit(model, network, sizes=[10])
    assert r.pooled_limit[0] == pytest.approx(mean, rel=0.01)


def test_only_two_hops_of_identifiers_find_blocks_of_equal_degree(client):
    def accuracy(kind, graphs):
        result = client.gnn_limit(EVEN_DEGREES, {"kind": kind}, sizes=[400], num_graphs=graphs)
        return result.block_accuracy[0]

    # Each graph's blocks differ in degree by chance, which takes many graphs to average out.
    assert accuracy("structural", 6) > 0.97 and accuracy("spectral", 128) < 0.65
    assert np.ptp(client.gnn_limit(EVEN_DEGREES, sizes=[50]).limit) < 1e-3


@pytest.mark.parametrize("hops", [1, 2])
def test_a_structural_statistic_has_its_exact_limit(client, hops):
    """The mean over q of relu(identifier - 0.16)."""
    network = {"kind": "structural", "layers": 1, "width": 1, "order": 0, "head_layers": 0}
    network |= {"hops": hops, "weights": [1, -0.16, 1, 0, 0]}
    r = client.gnn_limit(EVEN_DEGREES, network, sizes=[250, 1000], num_graphs=2)
    kernel = TABLE if hops == 1 else TABLE * SHARES @ TABLE
    np.testing.assert_allclose(r.limit[:, 0], (np.maximum(kernel - 0.16, 0) @ SHARES)[r.blocks])
    assert (r.predicted_slope is None) == (r.errors[1] > 0.02) == (hops == 1)
    if hops == 2:
        assert roc_auc_score(r.blocks == 0, r.output) > 0.995


def test_each_deformation_matches_its_formula_and_grows_with_the_gradient(client):
    r = client.gnn_stability(LINE)
    base = on_the_line(r.weights, GRID, GRID)
    moved = GRID - 0.4 * np.sin(np.pi * GRID) / np.pi
    changes = [
        on_the_line(r.weights, *pair) - base
        for pair in ((moved, GRID), (moved, moved), (GRID, moved))
    ]
    np.testing.assert_allclose(r.errors[-1], np.sqrt(np.mean(np.square(changes), 1)), rtol=1e-3)
    np.testing.assert_allclose(r.pooled_errors[-1], abs(np.mean(changes, 1)), atol=1e-4)
    assert r.slope == pytest.approx(1, abs=0.1)
    assert (r.errors <= np.outer(r.gradients, r.ratios) * (1 + 1e-12)).all()


@pytest.mark.parametrize("scale, side", [([1, 0.6], 56), ([0.5, 1, 0.8], 14)])
def test_deformations_of_a_box_match_the_whole_kernel(client, scale, side):
    d = len(scale)
    box = {"family": "uniform", "dimensions": d, "scale": scale}
    r = client.gnn_stability({"latent": {"distribution": box, "width": 0.3}}, deformations=[0.3])

    def network(points, z):
        w = np.exp(-cdist(points, points, "sqeuclidean") / (2 * 0.3**2))
        s, rest = w / np.sqrt(np.outer(w.sum(1), w.sum(1))), r.weights
        for inputs in d, 16:
            b0, b1, bias, rest = np.split(rest, np.cumsum([16 * inputs, 16 * inputs, 16]))
            z = np.maximum(z @ b0.reshape(-1, 16) + s @ z @ b1.reshape(-1, 16) + bias, 0)
        return z @ rest[:16] + rest[16]

    x = (np.indices([side] * d).reshape(d, -1).T + 0.5) / side * scale
    moved = x - 0.3 * np.sin(np.pi * x) / np.pi
    changes = [network(moved, x), network(moved, moved), network(x, moved)] - network(x, x)
    np.testing.assert_allclose(r.errors[0], np.sqrt(np.mean(np.square(changes), 1)), rtol=0.01)


@pytest.mark.parametrize("kind", ["spectral", "structural"])
def test_translation_changes_nothing_but_a_signal_that_stays_behind(client, kind):
    moves = {"network": {"kind": kind}, "displacement": "translation", "deformations": [0.3, 5]}
    r = client.gnn_stability(LINE, **moves)
    assert r.errors[:, 0].max() < 1e-12 and r.slope is None and not r.gradients.any()
    assert client.gnn_stability(LINE | {"signal": "constant"}, **moves).errors.max() < 1e-12


def test_stability_is_not_summarised_past_the_theorem(client):
    r = client.gnn_stability(LINE, deformations=[0.7, 0.9])
    assert r.slope is None and r.ratios is None and r.warnings[0].code == "large_deformation"
    with pytest.raises(graphinfo.InvalidInput, match="gaussian or ball kernel"):
        client.gnn_stability(EVEN_DEGREES)


def test_every_plot_draws_its_figures(client):
    capacity = client.gcn_capacity(EVEN_DEGREES, tau=0.1, n=60, noise=1, depths=[1, 2, 60])
    sample = client.sample_graph(EVEN_DEGREES, n=60)
    depth = client.depth_profile(sample.graph, labels=sample.blocks)
    limit, stability = client.gnn_limit(LINE, sizes=[30, 60]), client.gnn_stability(LINE)
    spectrum = client.filter_signal(sample.graph, sample.blocks)
    for result, options, values in (
        (capacity, {}, capacity.accuracy),
        (capacity, {"show": "distance"}, capacity.distance),
        (depth, {}, depth.validation_accuracy),
        (depth, {"show": "smoothness"}, depth.distance_to_stationarity),
        (limit, {}, limit.errors),
        (limit, {"show": "output"}, limit.output[:, 0]),
        (stability, {}, stability.errors[:, 0]),
        (spectrum, {}, abs(spectrum.spectrum)),
    ):
        ax = result.plot(**options)
        ax.figure.canvas.draw()
        np.testing.assert_allclose(ax.lines[0].get_ydata(), values)
        assert len(result.to_frame()) and repr(result)
    assert len(capacity.plot(show="degrees").patches) == 2
    assert sample.plot().images[0].get_array().sum() == 2 * sample.num_edges
