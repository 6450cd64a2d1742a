"""The estimators' speed, beside the peers'."""

import timeit
from collections.abc import Iterator
from functools import partial

import numpy as np
import rivals
from calls import ask
from clouds import cloud
from report import Benchmark, Row, Settings
from scipy.spatial import cKDTree
from scipy.special import digamma
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression


def ours(settings: Settings, *command: str, **arrays: np.ndarray) -> tuple[float, dict]:
    replies = [ask(settings, *command, **arrays) for _ in range(3)]
    return min(reply["provenance"]["compute_seconds"] for reply in replies), replies[0]


def timed(estimate) -> tuple[float, float]:
    """The best of three runs, unless one takes seconds."""
    values = []
    seconds = timeit.timeit(lambda: values.append(estimate()), number=1)
    if seconds < 2:
        seconds = min(seconds, *timeit.repeat(estimate, number=1, repeat=2))
    return seconds, values[0]


def against(seconds: float, name: str, theirs: float, target: float) -> Row:
    ratio = theirs / seconds
    return Row(
        f"{seconds:.3f} s, {name} {theirs:.3f} s: {ratio:.1f}x", f"{target}x", ratio >= target
    )


def kd_tree_ksg(x: np.ndarray, y: np.ndarray, k: int = 5) -> float:
    both = np.hstack([x, y])
    radii = cKDTree(both).query(both, [k + 1], p=np.inf, workers=2)[0][:, 0]
    radii *= 1 - 1e-9

    def count(rows):
        if rows.shape[1] > 1:
            tree = cKDTree(rows)
            return tree.query_ball_point(rows, radii, p=np.inf, return_length=True, workers=2)
        line = np.sort(rows[:, 0])
        return line.searchsorted(rows[:, 0] + radii) - line.searchsorted(rows[:, 0] - radii)

    return digamma(k) + digamma(len(x)) - np.mean(digamma(count(x)) + digamma(count(y)))


def paired(shape: str, n: int, d: int, settings: Settings) -> dict[str, np.ndarray]:
    x, noise = (cloud(shape, n, d, settings.seed + i) for i in (0, 1))
    return {"x": x, "y": 0.6 * x + 0.8 * noise}


def ksg(peer: str, d: int, target: float, settings: Settings) -> Row:
    """Ours includes its interval. The values must agree."""
    x, y = (a / a.std(axis=0) for a in paired("gaussian", 1_000_000, d, settings).values())
    seconds, reply = ours(settings, "mutual-information", "--estimator", "ksg", x=x, y=y)
    theirs, value = timed(
        partial(kd_tree_ksg, x, y)
        if peer == "cKDTree"
        else lambda: mutual_info_regression(x, y[:, 0], n_neighbors=5, random_state=0)[0]
    )
    assert abs(reply["value"] - value) < 1e-6, (reply["value"], value)
    return against(seconds, peer, theirs, target)


def textbooks_agree(settings: Settings) -> Row:
    x, y = paired("gaussian", 3000, 3, settings).values()
    labels = (y[:, 0] > 0) + 1 * (y[:, 1] > 1)
    value = partial(ask, settings)
    pairs = [
        (
            value("entropy", "--estimator=knn", "--k=4", x=x),
            rivals.entropy(x)["infomeasure k=4 p=2"](),
        ),
        (
            value("mutual-information", "--estimator=ksg", "--k=3", x=x, y=y),
            rivals.mutual_information(x, y)["infomeasure k=3"](),
        ),
        (
            value("mutual-information", "--estimator=ksg", "--k=3", x=x[:, 0], labels=labels),
            mutual_info_classif(x[:, :1], labels, random_state=0)[0],
        ),
        (
            value(
                "mutual-information",
                "--estimator=ksg",
                "--k=3",
                x=x[:, 0],
                y=y[:, 0],
                given=y[:, 1:],
            ),
            np.squeeze(
                rivals.ennemi.estimate_mi(y[:, 0], x[:, 0], cond=y[:, 1:], preprocess=False)
            ),
        ),
    ]
    gap = max(abs(reply["value"] - v) for reply, v in pairs)
    return Row(f"largest difference {gap:.1g}", "under 1e-6", gap < 1e-6)


def default_call(measure: str, shape: str, d: int, settings: Settings) -> Row:
    """With its interval, beside the bare estimate of the fastest peer setting."""
    arrays = paired(shape, 100_000, d, settings)
    command, peers = ("mutual-information",), rivals.mutual_information
    if measure == "entropy":
        command, peers, arrays = ("entropy",), rivals.entropy, {"x": arrays["x"]}
    elif measure == "kl":
        command, peers = ("divergence", "--kind=kl"), rivals.kl
        arrays["y"] = 1.2 * cloud(shape, 100_000, d, settings.seed + 1) - 0.1
    times = {name: timed(estimate)[0] for name, estimate in peers(**arrays).items()}
    return against(
        ours(settings, *command, **arrays)[0], *min(times.items(), key=lambda t: t[1]), 2
    )


def ranking(n: int, d: int, settings: Settings) -> Row:
    x = cloud("gaussian", n, d, settings.seed)
    labels = 1 * (x[:, :3].sum(axis=1) > 0)
    theirs, _ = timed(partial(mutual_info_classif, x, labels, n_jobs=2))
    return against(
        ours(settings, "rank-features", x=x, labels=labels)[0], "scikit-learn", theirs, 2
    )


def small_calls(settings: Settings) -> Row:
    arrays = paired("uniform", 2000, 10, settings)
    x = arrays["x"]
    times = {
        "entropy": ours(settings, "entropy", x=x),
        "mutual information": ours(settings, "mutual-information", **arrays),
        "KL": ours(settings, "divergence", "--kind=kl", **arrays),
        "Henze-Penrose": ours(settings, "divergence", **arrays),
        "Bayes error": ours(settings, "bayes-error", x=x, labels=1 * (arrays["y"][:, 0] > 0.7)),
    }
    text = ", ".join(f"{name} {seconds:.2f} s" for name, (seconds, _) in times.items())
    return Row(text, "under 1 s", all(seconds < 1 for seconds, _ in times.values()))


def benchmarks() -> Iterator[Benchmark]:
    yield "textbook estimators beside the peers", textbooks_agree
    for peer, d, target in ("scikit-learn", 1, 25), ("cKDTree", 1, 3), ("cKDTree", 3, 3):
        yield f"ksg n=1e6 d={d}+{d}", partial(ksg, peer, d, target)
    for measure, columns in ("entropy", (1, 2, 5)), ("kl", (2, 5)), ("mi", (1, 2)):
        for d in columns:
            for shape in "gaussian", "uniform":
                name = f"default {measure} {shape} n=1e5 d={d}"
                yield name, partial(default_call, measure, shape, d)
    for n, d in (2000, 500), (100_000, 20):
        yield f"default rank-features n={n} d={d}", partial(ranking, n, d)
    yield "default calls n=2000 d=10", small_calls
