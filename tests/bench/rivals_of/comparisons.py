"""Comparing graphs, and inferring one."""

import itertools

import comparison_baseline
import faiss
import numpy as np
from pycpd import DeformableRegistration
from scipy.optimize import linear_sum_assignment, quadratic_assignment
from scipy.spatial.distance import cdist, squareform
from scipy.special import entr

from .common import Rival, adjacency, close, dense, in_processes, in_threads, serial_blas, size_of
from .graphs import commute_times

PERMUTATIONS = 199


def cut_norm(difference, starts=16):
    """A lower bound, by alternating between rows and columns."""
    columns = np.random.default_rng(0).random((len(difference), starts)) < 0.5
    columns[:, :2] = True  # Which is best if the difference has one sign.
    signs, best = np.resize(np.float32([1, -1]), starts), 0
    while True:
        sums = difference @ (difference @ columns * signs > 0) * signs
        if (value := sums.clip(0).sum(0).max()) <= best:
            return float(best)
        columns, best = sums > 0, value


def graph_distance(fields):
    n = max(size_of(fields[key]) for key in ("graph", "other"))
    a, b = (dense(fields[key], n, np.float32) for key in ("graph", "other"))
    value = cut_norm(a - b)
    # No relabelling does better than the gap between the numbers of edges.
    if value > abs(a.sum() - b.sum()):
        order = quadratic_assignment(a, b, options={"maximize": True}).col_ind
        value = min(value, cut_norm(a - b[np.ix_(order, order)]))
    return value / n**2


def copula_entropy(x, y):
    """Renyi's of order 0.9, up to a constant, from four neighbours among the ranks."""
    ranks = np.empty((len(x), x.shape[1] + y.shape[1]), np.float32)
    steps = np.linspace(-0.5, 0.5, len(x))[:, None]
    np.put_along_axis(ranks, np.hstack([x, y]).argsort(0), steps, 0)
    squares = faiss.knn(ranks, ranks, 5)[0][:, 1:].clip(0)
    return np.log((squares ** (0.05 * ranks.shape[1])).sum(dtype=float)) / 0.1


def edge_information(n, first, second, both):
    """In nats for a pair of nodes, and over the geometric mean of the two entropies."""
    table = np.array([[both, first - both], [second - both, both - first - second]], float)
    table = table / (n * (n - 1) / 2) + [[0, 0], [0, 1]]
    one, two = (entr(table.sum(axis)).sum() for axis in (0, 1))
    value = one + two - entr(table).sum()
    return value, value / np.sqrt(one * two)


def graph_mutual_information(fields):
    graph, other = fields["graph"], fields["other"]
    x, y = (commute_times(own, shifted=True)[0] for own in (graph, other))
    x, y, n = x - x.mean(0), y - y.mean(0), len(x)
    b = adjacency(other["edges"], n)

    def scores(pairing):
        partners = np.random.default_rng(pairing).permutation(n) if pairing else np.arange(n)
        left, _, right = np.linalg.svd(y[partners].T @ x)
        common = b[*partners[graph["edges"]].T].sum()
        return -copula_entropy(x, y[partners] @ (left @ right)), common

    def half(pairings):
        faiss.omp_set_num_threads(1)  # Each thread has its own setting.
        return [scores(pairing) for pairing in pairings]

    found = np.concatenate(in_threads(half, np.array_split(np.arange(PERMUTATIONS + 1), 2)))
    standard = ((found - found.mean(0)) / found.std(0)).max(1)
    edges = edge_information(n, len(graph["edges"]), len(other["edges"]), found[0, 1])[0]
    return found[0, 0] - found[1:, 0].mean(), np.mean(standard >= standard[0]), edges


def same_dependence(theirs, ours):
    value, *exact = theirs
    return close(value, ours.value, rtol=0.03) and close(
        exact, (ours.p_value, ours.edge_information), 1e-9
    )


def shape_of(graph):
    """Its points, its matrix, and its information with itself."""
    x = comparison_baseline.embed(graph["edges"])
    return x, dense(graph, len(x), bool), information(x, x)


def information(x, y):
    entropy = comparison_baseline.entropy
    return entropy(np.c_[x, np.random.default_rng(0).permutation(y)]) - entropy(np.c_[x, y])


def similarity(pair):
    """The alignment of comparison_baseline, scored as ours is."""
    (z, b, second), (x, a, first) = sorted(pair, key=lambda shape: len(shape[0]))
    signs = comparison_baseline.SIGNS
    gaps = cdist((z * signs[:, None]).reshape(-1, 4), x, "sqeuclidean").reshape(16, len(z), -1)
    z = z * signs[(gaps.min(1).mean(1) + gaps.min(2).mean(1)).argmin()]
    z = DeformableRegistration(X=x, Y=z, alpha=3, beta=2, w=0.1, max_iterations=20).register()[0]
    partners = linear_sum_assignment(cdist(z, x, "sqeuclidean"))[1]
    a = a[np.ix_(partners, partners)]
    edges = edge_information(len(z), a.sum() / 2, b.sum() / 2, (a & b).sum() / 2)[1]
    return (min(information(x[partners], z) / np.sqrt(first * second), 1) + edges) / 2


@serial_blas
def compare_graphs(fields):
    pairs = list(itertools.combinations(map(shape_of, fields["graphs"]), 2))
    found = in_processes(similarity, pairs) if len(pairs) > 8 else list(map(similarity, pairs))
    return squareform(found) + np.eye(len(fields["graphs"]))


def same_similarities(theirs, ours):
    """Unrelated meshes have no true alignment, so two searches agree only loosely."""
    first, second = (own[np.triu_indices(len(own), 1)] for own in (theirs, ours.matrix))
    related = len(first) < 100 or np.corrcoef(first, second)[0, 1] > 2 / np.sqrt(len(first))
    return bool(related and abs(first - second).mean() < 0.08)


def onto_simplex(x):
    ordered = np.sort(x)[::-1]
    return np.maximum(x - ((ordered.cumsum() - 1) / np.arange(1, len(x) + 1)).max(), 0)


@serial_blas
def infer_topology(fields):
    """Spectral templates by FISTA, with prices that make the graph sparse within the noise."""
    m, n = fields["signals"].shape
    covariance, upper = np.cov(fields["signals"].T), np.triu_indices(n, 1)
    c, v = np.linalg.eigh(covariance)
    apart, noise = np.subtract.outer(c, c) ** 2, 4 * np.outer(c, c) * n / m
    trust, turns = apart / (apart + noise), noise / np.maximum(4 * n * apart, 4 * noise)
    trust /= trust.max()
    half = np.zeros((n, n))

    def turned(pairs):
        half[upper] = pairs
        return v.T @ (half + half.T) @ v

    def solve(pairs, prices, tolerance):
        ahead, run = pairs, 0
        for _ in range(int(np.clip(2e10 / n**3, 300, 20_000))):
            new = onto_simplex(ahead - (v @ (trust * turned(ahead)) @ v.T)[upper] - prices)
            step, change = ahead - new, new - pairs
            run = 0 if step @ change > 0 else run + 1
            ahead, pairs = new + run / (run + 3) * change, new
            if step @ step < tolerance**2 * (new @ new):
                break
        return pairs

    guess = covariance[upper] ** 4 / np.sum(covariance[upper] ** 4)
    for rate in 0.3, 0.1, 0.03, 0.01, 0.003:
        pairs = guess
        for _ in range(4):
            pairs = solve(pairs, rate * pairs.max() / (1 + 10 * pairs / pairs.max()), 1e-5)
        s = turned(pairs)
        expected = turns * np.subtract.outer(s.diagonal(), s.diagonal()) ** 2
        if np.vdot(trust, s**2) <= 1.25**2 * np.vdot(trust, expected):
            break
    else:
        pairs = solve(guess, 0, 1e-6)
    return squareform(pairs / pairs.max())


RIVALS = {
    "graph_distance": Rival(
        "NumPy, labels tried first",
        graph_distance,
        lambda theirs, ours: close(theirs, ours.value, rtol=1e-6),
    ),
    "graph_mutual_information": Rival(
        "SciPy and faiss, no self-information", graph_mutual_information, same_dependence
    ),
    "compare_graphs": Rival("pycpd, 4 axes of our 16", compare_graphs, same_similarities),
    "infer_topology": Rival(
        "NumPy", infer_topology, lambda theirs, ours: close(theirs, ours.weights, 0.01)
    ),
}
