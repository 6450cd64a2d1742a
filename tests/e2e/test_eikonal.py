"""Eikonal, against closed forms."""

import graphinfo
import numpy as np
import pytest
from graphinfo.saved import load
from scipy import ndimage, stats

pytestmark = pytest.mark.filterwarnings("ignore:obstacles cut off")


def nodes(shape, spacing=1.0):
    return np.moveaxis(np.indices(shape), 0, -1) * spacing


def distance(points, source):
    return np.linalg.norm(points - np.asarray(source), axis=-1)


def in_gradient(points, source):
    """The time at the speed 1 + x."""
    return 2 * np.arcsinh(
        distance(points, source) / 2 / np.sqrt((1 + points[..., 0]) * (1 + source[0]))
    )


def length(path):
    return distance(path.points[1:], path.points[:-1]).sum()


def test_the_error_in_a_speed_gradient_falls_at_order_1_4(client):
    largest, rms = [], []
    for n in 65, 257, 1025:
        x = nodes((n, n), 1 / (n - 1))
        found = client.eikonal(1 + x[..., 0], sources=[0.5, 0.5], spacing=1 / (n - 1))
        error = np.abs(found.travel_time - in_gradient(x, [0.5, 0.5]))
        largest.append(error.max())
        rms.append(np.sqrt(np.mean(error**2)))
    assert (-np.diff(np.log2(largest)) / 2).min() > 1.4
    assert (-np.diff(np.log2(rms)) / 2).min() > 1.6


@pytest.mark.parametrize(
    "shape", [(301,), (61, 41), (21, 31, 17), (11, 9, 12, 10), (7, 8, 6, 7, 9)]
)
@pytest.mark.parametrize("order", [1, 2])
def test_any_dimension_spacing_and_source(client, shape, order):
    d = len(shape)
    rng = np.random.default_rng(d)
    spacing = 1 / (np.array(shape) - 1)
    x = nodes(shape, spacing)
    for source in np.zeros(d), rng.uniform(0.1, 0.6, d):
        targets = rng.uniform(0, 0.8, (5, d))
        options = {"sources": source, "targets": targets, "spacing": spacing, "order": order}
        even = client.eikonal(np.full(shape, 2.0), **options)
        np.testing.assert_allclose(even.travel_time, distance(x, source) / 2, atol=1e-12)
        np.testing.assert_allclose(even.target_times, distance(targets, source) / 2, atol=1e-12)
        for path, target in zip(even.paths, targets, strict=True):
            np.testing.assert_array_equal(path.points[[0, -1]], [source, target])
            assert length(path) == pytest.approx(distance(target, source), rel=0.03)
        sloped = client.eikonal(1 + x[..., 0], **options)
        tolerance = spacing.max() / 10 if order == 1 else spacing.max() ** 1.5 / 8
        np.testing.assert_allclose(
            sloped.target_times, in_gradient(targets, source), atol=tolerance
        )


def test_without_factoring_the_scheme_is_the_textbook_one(client):
    found = client.eikonal(np.ones((3, 3)), sources=[0, 0], order=1, factored=False)
    assert found.travel_time[1, 1] == pytest.approx(1 + 0.5**0.5)
    assert found.travel_time[0].tolist() == [0, 1, 2]


def test_paths_in_a_speed_gradient_are_arcs_of_circles(client):
    x = nodes((201, 201), 0.005)
    [path] = client.eikonal(
        1 + x[..., 0], sources=[0.2, 0.1], targets=[0.2, 0.9], spacing=0.005
    ).paths
    np.testing.assert_allclose(distance(path.points, [-1, 0.5]), np.hypot(1.2, 0.4), atol=0.001)


def test_several_sources_share_the_grid_or_each_have_it(client):
    x = nodes((80, 70))
    sources = np.random.default_rng(1).uniform(0, 69, (6, 2))
    each = np.array([distance(x, source) for source in sources])
    options = {"sources": sources, "targets": [[3, 3], [70, 60]]}
    shared = client.eikonal(np.ones((80, 70)), **options)
    np.testing.assert_allclose(shared.travel_time, each.min(axis=0), atol=1e-9)
    clear = np.diff(np.sort(each, axis=0)[:2], axis=0)[0] > 0.05
    np.testing.assert_array_equal(shared.nearest_source[clear], each.argmin(axis=0)[clear])
    assert [path.source for path in shared.paths] == [
        each[:, 3, 3].argmin(),
        each[:, 70, 60].argmin(),
    ]
    alone = client.eikonal(np.ones((80, 70)), independent=True, **options)
    np.testing.assert_allclose(alone.travel_time, each, atol=1e-11)
    assert (alone.target_times.shape, len(alone.paths), alone.nearest_source) == ((6, 2), 12, None)


@pytest.mark.parametrize("how", ["zero", "mask", "masked array"])
def test_fronts_and_paths_go_round_a_wall(client, how):
    wall = np.zeros((201, 201), bool)
    wall[100, 20:181] = True
    medium = {
        "zero": {"speed": np.where(wall, 0.0, 1)},
        "mask": {"speed": np.where(wall, np.nan, 1), "mask": wall},
        "masked array": {"speed": np.ma.array(np.ones(wall.shape), mask=wall)},
    }[how]
    found = client.eikonal(**medium, sources=[20, 100], targets=[180, 100])
    assert found.time == pytest.approx(2 * np.hypot(80, 80.5), rel=0.015)
    assert length(found.paths[0]) == pytest.approx(found.time, rel=0.015)
    assert not wall[tuple(np.floor(found.paths[0].points + 0.5).astype(int).T)].any()
    np.testing.assert_array_equal(np.isinf(found.travel_time), wall)


def test_what_cannot_be_reached_is_infinite_and_counted(client):
    with pytest.warns(graphinfo.GraphinfoWarning, match="cut off 10 open cells and 1 targets"):
        found = client.eikonal(1 - np.eye(5)[::-1], sources=[1.4, 1.4], targets=[2.6, 2.6])
    assert (found.time, found.unreached_cells, found.paths[0].points.shape) == (np.inf, 10, (0, 2))


def rough(kind, n=90):
    rng = np.random.default_rng(3)
    return {
        "noise": np.exp(rng.normal(size=(n, n)) * 2),
        "layers": np.tile(np.exp(rng.normal(size=n // 5) * 2).repeat(5), (n, 1)),
        "blocks": np.kron(np.where(rng.random((n // 6, n // 6)) < 0.5, 1e-6, 1), np.ones((6, 6))),
        "maze": (rng.random((n, n)) < 0.68) * 1.0,
        "absorbing": np.where(distance(nodes((n, n)), [44, 44]) < 9, 1e-20, 1),
    }[kind]


@pytest.mark.parametrize("kind", ["noise", "layers", "blocks", "maze", "absorbing"])
@pytest.mark.parametrize("factored", [True, False])
def test_rough_media_keep_the_bounds_and_every_path_arrives(client, kind, factored):
    speed = rough(kind)
    speed[44:46, 44:46] = speed[44, 44] or 1
    source = [44.3, 44.2]
    targets = np.argwhere(speed > 0)[::37]
    found = client.eikonal(speed, sources=source, targets=targets, factored=factored)
    straight = distance(nodes(speed.shape), source)
    assert (found.travel_time >= straight / speed.max() * (1 - 1e-12)).all()
    parts = ndimage.label(speed > 0)[0]
    np.testing.assert_array_equal(np.isfinite(found.travel_time), parts == parts[44, 44])
    for path, target in zip(found.paths, targets, strict=True):
        if np.isfinite(path.length):
            np.testing.assert_array_equal(path.points[[0, -1]], [source, target])
            assert np.abs(np.diff(path.points, axis=0)).max() <= 1.25
            assert speed[tuple(np.floor(path.points + 0.5).astype(int).T)].all()


def test_layers_of_any_contrast_are_crossed_in_the_sum_of_their_times(client):
    for slow in 0.3, 1e-6, 1e-17:
        speed = np.ones((41, 60))
        speed[:, 20] = speed[:, 35:42] = slow
        found = client.eikonal(speed, sources=[20, 2], targets=[20, 58])
        assert found.time == pytest.approx(48 + 8 / slow, rel=2e-3)


def test_a_rough_medium_converges_when_its_cells_are_split(client):
    speed = rough("noise", 21)
    times = []
    for split in 3, 9, 27:
        fine = np.kron(speed, np.ones((split, split)))
        options = {"spacing": 1 / split, "origin": -(split // 2) / split, "sources": [10, 10]}
        times.append(
            client.eikonal(fine, **options).travel_time[split // 2 :: split, split // 2 :: split]
        )
    first, second = (np.abs(b - a).mean() for a, b in zip(times, times[1:], strict=False))
    assert second < first / 1.8


def test_units_and_memory_order_only_scale_the_answer(client):
    speed = rough("noise")[:70]
    wanted = client.eikonal(speed, sources=[9.5, 7]).travel_time
    for size, pace in (1e-9, 1e9), (1e9, 1e-17), (1e100, 1e-100):
        found = client.eikonal(
            np.asfortranarray(speed * pace),
            sources=[10.5 * size, 8 * size],
            spacing=size,
            origin=size,
        )
        np.testing.assert_allclose(found.travel_time * pace / size, wanted, rtol=1e-12)


@pytest.mark.parametrize("bins", [2, 3, 4, 5])
def test_lengths_on_the_simplex_are_euclidean_out_to_its_corners(client, bins):
    corners = np.eye(bins)
    targets = np.r_[corners, np.random.default_rng(0).dirichlet([1] * bins, 4)]
    shape = (17,) * (bins - 1)
    found = client.eikonal(np.ones(shape), domain="simplex", sources=corners[1], targets=targets)
    np.testing.assert_allclose(found.target_times, distance(targets, corners[1]), atol=2e-3)
    lattice = nodes(shape, 1 / 16)
    shares = np.concatenate([lattice, 1 - lattice.sum(axis=-1, keepdims=True)], axis=-1)
    wanted = np.where(shares[..., -1] > -1e-9, distance(shares, corners[1]), np.inf)
    np.testing.assert_allclose(found.travel_time, wanted, atol=2e-3)
    for path in found.paths:
        assert path.points.min() >= 0
        np.testing.assert_allclose(path.points.sum(axis=1), 1)


def test_distances_between_histograms_ignore_the_order_of_the_bins(client):
    rng = np.random.default_rng(0)
    x, ends = rng.dirichlet([1, 2, 3, 5], 5000), rng.dirichlet([2] * 4, 4)
    first, second = (
        client.eikonal(
            x=x[:, order],
            sources=ends[0, order],
            targets=ends[1:, order],
            domain="simplex",
            shape=41,
        ).target_times
        for order in ([0, 1, 2, 3], [2, 0, 3, 1])
    )
    np.testing.assert_allclose(first, second, rtol=1e-9)


def in_box(rng, n):
    """The density 3 (1 + x)^2 / 7 on the unit square."""
    return np.c_[np.cbrt(1 + 7 * rng.random(n)) - 1, rng.random(n)]


@pytest.mark.parametrize("domain", ["box", "simplex"])
def test_scaled_graph_lengths_approach_the_travel_time(client, domain):
    rng = np.random.default_rng(1)
    lattice = nodes((129, 129), 1 / 128)
    if domain == "box":
        source, targets = [0.1, 0.1], np.array([[0.1, 0.9], [0.9, 0.2], [0.8, 0.8]])
        grid = {"density": 3 * (1 + lattice[..., 0]) ** 2 / 7, "spacing": 1 / 128}
        limit = client.eikonal(**grid, sources=source, targets=targets).target_times
        np.testing.assert_allclose(limit, in_gradient(targets, source) * (7 / 3) ** 0.5, rtol=1e-4)
    else:
        source, targets = (
            [0.1, 0.2, 0.7],
            np.array([[0.7, 0.2, 0.1], [0.1, 0.8, 0.1], [0.4, 0.5, 0.1]]),
        )
        inside = lattice.sum(axis=-1) <= 1
        density = np.full(inside.shape, np.nan)
        density[inside] = stats.dirichlet([1, 2, 3]).pdf(lattice[inside].T)
        limit = client.eikonal(
            density=density, domain=domain, sources=source, targets=targets
        ).target_times

    gaps = []
    for n in 100, 5000, 500_000:
        samples = [
            in_box(rng, n) if domain == "box" else rng.dirichlet([1, 2, 3], n) for _ in range(4)
        ]
        graphs = [
            client.shortest_path(x, source_points=source, target_points=targets) for x in samples
        ]
        gaps.append(np.mean([np.abs(g.scaled_target_distances / limit - 1) for g in graphs]))
    assert gaps[0] > gaps[1] > gaps[2] and gaps[2] < 0.025
    estimated = client.eikonal(x=samples[0], domain=domain, sources=source, targets=targets)
    np.testing.assert_allclose(estimated.target_times, limit, rtol=0.03)


def test_each_path_comes_straight_from_the_nearest_source(client):
    rng = np.random.default_rng(2)
    for count, spacing in (2, [1, 1]), (12, [1, 1]), (5, [1, 3]):
        sources, targets = (rng.uniform(0, 40, (m, 2)) * spacing for m in (count, 300))
        found = client.eikonal(np.ones((41, 41)), sources=sources, targets=targets, spacing=spacing)
        ranges = distance(targets[:, None], sources)
        np.testing.assert_allclose(found.to_frame()["target_times"], ranges.min(axis=1), atol=0.2)
        for path, own in zip(found.paths, ranges, strict=True):
            assert own[path.source] == pytest.approx(path.length, abs=0.2)
            assert length(path) == pytest.approx(path.length, rel=0.05, abs=0.2)
    hidden = client.eikonal(np.ones((9, 1)), sources=[[4.1], [4.5], [4.9]], targets=[[4.5]])
    assert (hidden.time, hidden.paths[0].source) == (0, 1)


def test_copies_rounding_and_an_outlier_leave_the_density_alone(client):
    x = np.random.default_rng(0).normal(size=(5000, 2))
    truth = 2 * np.sqrt(2 * np.pi) * np.exp(np.linspace(0, 1, 999) ** 2 / 4).mean()
    # A kernel that hides steps of half a standard deviation also widens the law by a tenth.
    cases = (
        (x, 0.06),
        (np.r_[x, x, x], 0.06),
        (np.r_[x, [[999, 999]]], 0.06),
        ((2 * x).round() / 2, 0.1),
    )
    for sample, tolerance in cases:
        found = client.eikonal(x=sample, sources=[-1, 0], targets=[1, 0])
        assert found.time == pytest.approx(truth, rel=tolerance)


def test_the_default_grid_resolves_heavy_tails_or_refuses_them(client):
    law = stats.multivariate_t(np.zeros(3), df=1.5, seed=0)
    line = np.linspace([-1, 0, 0], [1, 0, 0], 999)
    ends = {"sources": line[0], "targets": line[-1]}
    x = law.rvs(50_000)
    assert client.eikonal(x=x, **ends).time == pytest.approx(
        2 * np.mean(law.pdf(line) ** (-1 / 3)), rel=0.15
    )
    with pytest.raises(graphinfo.InvalidInput, match="too coarse"):
        client.eikonal(x=x**3, **ends)


def test_rounded_points_have_distances_but_no_scaled_ones(client):
    x = np.random.default_rng(0).normal(size=(2000, 2)).round()
    with pytest.warns(graphinfo.GraphinfoWarning, match="no scaled ones"):
        found = client.shortest_path(x, source_points=[-1, 0], target_points=[1, 0])
    assert (found.distance, found.scaled_distance) == (2, None)


def test_shares_are_taken_to_be_on_the_simplex(client):
    x = np.random.default_rng(0).dirichlet([3, 3, 3], 500)
    assert client.eikonal(x=x, sources=x[0]).provenance.options["domain"] == "simplex"
    assert client.shortest_path(np.c_[x, 0 * x], source=0).provenance.options["dimension"] == "2"


def with_cell(value):
    speed = np.ones((4, 5))
    speed[2, 3] = value
    return speed


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"speed": with_cell(-1)}, r"speed: cell \[2, 3\] is -1"),
        ({"speed": with_cell(np.nan)}, r"speed: cell \[2, 3\] is NaN"),
        ({"speed": None, "density": with_cell(np.inf)}, r"density: cell \[2, 3\] is inf"),
        ({"speed": with_cell(0), "sources": [2.2, 3]}, r"sources: row 0, \(2.2, 3\).*zero speed"),
        ({"mask": with_cell(0) == 0, "targets": [2, 3]}, "targets: .*inside an obstacle.*masked"),
        ({"sources": [3.5, 0]}, r"outside the grid, \[0, 3\] by \[0, 4\]"),
        ({"targets": [[0, 0], [0, -1]]}, "targets: row 1.*outside the grid"),
        ({"sources": [[0, 0, 0]]}, "sources: has 3 columns"),
        ({"sources": None}, "sources: is missing"),
        ({"mask": np.zeros((5, 4))}, "mask: is 5 by 4"),
        ({"spacing": [1, 0]}, "spacing: is 0"),
        ({"density": np.ones((4, 5))}, "only one of"),
        ({"speed": np.ones((2,) * 6)}, "6 axes"),
        (
            {"speed": np.ones((4, 4)), "domain": "simplex", "sources": [0.5, 0.5, 0.5]},
            "outside the simplex",
        ),
        ({"speed": None, "x": 2 * np.eye(2), "shape": 38_000}, "the memory limit allows"),
        ({"speed": None, "x": 2 * np.eye(2), "spacing": 1e-7}, "the limit is 1500000000 cells"),
    ],
)
def test_errors_name_their_cause(start_server, fields, message):
    with (
        graphinfo.connect(start_server("--memory-limit=1").address) as client,
        pytest.raises((graphinfo.InvalidInput, graphinfo.LimitExceeded), match=message),
    ):
        client.eikonal(**{"speed": np.ones((4, 5)), "sources": [0, 0], **fields})


def test_the_command_reads_grids_of_three_axes_and_its_output_is_drawn(cli, client, tmp_path):
    speed = np.random.default_rng(0).uniform(1, 2, (9, 12, 15))
    np.save(tmp_path / "speed.npy", np.asfortranarray(speed))
    assert (
        "paths.0"
        in cli(
            "eikonal",
            "--speed=speed.npy",
            "--sources=1,2,3",
            "--targets=8,8,8;0,0,0",
            "--output=out",
        ).stdout
    )
    wanted = client.eikonal(speed, sources=[1, 2, 3], targets=[8, 8, 8])
    np.testing.assert_array_equal(np.load(tmp_path / "out/travel_time.npy"), wanted.travel_time)
    line = load(tmp_path / "out").plot(columns=(2, 0)).lines[0]
    np.testing.assert_array_equal(line.get_xydata(), wanted.paths[0].points[:, [2, 0]])


def test_a_graphs_path_is_drawn_through_its_rows(client):
    x = np.random.default_rng(0).normal(size=(300, 3))
    found = client.shortest_path(x, source=4, targets=9, all_distances=True)
    assert found.distance == found.distances[9]
    np.testing.assert_array_equal(found.plot().lines[0].get_xydata(), x[found.paths[0].rows, :2])
