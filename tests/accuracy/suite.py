"""Scores the default estimators on known truths, beside the peers and the textbook."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import class_tasks
import entropy_tasks
import numpy as np
from report import Benchmark, Row, Settings


def ask(settings: Settings, method: str, *flags: str, **arrays: np.ndarray) -> dict:
    command = [settings.build / "bin/graphinfo", method, "--json", *flags]
    with tempfile.TemporaryDirectory(dir=settings.scratch) as folder:
        for name, array in arrays.items():
            np.save(f"{folder}/{name}.npy", array)
            command += [f"--{name}", f"{folder}/{name}.npy"]
        reply = subprocess.check_output(command, stderr=subprocess.DEVNULL)
    return json.loads(reply)


def repeat(settings: Settings, count: int, run) -> dict[str, np.ndarray]:
    """Calls run(rng, seed flags), and gathers each entry of its results."""

    def once(index):
        return run(np.random.default_rng([settings.seed, index]), ("--seed", str(index)))

    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(once, range(count)))
    return {key: np.array([result[key] for result in results]) for key in results[0]}


def rms(errors: np.ndarray) -> float:
    """No less than the error of the simulated truths."""
    return max(float(np.sqrt(np.mean(errors**2))), 0.0003)


def covers(reply: dict, truth: float) -> bool:
    return reply["interval"]["lower"] <= truth <= reply["interval"]["upper"]


def entropy_peers() -> dict:
    import ennemi
    import infomeasure

    peers = {"ennemi": partial(ennemi.estimate_entropy, multidim=True)}
    for k, p in (1, 2), (4, 2), (4, np.inf):
        peers[f"infomeasure k={k} p={p}"] = partial(
            infomeasure.entropy, approach="kl", k=k, minkowski_p=p, base="e"
        )
    return peers


def peer_entropies(x: np.ndarray) -> dict[str, float]:
    """The peers get standardised columns."""
    spreads = x.std(axis=0)
    return {
        name: np.squeeze(estimate(x / spreads)) + np.log(spreads).sum()
        for name, estimate in entropy_peers().items()
    }


def entropy_errors(task, n: int, settings: Settings) -> dict[str, np.ndarray]:
    def run(rng, seed):
        x = task.draw(rng, n)
        value = partial(ask, settings, "entropy", "--no-interval", *seed, x=x)
        found = {"auto": value()["value"], "textbook": value("--estimator", "knn")["value"]}
        return {name: v - task.entropy for name, v in (found | peer_entropies(x)).items()}

    return repeat(settings, 8 if n <= 2000 else 2, run)


def class_errors(measure: str, task, n: int, settings: Settings) -> dict[str, np.ndarray]:
    def run(rng, seed):
        x, labels = task.draw(rng, n)
        arrays = {"x": x, "labels": labels}
        if measure == "divergence":
            arrays = {"x": x[labels == 0], "y": x[labels == 1]}
        value = partial(ask, settings, measure, "--no-interval", *seed, **arrays)
        truth = task.divergence if measure == "divergence" else task.error
        return {
            "auto": value()["value"] - truth,
            "textbook": value("--estimator", "mst")["value"] - truth,
        }

    return repeat(settings, 8 if n <= 2000 else 2, run)


def compare(errors_of, tasks: list, n: int, settings: Settings) -> Row:
    """Against the best single peer setting, or the textbook where there is no peer."""
    table = [{k: rms(e) for k, e in errors_of(task, n, settings).items()} for task in tasks]
    errors = {name: np.array([row[name] for row in table]) for name in table[0]}
    ours, textbook = errors.pop("auto"), errors.pop("textbook")
    rival, theirs = min(errors.items() or [("mst", textbook)], key=lambda item: item[1].mean())
    ratio, geometric = ours.mean() / theirs.mean(), np.exp(np.log(ours / theirs).mean())
    worse = [t.name for t, bad in zip(tasks, ours > 1.5 * textbook + 0.03, strict=True) if bad]
    return Row(
        f"RMSE {ours.mean():.3f}, {rival} {theirs.mean():.3f}: ratio {ratio:.2f}, "
        f"geometric {geometric:.2f}; worst {tasks[ours.argmax()].name} {ours.max():.2f}"
        + (f"; behind the textbook on {', '.join(worse)}" if worse else ""),
        "0.5, 0.6",
        ratio <= 0.5 and geometric <= 0.6 and not worse,
    )


def entropy_coverage(settings: Settings) -> Row:
    """Coverage can be right only where the bias is small beside the noise."""
    tasks = entropy_tasks.DEVELOPMENT + entropy_tasks.HELD_OUT

    def run(task, rng, seed):
        reply = ask(settings, "entropy", *seed, x=task.draw(rng, 500))
        return {"error": reply["value"] - task.entropy, "covers": covers(reply, task.entropy)}

    results = [repeat(settings, 100, partial(run, task)) for task in tasks]
    rates = np.array([result["covers"].mean() for result in results])
    unbiased = np.array([abs(r["error"].mean()) < r["error"].std() / 2 for r in results])
    good, rest = rates[unbiased], rates[~unbiased]
    return Row(
        f"{len(good)} of {len(tasks)} tasks of small bias: {good.min():.0%} to {good.max():.0%}, "
        f"mean {good.mean():.0%}; the rest: mean {rest.mean():.0%}",
        "half; 90 to 98%",
        2 * len(good) >= len(tasks) and good.min() >= 0.9 and good.max() <= 0.98,
    )


def bounds_coverage(settings: Settings) -> Row:
    tasks = class_tasks.DEVELOPMENT + class_tasks.HELD_OUT

    def run(task, rng, seed):
        x, labels = task.draw(rng, 2000)
        reply = ask(settings, "bayes-error", *seed, x=x, labels=labels)
        holds = reply["lower_bound"] <= task.error <= reply["upper_bound"]
        sampling = reply["interval"]["upper"] - reply["interval"]["lower"]
        width = reply["upper_bound"] - reply["lower_bound"]
        return {"holds": holds, "width": width, "allowed": 1.5 * task.bounds_width + sampling}

    results = [repeat(settings, 20, partial(run, task)) for task in tasks]
    rates = np.array([result["holds"].mean() for result in results])
    width, allowed = (np.mean([r[key] for r in results]) for key in ("width", "allowed"))
    failing = [f"{t.name} {rate:.0%}" for t, rate in zip(tasks, rates, strict=True) if rate < 0.9]
    return Row(
        f"hold in {rates.mean():.0%} of runs; under 90%: {', '.join(failing) or 'none'}; "
        f"mean width {width:.3f} of {allowed:.3f} allowed",
        "90% on each",
        not failing and width <= allowed,
    )


def benchmarks() -> Iterator[Benchmark]:
    for measure, errors_of, source in (
        ("entropy", entropy_errors, entropy_tasks),
        ("divergence", partial(class_errors, "divergence"), class_tasks),
        ("bayes-error", partial(class_errors, "bayes-error"), class_tasks),
    ):
        for part, tasks in ("development", source.DEVELOPMENT), ("held-out", source.HELD_OUT):
            for n in 2000, 10_000:
                yield f"accuracy: {measure}, {part}, n={n}", partial(compare, errors_of, tasks, n)
    yield "coverage: entropy intervals, n=500", entropy_coverage
    yield "coverage: Bayes bounds, n=2000", bounds_coverage
