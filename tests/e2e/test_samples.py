"""Random data, against SciPy's laws."""

import numpy as np
import pytest
from scipy import stats

COVARIANCE = np.array([[2, 0.5, 0.3], [0.5, 1, -0.4], [0.3, -0.4, 3]])
FLAT = ",".join(map(str, COVARIANCE.flat))


@pytest.fixture
def draw(cli, tmp_path):
    def run(**distribution):
        flags = [f"--distribution.{name}={value}" for name, value in distribution.items()]
        reply = cli.json("sample-points", "--n", 20_000, "--output", tmp_path, *flags)
        return reply, np.load(tmp_path / "x.npy")

    return run


@pytest.mark.parametrize(
    ("flags", "law"),
    [
        (
            {"covariance": FLAT, "location": "1,2,3"},
            stats.multivariate_normal([1, 2, 3], COVARIANCE),
        ),
        (
            {"family": "student-t", "degrees": 4, "covariance": FLAT, "scale": 2},
            stats.multivariate_t(shape=4 * COVARIANCE, df=4),
        ),
        ({"family": "dirichlet", "concentration": "0.5,2,3"}, stats.dirichlet([0.5, 2, 3])),
        ({"family": "uniform", "location": -1, "scale": 3}, stats.uniform(-1, 3)),
    ],
)
def test_rows_and_entropy_follow_the_law(draw, flags, law):
    reply, x = draw(**flags)
    assert reply["entropy"] == pytest.approx(law.entropy())
    theirs = law.rvs(20_000, random_state=0).reshape(x.shape)
    for direction in np.random.default_rng(0).normal(size=(3, x.shape[1])):
        assert stats.ks_2samp(x @ direction, theirs @ direction).pvalue > 0.001


def test_true_mutual_information(draw):
    assert draw(correlation=0.6)[0]["mutual_information"] == pytest.approx(-np.log(0.64) / 2)
    cauchy = draw(family="student-t", degrees=1, dimensions=2)[0]
    assert cauchy["mutual_information"] == pytest.approx(np.log(8 * np.pi) - 3)


def test_a_mixture_has_labels_and_a_bayes_error(draw, tmp_path):
    reply, x = draw(dimensions=2, **{"mixture.shares": "1,4", "mixture.shifts": "0,2"})
    labels = np.load(tmp_path / "labels.npy")
    assert labels.mean() == pytest.approx(0.8, abs=0.01)
    assert x[labels == 1].mean(axis=0) == pytest.approx([2, 0], abs=0.03)
    assert reply["kl_divergence"] == pytest.approx(2)
    assert reply["bayes_error"] == pytest.approx(0.112, abs=0.0005)


def test_a_sample_input_is_what_sample_points_draws(cli, draw, tmp_path):
    draw(correlation=0.6)
    path = tmp_path / "x.npy"
    joint = [
        f"--{field}.sample.{flag}"
        for column, field in enumerate("xy")
        for flag in ("n=20000", "distribution.correlation=0.6", f"columns={column}")
    ]
    value = cli.json("mutual-information", *joint)["value"]
    assert value == cli.json("mutual-information", "--x", f"{path}:0", "--y", f"{path}:1")["value"]
    assert value == pytest.approx(0.223, abs=0.02)


def test_whole_samples_are_independent_and_follow_the_seed(cli):
    flags = "mutual-information", "--x.sample.n=3000", "--y.sample.n=3000", "--estimator=ksg"
    first, second = (cli.json(*flags, "--seed", seed)["raw_value"] for seed in (0, 1))
    assert first != second
    assert max(abs(first), abs(second)) < 0.04


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--distribution.correlation=1"], "positive definite"),
        (["--distribution.location=1,2", "--distribution.dimensions=3"], "location: has 2 values"),
        (["--distribution.scale=0"], "above 0"),
        (["--distribution.degrees=2"], "only the family student_t"),
        (["--distribution.mixture.shares=1,1", "--distribution.mixture.shifts=1,2,3"], "shifts"),
    ],
)
def test_a_bad_distribution_is_named(cli, flags, message):
    assert message in cli.error("sample-points", "--n", 10, *flags)
