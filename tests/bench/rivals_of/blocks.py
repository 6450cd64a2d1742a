"""Block models, and what is built on them."""

import block_baseline
import goodness_baseline
import igraph
import numpy as np
from sklearn.metrics import homogeneity_score

from .common import Rival, adjacency, close, dense, size_of

DRAWS = 1000
RESOLUTION = 100
# The edges of edge, two_star, triangle, path, star, cycle, paw, diamond and clique.
MOTIFS = [
    "ab",
    "ab,ac",
    "ab,bc,ac",
    "ab,bc,cd",
    "ab,ac,ad",
    "ab,bc,cd,ad",
    "ab,bc,ac,ad",
    "ab,bc,cd,ad,ac",
    "ab,ac,ad,bc,bd,cd",
]


def fit(fields):
    return block_baseline.fit(fields["graph"]["edges"], size_of(fields["graph"]))


def same_blocks(theirs, ours):
    """Without splits and merges it may stop at coarser blocks, of which ours are then parts."""
    labels, bounds = theirs
    nested = max(homogeneity_score(*pair) for pair in both_ways(labels, ours.assignments))
    return (
        close(bounds[0], ours.log_evidence[0], rtol=1e-6)
        and close(bounds.max(), ours.log_evidence.max(), rtol=0.01)
        and bool(nested > 0.8)
    )


def both_ways(first, second):
    return (first, second), (second, first)


def posterior(fields):
    """Of the best fit alone: the Dirichlet's counts, and the Betas' edges and gaps, by degree."""
    labels = np.unique(fit(fields)[0], return_inverse=True)[1]
    sizes = np.bincount(labels)
    k, half = len(sizes), 1 - np.eye(len(sizes)) / 2
    edges = np.bincount(labels[fields["graph"]["edges"]] @ [k, 1], minlength=k * k).reshape(k, k)
    edges = edges + edges.T
    gaps = np.outer(sizes, sizes) - np.diag(sizes) - edges
    order = np.argsort(edges.sum(1) / sizes)
    return 1 + sizes[order], *((1 + half * own)[np.ix_(order, order)] for own in (edges, gaps))


def estimate_graphon(fields):
    counts, edges, gaps = posterior(fields)
    rng, draws = np.random.default_rng(0), np.arange(DRAWS)
    tables = rng.beta(edges, gaps, (DRAWS, *edges.shape)).astype(np.float32)
    ends = rng.dirichlet(counts, DRAWS).cumsum(1)[:, :-1]
    blocks = ((np.arange(RESOLUTION)[:, None, None] + 0.5) / RESOLUTION > ends).sum(2)
    # Most cells are in one block in every draw, and so share their values.
    kinds = {row.tobytes(): row for row in blocks}
    places = [list(kinds).index(row.tobytes()) for row in blocks]
    blocks = np.array(list(kinds.values()))
    values = tables[draws, np.minimum(blocks[:, None], blocks), np.maximum(blocks[:, None], blocks)]
    values.sort()
    surfaces = values.mean(2), values[..., DRAWS // 40], values[..., -DRAWS // 40]
    return [surface[np.ix_(places, places)] for surface in surfaces]


def same_graphon(theirs, ours):
    """By the leading eigenvalues, since blocks of like degree may come in any order."""
    first, second = (np.linalg.eigvalsh(own)[-4:] for own in (theirs[0], ours.graphon))
    return close(theirs[0].mean(), ours.graphon.mean(), rtol=0.02) and close(
        first, second, rtol=0.2
    )


def motif_frequencies(fields):
    edges, n = fields["graph"]["edges"], size_of(fields["graph"])
    a = adjacency(edges, n)
    d, walks = np.diff(a.indptr).astype(float), a @ a
    shared = walks * a
    triangles = shared.sum() / 6
    observed = [
        len(edges),
        d @ (d - 1) / 2,
        triangles,
        (d - 1) @ (a @ (d - 1)) / 2 - 3 * triangles,
        d @ ((d - 1) * (d - 2)) / 6,
        (walks.data @ (walks.data - 1) - d @ (d - 1)) / 8,
        shared.sum(1) @ (d - 2) / 2,
        shared.data @ (shared.data - 1) / 4,
        len(igraph.Graph(np.transpose((shared > 1).nonzero()).tolist()).simplify().cliques(4, 4)),
    ]
    counts, present, gaps = posterior(fields)
    shares, table, expected = counts / counts.sum(), present / (present + gaps), []
    for motif in MOTIFS:
        nodes, pairs = sorted(set(motif) - {","}), motif.split(",")
        factors = [shares] * len(nodes) + [table] * len(pairs)
        expected.append(np.einsum(",".join(nodes + pairs) + "->", *factors))
    return np.array(observed), np.array(expected)


def same_motifs(theirs, ours):
    """Expectations for four nodes turn on the smallest blocks, where the fits differ."""
    observed, expected = theirs
    return close(observed, ours.observed_counts) and close(
        expected[:3], ours.expected[:3], rtol=0.3
    )


def goodness_of_fit(fields):
    columns = fields["node_covariates"]
    x, pairs = abs(columns[:, None] - columns), ~np.eye(len(columns), dtype=bool)
    x = (x - x[pairs].mean(0)) / x[pairs].std(0) * pairs[..., None]
    return goodness_baseline.log10_null(dense(fields["graph"], len(x), np.float32), x)


RIVALS = {
    "fit_block_model": Rival("SciPy, no splits or merges", fit, same_blocks),
    "estimate_graphon": Rival("SciPy, best fit only", estimate_graphon, same_graphon),
    "motif_frequencies": Rival("SciPy and igraph, best fit only", motif_frequencies, same_motifs),
    "goodness_of_fit": Rival(
        "NumPy, no intervals or graphon",
        goodness_of_fit,
        lambda theirs, ours: close(theirs, ours.log10_probability_null, 1, 0.1),
    ),
}
