"""Columns as labs derive them: ratios of rounded numbers, normalised counts, censored values."""

import numpy as np
import pytest
from scipy import stats

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")


def body_mass(rng, n, rounded=True):
    weight, height = rng.normal(75, 12, n), rng.normal(1.7, 0.1, n)
    return weight.round() / height.round(2) ** 2 if rounded else weight / height**2


def normalised_counts(rng, n, mean=1.0):
    return np.log1p(rng.poisson(mean, (n, 3)) / rng.lognormal(0, 0.3, (n, 1)))


@pytest.mark.parametrize("law", [body_mass, normalised_counts])
def test_kl_of_one_law_is_near_zero_at_unequal_sizes(client, law):
    rng = np.random.default_rng(0)
    for sizes in (3000, 500), (500, 3000):
        samples = (law(rng, n) for n in sizes)
        assert abs(client.divergence(*samples, kind="kl").raw_value) < 0.15


def test_kl_finds_a_difference_from_a_larger_sample(client):
    rng = np.random.default_rng(1)
    x, y = normalised_counts(rng, 1000, 2.0), normalised_counts(rng, 8000)
    # That of the counts is 3 (2 log 2 - 1) = 1.16, and normalising loses some of it.
    assert 0.6 < client.divergence(x, y, kind="kl").value < 1.3


def test_entropy_of_a_ratio_is_that_of_the_unrounded_one(client):
    rng = np.random.default_rng(2)
    truth = stats.differential_entropy(body_mass(rng, 400_000, rounded=False))
    result = client.entropy(body_mass(rng, 20_000))
    assert result.value == pytest.approx(truth, abs=0.03)
    assert not any("copies" in warning.message for warning in result.warnings)


def test_chance_repeats_keep_their_information_about_labels(client):
    rng = np.random.default_rng(3)
    x = body_mass(rng, 20_000)
    chance = 1 / (1 + np.exp((26 - x) / 6))
    truth = stats.bernoulli.entropy(chance.mean()) - stats.bernoulli.entropy(chance).mean()
    result = client.mutual_information(x, labels=rng.random(len(x)) < chance)
    assert result.value == pytest.approx(truth, abs=0.015)


@pytest.mark.parametrize(
    "record", [lambda v: np.maximum(v, 0), lambda v: np.digitize(v, [-2, -0.5, 0.5, 2])]
)
def test_the_conditional_test_holds_its_level_on_censored_and_ordinal_values(client, record):
    def rejects(seed, link):
        rng = np.random.default_rng(seed)
        given, noise = rng.normal(size=(600, 5)), rng.normal(size=(2, 600))
        noise[1] += link * noise[0]
        x, y = record(given.sum(1) + noise)
        options = {"given": given, "permutations": 19, "interval": False}
        return client.mutual_information(x, y, **options).p_value <= 0.05

    assert sum(rejects(seed, 0) for seed in range(40)) <= stats.binom.isf(0.005, 40, 0.05)
    assert all(rejects(seed, 1) for seed in range(3))
