"""Scores the default estimators on known truths, beside the peers and the textbook."""

import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import class_tasks
import dependence_tasks
import divergence_tasks
import entropy_tasks
import fisher_tasks
import numpy as np
import rivals
from calls import ask, repeat
from report import Benchmark, Row, Settings


@dataclass(frozen=True)
class Measure:
    name: str
    command: tuple[str, ...]
    textbook: str
    development: list
    held_out: list
    # Of a task: the name of its truth, and the call's arrays from what it draws.
    truth: str
    arrays: Callable[..., dict]
    peers: Callable[..., dict] = lambda **_: {}


def pair(drawn):
    return dict(zip("xy", drawn, strict=True))


def two_classes(tasks):
    return [task for task in tasks if task.draw(np.random.default_rng(0), 200)[1].max() == 1]


INFORMATION = Measure(
    "mutual information",
    ("mutual-information",),
    "ksg",
    dependence_tasks.DEVELOPMENT,
    dependence_tasks.HELD_OUT,
    "information",
    pair,
    rivals.standardised_information,
)
MEASURES = [
    Measure(
        "entropy",
        ("entropy",),
        "knn",
        entropy_tasks.DEVELOPMENT,
        entropy_tasks.HELD_OUT,
        "entropy",
        lambda x: {"x": x},
        rivals.standardised_entropy,
    ),
    INFORMATION,
    Measure(
        "KL",
        ("divergence", "--kind", "kl"),
        "knn",
        divergence_tasks.DEVELOPMENT,
        divergence_tasks.HELD_OUT,
        "divergence",
        pair,
        rivals.standardised_kl,
    ),
    Measure(
        "Henze-Penrose",
        ("divergence",),
        "mst",
        two_classes(class_tasks.DEVELOPMENT),
        two_classes(class_tasks.HELD_OUT),
        "divergence",
        lambda drawn: pair(drawn[0][drawn[1] == label] for label in (0, 1)),
    ),
    Measure(
        "Bayes error",
        ("bayes-error",),
        "mst",
        class_tasks.DEVELOPMENT,
        class_tasks.HELD_OUT,
        "error",
        lambda drawn: {"x": drawn[0], "labels": drawn[1]},
    ),
]


def rms(errors: np.ndarray) -> float:
    """No less than the error of the simulated truths."""
    return max(float(np.sqrt(np.mean(errors**2))), 0.0003)


def covers(reply: dict, truth: float) -> bool:
    return float(reply["interval"]["lower"]) <= truth + 1e-9 <= float(reply["interval"]["upper"])


def errors_on(measure: Measure, task, n: int, settings: Settings) -> dict[str, float]:
    def run(rng, seed):
        arrays = measure.arrays(task.draw(rng, n))
        call = partial(ask, settings, *measure.command, "--no-interval", *seed, **arrays)
        ours = {"auto": call(), "textbook": call("--estimator", measure.textbook)}
        return {name: float(r["value"]) for name, r in ours.items()} | measure.peers(**arrays)

    found = repeat(settings, 8 if n <= 2000 else 2, run)
    return {name: rms(values - getattr(task, measure.truth)) for name, values in found.items()}


def compare(measure: Measure, tasks: list, n: int, settings: Settings) -> Row:
    """Against the best single peer setting, or the textbook where there is no peer.

    A peer for single columns is compared on the tasks that it can do.
    """
    table = [errors_on(measure, task, n, settings) for task in tasks]
    names = dict.fromkeys(name for row in table for name in row)
    errors = {name: np.array([row.get(name, np.nan) for row in table]) for name in names}
    ours, textbook = errors.pop("auto"), errors.pop("textbook")
    whole = {name: e for name, e in errors.items() if not np.isnan(e).any()} or {"mst": textbook}
    rival, theirs = min(whole.items(), key=lambda item: item[1].mean())
    ratio, geometric = ours.mean() / theirs.mean(), np.exp(np.log(ours / theirs).mean())
    worse = [t.name for t, bad in zip(tasks, ours > 1.5 * textbook + 0.03, strict=True) if bad]
    partial_rivals = [
        f"; {name} {np.nanmean(e):.3f} to our {ours[~np.isnan(e)].mean():.3f} on single columns"
        for name, e in errors.items()
        if name not in whole
    ]
    return Row(
        f"RMSE {ours.mean():.3f}, {rival} {theirs.mean():.3f}: ratio {ratio:.2f}, "
        f"geometric {geometric:.2f}; worst {tasks[ours.argmax()].name} {ours.max():.2f}"
        + "".join(partial_rivals)
        + (f"; behind the textbook on {', '.join(worse)}" if worse else ""),
        "0.5, 0.6",
        ratio <= 0.5 and geometric <= 0.6 and not worse,
    )


def public(n: int, settings: Settings) -> Row:
    folder = settings.scratch / "public"
    if not folder.exists():
        folder.mkdir()
        script = Path(__file__).with_name("public_tasks.py")
        command = [settings.build / "public-venv/bin/python", script, folder]
        subprocess.run(command, check=True, stderr=subprocess.DEVNULL)

    def task(path):
        saved = dict(np.load(path))

        def draw(rng, n):
            rows = rng.choice(len(saved["x"]), n, replace=False)
            return saved["x"][rows].astype(float), saved["y"][rows].astype(float)

        return dependence_tasks.Task(path.stem, draw, float(saved["truth"]))

    tasks = [task(path) for path in sorted(folder.iterdir())]
    return replace(compare(INFORMATION, tasks, n, settings), target="", met=True)


def coverage(measure: Measure, settings: Settings) -> Row:
    """Coverage can be right only where the bias is small beside the noise."""
    tasks = measure.development + measure.held_out

    def run(task, rng, seed):
        reply = ask(settings, *measure.command, *seed, **measure.arrays(task.draw(rng, 500)))
        truth = getattr(task, measure.truth)
        value = float(reply.get("raw_value", reply["value"]))
        return {"error": value - truth, "covers": covers(reply, truth)}

    results = [repeat(settings, 100, partial(run, task)) for task in tasks]
    rates = np.array([result["covers"].mean() for result in results])
    unbiased = np.array([abs(r["error"].mean()) < r["error"].std() / 2 for r in results])
    good, rest = rates[unbiased], rates[~unbiased]
    outside = unbiased & ((rates < 0.9) | (rates > 0.98))
    named = ", ".join(f"{tasks[i].name} {rates[i]:.0%}" for i in np.flatnonzero(outside))
    return Row(
        f"{len(good)} of {len(tasks)} tasks of small bias: mean {good.mean():.0%}, "
        f"outside the target: {named or 'none'}; the rest: mean {rest.mean():.0%}",
        "half; 90 to 98%",
        2 * len(good) >= len(tasks) and not outside.any(),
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


def fisher_coverage(settings: Settings) -> Row:
    """With a step each way, of a length that gives a divergence near 0.06."""

    def run(task, rng, seed):
        step = 0.5 / np.sqrt(task.information)
        first, *others = (task.draw(rng, u, 5000) for u in (0, step, -step))
        arrays = {"reference": first, "perturbed": np.concatenate(others), "steps": [step, -step]}
        reply = ask(settings, "fisher-information", *seed, **arrays)
        value, low, high = (reply[key]["values"][0] for key in ("matrix", "lower", "upper"))
        return {"ratio": value / task.information, "covers": low < task.information < high}

    results = {t.name: repeat(settings, 50, partial(run, t)) for t in fisher_tasks.TASKS}
    rates = {name: result["covers"].mean() for name, result in results.items()}
    ratios = {name: result["ratio"].mean() for name, result in results.items()}
    low, high = min(ratios, key=ratios.get), max(ratios, key=ratios.get)
    failing = [f"{name} {rate:.0%}" for name, rate in rates.items() if rate < 0.9]
    return Row(
        f"{len(rates)} families: mean {np.mean(list(rates.values())):.0%}, "
        f"under 90%: {', '.join(failing) or 'none'}; "
        f"estimate over truth from {ratios[low]:.2f} ({low}) to {ratios[high]:.2f} ({high})",
        "90% on each",
        not failing,
    )


def benchmarks() -> Iterator[Benchmark]:
    for measure in MEASURES:
        for part, tasks in ("development", measure.development), ("held-out", measure.held_out):
            for n in 2000, 10_000:
                name = f"accuracy: {measure.name}, {part}, n={n}"
                yield name, partial(compare, measure, tasks, n)
    for n in 2000, 10_000:
        yield f"accuracy: benchmark-mi, n={n}", partial(public, n)
    for measure in MEASURES:
        yield f"coverage: {measure.name}, n=500", partial(coverage, measure)
    yield "coverage: Bayes bounds, n=2000", bounds_coverage
    yield "coverage: Fisher information, n=5000", fisher_coverage
