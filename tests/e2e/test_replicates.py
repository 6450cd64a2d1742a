"""Rows that are not independent: several of one subject, or a series under one label at a time."""

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import norm

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")


def replicated(sizes, noise=0.1, shift=0, seed=0):
    rng = np.random.default_rng(seed)
    subject = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    labels = subject % 2
    x = rng.normal(size=(len(sizes), 6))[subject] + noise * rng.normal(size=(len(subject), 6))
    x[:, 0] += shift * labels
    return x, labels


def codes(result):
    return [warning.code for warning in result.warnings]


@pytest.mark.parametrize("sizes", [[3] * 200, [12] * 100, np.arange(300) % 5 + 1])
def test_replicates_fake_no_difference_between_classes(client, sizes):
    x, labels = replicated(sizes)
    found = client.bayes_error(x, labels)
    assert found.value > 0.35 and "replicates" in codes(found)
    assert client.divergence(x, labels=labels).value < 0.2
    assert client.divergence(x, labels=labels, kind="kl").value < 0.3
    assert client.two_sample_test(x, labels=labels).p_value > 0.01
    assert client.mutual_information(x, labels=labels).value < 0.1
    assert client.mutual_information(x[:, :3], x[:, 3:]).value < 0.1
    assert client.entropy(x).value == pytest.approx(6 * norm.entropy(), abs=0.5)


def test_near_copies_fake_no_ranking(client):
    x, labels = replicated([5] * 200, noise=1e-4)
    assert client.rank_features(x, labels=labels).values.max() < 0.1


def test_a_true_difference_outlasts_its_replicates(client):
    x, labels = replicated([3] * 600, noise=0.05, shift=2)
    assert client.bayes_error(x, labels).value == pytest.approx(norm.cdf(-1), abs=0.04)


def test_replicates_are_thinned_whatever_the_order_and_units(client):
    x, labels = replicated([3] * 100, shift=1)
    other = client.two_sample_test((x * 1e6 + 5)[::-1], labels=labels[::-1])
    assert other.p_value == pytest.approx(client.two_sample_test(x, labels=labels).p_value)
    assert "replicates" not in codes(client.two_sample_test(x, labels=labels, drop_copies=False))


def test_clusters_that_are_the_classes_are_no_replicates(client):
    rng = np.random.default_rng(1)
    person = np.repeat(np.arange(40), 10)
    faces = rng.normal(size=(40, 8))[person] + 0.05 * rng.normal(size=(400, 8))
    found = client.bayes_error(faces, person)
    assert found.value < 0.01 and "replicates" not in codes(found)


@pytest.mark.parametrize("n", [60, 400, 5000])
def test_ordinary_tables_have_no_replicates(client, n):
    rng = np.random.default_rng(n)
    noise = rng.normal(size=(n, 4))
    for x in (
        noise,
        (8 * noise).round(),
        noise / rng.normal(size=(n, 1)),
        noise + 20 * rng.normal(size=(3, 4))[np.arange(n) % 3],
        rng.poisson(rng.lognormal(3, 1, (n, 1)), (n, 4)),
        np.c_[noise[:, :2], rng.integers(0, 2, (n, 5))],
    ):
        assert "replicates" not in codes(client.two_sample_test(x[::2], x[1::2]))


def test_rows_before_and_after_show_their_shift(client):
    rng = np.random.default_rng(2)
    before = rng.normal(size=(500, 10))
    after = before + np.eye(10)[0] + 0.1 * rng.normal(size=before.shape)
    labels = np.repeat([0, 1], 500)
    found = client.mutual_information(np.r_[before, after], labels=labels, permutations=99)
    assert found.p_value <= 0.05


def test_a_series_in_two_phases_differs_only_if_it_shifts(client):
    rng = np.random.default_rng(3)
    phase = np.repeat([0, 1], 500)
    series = lfilter([0.19**0.5], [1, -0.9], rng.normal(size=(10, 1000, 2)), axis=1)

    def rejections(shift):
        tests = (
            client.mutual_information(x + shift * phase[:, None], labels=phase, permutations=39)
            for x in series
        )
        return sum(test.p_value <= 0.05 for test in tests)

    assert rejections(0) <= 2
    assert rejections(2) == 10


@pytest.mark.parametrize("shift", [0.2, 0.4, 0.7])
def test_a_sample_differs_from_its_shifted_self(client, shift):
    x = np.random.default_rng(4).normal(size=(1000, 10))
    found = client.divergence(x, x + shift, kind="kl")
    assert found.value == pytest.approx(10 * shift**2 / 2, rel=0.2, abs=0.15)
    assert "paired_rows" in codes(found)
    assert client.two_sample_test(x, x + shift).p_value < 0.01


def test_a_partly_changed_copy_differs_by_that_part(client):
    x = np.random.default_rng(5).normal(size=(2000, 3))
    y = x + 50 * (np.arange(2000) % 4 == 0)[:, None]
    # 1 - integral of 2 f g / (f + g), where g = 3 f / 4 on the support of f.
    assert client.divergence(x, y).value == pytest.approx(1 / 7, abs=0.04)


@pytest.mark.parametrize("n", [30, 200, 3000])
def test_samples_that_are_sorted_alike_are_no_pairs(client, n):
    x, y = np.random.default_rng(n).multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], (2, n))
    found = client.two_sample_test(x[np.argsort(x[:, 0])], y[np.argsort(y[:, 0])])
    assert found.p_value == client.two_sample_test(x, y).p_value


def test_draws_from_a_fine_mixture_are_no_replicates(client):
    rng = np.random.default_rng(6)
    x = 20 * rng.normal(size=(50, 4))[rng.integers(0, 50, 500)] + 0.3 * rng.normal(size=(500, 4))
    assert "replicates" not in codes(client.entropy(x))
    assert "replicates" not in codes(client.two_sample_test(x[:250], x[250:]))


def test_a_factorial_design_with_measured_settings_shows_its_effect(client):
    rng = np.random.default_rng(7)
    x = rng.permutation(np.repeat(list(np.ndindex(4, 4, 4)), 3, axis=0)) * 1.0
    y = x[:, 0] + 0.5 * rng.normal(size=len(x))
    x += 0.02 * rng.normal(size=x.shape)
    assert client.mutual_information(x, y, permutations=99).p_value == 0.01


def test_twins_are_found_out_of_line(client):
    rng = np.random.default_rng(8)
    x = rng.normal(size=(1500, 8))
    y = rng.permutation(x + 0.35)[20:]
    assert client.divergence(x, y, kind="kl").value == pytest.approx(4 * 0.35**2, abs=0.2)
    assert client.two_sample_test(x, y).p_value < 0.01


@pytest.mark.parametrize("names", [np.arange(40), np.arange(40) ** 2 + 101])
def test_many_small_classes_in_order_keep_their_information(client, names):
    rng = np.random.default_rng(9)
    x = np.repeat(rng.normal(size=(40, 4)), 5, axis=0) + 0.01 * rng.normal(size=(200, 4))
    found = client.mutual_information(x, labels=np.repeat(names, 5))
    assert found.value == pytest.approx(np.log(40), abs=0.05)
