"""Mutual information of a timestamp and a cycle with little noise."""

import numpy as np
import pytest
from scipy import stats

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")


@pytest.mark.parametrize("cycles, n, noise, overtone", [(10, 1000, 0.1, 0), (15, 3000, 0.15, 0.5)])
def test_a_sharp_cycle_reads_in_full(client, cycles, n, noise, overtone):
    def wave(t):
        return np.sin(2 * np.pi * t) + overtone * np.cos(4 * np.pi * t)

    grid = np.linspace(-2.5, 2.5, 1001)
    density = stats.norm.pdf(grid[:, None], wave(np.arange(500) / 500), noise).mean(1)
    truth = np.trapezoid(-density * np.log(density), grid) - stats.norm(0, noise).entropy()
    rng = np.random.default_rng(0)
    t = rng.uniform(0, cycles, n)
    y = wave(t) + noise * rng.normal(size=n)
    for pair in (t, y), (y, 1.7e9 + 86400 * t):
        assert client.mutual_information(*pair).value == pytest.approx(truth, abs=0.08)


def test_a_cycle_in_the_spread_alone_is_still_seen(client):
    rng = np.random.default_rng(0)
    t = rng.uniform(0, 20, 4000)
    y = np.where(t % 1 < 0.5, 0.02, 1) * rng.normal(size=len(t))
    assert 0.3 < client.mutual_information(t, y).value < np.log(2)
