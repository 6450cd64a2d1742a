"""The methods and their results. Generated from the protos by ./dev api; do not edit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import NDArray

from .results import Result

# An array, a list, a pandas or scipy.sparse table, or a Sample to draw.
ArrayInput: TypeAlias = Any
# A NetworkX graph, an adjacency matrix, an edge list, or a Graph.
GraphInput: TypeAlias = Any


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
                other, and are shuffled in blocks. Default: false.
            window: How many rows apart is close in time; implies time_series. If not given, the
                lag at which the series has forgotten itself.
            drop_copies: Count a row once if it is a copy in otherwise continuous data. Default:
                true.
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
                other, and are shuffled in blocks. Default: false.
            window: How many rows apart is close in time; implies time_series. If not given, the
                lag at which the series has forgotten itself.
            drop_copies: Count a row once if it is a copy in otherwise continuous data. Default:
                true.
            interval: Also find the interval. Default: true.
            seed: The seed of every random choice.
        """
        result: RankFeaturesResult = self._call("RankFeatures", locals())
        return result

    def two_sample_test(
        self,
        x: ArrayInput,
        y: ArrayInput | None = None,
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
            trees: The k of the Chen-Friedman test's k-MST; 5 if not given, or fewer for under
                20 rows in all.
            permutations: Random relabellings behind the p-values, or 0 for the normal
                approximation. If not given, 9999 where a sample has under 100 rows.
            standardize: Divide each column by its spread. If not given, done where the spreads
                differ more than fourfold.
            drop_copies: Count a row once if it is a copy in otherwise continuous data. Default:
                true.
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
            domain: Where fronts travel; simplex if the rows of x sum to 1. Default: box.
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

    def graph_entropy(
        self,
        graph: GraphInput,
        *,
        kind: Literal["random_walk"] | None = None,
        seed: int | None = None,
    ) -> GraphEntropyResult:
        """Measures the entropy of a graph.

        Args:
            graph: The graph. No weight may be negative.
            kind: Which entropy. Default: random_walk.
                "random_walk": Of where a random walk is in the long run: -sum p log p, with p a
                    node's share of all the degrees if the graph is undirected.
            seed: The seed of every random choice.
        """
        result: GraphEntropyResult = self._call("GraphEntropy", locals())
        return result
