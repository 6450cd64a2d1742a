"""What untrained graph networks do: capacity, depth, limits and stability."""

from functools import partial

import capacity_baseline
import numpy as np
from scipy.sparse.linalg import eigsh

from .common import Rival, close, in_processes, normalised, serial_blas, split

CAPACITY_DEPTHS = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32])
PROFILE_DEPTHS = 0, 1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32
LAYERS = (2, 16, 2), (16, 16, 2), (16, 1, 1)  # Inputs, outputs and powers of the operator.


def discriminant(x, labels, others):
    """The classes of the other rows, by a linear discriminant with a ridge."""
    members = labels == np.arange(labels.max() + 1)[:, None]
    means = members.astype(x.dtype) @ x / members.sum(1, keepdims=True, dtype=x.dtype)
    rest = x - means[labels]
    scatter = rest.T @ rest / len(x)
    scatter += 1e-3 * scatter.diagonal().mean() * np.eye(len(scatter))
    weights = np.linalg.solve(scatter, means.T)
    return (others @ weights - (means.T * weights).sum(0) / 2).argmax(1)


def sorted_embeddings(n, model):
    """Of 100 graphs, at each depth."""
    kind, shares, table = model
    a, found = np.zeros((n, n), np.float32), []
    for graph in range(100):
        capacity_baseline.sample(a, shares, table, np.random.default_rng([kind, graph]))
        found.append(capacity_baseline.embeddings(a, CAPACITY_DEPTHS[-1])[CAPACITY_DEPTHS - 1])
    return np.sort(found)


@serial_blas
def gcn_capacity(fields):
    n, laws = fields["n"], [fields[key]["block_model"] for key in ("model0", "model1")]
    models = [(i, np.array(m["shares"]), np.array(m["probabilities"])) for i, m in enumerate(laws)]
    first, second = in_processes(partial(sorted_embeddings, n), models)
    h, kinds = np.r_[first, second], np.repeat([0, 1], len(first))
    limits = [capacity_baseline.limits(*m[1:], n, 32)[CAPACITY_DEPTHS - 1] for m in models]
    nearest = np.argmin([abs(h - limit).sum(2) for limit in limits], 0)
    levels = np.add.reduceat(h, np.arange(16) * n // 16, 2, dtype=float)
    right, folds = np.zeros(len(CAPACITY_DEPTHS)), np.arange(len(h)) % 10
    for depth, x in enumerate((levels - levels.mean(0)).swapaxes(0, 1)):
        for held in folds == np.arange(10)[:, None]:
            right[depth] += (discriminant(x[~held], kinds[~held], x[held]) == kinds[held]).sum()
    return {
        "accuracy": (nearest == kinds[:, None]).mean(0),
        "trained_accuracy": right / len(h),
        "distance": abs(first - second).sum(2).mean(0),
        "limit_distance": abs(limits[0] - limits[1]).sum(1),
    }


def same_capacity(theirs, ours):
    return (
        close(theirs["accuracy"], ours.accuracy, 0.12)
        and close(theirs["trained_accuracy"], ours.trained_accuracy, 0.17)
        and close(theirs["distance"], ours.distance, rtol=0.15)
        and close(theirs["limit_distance"], ours.limit_distance, rtol=0.01)
    )


@serial_blas
def depth_profile(fields):
    h, labels = fields["features"].astype(np.float32), fields["labels"]
    n, rng = len(h), np.random.default_rng(0)
    s, roots = normalised(fields["graph"]["edges"], n, np.float32, loops=True)
    a, unit = s.sign(), roots / np.linalg.norm(roots)
    train, held = split(labels, (0.5, 0.5), rng)
    limit, walk, rows = np.outer(unit, unit @ h), 1 / (n * roots), []
    start = np.linalg.norm(h - limit)
    for depth in range(PROFILE_DEPTHS[-1] + 1):
        after = s @ h
        if depth in PROFILE_DEPTHS:
            rest = h - limit
            directions = h / np.sqrt(np.einsum("ij,ij->i", h, h))[:, None]
            row = {
                "validation_accuracy": np.mean(
                    discriminant(rest[train], labels[train], rest[held]) == labels[held]
                ),
                "distance_to_stationarity": np.linalg.norm(rest) / start,
                "dirichlet_quotient": np.vdot(rest, h - after) / np.vdot(h, h),
                "mad": 1 - (np.vdot(directions, a @ directions) - n) / (a.nnz - n),
                "mad_all_pairs": 1 - (np.square(directions.sum(0)).sum() - n) / (n * (n - 1)),
                "walk_distance": abs(walk * roots - unit**2).sum(),
            }
            rows.append(row)
        h, walk = after, s @ walk
    values = eigsh(s, 2, v0=rng.random(n, np.float32), tol=1e-4, return_eigenvectors=False)
    return {"second_eigenvalue": abs(values).min()} | {k: [r[k] for r in rows] for k in rows[0]}


def same_profile(theirs, ours):
    return all(
        close(values, getattr(ours, key), 0.04 if key == "validation_accuracy" else 1e-3)
        for key, values in theirs.items()
    )


def layers_of(weights):
    """The matrices and bias of each layer; drawn as we draw them, if there are no weights."""
    rng, layers = np.random.default_rng(0), []
    for inputs, outputs, terms in LAYERS:
        size = terms * inputs * outputs
        if weights is None:
            spreads = np.repeat([np.sqrt(2 / inputs / terms), 0.3], [size, outputs])
            own = rng.normal(0, spreads)
        else:
            own, weights = np.split(weights, [size + outputs])
        own = own.astype(np.float32)
        layers.append((own[:size].reshape(terms, inputs, outputs).swapaxes(1, 2), own[size:, None]))
    return layers


def network(layers, integrate, z):
    """The output at each point; z has a row for each feature."""
    scale = integrate(np.ones_like(z[:1])).clip(1e-30) ** -0.5
    for (own, shifted), bias in layers[:-1]:
        z = np.maximum(own @ z + shifted @ (scale * integrate(scale * z)) + bias, 0)
    (last,), bias = layers[-1]
    return (last @ z + bias)[0]


def kernel(x, y, fields):
    """Along one axis. A Gaussian kernel factors, so a grid needs no table of all its pairs."""
    return np.exp((x[:, None] - y) ** 2 / (-2 * fields["model"]["latent"]["width"] ** 2))


def midpoints(side):
    return (np.arange(side, dtype=np.float32) + 0.5) / side


def grid(axis):
    return np.array([axis.repeat(len(axis)), np.tile(axis, len(axis))])


def on_grid(k, z):
    return (k @ z.reshape(len(z), *k.shape) @ k).reshape(z.shape)


@serial_blas
def gnn_limit(fields, weights=None):
    layers, rng, axis = layers_of(weights), np.random.default_rng(0), midpoints(32)
    k, cells = kernel(axis, axis, fields), len(axis) ** 2

    def squared_error(n):
        x = rng.random((2, n), np.float32)
        across, down = (kernel(axis, own, fields) for own in x)

        def integrate(z):
            z = z[:, :cells]
            at_nodes = (z.reshape(len(z), *k.shape) @ down * across).sum(1)
            return np.hstack([on_grid(k, z), at_nodes])

        limit = network(layers, integrate, np.hstack([grid(axis), x]))[cells:]
        chances = kernel(x[0], x[0], fields) * kernel(x[1], x[1], fields)
        joined = np.triu(rng.random((n, n), np.float32) < chances, 1)
        a = (joined | joined.T).astype(np.float32)
        return np.mean((network(layers, lambda z: z @ a, x) - limit) ** 2), limit.mean()

    sizes = fields["sizes"]
    squares, means = np.mean([[squared_error(n) for _ in range(8)] for n in sizes], 1).T
    return {
        "errors": np.sqrt(squares),
        "slope": np.polyfit(np.log(sizes), np.log(squares) / 2, 1)[0],
        "pooled_limit": means[-1:],
        "with_weights": partial(gnn_limit, fields),
    }


def same_limit(theirs, ours):
    """The errors depend on the random weights, so the rival runs again on ours."""
    theirs = theirs["with_weights"](ours.weights)
    return close(theirs["errors"], ours.errors, rtol=0.35) and close(
        theirs["pooled_limit"], ours.pooled_limit, 0.02
    )


@serial_blas
def gnn_stability(fields, weights=None):
    layers, axis, sizes = layers_of(weights), midpoints(45), fields["deformations"]

    def run(for_kernel, for_signal):
        k = kernel(for_kernel, for_kernel, fields)
        return network(layers, partial(on_grid, k), grid(for_signal))

    base, changes = run(axis, axis), []
    for size in sizes:
        moved = axis - float(size) * np.sin(np.pi * axis) / np.pi
        changes.append([run(moved, axis), run(moved, moved), run(axis, moved)] - base)
    errors = np.sqrt(np.mean(np.square(changes), 2))
    return {
        "errors": errors,
        "pooled_errors": abs(np.mean(changes, 2)),
        "with_weights": partial(gnn_stability, fields),
    }


def same_stability(theirs, ours):
    theirs = theirs["with_weights"](ours.weights)
    return close(theirs["errors"], ours.errors, rtol=0.02) and close(
        theirs["pooled_errors"], ours.pooled_errors, 1e-4, 0.02
    )


RIVALS = {
    "gcn_capacity": Rival("NumPy, no cut distance or mixing depth", gcn_capacity, same_capacity),
    "depth_profile": Rival("SciPy", depth_profile, same_profile),
    "gnn_limit": Rival("NumPy, kernel factored on a grid", gnn_limit, same_limit),
    "gnn_stability": Rival("NumPy, kernel factored on a grid", gnn_stability, same_stability),
}
