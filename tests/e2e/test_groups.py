"""Two samples in one table, told apart by labels."""

import graphinfo
import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    treated = rng.random(400) < 0.3
    frame = pd.DataFrame(rng.normal(size=(400, 2)) * (1 + treated[:, None]), columns=["a", "b"])
    return frame.assign(arm=np.where(treated, "treated", "control"))


def test_groups_are_the_samples_in_sorted_order(client, table):
    x = table[["a", "b"]]
    first, second = (x[table.arm == arm] for arm in ("control", "treated"))
    for method, field, options in [
        (client.two_sample_test, "p_value", {}),
        (client.divergence, "value", {"kind": "kl"}),
    ]:
        grouped = method(x, labels=table.arm, **options)
        assert getattr(grouped, field) == getattr(method(first, second, **options), field)


def test_the_command_takes_the_groups_from_the_same_file(client, cli, table, tmp_path):
    path = tmp_path / "trial.csv"
    table.assign(arm=(table.arm == "treated").astype(int)).to_csv(path, index=False)
    found = cli.json("two-sample-test", "--x", path, "--labels", f"{path}:arm")
    expected = client.two_sample_test(table[["a", "b"]], labels=table.arm).p_value
    assert found["p_value"] == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"labels": np.arange(400) % 3}, "two groups, not 3"),
        ({"labels": np.arange(399) % 2}, "399"),
        ({"labels": np.arange(400) % 2, "y": np.ones((400, 2))}, "not both"),
    ],
)
def test_bad_groups_are_named(client, table, fields, message):
    with pytest.raises(graphinfo.InvalidInput, match=message):
        client.two_sample_test(table[["a", "b"]], **fields)
