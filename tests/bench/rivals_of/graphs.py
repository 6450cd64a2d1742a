"""Drawing one graph, and its spectrum and signals."""

import igraph
import numpy as np
from scipy.sparse.linalg import eigsh
from scipy.special import entr

from .common import Rival, close, in_threads, normalised, serial_blas, size_of


def sample_graph(fields):
    n, model = fields["n"], fields["model"]
    sizes = np.random.default_rng(0).multinomial(n, model["block_model"]["shares"])
    table = np.multiply(model["block_model"]["probabilities"], model["scale"] / n)
    igraph.set_random_number_generator(None)  # Its own, which is quicker than Python's.
    return igraph.Graph.SBM(table.tolist(), sizes.tolist()), sizes


def same_densities(theirs, ours):
    def densities(edges, blocks):
        first, second = np.bincount(blocks).astype(float)
        return np.bincount(blocks[edges].sum(1)) / [first**2, first * second, second**2]

    graph, sizes = theirs
    return close(
        densities(np.array(graph.get_edgelist()), np.repeat([0, 1], sizes)),
        densities(ours.graph["edges"], ours.blocks),
        rtol=0.03,
    )


def filter_signal(fields):
    signal = fields["signal"]
    s, _ = normalised(fields["graph"]["edges"], len(signal))
    # As a polynomial in S = I - L, which saves forming L.
    polynomial = np.polynomial.Polynomial
    top, *rest = polynomial(fields["filter"]["coefficients"])(polynomial([1, -1])).coef[::-1]

    def horner(x):
        y = top * x
        for coefficient in rest:
            y = s @ y
            y += coefficient * x
        return y

    if len(signal) < 10_000:
        return horner(signal)
    return np.hstack(in_threads(horner, map(np.ascontiguousarray, np.array_split(signal, 2, 1))))


def graph_entropy(fields):
    ends = fields["graph"]["edges"].ravel()
    return entr(np.bincount(ends) / len(ends)).sum()


@serial_blas
def commute_times(graph, shifted=False):
    """Four axes, and five eigenvalues. Shifting and inverting suits meshes, which factor well."""
    n = size_of(graph)
    s, roots = normalised(graph["edges"], n)
    how = {"sigma": 1.001} if shifted else {"which": "LA"}
    values, vectors = eigsh(s, 6, v0=np.random.default_rng(0).normal(size=n), tol=1e-6, **how)
    order = np.argsort(-values)[1:]
    values = 1 - values[order]
    return vectors[:, order[:4]] * np.sqrt(s.nnz / values[:4]) / roots[:, None], values


def same_embedding(theirs, ours):
    x, values = theirs
    signs = np.sign((x * ours.coordinates).sum(0))
    return close(values[:4], ours.eigenvalues, 1e-6) and close(x * signs, ours.coordinates, 0.01)


RIVALS = {
    "sample_graph": Rival("igraph", sample_graph, same_densities),
    "filter_signal": Rival(
        "SciPy", filter_signal, lambda theirs, ours: close(theirs, ours.signal, 1e-10)
    ),
    "graph_entropy": Rival(
        "NumPy, no check for repeated edges",
        graph_entropy,
        lambda theirs, ours: close(theirs, ours.value, 1e-9),
    ),
    "embed_graph": Rival("SciPy", lambda fields: commute_times(fields["graph"]), same_embedding),
}
