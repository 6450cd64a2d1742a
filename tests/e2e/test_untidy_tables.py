"""Columns as labs derive them: ratios of rounded numbers, normalised counts, censored values."""

import graphinfo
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


def test_a_resample_of_whole_numbers_shows_no_dependence(client):
    rng = np.random.default_rng(4)
    x = rng.choice(rng.normal(50, [10, 15, 12], (2000, 3)).round(), 2000)
    assert client.mutual_information(x[:, :2], x[:, 2]).value < 0.04


def test_an_oversampled_class_is_no_more_separable(client):
    rng = np.random.default_rng(5)
    rows = np.r_[:1020, rng.integers(1000, 1020, 980)]
    x = rng.normal(size=(1020, 5))[rows]
    assert client.mutual_information(x, labels=rows >= 1000).value < 0.02


def test_two_significant_digits_keep_the_entropy(client):
    x = np.random.default_rng(6).lognormal(0, 1.5, 10_000)
    result = client.entropy([float(f"{value:.2g}") for value in x])
    assert result.value == pytest.approx(stats.lognorm(1.5).entropy(), abs=0.06)


def test_a_cycle_is_seen_along_its_timestamp(client):
    rng = np.random.default_rng(7)
    days = rng.uniform(0, 20, 4000)
    y = np.sin(2 * np.pi * days) + 0.5 * rng.normal(size=len(days))
    grid = np.linspace(-5, 5, 1001)
    density = stats.norm.pdf(grid[:, None], np.sin(np.arange(360) * np.pi / 180), 0.5).mean(1)
    truth = np.trapezoid(-density * np.log(density), grid) - stats.norm(0, 0.5).entropy()
    for pair in (days, y), (y, days):
        result = client.mutual_information(*pair, permutations=19)
        assert result.value == pytest.approx(truth, abs=0.07) and result.p_value == 0.05


def test_a_limit_of_detection_leaves_far_travel_times_alone(client):
    x = np.random.default_rng(8).normal(size=(3000, 2))
    ends = {"sources": [0, -1], "targets": [1, 1]}
    clipped = client.eikonal(x=np.c_[np.maximum(x[:, 0], -1), x[:, 1]], **ends)
    assert clipped.time == pytest.approx(client.eikonal(x=x, **ends).time, rel=0.03)


def test_percentages_have_the_dimension_of_shares(client):
    x = np.random.default_rng(9).dirichlet([1, 1, 1], 2000)
    shares, percent = (client.shortest_path(unit * x, source=0, targets=[1]) for unit in (1, 100))
    assert percent.scaled_distance == pytest.approx(100**2 * shares.scaled_distance)


def test_travel_among_percentages_is_in_their_units(client):
    x = np.random.default_rng(9).dirichlet([2, 3, 4], 2000)
    a, b = np.array([[0.6, 0.2, 0.2], [0.1, 0.2, 0.7]])
    shares, percent = (client.eikonal(x=u * x, sources=u * a, targets=u * b) for u in (1, 100))
    assert percent.time == pytest.approx(100**2 * shares.time)
    assert percent.bandwidth[0] == pytest.approx(100 * shares.bandwidth[0])
    assert percent.density.sum() * np.prod(percent.spacing) == pytest.approx(1, abs=0.02)
    np.testing.assert_allclose(percent.paths[0].points, 100 * shares.paths[0].points, atol=0.1)
    whole = client.eikonal(x=(100 * x).round(), sources=100 * a, targets=100 * b)
    assert whole.time == pytest.approx(percent.time, rel=0.03)
    with pytest.raises(graphinfo.InvalidInput, match="must sum to 100"):
        client.eikonal(x=100 * x, sources=a)


@pytest.mark.parametrize("seed", range(4))
def test_heaped_values_and_small_counts_are_no_copies(client, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(120, 15, (300, 3))
    heaped = np.where(rng.random((300, 1)) < 0.6, x.round(-1), x.round())
    counts = np.log1p(rng.poisson(rng.lognormal(1.5, 1, (300, 1)), (300, 3)))
    for table in heaped, counts:
        found = client.mutual_information(table[:, :2], table[:, 2])
        assert "copied_rows" not in [warning.code for warning in found.warnings]


def test_ages_given_as_labels_keep_their_information(client):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(600, 8))
    age = (45 + 12 * x[:, 0] + 5 * rng.normal(size=600)).round()
    found = client.mutual_information(x, labels=age)
    assert found.value == pytest.approx(np.log(13 / 5), abs=0.15)


def test_whole_hours_of_a_day_are_shares(client):
    hours = 24 * np.random.default_rng(4).dirichlet([4, 4, 4], 2000)
    ends = {"sources": [12, 6, 6], "targets": [6, 6, 12]}
    exact, whole = (client.eikonal(x=x, **ends).time for x in (hours, hours.round()))
    assert whole == pytest.approx(exact, rel=0.05)
