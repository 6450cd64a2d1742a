"""The conditional test, where a common cause makes x and y jump."""

import numpy as np
import pytest

CAUSES = {
    "slant": lambda a, b, c: 4 * (a - b + c > 0.5) + b,
    "corner": lambda a, b, c: 5 * (a + c > 0) * (b > -0.3),
    "ball": lambda a, b, c: 4 * (a * a + b * b + c * c < 2.4),
}


def sample(cause, seed, correlation=0.0):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(500, 3))
    noise = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], len(z))
    return *(CAUSES[cause](*z.T) + noise.T), z


@pytest.mark.parametrize("cause", CAUSES)
def test_a_shared_jump_is_no_dependence(client, cause):
    results = [
        client.mutual_information(x, y, given=z, permutations=19, interval=False)
        for x, y, z in (sample(cause, seed) for seed in range(12))
    ]
    # A true level of 5% exceeds this once in 450 times.
    assert sum(result.p_value <= 0.05 for result in results) <= 3
    assert np.mean([result.raw_value for result in results]) < 0.015


@pytest.mark.parametrize("cause", CAUSES)
def test_dependence_beside_a_jump_is_measured(client, cause):
    x, y, z = sample(cause, 0, correlation=0.6)
    result = client.mutual_information(x, y, given=z, permutations=19)
    assert result.value == pytest.approx(-np.log(1 - 0.6**2) / 2, abs=0.08)
    assert result.p_value == 0.05
