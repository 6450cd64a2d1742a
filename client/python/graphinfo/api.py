"""The methods and their results. Generated from the protos by ./dev api; do not edit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from numpy.typing import NDArray

from .models import Model
from .results import Fields, Result

# An array, a list, a pandas or scipy.sparse table, or a Sample to draw.
type ArrayInput = Any
# A NetworkX graph, an adjacency matrix, an edge list, a Graph, or a GraphSample to draw.
type GraphInput = Any
# A list of those, a dict of them by name, or a table of edges with a column "graph".
type GraphsInput = Any


class Mixture(TypedDict, total=False):
    """Copies of one distribution, each scaled about its location and then shifted. A list of
    one value stands for that value in each part."""

    shares: float | Sequence[float] | NDArray[Any]
    """The weight of each part; equal if not given. """
    shifts: float | Sequence[float] | NDArray[Any]
    """How far each part moves along the first column. With shares, this may instead be a whole
    row for each part. """
    scales: float | Sequence[float] | NDArray[Any]
    """The factor of each part's spread; 1 if not given. """


class Distribution(TypedDict, total=False):
    """A row is location + scale * (a draw from the family). A list of one value stands for that
    value in each column."""

    family: Literal["gaussian", "uniform", "student_t", "dirichlet"]
    """Which family. Default: gaussian. """
    dimensions: int
    """The number of columns; if not given, the fewest that the rest implies. """
    location: float | Sequence[float] | NDArray[Any]
    """Added to each column; 0 if not given. """
    scale: float | Sequence[float] | NDArray[Any]
    """The factor of each column; 1 if not given. """
    correlation: float
    """Between each two columns of gaussian and student_t; 0 if not given. """
    covariance: float | Sequence[float] | NDArray[Any]
    """In place of correlation, the whole matrix, row by row. """
    degrees: float
    """The degrees of freedom of student_t; 3 if not given. """
    concentration: float | Sequence[float] | NDArray[Any]
    """The parameter of each column of dirichlet; 1 if not given. """
    mixture: Mixture
    """Optional: makes this a mixture. """


class Sample(TypedDict, total=False):
    """Random rows. Each field of a request gets a sample of its own, but one that chooses
    columns or parts chooses them from the sample of the field x. So with the same distribution,
    x and y can be columns of one joint sample."""

    distribution: Distribution
    """What to draw from. """
    n: int
    """The number of rows. """
    columns: int | Sequence[int] | NDArray[Any]
    """The columns to keep, counting from 0; all if not given. """
    parts: bool
    """In place of the rows, the part of the mixture that each came from. """


class BlockModel(TypedDict, total=False):
    """Each node is in one block."""

    shares: ArrayInput
    """The chance of each block, summing to 1; equal if not given. """
    probabilities: ArrayInput
    """Of an edge between each two blocks: a symmetric table. """


class Graphon(TypedDict, total=False):
    """Each node has a uniform position from 0 to 1."""

    name: Literal["constant", "product", "mean", "distance", "logistic", "sine"]
    """A formula. """
    values: ArrayInput
    """Or a symmetric table of its values on equal cells, up to 4,096 a side. """


class LatentModel(TypedDict, total=False):
    """Each node has a position from a distribution."""

    distribution: Distribution
    """That of the positions. """
    kernel: Literal["gaussian", "ball", "block"]
    """Which kernel; gaussian if not given. """
    width: float
    """Of the gaussian and ball kernels; 1 if not given. """
    probabilities: ArrayInput
    """Of the block kernel: a symmetric table, with a row for each part. """


class GraphModel(TypedDict, total=False):
    """A law of undirected graphs. Nodes are drawn independently, and each pair is joined with
    probability alpha W. Give one of the first three, for W."""

    block_model: BlockModel
    """A stochastic block model. """
    graphon: Graphon
    """A graphon. """
    latent: LatentModel
    """A latent-position model. """
    regime: Literal["dense", "relatively_sparse", "sparse"]
    """How alpha depends on n. Default: dense. """
    scale: float
    """The factor in alpha. Default: 1. """
    decay: float
    """In place of a regime: alpha is scale n^-decay. """
    signal: Literal["constant", "position", "norm", "block"]
    """If not given, position for a latent model, and otherwise constant. """


class GraphSample(TypedDict, total=False):
    """A random graph."""

    model: GraphModel
    """What to draw from. """
    n: int
    """The number of nodes. """


class Graph(TypedDict, total=False):
    """Nodes and the edges between them. A loop adds its weight to its node's degree once, and
    an edge of weight 0 is no edge."""

    edges: ArrayInput
    """The ids of the two ends of each edge, as numbers or text: [edges, 2]. """
    weights: ArrayInput
    """Optional: the weight of each edge. """
    nodes: ArrayInput
    """Optional: the id of every node, with those that have no edges. Nodes are in this order;
    without it, in ascending order of id. """
    directed: bool
    """Whether an edge leads only from its first node to its second. If not given, only where
    the file or the matrix says so. """
    sum_repeats: bool
    """Add up the weights of a repeated edge. Otherwise it counts once, and its weights must
    agree. """
    matrix: bool
    """The edges are the entries of an adjacency matrix, so they are directed unless it is
    symmetric or triangular. """
    sample: GraphSample
    """In place of edges: drawn on the server, from the request's seed. """
    name: str
    """Optional, in a list of graphs: what the row_names of its tables call this one. """
    node_labels: ArrayInput
    """Optional, for graph classifiers: the kind of each node, such as its element, in the order
    of the nodes. """
    edge_labels: ArrayInput
    """Optional, for them too: the kind of each edge, such as its bond. """


class Filter(TypedDict, total=False):
    """A polynomial in a graph operator."""

    coefficients: float | Sequence[float] | NDArray[Any]
    """From degree 0 up, so 0,1 applies the operator once. Default: 1. """
    operator: Literal[
        "normalized_laplacian",
        "laplacian",
        "adjacency",
        "normalized_adjacency",
        "gcn",
        "random_walk",
    ]
    """Which operator. Default: normalized_laplacian. """
    kind: Literal["polynomial", "chebyshev"]
    """Which polynomials. Default: polynomial. """
    max_eigenvalue: float
    """For chebyshev. If not given, the largest modulus of an eigenvalue; or, in a directed
    graph, a bound on it. """


class Network(TypedDict, total=False):
    """Layers Z <- activation(sum over m of S^m Z B_m + b), and then a linear one."""

    kind: Literal["spectral", "structural"]
    """Which kind. Default: spectral. """
    layers: int
    """How many layers. Default: 2. """
    width: int
    """The outputs of each. Default: 16. """
    order: int
    """The highest power m. Default: 1. """
    activation: Literal["identity", "tanh", "relu"]
    """Of each layer. Default: relu. """
    outputs: int
    """Those of the linear layer. Default: 1. """
    hops: int
    """For structural: 1 or 2; 2 if not given. """
    head_layers: int
    """For structural: the layers after the average; 1 if not given. """
    weights: ArrayInput
    """Layer after layer: B_0 to B_order, each inputs by outputs, and then b. Random if not
    given. """


class PairValues(TypedDict, total=False):
    """Numbers for every pair of nodes."""

    values: ArrayInput
    """A row for each pair; or, without pairs, [n, n] or [n, n, columns] in the order of the
    nodes. """
    pairs: ArrayInput
    """The ids of the two nodes of each row: [rows, 2]. """


class SparseTable(TypedDict, total=False):
    """A table in compressed sparse rows. Our clients make one of a SciPy matrix or a Matrix
    Market file."""

    counts: ArrayInput
    """The entries in each row. Its row_names are those of the table. """
    columns: ArrayInput
    """The column of each entry, from 0, ascending within a row. """
    values: ArrayInput
    """The value of each entry. """
    width: int
    """The number of columns. """


class TrainedModel(TypedDict, total=False):
    """All that Predict needs. Keep it whole: every later release reads it."""

    format: int
    """The version of this message, which is 1. """
    task: Literal["nodes", "graphs", "links"]
    """What it is for. """
    target: Literal["class", "labels", "number"]
    """What it predicts. """
    classes: str | Sequence[str] | NDArray[Any]
    """Their names. """
    architecture: Literal[
        "gcn", "sgc", "chebnet", "gln", "agnn", "tagcn", "structural", "gae", "vgae"
    ]
    """As in training. """
    layers: int
    """As in training. """
    hidden: int
    """As in training. """
    order: int
    """As in training. """
    links: Literal["none", "residual", "dense"]
    """As in training. """
    dimensions: int
    """As in training. """
    radius: int
    """As in training. """
    pooling: Literal["sum", "mean", "coarsen"]
    """As in training. """
    seed: int
    """As in training. """
    directed: bool
    """Whether each way of the edges has weights of its own. """
    gain: float
    """The factor of a sum over nodes, or of the two-hop counts. """
    target_shift: float
    """A number is this plus target_scale times the output. """
    target_scale: float
    """See target_shift. """
    feature_names: str | Sequence[str] | NDArray[Any]
    """Those of the columns, if they had any. """
    feature_shifts: ArrayInput
    """A feature is used less this. """
    feature_scales: ArrayInput
    """And then times this. """
    row_norm: int
    """If 1 or 2, the unshifted part of each row is then divided by that norm. """
    vocabulary: ArrayInput
    """Hashes of the colours, or of the ids of nodes without features. """
    weights: ArrayInput
    """Layer by layer, each row by row. """
    opposed_dimensions: int
    """The last so many terms of the product of two embeddings are subtracted. """
    strength_shift: float
    """A graph model reads the log of each node's mean edge weight, less this. """
    strength_scale: float
    """And then times this; 0 if the weights did not vary in training. """


@dataclass(frozen=True)
class Warning:
    """Something to know before relying on a result."""

    code: str
    """A stable name, for programs. """
    message: str
    """A sentence, for people. """


@dataclass(frozen=True)
class Provenance:
    """How a result was made."""

    version: str
    """The version of graphinfo. """
    options: dict[str, str]
    """The value used for each option, by field name. """
    seed: int
    """The seed of every random choice. """
    compute_seconds: float
    """Time spent computing, without queueing or transfer. """


@dataclass(frozen=True)
class Interval:
    """A 95% interval for sampling error. It does not cover an estimator's bias."""

    lower: float
    """The lower end. """
    upper: float
    """The upper end. """


@dataclass(frozen=True)
class FriedmanRafsky:
    """The classical test, on the minimum spanning tree of both samples."""

    cross_edges: int
    """Edges that join the samples. The number of runs is one more. """
    mean: float
    """The exact mean of cross_edges under random labelling. """
    variance: float
    """Its exact variance. """
    z: float
    """Its standard score: negative where the samples differ. """
    p_value: float
    """The chance of so few cross edges. """
    cross_length: float
    """The sum of the cross edges' lengths, each raised to gamma, in the units of the input. """


@dataclass(frozen=True)
class ChenFriedman:
    """The generalised edge-count test, on the k-MST of both samples."""

    within_x: int
    """Edges within x. """
    within_y: int
    """Edges within y. """
    statistic: float
    """Under random labelling, close to chi-square with 2 degrees of freedom. """
    p_value: float
    """The chance of so large a statistic. """


@dataclass(frozen=True)
class Path:
    """The best way from a source to a target."""

    source: int
    """Its position among the sources; -1 if several were tried and none arrives. """
    target: int
    """Its position among the targets. """
    length: float
    """The distance or the travel time; infinite if there is no way. """
    points: NDArray[Any]
    """Its points, from source to target; none if there is no way. """
    rows: NDArray[Any] | None
    """In a graph, the row of x of each point; -1 for an end that is no row. """


@dataclass(frozen=True)
class History:
    """What happened in each epoch."""

    training_loss: NDArray[Any]
    """With dropout, and without weight decay. """
    validation_loss: NDArray[Any]
    """After the epoch. """
    validation_score: NDArray[Any]
    """Accuracy; or micro F1 for many labels, R^2 for numbers, and AUC for links. """


@dataclass(repr=False, eq=False)
class NeighborGraphResult(Result):
    """The result of Client.neighbor_graph."""

    neighbors: NDArray[Any]
    """For each point, the rows of x that are its k neighbours, counting from 0: nearest first,
    the lower row first in a tie, and itself left out. """
    distances: NDArray[Any]
    """The distance to each of those neighbours. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class SpanningTreeResult(Result):
    """The result of Client.spanning_tree."""

    edges: NDArray[Any]
    """The two rows that each edge joins, counting from 0, the lower first. Edges come tree by
    tree, shortest first. """
    lengths: NDArray[Any]
    """The Euclidean length of each edge. """
    total_length: float
    """The sum of the lengths, each raised to gamma. """
    tree_sizes: list[int]
    """Edges in each tree: n - 1, or fewer once the unused edges no longer connect the points.
    """
    cross_edges: int | None
    """With labels, how many edges join different classes. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class EntropyResult(Result):
    """The result of Client.entropy."""

    value: float
    """The differential entropy, in nats. Data without a density gives -infinity and a warning
    with the cause. """
    interval: Interval | None
    """The sampling error of value. """
    reference: str | None
    """The maps that "auto" applied, and the model on which it measured its bias. """
    bias_correction: float | None
    """What "auto" added to take that bias off. """
    misfit: float | None
    """A sign of remaining bias: how far value is below the model's own entropy. Near 0 the
    model fits. If it is large and there are more than about 5 columns, value is probably still
    too high. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class DivergenceResult(Result):
    """The result of Client.divergence."""

    value: float
    """The divergence, within its possible range. Infinite, with a warning, where x lies on a
    set that y avoids. """
    interval: Interval | None
    """The sampling error of value. """
    raw_value: float
    """The estimate before clipping to that range; use this one in averages. """
    cross_edges: float | None
    """For henze_penrose, edges of the spanning tree that join the samples, averaged over ties.
    """
    reference: str | None
    """For kl and renyi, the map that "auto" applied and the models on which it measured its
    bias. """
    bias_correction: float | None
    """What it added to take that bias off. """
    drift: float | None
    """A sign of remaining bias: how far the graph's estimate moved from the interval's
    subsamples to all the rows. Near 0 it has settled. Otherwise it is still on its way, and
    value leans on the fitted model, if any. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class MutualInformationResult(Result):
    """The result of Client.mutual_information."""

    value: float
    """The information in nats, within its possible range. Infinite, with a warning, where a
    continuous column is a function of the other variable. """
    interval: Interval | None
    """The sampling error of value. """
    p_value: float | None
    """The chance of so much in the graph's estimate under independence. """
    raw_value: float
    """The estimate before clipping to that range; use this one in averages. """
    reference: str | None
    """The model that "auto" fitted, if it saw more than the neighbours. """
    bias_correction: float | None
    """What "auto" added to the neighbours' estimate. """
    drift: float | None
    """A sign of remaining bias: how far the graph's estimate moved from the interval's
    subsamples to all the rows. Near 0 it has settled. Otherwise it is still on its way, and
    value leans on the fitted model, if any. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class RankFeaturesResult(Result):
    """The result of Client.rank_features."""

    values: NDArray[Any]
    """The mutual information of each column with y or labels, in nats. """
    ranking: NDArray[Any]
    """The columns, counting from 0, most telling first. """
    ranked_names: list[str]
    """Their names in that order, if x has column names. """
    intervals: NDArray[Any]
    """The lower and upper end of each value's interval. """
    p_values: NDArray[Any]
    """Each column's p-value, with no allowance for how many columns there are. """
    raw_values: NDArray[Any]
    """The values before clipping. """
    drifts: NDArray[Any]
    """A sign of the remaining bias of each, as in MutualInformationResponse. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class TwoSampleTestResult(Result):
    """The result of Client.two_sample_test."""

    p_value: float
    """Small where the distributions differ, in place or in scale: the p-value of the
    Chen-Friedman test, unless a warning says that the rows are paired. """
    friedman_rafsky: FriedmanRafsky
    """The classical test. """
    chen_friedman: ChenFriedman
    """The test behind p_value. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class BayesErrorResult(Result):
    """The result of Client.bayes_error."""

    value: float
    """The error of the best classifier tried, on rows that it was not fitted to. For "mst", the
    middle of the bounds. """
    interval: Interval | None
    """The sampling error of value. """
    lower_bound: float
    """No classifier errs less often. For "mst", only in the limit of many rows. """
    upper_bound: float
    """The best classifier errs at most this often. """
    cross_edges: float
    """Edges of the spanning tree that join different classes, averaged over ties. """
    num_classes: int
    """The number of classes. """
    classifier: str | None
    """The classifier behind value. """
    drift: float | None
    """A sign of remaining bias: how far the upper bound moved from subsamples to all the rows.
    Near 0 it has settled; well below, the bounds are too high. """
    classes: list[str]
    """The labels in the order of the two tables below. Up to 200 classes. """
    class_edges: NDArray[Any]
    """Edges of the spanning tree between each two classes, and within each. """
    pairwise_errors: NDArray[Any]
    """The Bayes error between each two classes on their own; NaN for a pair of under 4 rows.
    """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class FisherInformationResult(Result):
    """The result of Client.fisher_information."""

    matrix: NDArray[Any]
    """The information in one observation: r by r, positive semidefinite. """
    lower: NDArray[Any]
    """The lower end of each entry's 95% interval. """
    upper: NDArray[Any]
    """The upper end. """
    largest_divergence: float
    """The largest Henze-Penrose divergence of a perturbed sample. Below 0.03 the steps drown in
    noise; above 0.3 the information may change within them. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class ShortestPathResult(Result):
    """The result of Client.shortest_path."""

    distance: float | None
    """With one source and one target, the distance between them. """
    scaled_distance: float | None
    """That, times scale. """
    distances: NDArray[Any] | None
    """To each row of x: the least sum of edge lengths raised to gamma. Infinite where there is
    no path. Left out if there are targets. """
    scaled_distances: NDArray[Any] | None
    """Those, times scale. """
    target_distances: NDArray[Any] | None
    """To each target. """
    scaled_target_distances: NDArray[Any] | None
    """Those, times scale. """
    paths: list[Path]
    """From each source to each target, source by source. """
    scale: float | None
    """n^((gamma - 1) / d) / constant. As n grows, a scaled distance tends to the travel time
    that Eikonal gives for the points' density. """
    constant: float | None
    """C(d, gamma) of that limit. It is known for the complete graph, with d up to 5 and gamma
    up to 8. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class EikonalResult(Result):
    """The result of Client.eikonal."""

    time: float | None
    """With one front and one target, the time to it. """
    travel_time: NDArray[Any]
    """At each node. Infinite in obstacles, outside the domain, and where no front comes. """
    nearest_source: NDArray[Any] | None
    """With several sources, the first to reach each node; -1 where none does. """
    target_times: NDArray[Any] | None
    """At each target. """
    paths: list[Path]
    """To each target. """
    unreached_cells: float
    """Open cells that obstacles cut off. """
    origin: list[float]
    """The coordinates of the first node. """
    spacing: list[float]
    """Between nodes, along each axis. """
    density: NDArray[Any] | None
    """With x, the estimate at each node. """
    bandwidth: list[float]
    """With x, the kernel's standard deviation along each axis. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class SamplePointsResult(Result):
    """The result of Client.sample_points."""

    x: NDArray[Any]
    """The rows: those that a `sample` in the field x of another request gets. """
    labels: NDArray[Any]
    """For a mixture, the part that each row came from. """
    entropy: float | None
    """The true Shannon entropy; for dirichlet, of all the columns but the last. """
    mutual_information: float | None
    """Between the first half of the columns, rounded down, and the rest. """
    kl_divergence: float | None
    """Of the first of two Gaussian parts from the second. """
    bayes_error: float | None
    """In telling apart two Gaussian parts of one scale. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class SampleGraphResult(Result):
    """The result of Client.sample_graph."""

    num_edges: int
    """The number of edges. """
    sparsity: float
    """The factor alpha of every probability. """
    graph: Fields
    """With the nodes 0 to n - 1, and each edge once. A `sample` in the field graph of another
    request gets the same. """
    positions: NDArray[Any]
    """The latent position of each node. """
    blocks: NDArray[Any] | None
    """The block of each node, if the model has more than one. """
    signal: NDArray[Any] | None
    """The model's signal at each node, if the request names one. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class FilterSignalResult(Result):
    """The result of Client.filter_signal."""

    nodes: NDArray[Any]
    """The id of each node. """
    signal: NDArray[Any]
    """The filtered signal. """
    spectrum: NDArray[Any] | None
    """The Fourier transform of the signal before filtering: a row for each eigenvalue. """
    eigenvalues: NDArray[Any] | None
    """The operator's, in ascending order. """
    gains: NDArray[Any] | None
    """What the filter multiplies each row of the spectrum by. """
    eigenvectors: NDArray[Any] | None
    """One in each column. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class GcnCapacityResult(Result):
    """The result of Client.gcn_capacity."""

    verdict: Literal[
        "separable_when_deep",
        "separable_only_when_shallow",
        "not_by_this_embedding",
        "too_few_graphs",
    ]
    """Whether and where this GCN tells the two apart. """
    reason: str
    """The figures behind that. """
    delta: float
    """The L1 distance between the degree profiles, which is all that is left of the models past
    mixing. For observed graphs it includes sampling error. """
    cut_distance: float | None
    """An estimate of the cut distance between two models: how much they differ at all, of which
    a deep GCN sees only delta. """
    mixing_depth: int | None
    """From here on a walk is within 1 / n^2 of its long run. Not set if some graphs are
    disconnected or bipartite. """
    deep_depth: int
    """The depth that counts as deep: the mixing depth, or else 64 or more. """
    deep_accuracy: float
    """That of the plug-in test there. """
    deep_trained_accuracy: float
    """That of the trained classifier there. """
    noise_threshold: float
    """delta / 2n. With less noise, the deep plug-in test succeeds as n grows. """
    error_lower_bound: float | None
    """From the mixing depth on, no test errs less: (1 - delta / (2 noise n))^n / 2. Set only
    where the theorem's conditions hold. """
    bound_note: str
    """Where that bound holds, or why it is not stated. """
    depths: NDArray[Any]
    """The depths of the arrays below. """
    accuracy: NDArray[Any]
    """Of the plug-in test, which picks the model whose limit is nearest. With observed graphs
    or weights, the mean of the other graphs is the limit. """
    accuracy_interval: NDArray[Any]
    """Its lower and upper ends. """
    trained_accuracy: NDArray[Any]
    """Of a linear classifier trained on other graphs' embeddings. """
    trained_interval: NDArray[Any]
    """Its lower and upper ends. """
    distance: NDArray[Any]
    """The mean between a graph of each model. """
    limit_distance: NDArray[Any] | None
    """What that tends to as n grows. Not set for observed graphs or weights. """
    sampling_floor: NDArray[Any]
    """The mean distance between two graphs of one model. """
    degree_profiles: NDArray[Any]
    """A row for each model: its degrees over their mean, in ascending order, as means over
    equal shares of the nodes. """
    probabilities1: NDArray[Any] | None
    """With tau, the probabilities of model1. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class DepthProfileResult(Result):
    """The result of Client.depth_profile."""

    recommended_depths: list[int]
    """At most four depths to try. """
    best_depth: int
    """The first to try. """
    architecture: Literal[
        "gcn", "sgc", "chebnet", "gln", "agnn", "tagcn", "structural", "gae", "vgae"
    ]
    """What they are for. """
    reason: str
    """Why those. """
    classes: list[str]
    """The labels that were taken as classes. """
    num_components: int
    """The connected components, isolated nodes included. """
    largest_component: int
    """The nodes of the largest. """
    isolated_nodes: int
    """The nodes that are joined to no other. """
    bipartite_components: int
    """The components with edges and no odd cycle, before loops are added. """
    second_eigenvalue: float
    """The largest modulus among the eigenvalues of S but the first, on the largest component.
    """
    eigenvalue_error: float
    """It may be up to this much higher. """
    spectral_gap: float
    """1 - second_eigenvalue. """
    mixing_time_lower: float | None
    """A walk on the slowest component takes at least this many steps to mix. Not set if it
    never does. """
    mixing_time_upper: float | None
    """And at most this many. It is a ceiling, far beyond the useful depths. """
    depths: NDArray[Any]
    """The depths of the arrays below. """
    validation_accuracy: NDArray[Any] | None
    """With labels, that of a linear probe of H. """
    test_accuracy: NDArray[Any] | None
    """The same on the test nodes of a split, which no choice looks at. """
    distance_to_stationarity: NDArray[Any]
    """How far H is from its limit, as a share of how far X is. """
    dirichlet_quotient: NDArray[Any]
    """tr(H' (I - S) H) / tr(H' H). """
    mad: NDArray[Any]
    """The mean cosine distance between the ends of an edge. Rows of zeros are left out. """
    mad_all_pairs: NDArray[Any]
    """The same between any two nodes. """
    walk_distance: NDArray[Any]
    """In L1, between a walk from the uniform start and its long run. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class GnnLimitResult(Result):
    """The result of Client.gnn_limit."""

    slope: float | None
    """Of log errors against log sizes. Not set for one size, or an error of 0. """
    interval: Interval | None
    """For that slope. """
    predicted_slope: float | None
    """That of (alpha n)^-1/2. Set only where the theorem's conditions hold. """
    pooled_slope: float | None
    """That of pooled_errors. """
    quadrature_error: float
    """Roughly, the error of the limit itself. """
    sizes: NDArray[Any]
    """The sizes of the arrays below. """
    errors: NDArray[Any]
    """The root mean square gap between a node's output and the limit there. """
    pooled_errors: NDArray[Any]
    """The same for the mean output over a graph's nodes. """
    mean_degrees: NDArray[Any]
    """Of the graphs that were drawn. """
    block_accuracy: NDArray[Any] | None
    """With 2 to 64 blocks: the balanced accuracy with which a linear readout of the last hidden
    layer finds them, on graphs that it was not fitted on. """
    pooled_limit: NDArray[Any]
    """The mean output of the limit. """
    positions: NDArray[Any]
    """Of up to 1,024 nodes of one graph of the last size. """
    blocks: NDArray[Any]
    """The block of each. """
    output: NDArray[Any]
    """The network's output at each. """
    limit: NDArray[Any]
    """The limit's. """
    weights: NDArray[Any]
    """The network's weights. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class GnnStabilityResult(Result):
    """The result of Client.gnn_stability."""

    slope: float | None
    """Of the log of a row's largest error against the log of its gradient, over the gradients
    up to 0.5. """
    ratios: NDArray[Any] | None
    """For each column, the most error for each unit of those gradients. """
    deformations: NDArray[Any]
    """The sizes of the arrays below. """
    gradients: NDArray[Any]
    """The largest norm of the displacement's gradient. """
    errors: NDArray[Any]
    """The root mean square change in the continuous network's output at a point, followed as it
    moves. """
    pooled_errors: NDArray[Any]
    """The change in its mean output. """
    weights: NDArray[Any]
    """The network's weights. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class FitBlockModelResult(Result):
    """The result of Client.fit_block_model."""

    num_blocks: int
    """The number with the highest bound. """
    block_counts: NDArray[Any]
    """The numbers of blocks of the next two arrays, from 1. """
    log_evidence: NDArray[Any]
    """The variational lower bound on the log probability of the graph. On a large graph, those
    far below the best are not refined. """
    posterior: NDArray[Any]
    """Under a prior with one half on a single block, and the rest spread evenly. """
    shares: NDArray[Any]
    """The posterior mean share of each block. """
    probabilities: NDArray[Any]
    """That of the probability, or the mean count, of an edge from each block to each; with
    degree_corrected, between nodes of mean degree. """
    nodes: NDArray[Any]
    """The id of each node. """
    assignments: NDArray[Any]
    """Its likeliest block. """
    memberships: NDArray[Any]
    """Its probability of each block. """
    history: NDArray[Any]
    """The chosen fit's bound at its start, and after each sweep. """
    model: Fields | None
    """For an undirected bernoulli fit, the same as a model to sample or compare. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class EstimateGraphonResult(Result):
    """The result of Client.estimate_graphon."""

    num_blocks: int | None
    """The blocks or bins; for bayes, of the best fit. """
    rank: int | None
    """For usvt, the eigenvalues kept. """
    block_counts: NDArray[Any] | None
    """For bayes, the numbers of blocks of the next two arrays. """
    log_evidence: NDArray[Any] | None
    """As FitBlockModel gives it. """
    posterior: NDArray[Any] | None
    """The weight of each in the average. """
    graphon: NDArray[Any]
    """Its mean over each of equal cells of the unit square. """
    lower: NDArray[Any] | None
    """For bayes, the lower end of a 95% credible band at each cell. """
    upper: NDArray[Any] | None
    """The upper end. """
    nodes: NDArray[Any]
    """The id of each node. """
    positions: NDArray[Any]
    """Its place along the axes, from 0 to 1. Within a block it is arbitrary. """
    edge_probabilities: NDArray[Any] | None
    """From each node to each, with 0 on the diagonal. """
    model: Fields | None
    """For an undirected graph, the graphon as a model to sample or compare. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class MotifFrequenciesResult(Result):
    """The result of Client.motif_frequencies."""

    motifs: NDArray[Any]
    """The motifs of the arrays below. """
    expected: NDArray[Any]
    """The expected frequency. """
    observed: NDArray[Any] | None
    """That in the graph; NaN for a motif that has no name. """
    expected_counts: NDArray[Any] | None
    """The expected number of subgraphs like the motif, if n is known. """
    observed_counts: NDArray[Any] | None
    """The number in the graph. """
    standard_errors: NDArray[Any] | None
    """Of `expected`, where any had to be simulated. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class GoodnessOfFitResult(Result):
    """The result of Client.goodness_of_fit."""

    probability_null: float
    """P(H0 | Y): that the logistic regression alone explains the graph. On a small graph a high
    value is weak evidence. """
    log10_probability_null: float
    """Its logarithm, which does not underflow. """
    num_blocks: int
    """The residual's likeliest number of blocks; 1 is H0. """
    intercept: float
    """The mean over pairs of the log odds where every covariate is 0. """
    interval: Interval | None
    """For the intercept. """
    covariates: NDArray[Any]
    """The names of the rows of the next arrays. """
    coefficients: NDArray[Any]
    """The change in log odds for one of a covariate's own units. """
    standard_errors: NDArray[Any]
    """From the curvature of the likelihood, and the spread between fits. """
    intervals: NDArray[Any]
    """The ends of a 95% interval for each. """
    block_counts: NDArray[Any]
    """The numbers of blocks of the next two arrays, from 1. """
    log_evidence: NDArray[Any]
    """The variational lower bound on the log probability of the graph. Those far below the best
    are not refined. """
    posterior: NDArray[Any]
    """The probability of each. """
    residual_graphon: NDArray[Any]
    """The probability of an edge at mean covariates, or without standardize at 0. Flat under
    H0. """
    nodes: NDArray[Any]
    """The id of each node that was kept. """
    assignments: NDArray[Any]
    """Its block in the likeliest residual. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class GraphDistanceResult(Result):
    """The result of Client.graph_distance."""

    value: float
    """The distance. """
    exactness: Literal["exact", "lower_bound", "upper_bound", "estimate"]
    """How that stands to the true one. """
    lower_bound: float
    """The true one is at least this. From quadrature, the bounds hold 95% of the time. """
    upper_bound: float
    """And at most this. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class GraphEntropyResult(Result):
    """The result of Client.graph_entropy."""

    value: float
    """The entropy, in nats. """
    num_nodes: int
    """The nodes, with those that have no edges. """
    num_edges: int
    """The edges, once repeats are merged. """
    directed: bool
    """Whether the graph was taken as directed. """
    interval: Interval | None
    """From quadrature: holds the exact value 95% of the time. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class EmbedGraphResult(Result):
    """The result of Client.embed_graph."""

    eigenvalues: NDArray[Any]
    """Of each axis. """
    eigenvalue_gap: float | None
    """From the last to the next. Near 0, the last axis is arbitrary. """
    nodes: NDArray[Any]
    """The id of each node. """
    coordinates: NDArray[Any]
    """Its point. Every component is centred on the origin. """
    graph: Fields
    """From the inverse. Its nodes are the rows, from 0, and the largest weight of each
    component is 1. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class GraphMutualInformationResult(Result):
    """The result of Client.graph_mutual_information."""

    measure: str
    """What value is: "mutual_information" with ids, and otherwise "similarity". """
    value: float
    """Information in nats; or a similarity from 0 to 1, the mean of information over
    self_information and scaled_edge_information. Aligning makes information out of nothing, so
    a similarity is no evidence of dependence. """
    p_value: float | None
    """With ids: of independence, from the information and the edges in common. """
    information: float | None
    """When aligned: between the paired points, in nats. """
    self_information: float
    """With ids, that of other with itself; when aligned, the geometric mean for the two graphs.
    It grows with the nodes. """
    conditional_entropy: float | None
    """With ids: of other given graph, which is self_information less value. """
    edge_information: float
    """Between having an edge in one graph and in the other, in nats for each two paired nodes.
    """
    scaled_edge_information: float
    """The same over the geometric mean of its two entropies. """
    residual: float | None
    """When aligned: the root mean square distance between paired points. The first four axes
    have radius 1. """
    nodes: NDArray[Any]
    """The id of each node of graph that was paired: with ids, at most 5,000. """
    other_nodes: NDArray[Any]
    """The id of its partner. """
    coordinates: NDArray[Any]
    """The points of nodes, as aligned. """
    other_coordinates: NDArray[Any]
    """The points of other_nodes. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class CompareGraphsResult(Result):
    """The result of Client.compare_graphs."""

    retrieval_auc: float | None
    """With labels: the mean of recall, which is about a half by chance. """
    nearest_accuracy: float | None
    """With labels: how often the nearest other graph is of the same class. """
    is_distance: bool
    """Whether the matrix is smaller for graphs that are more alike. """
    recall: NDArray[Any]
    """With labels: the mean share of a graph's class that is among its nearest 1, 2 and so on.
    Tied graphs share their ranks. """
    names: NDArray[Any]
    """The name of each graph, or its place from 0. """
    matrix: NDArray[Any]
    """A row and a column for each. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class TrainNodeClassifierResult(Result):
    """The result of Client.train_node_classifier."""

    test_accuracy: float | None
    """The share of the test nodes that are right; also their micro F1. """
    test_macro_f1: float | None
    """The mean F1 of the classes. """
    validation_accuracy: float | None
    """Choose settings by this, and not by the test. """
    test_r2: float | None
    """Of regression: the share of the variance explained. """
    test_rmse: float | None
    """Of regression, in the unit of the labels. """
    validation_r2: float | None
    """Of regression. """
    best_epoch: int
    """The one that the model is from, counting from 1. """
    classes: list[str]
    """Their names. """
    nodes: NDArray[Any]
    """The id of each node, labelled or not. """
    predictions: NDArray[Any]
    """Its class or number. """
    probabilities: NDArray[Any]
    """A column for each class. """
    split: NDArray[Any]
    """What it was used for. """
    attention: Fields
    """Of agnn's last layer: a weight is the share that its source takes of its target. """
    history: History
    """The learning curves. """
    model: Model
    """For Predict. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class TrainGraphClassifierResult(Result):
    """The result of Client.train_graph_classifier."""

    test_accuracy: float | None
    """The share of the test graphs with every label right. """
    test_micro_f1: float | None
    """Over all the decisions on a graph and a class. """
    test_micro_precision: float | None
    """Likewise. """
    test_micro_recall: float | None
    """Likewise. """
    test_macro_f1: float | None
    """The mean F1 of the classes that occur or are predicted. """
    validation_accuracy: float | None
    """Choose settings by this, and not by the test. """
    validation_micro_f1: float | None
    """Or by this. """
    best_epoch: int
    """The one that the model is from, counting from 1. """
    classes: list[str]
    """Their names. """
    names: NDArray[Any]
    """The name of each graph, or its place from 0. """
    predictions: NDArray[Any]
    """Its class, or a 0 or 1 for each. """
    probabilities: NDArray[Any]
    """A column for each class. """
    split: NDArray[Any]
    """What it was used for. """
    history: History
    """The learning curves. """
    model: Model
    """For Predict. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class TrainLinkPredictorResult(Result):
    """The result of Client.train_link_predictor."""

    test_auc: float | None
    """The chance that a held-out edge scores above a pair without one. """
    test_average_precision: float | None
    """Over the same pairs. """
    validation_auc: float | None
    """Choose settings by this, and not by the test. """
    best_epoch: int
    """The one that the model is from, counting from 1. """
    test_pairs: NDArray[Any]
    """Two rows of the embedding for each test edge, and then for as many other pairs. """
    nodes: NDArray[Any]
    """The id of each node. """
    embedding: NDArray[Any]
    """Its row, from the training edges alone. See model.opposed_dimensions. """
    history: History
    """The learning curves. """
    model: Model
    """For Predict. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class PredictResult(Result):
    """The result of Client.predict."""

    classes: list[str]
    """Their names. """
    nodes: NDArray[Any]
    """The id of each node. """
    names: NDArray[Any]
    """Or the name of each graph. """
    pairs: NDArray[Any]
    """Or the ids of each pair. """
    predictions: NDArray[Any]
    """As in training. For a pair, a score from 0 to 1, which is its chance only if half of such
    pairs are links. """
    probabilities: NDArray[Any]
    """A column for each class. """
    attention: Fields
    """Of agnn's last layer: a weight is the share that its source takes of its target. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


@dataclass(repr=False, eq=False)
class InferTopologyResult(Result):
    """The result of Client.infer_topology."""

    num_edges: int
    """In adjacency. """
    residual: float
    """The share of the weights, in norm, that the eigenvectors cannot give. """
    eigenvalue_gap: float
    """The least between two of the covariance, over the largest. Near 0, their eigenvectors say
    little. """
    adjacency: NDArray[Any]
    """The weights that reach the threshold. The scale is unknown, so the largest is 1. """
    weights: NDArray[Any]
    """All of them. """
    baseline: NDArray[Any]
    """For comparison: the covariances' moduli that reach the threshold, or 0.3. """
    warnings: list[Warning]
    """What to know before relying on the result. """
    provenance: Provenance
    """How the result was made. """


class Methods:
    def _call(self, method: str, fields: Mapping[str, Any]) -> Any:
        raise NotImplementedError

    def neighbor_graph(
        self,
        x: ArrayInput,
        *,
        k: int | None = None,
        norm: Literal["euclidean", "max"] | None = None,
        queries: ArrayInput | None = None,
        seed: int | None = None,
    ) -> NeighborGraphResult:
        """Finds the exact nearest neighbours of each point.

        Args:
            x: The points, one a row.
            k: Neighbours of each point. Default: 5.
            norm: How distance is measured. Default: euclidean.
                "euclidean": The root of the sum of squared differences.
                "max": The largest difference in any column.
            queries: Optional: points whose neighbours in x are wanted, in place of x's own.
            seed: The seed of any `sample` input.
        """
        result: NeighborGraphResult = self._call("NeighborGraph", locals())
        return result

    def spanning_tree(
        self,
        x: ArrayInput,
        *,
        gamma: float | None = None,
        trees: int | None = None,
        labels: ArrayInput | None = None,
        seed: int | None = None,
    ) -> SpanningTreeResult:
        """Finds the exact Euclidean minimum spanning tree.

        Args:
            x: The points, one a row.
            gamma: The power of the edge lengths in total_length. Default: 1.
            trees: The k of a k-MST: each further tree avoids the edges of those before it.
                Default: 1.
            labels: Optional: the class of each row, for cross_edges.
            seed: The seed of any `sample` input.
        """
        result: SpanningTreeResult = self._call("SpanningTree", locals())
        return result

    def entropy(
        self,
        x: ArrayInput,
        *,
        kind: Literal["shannon", "renyi", "tsallis"] | None = None,
        alpha: float | None = None,
        estimator: Literal["auto", "knn", "knn_graph", "mst"] | None = None,
        k: int | None = None,
        norm: Literal["euclidean", "max"] | None = None,
        given: ArrayInput | None = None,
        interval: bool | None = None,
        seed: int | None = None,
    ) -> EntropyResult:
        """Estimates the entropy of the distribution behind a sample.

        Args:
            x: The sample, one observation a row.
            kind: Which entropy. Default: shannon.
                "shannon": The mean of -log density.
                "renyi": log(I) / (1 - alpha).
                "tsallis": (I - 1) / (1 - alpha).
            alpha: The order of a Renyi or Tsallis entropy; 0.5 if not given.
            estimator: How it is estimated. Default: auto.
                "auto": Allows for units, rounding and copied rows, and takes off the bias that
                    it measures on a model of the data.
                "knn": The textbook estimate from the k-th neighbour; alpha < k + 1.
                "knn_graph": The textbook estimate from the kNN graph's length; alpha < 2.
                "mst": The textbook estimate from the spanning tree's length; alpha <= 1.
            k: Neighbours of each point. Default: 5.
            norm: How distance to a neighbour is measured. Default: euclidean.
                "euclidean": The root of the sum of squared differences.
                "max": The largest difference in any column.
            given: Optional: other columns of the same observations. The result is then the
                Shannon entropy of x that is left once they are known.
            interval: Also find the interval. Default: true.
            seed: The seed of every random choice.
        """
        result: EntropyResult = self._call("Entropy", locals())
        return result

    def divergence(
        self,
        x: ArrayInput,
        y: ArrayInput | None = None,
        labels: ArrayInput | None = None,
        *,
        kind: Literal["henze_penrose", "kl", "renyi"] | None = None,
        estimator: Literal["auto", "mst", "knn"] | None = None,
        alpha: float | None = None,
        k: int | None = None,
        interval: bool | None = None,
        seed: int | None = None,
    ) -> DivergenceResult:
        """Estimates how far apart the distributions behind two samples are.

        Args:
            x: The first sample, one observation a row.
            y: The second sample, with the same columns.
            labels: In place of y: which of two groups each row of x is in. The first in sorted
                order is the first sample.
            kind: Which divergence. Default: henze_penrose.
                "henze_penrose": 1 - integral of f g / (p f + q g): from 0 (same) to 1 (no
                    overlap).
                "kl": Kullback and Leibler's: the mean over x of log(f / g).
                "renyi": log(integral of f^alpha g^(1 - alpha)) / (alpha - 1).
            estimator: How it is estimated. Default: auto.
                "auto": Allows for units, rounding and copied rows, and takes off bias with a
                    fitted model.
                "mst": The textbook henze_penrose, from the spanning tree of the data as given.
                "knn": The textbook kl or renyi, from k-th neighbours in the data as given.
            alpha: The order of a Renyi divergence, below k + 1; 0.5 if not given.
            k: Neighbours of each point, for kl and renyi; 5 if not given.
            interval: Also find the interval. Default: true.
            seed: The seed of every random choice.
        """
        result: DivergenceResult = self._call("Divergence", locals())
        return result

    def mutual_information(
        self,
        x: ArrayInput,
        y: ArrayInput | None = None,
        labels: ArrayInput | None = None,
        given: ArrayInput | None = None,
        *,
        estimator: Literal["auto", "ksg", "geometric", "copula_renyi"] | None = None,
        k: int | None = None,
        alpha: float | None = None,
        permutations: int | None = None,
        time_series: bool | None = None,
        window: int | None = None,
        drop_copies: bool | None = None,
        interval: bool | None = None,
        seed: int | None = None,
    ) -> MutualInformationResult:
        """Estimates how much one variable tells of another.

        Args:
            x: One variable, an observation a row.
            y: What to measure x against: other columns of the same observations.
            labels: In place of y, the class of each row, as numbers or text.
            given: Optional: further columns. The result is then what is shared once they are
                known.
            estimator: How it is estimated. Default: auto.
                "auto": Allows for units, rounding, discrete values and copied rows, and adds
                    what a fitted model sees beyond the neighbours.
                "ksg": The textbook estimate from max-norm neighbours, on the data as given.
                "geometric": The Henze-Penrose divergence from independence: 0 to 1, not nats.
                "copula_renyi": Renyi information of order alpha, from the kNN graph of the
                    ranks.
            k: Neighbours of each point. Default: 5.
            alpha: The order of "copula_renyi", below 2; 0.5 if not given.
            permutations: Shuffles behind a p-value for independence, such as 999; 0 for none.
                Default: 0.
            time_series: The rows are in order of time. Rows close in time then ignore each
                other, and are shuffled in blocks. If not given, auto finds out where it
                matters.
            window: How many rows apart is close in time; implies time_series. If not given, the
                lag at which the series has forgotten itself.
            drop_copies: Count copies and close replicates once, in otherwise continuous data.
                Default: true.
            interval: Also find the interval. Default: true.
            seed: The seed of every random choice.
        """
        result: MutualInformationResult = self._call("MutualInformation", locals())
        return result

    def rank_features(
        self,
        x: ArrayInput,
        y: ArrayInput | None = None,
        labels: ArrayInput | None = None,
        given: ArrayInput | None = None,
        *,
        estimator: Literal["auto", "ksg", "geometric", "copula_renyi"] | None = None,
        k: int | None = None,
        alpha: float | None = None,
        permutations: int | None = None,
        time_series: bool | None = None,
        window: int | None = None,
        drop_copies: bool | None = None,
        interval: bool | None = None,
        seed: int | None = None,
    ) -> RankFeaturesResult:
        """Ranks columns by their mutual information with a target.

        Args:
            x: The features, an observation a row.
            y: What to measure x against: other columns of the same observations.
            labels: In place of y, the class of each row, as numbers or text.
            given: Optional: further columns. The result is then what is shared once they are
                known.
            estimator: How it is estimated. Default: auto.
                "auto": Allows for units, rounding, discrete values and copied rows, and adds
                    what a fitted model sees beyond the neighbours.
                "ksg": The textbook estimate from max-norm neighbours, on the data as given.
                "geometric": The Henze-Penrose divergence from independence: 0 to 1, not nats.
                "copula_renyi": Renyi information of order alpha, from the kNN graph of the
                    ranks.
            k: Neighbours of each point. Default: 5.
            alpha: The order of "copula_renyi", below 2; 0.5 if not given.
            permutations: Shuffles behind a p-value for independence, such as 999; 0 for none.
                Default: 0.
            time_series: The rows are in order of time. Rows close in time then ignore each
                other, and are shuffled in blocks. If not given, auto finds out where it
                matters.
            window: How many rows apart is close in time; implies time_series. If not given, the
                lag at which the series has forgotten itself.
            drop_copies: Count copies and close replicates once, in otherwise continuous data.
                Default: true.
            interval: Also find the interval. Default: true.
            seed: The seed of every random choice.
        """
        result: RankFeaturesResult = self._call("RankFeatures", locals())
        return result

    def two_sample_test(
        self,
        x: ArrayInput,
        y: ArrayInput | None = None,
        labels: ArrayInput | None = None,
        *,
        trees: int | None = None,
        permutations: int | None = None,
        standardize: bool | None = None,
        drop_copies: bool | None = None,
        gamma: float | None = None,
        seed: int | None = None,
    ) -> TwoSampleTestResult:
        """Tests whether two samples come from one distribution.

        Args:
            x: The first sample, one observation a row.
            y: The second sample, with the same columns.
            labels: In place of y: which of two groups each row of x is in. The first in sorted
                order is the first sample.
            trees: The k of the Chen-Friedman test's k-MST; 5 if not given, or fewer for under
                20 rows in all.
            permutations: Random relabellings behind the p-values, or 0 for the normal
                approximation. If not given, 9999 where a sample has under 100 rows.
            standardize: Divide each column by its spread. If not given, done where the spreads
                differ more than fourfold.
            drop_copies: Count copies and close replicates once, in otherwise continuous data.
                Default: true.
            gamma: The power of the edge lengths in cross_length. Default: 1.
            seed: The seed of every random choice.
        """
        result: TwoSampleTestResult = self._call("TwoSampleTest", locals())
        return result

    def bayes_error(
        self,
        x: ArrayInput,
        labels: ArrayInput | None = None,
        *,
        estimator: Literal["auto", "mst", "noshad"] | None = None,
        interval: bool | None = None,
        pairwise: bool | None = None,
        seed: int | None = None,
    ) -> BayesErrorResult:
        """Bounds the least error that any classifier can reach.

        Args:
            x: The features, one observation a row.
            labels: The class of each row, as numbers or text.
            estimator: How it is estimated. Default: auto.
                "auto": Allows for units and copied rows, takes off bias with a fitted
                    classifier, and widens the bounds by their sampling error.
                "mst": The textbook bounds from the spanning tree of the data as given.
                "noshad": Those bounds, and for value Noshad, Xu and Hero's ensemble of class
                    counts in balls.
            interval: Also find the interval. Default: true.
            pairwise: Also find the error between each two classes. Default: false.
            seed: The seed of every random choice.
        """
        result: BayesErrorResult = self._call("BayesError", locals())
        return result

    def fisher_information(
        self,
        reference: ArrayInput,
        perturbed: ArrayInput | None = None,
        steps: ArrayInput | None = None,
        *,
        interval: bool | None = None,
        seed: int | None = None,
    ) -> FisherInformationResult:
        """Estimates Fisher information from samples at nearby parameters.

        Args:
            reference: A sample at the parameters of interest, one observation a row.
            perturbed: Samples at nearby parameters, one after another, with the same columns.
            steps: How far each parameter was moved: a row for each row of perturbed, or for
                each of its samples if they are of one size. r parameters need at least r (r +
                1) / 2 steps; take each with both signs.
            interval: Also find the intervals. Default: true.
            seed: The seed of every random choice.
        """
        result: FisherInformationResult = self._call("FisherInformation", locals())
        return result

    def shortest_path(
        self,
        x: ArrayInput,
        *,
        source: int | Sequence[int] | NDArray[Any] | None = None,
        targets: int | Sequence[int] | NDArray[Any] | None = None,
        gamma: float | None = None,
        graph_kind: Literal["complete", "knn", "mst"] | None = None,
        k: int | None = None,
        source_points: ArrayInput | None = None,
        target_points: ArrayInput | None = None,
        pairwise: bool | None = None,
        all_distances: bool | None = None,
        trace: bool | None = None,
        dimension: int | None = None,
        seed: int | None = None,
    ) -> ShortestPathResult:
        """Finds exact power-weighted shortest paths through points.

        Args:
            x: The points, one a row.
            source: The rows that paths start from, counting from 0.
            targets: Optional: rows to find paths to. The search then stops at them.
            gamma: The power of the edge lengths, at least 1. Default: 2.
            graph_kind: Which steps are allowed. Default: complete.
                "complete": Any pair. The result is exact at any size.
                "knn": Pairs of which either is among the k nearest of the other.
                "mst": The edges of the minimum spanning tree.
            k: Neighbours of each point, for knn; 16 if not given.
            source_points: Optional: more sources, as coordinates, after those that are rows.
            target_points: Optional: more targets, as coordinates. Like source_points, they are
                no stops on other paths.
            pairwise: Give the matrix between the sources, or between all rows if there are
                none.
            all_distances: With targets or pairwise, find the distance to every row too.
            trace: Return the paths; if not given, when there are at most 1,000.
            dimension: The d of the scaling, if the points lie on a surface. If not given, the
                columns that vary, less one where every row sums to 1.
            seed: The seed of any `sample` input.
        """
        result: ShortestPathResult = self._call("ShortestPath", locals())
        return result

    def eikonal(
        self,
        speed: ArrayInput | None = None,
        density: ArrayInput | None = None,
        x: ArrayInput | None = None,
        sources: ArrayInput | None = None,
        targets: ArrayInput | None = None,
        mask: ArrayInput | None = None,
        *,
        gamma: float | None = None,
        spacing: float | Sequence[float] | NDArray[Any] | None = None,
        origin: float | Sequence[float] | NDArray[Any] | None = None,
        domain: Literal["box", "simplex"] | None = None,
        order: int | None = None,
        factored: bool | None = None,
        independent: bool | None = None,
        trace: bool | None = None,
        shape: int | Sequence[int] | NDArray[Any] | None = None,
        bandwidth: float | Sequence[float] | NDArray[Any] | None = None,
        seed: int | None = None,
    ) -> EikonalResult:
        """Finds travel times and quickest paths through a speed or a density.

        Args:
            speed: The speed at each node of a grid of 1 to 5 axes; 0 is an obstacle.
            density: Or a density f on such a grid, for the speed f^((gamma - 1) / d).
            x: Or samples, one a row, whose density is estimated.
            sources: Where fronts start: coordinates, one point a row, on the nodes or off them.
            targets: Optional: points to find times and paths to.
            mask: Optional: a grid that is not 0 in obstacles.
            gamma: With density or x, at least 1; 2 if not given.
            spacing: Between nodes, for each axis or for all. If not given, 1, or for x what
                spans it.
            origin: The coordinates of the first node. If not given, 0, or for x its least.
            domain: Where fronts travel; simplex if the rows of x share a sum. Default: box.
                "box": The grid's box.
                "simplex": Histograms of 2 to 6 bins, as points whose shares sum to 1. A grid
                    has an axis from 0 to 1 for each bin but the last.
            order: Of the differences: 1 or 2. Default: 2.
            factored: Take the cone at each source out first, for far less error. Default: true.
            independent: Solve for each source alone, in place of the first arrival from any.
            trace: Return the paths; if not given, when there are at most 1,000.
            shape: With x, the nodes along each axis, or along all.
            bandwidth: With x, the kernel's standard deviation; cross-validated if not given.
            seed: The seed of any `sample` input.
        """
        result: EikonalResult = self._call("Eikonal", locals())
        return result

    def sample_points(
        self,
        distribution: Distribution | None = None,
        *,
        n: int | None = None,
        seed: int | None = None,
    ) -> SamplePointsResult:
        """Draws random points, and gives their true information measures.

        Args:
            distribution: What to draw from.
            n: The number of rows.
            seed: The seed of every random choice.
        """
        result: SamplePointsResult = self._call("SamplePoints", locals())
        return result

    def sample_graph(
        self, model: GraphModel | None = None, *, n: int | None = None, seed: int | None = None
    ) -> SampleGraphResult:
        """Draws a random graph.

        Args:
            model: What to draw from.
            n: The number of nodes.
            seed: The seed of every random choice.
        """
        result: SampleGraphResult = self._call("SampleGraph", locals())
        return result

    def filter_signal(
        self,
        graph: GraphInput,
        signal: ArrayInput | None = None,
        filter: Filter | None = None,
        *,
        spectrum: bool | None = None,
        eigenvectors: bool | None = None,
        inverse: bool | None = None,
        seed: int | None = None,
    ) -> FilterSignalResult:
        """Filters a signal on a graph, and gives its Fourier transform.

        Args:
            graph: The graph.
            signal: A row for each node, and a column for each signal. Single precision stays
                single.
            filter: The filter, and the operator of the Fourier transform.
            spectrum: Whether to give the Fourier transform, which takes time n^3. If not given,
                only without coefficients, or up to 200 nodes.
            eigenvectors: Give the eigenvectors too. Default: false.
            inverse: The signal is a spectrum: transform it back before filtering. Default:
                false.
            seed: The seed of every random choice.
        """
        result: FilterSignalResult = self._call("FilterSignal", locals())
        return result

    def gcn_capacity(
        self,
        model0: GraphModel | None = None,
        model1: GraphModel | None = None,
        *,
        n: int | None = None,
        noise: float | None = None,
        depths: int | Sequence[int] | NDArray[Any] | None = None,
        num_graphs: int | None = None,
        tau: float | None = None,
        graphs0: GraphsInput | None = None,
        graphs1: GraphsInput | None = None,
        activation: Literal["identity", "tanh", "relu"] | None = None,
        weights: ArrayInput | None = None,
        weight_spread: float | None = None,
        seed: int | None = None,
    ) -> GcnCapacityResult:
        """Measures at which depths a GCN tells two graph models apart.

        Args:
            model0: The first model.
            model1: The second model.
            n: The nodes of each graph of a model.
            noise: Each entry of the embedding, which is near 1 / n, gains a uniform number from
                -noise to noise. Default: 0.
            depths: In ascending order, from 1. Default: 1,2,3,4,6,8,12,16,24,32.
            num_graphs: How many graphs to draw of each model. Default: 100.
            tau: In place of model1: the block model with the degrees of model0, and a
                probability between its first two blocks that is lower by this.
            graphs0: In place of model0, observed graphs.
            graphs1: In place of model1, observed graphs.
            activation: Of each layer. One that is not linear costs n^3 a layer. Default:
                identity.
                "identity": Nothing.
                "tanh": The hyperbolic tangent.
                "relu": The larger of the value and 0.
            weights: Optional: [n, n], or [layers, n, n] for the layers to take in turn.
            weight_spread: In their place, random ones: in layer k, the identity plus one entry
                in each row of size up to this over k^2. Default: 0.
            seed: The seed of every random choice.
        """
        result: GcnCapacityResult = self._call("GcnCapacity", locals())
        return result

    def depth_profile(
        self,
        graph: GraphInput,
        features: ArrayInput | None = None,
        labels: ArrayInput | None = None,
        split: ArrayInput | None = None,
        *,
        depths: int | Sequence[int] | NDArray[Any] | None = None,
        architecture: Literal[
            "gcn", "sgc", "chebnet", "gln", "agnn", "tagcn", "structural", "gae", "vgae"
        ]
        | None = None,
        self_loops: bool | None = None,
        normalize_rows: bool | None = None,
        tolerance: float | None = None,
        seed: int | None = None,
    ) -> DepthProfileResult:
        """Shows what each layer does to a graph's features, and recommends depths.

        Args:
            graph: An undirected graph. No weight may be negative.
            features: Optional: a row for each node. Without them, some training labels are
                spread, or else random features.
            labels: Optional: the class of each node; empty, or -1, for none.
            split: Optional: train, val, test or none for each node. Without it, each class is
                halved at random into the first two.
            depths: In ascending order. Default: 0,1,2,3,4,5,6,8,12,16,24,32.
            architecture: What to recommend depths for. Default: gcn.
                "gcn": Weights and an activation in each layer.
                "sgc": Propagation, and then one linear layer.
                "chebnet": Filters of Chebyshev polynomials.
                "gln": The graph linear network: sgc with its weights in two factors.
                "agnn": Means over the neighbours, by attention to the cosine of their rows.
                "tagcn": Filters of powers of the normalised adjacency.
                "structural": Reads two-hop neighbourhoods, so it needs no features to learn
                    roles.
                "gae": The graph autoencoder, for links.
                "vgae": The variational one.
            self_loops: Add a loop to each node that has none, as a GCN does. Default: true.
            normalize_rows: Divide each row of the features by the sum of its sizes. Default:
                false.
            tolerance: The distance in total variation that counts as mixed. Default: 0.25.
            seed: The seed of every random choice.
        """
        result: DepthProfileResult = self._call("DepthProfile", locals())
        return result

    def gnn_limit(
        self,
        model: GraphModel | None = None,
        network: Network | None = None,
        *,
        sizes: int | Sequence[int] | NDArray[Any] | None = None,
        num_graphs: int | None = None,
        seed: int | None = None,
    ) -> GnnLimitResult:
        """Measures how fast a GNN on random graphs nears its continuous limit.

        Args:
            model: The model, with its signal.
            network: The network.
            sizes: Numbers of nodes, in ascending order. If not given, from 250 to 4,000, or for
                a structural network from 75 to 600.
            num_graphs: How many graphs to draw of each size. Default: 8.
            seed: The seed of every random choice.
        """
        result: GnnLimitResult = self._call("GnnLimit", locals())
        return result

    def gnn_stability(
        self,
        model: GraphModel | None = None,
        network: Network | None = None,
        *,
        deformations: float | Sequence[float] | NDArray[Any] | None = None,
        displacement: Literal["wave", "dilation", "translation"] | None = None,
        seed: int | None = None,
    ) -> GnnStabilityResult:
        """Measures how a GNN's limit changes when its model is deformed.

        Args:
            model: A latent model with a gaussian or ball kernel.
            network: The network.
            deformations: Their sizes. Default: 0.01,0.02,0.05,0.1,0.2,0.4.
            displacement: Their shape. Default: wave.
                "wave": g sin(pi x) / pi.
                "dilation": g x.
                "translation": g, which has no gradient.
            seed: The seed of every random choice.
        """
        result: GnnStabilityResult = self._call("GnnStability", locals())
        return result

    def fit_block_model(
        self,
        graph: GraphInput,
        *,
        max_blocks: int | None = None,
        num_blocks: int | None = None,
        kind: Literal["bernoulli", "poisson"] | None = None,
        degree_corrected: bool | None = None,
        seed: int | None = None,
    ) -> FitBlockModelResult:
        """Finds a graph's blocks, and how many there are.

        Args:
            graph: The graph, which may be directed.
            max_blocks: The most blocks to try, up to 256. If not given, 12, and more while the
                best is among the last two, up to 100.
            num_blocks: Optional: give the fit with this many, in place of the best.
            kind: What an edge is. Default: bernoulli.
                "bernoulli": Present or absent.
                "poisson": Its weight is a Poisson count.
            degree_corrected: Scale each pair's rate by its nodes' degrees, so that blocks are
                not made of hubs. Edges are then Poisson, whatever their kind. Default: false.
            seed: The seed of every random choice.
        """
        result: FitBlockModelResult = self._call("FitBlockModel", locals())
        return result

    def estimate_graphon(
        self,
        graph: GraphInput,
        *,
        estimator: Literal[
            "bayes",
            "usvt",
            "sort_and_smooth",
            "histogram",
            "least_squares",
            "neighborhood_smoothing",
        ]
        | None = None,
        resolution: int | None = None,
        edge_probabilities: bool | None = None,
        max_blocks: int | None = None,
        num_blocks: int | None = None,
        threshold: float | None = None,
        smooth: bool | None = None,
        bandwidth: int | None = None,
        seed: int | None = None,
    ) -> EstimateGraphonResult:
        """Estimates the graphon behind a graph.

        Args:
            graph: The graph.
            estimator: Which estimator. Default: bayes.
                "bayes": The Bayesian average over block models. It alone takes a directed
                    graph.
                "usvt": Singular value thresholding.
                "sort_and_smooth": Sort by degree, bin, and smooth. Blind to groups of equal
                    degree.
                "histogram": The network histogram: groups of equal size. Up to 100,000 nodes.
                "least_squares": Blocks fitted by least squares.
                "neighborhood_smoothing": Averages over nodes with like neighbours. Up to 5,000
                    nodes.
            resolution: The cells along each side of the result, up to 1,000. Default: 100.
            edge_probabilities: Give the probability of each pair too, up to 10,000 nodes.
                Default: false.
            max_blocks: For bayes and least_squares: the most blocks to try.
            num_blocks: For the same: use just this many.
            threshold: For usvt: the least modulus of an eigenvalue to keep. If not given, 2.01
                sqrt(n rho (1 - rho)) at density rho.
            smooth: For usvt: smooth the result by total variation. Default: false.
            bandwidth: For sort_and_smooth and histogram: the nodes in a bin; chosen if not
                given.
            seed: The seed of every random choice.
        """
        result: EstimateGraphonResult = self._call("EstimateGraphon", locals())
        return result

    def motif_frequencies(
        self,
        graph: GraphInput | None = None,
        model: GraphModel | None = None,
        *,
        n: int | None = None,
        motifs: str | Sequence[str] | NDArray[Any] | None = None,
        induced: bool | None = None,
        max_blocks: int | None = None,
        seed: int | None = None,
    ) -> MotifFrequenciesResult:
        """Counts small subgraphs, beside what a model expects.

        Args:
            graph: An undirected graph to count motifs in.
            model: Or a model to expect them from; or both. Without one, the expectation is over
                the posterior of the graph's block models.
            n: Without a graph: the nodes to expect counts for, and to set alpha by.
            motifs: Each a name, or edges among up to 8 nodes, as in "0-1 1-2 2-0". If not
                given, edge, two_star, triangle, and the six of 4 nodes: path, star, cycle, paw,
                diamond and clique.
            induced: The motif's nodes must have no other edges among them. Default: false.
            max_blocks: As in FitBlockModel.
            seed: The seed of every random choice.
        """
        result: MotifFrequenciesResult = self._call("MotifFrequencies", locals())
        return result

    def goodness_of_fit(
        self,
        graph: GraphInput,
        pair_covariates: ArrayInput | None = None,
        node_covariates: ArrayInput | None = None,
        *,
        categories: str | Sequence[str] | NDArray[Any] | None = None,
        max_blocks: int | None = None,
        drop_isolated_nodes: bool | None = None,
        standardize: bool | None = None,
        resolution: int | None = None,
        seed: int | None = None,
    ) -> GoodnessOfFitResult:
        """Tests whether covariates of the pairs explain a graph.

        Args:
            graph: The graph, which may be directed. Up to 5,000 nodes.
            pair_covariates: Optional: covariates of every pair, with or without an edge.
            node_covariates: Optional: a row for each node. A column of numbers gives each pair
                the size of its difference, and one of categories gives 1 where they match.
            categories: The columns of node_covariates, by name or position, whose numbers are
                categories. Text always is.
            max_blocks: The most blocks in the residual, which enters the prior. Default: 10.
            drop_isolated_nodes: Leave out the nodes without edges. Default: false.
            standardize: Centre and scale each covariate for the fit, so that units do not
                change the answer. Default: true.
            resolution: The cells along each side of residual_graphon. Default: 100.
            seed: The seed of every random choice.
        """
        result: GoodnessOfFitResult = self._call("GoodnessOfFit", locals())
        return result

    def graph_distance(
        self,
        graph: GraphInput,
        other: GraphInput | None = None,
        *,
        kind: Literal[
            "cut_distance",
            "cut_norm",
            "quantum_jensen_shannon",
            "netlsd",
            "laplacian_spectrum",
            "hamming",
            "degree_divergence",
            "henze_penrose",
            "entropy_gap",
        ]
        | None = None,
        beta: float | None = None,
        normalization: Literal["none", "empty", "complete"] | None = None,
        dimensions: int | None = None,
        seed: int | None = None,
    ) -> GraphDistanceResult:
        """Measures how far apart two graphs are.

        Args:
            graph: One graph.
            other: The other.
            kind: Which distance. Default: cut_distance.
                "cut_distance": The least cut norm over relabellings of the nodes, or over
                    overlays if the sizes differ. For undirected graphs of up to 4,000 nodes.
                "cut_norm": With nodes matched by id: the most by which the edges from one set
                    of nodes to another differ, over n^2.
                "quantum_jensen_shannon": With nodes matched by id: the root of that divergence,
                    in bits, between the density matrices exp(-beta L) / trace. For up to 5,000
                    nodes.
                "netlsd": Between heat traces of the normalised Laplacians; exact up to 3,000
                    nodes.
                "laplacian_spectrum": Euclidean, between the sorted eigenvalues of the
                    normalised Laplacians; the shorter list gains zeros. For up to 10,000 nodes.
                "hamming": With nodes matched by id: the share of the pairs that have an edge in
                    one graph only.
                "degree_divergence": Jensen-Shannon, in bits, between the laws of a node's
                    number of edges.
                "henze_penrose": Between the aligned embeddings, from 0 to 1. For up to 10,000
                    nodes.
                "entropy_gap": Between the von Neumann entropies.
            beta: For quantum_jensen_shannon; 0.1 if not given.
            normalization: For netlsd; none if not given.
                "none": Nothing, so that size counts.
                "empty": That of as many nodes without edges.
                "complete": That of a complete graph on as many nodes.
            dimensions: For henze_penrose; 4 if not given.
            seed: The seed of every random choice.
        """
        result: GraphDistanceResult = self._call("GraphDistance", locals())
        return result

    def graph_entropy(
        self,
        graph: GraphInput,
        *,
        kind: Literal[
            "random_walk",
            "walk_rate",
            "von_neumann",
            "von_neumann_normalized",
            "quadratic",
            "quadratic_unnormalized",
            "embedding",
        ]
        | None = None,
        exact: bool | None = None,
        dimensions: int | None = None,
        alpha: float | None = None,
        seed: int | None = None,
    ) -> GraphEntropyResult:
        """Measures the entropy of a graph.

        Args:
            graph: The graph. No weight may be negative.
            kind: Which entropy. Default: random_walk.
                "random_walk": Of where a random walk is in the long run: -sum p log p, with p a
                    node's share of all the degrees if the graph is undirected.
                "walk_rate": Of one step of that walk, given where it is.
                "von_neumann": -sum x log x over the eigenvalues of the Laplacian D - A, divided
                    by their sum. This and those below need an undirected graph.
                "von_neumann_normalized": The same for the normalised Laplacian.
                "quadratic": 1 - sum x^2 for the normalised Laplacian, from the degrees. It is
                    below 1, so it is not near the entropy.
                "quadratic_unnormalized": The same for D - A.
                "embedding": The Renyi entropy of the distinct points of the commute-time
                    embedding, scaled to radius 1.
            exact: For von Neumann's: use the whole spectrum, of up to 10,000 nodes, in place of
                stochastic Lanczos quadrature. If not given, up to 1,500 nodes.
            dimensions: For embedding: how many; as in EmbedGraph if not given.
            alpha: For embedding: the order; 0.9 if not given.
            seed: The seed of every random choice.
        """
        result: GraphEntropyResult = self._call("GraphEntropy", locals())
        return result

    def embed_graph(
        self,
        graph: GraphInput | None = None,
        coordinates: ArrayInput | None = None,
        *,
        kind: Literal[
            "commute_time", "laplacian_eigenmap", "diffusion_map", "heat_kernel", "isomap"
        ]
        | None = None,
        dimensions: int | None = None,
        time: float | None = None,
        num_edges: int | None = None,
        seed: int | None = None,
    ) -> EmbedGraphResult:
        """Places a graph's nodes as points, or recovers a graph from such points.

        Args:
            graph: An undirected graph. No weight may be negative.
            coordinates: Or for the inverse: commute-time coordinates, with every dimension.
            kind: Which embedding. Default: commute_time.
                "commute_time": f sqrt(vol / (l d)). With every dimension, a squared distance is
                    the mean time of a random walk there and back.
                "laplacian_eigenmap": f / sqrt(d).
                "diffusion_map": f abs(1 - l)^time sqrt(vol / d).
                "heat_kernel": f exp(-time l / 2).
                "isomap": Classical scaling of shortest paths, where an edge is 1 / weight long.
            dimensions: At most the nodes less the components. If not given, 4, or up to 12 so
                as not to cut through a repeated eigenvalue.
            time: Of the diffusion map and the heat kernel. Default: 1.
            num_edges: For coordinates with fewer dimensions: estimate a graph with this many
                edges.
            seed: The seed of every random choice.
        """
        result: EmbedGraphResult = self._call("EmbedGraph", locals())
        return result

    def graph_mutual_information(
        self,
        graph: GraphInput,
        other: GraphInput | None = None,
        *,
        correspondence: Literal["ids", "align"] | None = None,
        dimensions: int | None = None,
        reference: Literal["independent", "empirical"] | None = None,
        alpha: float | None = None,
        k: int | None = None,
        permutations: int | None = None,
        seed: int | None = None,
    ) -> GraphMutualInformationResult:
        """Measures the dependence of two graphs, or the similarity of their shapes.

        Args:
            graph: An undirected graph. No weight may be negative.
            other: Another.
            correspondence: How to pair the nodes. If not given: by ids, if the graphs have the
                same ones or share some that are not numbers.
                "ids": By their ids, to measure dependence.
                "align": By aligning the embeddings, to measure similarity. For up to 10,000
                    nodes.
            dimensions: Of the commute-time embeddings, up to 64. If not given, as in EmbedGraph
                with ids, and 16 for aligning.
            reference: Which reference. Default: independent.
                "independent": The same with the pairing shuffled, so independent graphs give 0.
                "empirical": The entropies of the two empirical copulas. Independent graphs then
                    give well below 0.
            alpha: The order of the Renyi entropy. Default: 0.9.
            k: The neighbours of each point, up to a third of the points. Default: 4.
            permutations: With ids, for the p-value. Default: 199.
            seed: The seed of every random choice.
        """
        result: GraphMutualInformationResult = self._call("GraphMutualInformation", locals())
        return result

    def compare_graphs(
        self,
        graphs: GraphsInput,
        *,
        measure: Literal[
            "similarity",
            "mutual_information",
            "cut_distance",
            "cut_norm",
            "quantum_jensen_shannon",
            "netlsd",
            "laplacian_spectrum",
            "hamming",
            "degree_divergence",
            "henze_penrose",
            "entropy_gap",
        ]
        | None = None,
        labels: ArrayInput | None = None,
        beta: float | None = None,
        normalization: Literal["none", "empty", "complete"] | None = None,
        dimensions: int | None = None,
        seed: int | None = None,
    ) -> CompareGraphsResult:
        """Compares every two graphs of a collection, and scores retrieval.

        Args:
            graphs: From 2 to 20,000 graphs.
            measure: Which measure. Default: similarity.
                "similarity": That of GraphMutualInformation, by aligning.
                "mutual_information": That of GraphMutualInformation, with ids.
                "cut_distance": As in GraphDistance.
                "cut_norm": As in GraphDistance.
                "quantum_jensen_shannon": As in GraphDistance.
                "netlsd": As in GraphDistance.
                "laplacian_spectrum": As in GraphDistance.
                "hamming": As in GraphDistance.
                "degree_divergence": As in GraphDistance.
                "henze_penrose": As in GraphDistance.
                "entropy_gap": As in GraphDistance.
            labels: Optional, to score retrieval: the class of each graph.
            beta: For quantum_jensen_shannon; 0.1 if not given.
            normalization: For netlsd; none if not given.
                "none": Nothing, so that size counts.
                "empty": That of as many nodes without edges.
                "complete": That of a complete graph on as many nodes.
            dimensions: For the measures that embed; 16 for similarity, and otherwise 4, if not
                given.
            seed: The seed of every random choice.
        """
        result: CompareGraphsResult = self._call("CompareGraphs", locals())
        return result

    def train_node_classifier(
        self,
        graph: GraphInput,
        features: ArrayInput | None = None,
        labels: ArrayInput | None = None,
        split: ArrayInput | None = None,
        sparse_features: SparseTable | None = None,
        *,
        architecture: Literal[
            "gcn", "sgc", "chebnet", "gln", "agnn", "tagcn", "structural", "gae", "vgae"
        ]
        | None = None,
        layers: int | None = None,
        hidden: int | None = None,
        order: int | None = None,
        links: Literal["none", "residual", "dense"] | None = None,
        regression: bool | None = None,
        dropout: float | None = None,
        input_dropout: float | None = None,
        weight_dropout: float | None = None,
        hop_dropout: float | None = None,
        epochs: int | None = None,
        patience: int | None = None,
        learning_rate: float | None = None,
        weight_decay: float | None = None,
        seed: int | None = None,
    ) -> TrainNodeClassifierResult:
        """Trains a graph network to predict the classes or numbers of nodes.

        Args:
            graph: No weight may be negative, and loops change nothing.
            features: Optional: a row for each node. Without them, nodes are known by their ids,
                or to a structural network by their neighbourhoods.
            labels: The class or number of each node; empty, or NaN, for none.
            split: Optional: train, val, test or none for each node. Without it, each class is
                split 60, 20, 20 at random.
            sparse_features: In place of features.
            architecture: Any but gae and vgae. Default: gcn.
                "gcn": Weights and an activation in each layer.
                "sgc": Propagation, and then one linear layer.
                "chebnet": Filters of Chebyshev polynomials.
                "gln": The graph linear network: sgc with its weights in two factors.
                "agnn": Means over the neighbours, by attention to the cosine of their rows.
                "tagcn": Filters of powers of the normalised adjacency.
                "structural": Reads two-hop neighbourhoods, so it needs no features to learn
                    roles.
                "gae": The graph autoencoder, for links.
                "vgae": The variational one.
            layers: The layers that propagate, up to 128. Default: 2.
            hidden: The width of a hidden layer. If not given, twice the classes, from 16 to
                256; or from 32 for agnn.
            order: The degree of the filters of chebnet and tagcn, 2 if not given; or of
                structural, 1.
            links: For deep networks. Default: none.
                "none": It reads only the last.
                "residual": Its output, divided by the number of layers, is added to the last.
                "dense": It reads them all, side by side.
            regression: Whether the labels are numbers to predict. If not given: where some are
                fractions, or over 50 whole numbers are mostly distinct. Over 10 that could be
                either are refused.
            dropout: The chance of dropping a hidden unit. If not given, 0.5, or 0 for
                regression and structural.
            input_dropout: That of dropping a feature. If not given, dropout, or 0 with under
                100 features.
            weight_dropout: That of dropping a filter's weight. Default: 0.
            hop_dropout: That of dropping an edge from one hop. Default: 0.
            epochs: The most passes over the data. Default: 500.
            patience: Stop after this many epochs that are no better on the validation data; 0
                is never. The best is kept. Default: 50.
            learning_rate: Of Adam; 0.01 if not given, or 0.2 for sgc.
            weight_decay: Times the weights, added to their gradient; 5e-4 if not given, or 5e-6
                for sgc.
            seed: The seed of every random choice.
        """
        result: TrainNodeClassifierResult = self._call("TrainNodeClassifier", locals())
        return result

    def train_graph_classifier(
        self,
        graphs: GraphsInput,
        labels: ArrayInput | None = None,
        graph_features: ArrayInput | None = None,
        split: ArrayInput | None = None,
        *,
        architecture: Literal[
            "gcn", "sgc", "chebnet", "gln", "agnn", "tagcn", "structural", "gae", "vgae"
        ]
        | None = None,
        layers: int | None = None,
        hidden: int | None = None,
        order: int | None = None,
        radius: int | None = None,
        pooling: Literal["sum", "mean", "coarsen"] | None = None,
        dropout: float | None = None,
        batch_size: int | None = None,
        epochs: int | None = None,
        patience: int | None = None,
        learning_rate: float | None = None,
        weight_decay: float | None = None,
        seed: int | None = None,
    ) -> TrainGraphClassifierResult:
        """Trains a graph network to classify whole graphs, such as molecules.

        Args:
            graphs: Undirected, with any node_labels and edge_labels. Without the first, a node
                is known by its degree.
            labels: The class of each graph, or empty. For many at once, join them with ";", or
                give a column of 0 and 1 for each.
            graph_features: Optional: a row for each graph.
            split: Optional: train, val, test or none for each graph. Without it, the split is
                80, 10, 10, with identical graphs together.
            architecture: One of gcn, chebnet and tagcn. Default: gcn.
                "gcn": Weights and an activation in each layer.
                "sgc": Propagation, and then one linear layer.
                "chebnet": Filters of Chebyshev polynomials.
                "gln": The graph linear network: sgc with its weights in two factors.
                "agnn": Means over the neighbours, by attention to the cosine of their rows.
                "tagcn": Filters of powers of the normalised adjacency.
                "structural": Reads two-hop neighbourhoods, so it needs no features to learn
                    roles.
                "gae": The graph autoencoder, for links.
                "vgae": The variational one.
            layers: The convolutions. Default: 2.
            hidden: The width of the embedding and of each layer. Default: 48.
            order: The degree of the filters of chebnet and tagcn. Default: 2.
            radius: Of the Weisfeiler-Lehman colours, up to 8. Default: 2.
            pooling: Which pooling. Default: sum.
                "sum": Their sum.
                "mean": Their mean, so that size does not count.
                "coarsen": After each layer, the greater of each pair of nodes that Graclus
                    matches; then the sum.
            dropout: The chance of dropping a hidden unit. Default: 0.
            batch_size: The most graphs in one step. Default: 64.
            epochs: The most passes over the data. Default: 200.
            patience: Stop after this many epochs that are no better on the validation data; 0
                is never. The best is kept. Default: 20.
            learning_rate: Of Adam. Default: 0.003.
            weight_decay: Times the weights, added to their gradient. Default: 0.
            seed: The seed of every random choice.
        """
        result: TrainGraphClassifierResult = self._call("TrainGraphClassifier", locals())
        return result

    def train_link_predictor(
        self,
        graph: GraphInput,
        features: ArrayInput | None = None,
        sparse_features: SparseTable | None = None,
        *,
        architecture: Literal[
            "gcn", "sgc", "chebnet", "gln", "agnn", "tagcn", "structural", "gae", "vgae"
        ]
        | None = None,
        layers: int | None = None,
        hidden: int | None = None,
        dimensions: int | None = None,
        dropout: float | None = None,
        validation_share: float | None = None,
        test_share: float | None = None,
        epochs: int | None = None,
        patience: int | None = None,
        learning_rate: float | None = None,
        weight_decay: float | None = None,
        seed: int | None = None,
    ) -> TrainLinkPredictorResult:
        """Trains a graph autoencoder to predict missing links.

        Args:
            graph: Undirected. No weight may be negative.
            features: Optional: a row for each node. Without them, nodes are known by their ids.
            sparse_features: In place of features.
            architecture: Either gae or vgae. Default: vgae.
                "gcn": Weights and an activation in each layer.
                "sgc": Propagation, and then one linear layer.
                "chebnet": Filters of Chebyshev polynomials.
                "gln": The graph linear network: sgc with its weights in two factors.
                "agnn": Means over the neighbours, by attention to the cosine of their rows.
                "tagcn": Filters of powers of the normalised adjacency.
                "structural": Reads two-hop neighbourhoods, so it needs no features to learn
                    roles.
                "gae": The graph autoencoder, for links.
                "vgae": The variational one.
            layers: Of the encoder. Default: 2.
            hidden: The width of a hidden layer. Default: 32.
            dimensions: Of the embedding. Default: 16.
            dropout: The chance of dropping a hidden unit. Default: 0.2.
            validation_share: Of the edges, held out with as many pairs that have none. Default:
                0.05.
            test_share: Likewise. Default: 0.1.
            epochs: The most passes over the data. Default: 500.
            patience: Stop after this many epochs that are no better on the validation data; 0
                is never. The best is kept. Default: 50.
            learning_rate: Of Adam. Default: 0.01.
            weight_decay: Times the weights, added to their gradient. Default: 0.
            seed: The seed of every random choice.
        """
        result: TrainLinkPredictorResult = self._call("TrainLinkPredictor", locals())
        return result

    def predict(
        self,
        model: Model | None = None,
        graph: GraphInput | None = None,
        features: ArrayInput | None = None,
        sparse_features: SparseTable | None = None,
        graphs: GraphsInput | None = None,
        graph_features: ArrayInput | None = None,
        pairs: ArrayInput | None = None,
        *,
        top: int | None = None,
        seed: int | None = None,
    ) -> PredictResult:
        """Applies a trained model to new data.

        Args:
            model: From one of the training methods.
            graph: For a model of nodes or links.
            features: Of its nodes, if the model was trained with them.
            sparse_features: In place of features.
            graphs: For a model of graphs.
            graph_features: Of those, if the model was trained with them.
            pairs: For a model of links: the ids of the pairs to score, [pairs, 2].
            top: Without pairs: how many of the likeliest missing links to list. Default: 100.
            seed: The seed of every random choice.
        """
        result: PredictResult = self._call("Predict", locals())
        return result

    def infer_topology(
        self,
        signals: ArrayInput | None = None,
        covariance: ArrayInput | None = None,
        *,
        num_signals: int | None = None,
        threshold: float | None = None,
        seed: int | None = None,
    ) -> InferTopologyResult:
        """Infers the graph behind signals on its nodes.

        Args:
            signals: A row for each signal, and a column for each of up to 1,000 nodes.
            covariance: Or their covariance.
            num_signals: Behind that covariance. If not given, it is taken as exact.
            threshold: Weights below this share of the largest are no edges; 0.001 for an exact
                covariance. Default: 0.3.
            seed: The seed of every random choice.
        """
        result: InferTopologyResult = self._call("InferTopology", locals())
        return result
