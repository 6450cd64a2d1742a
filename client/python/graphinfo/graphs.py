"""Graphs from NetworkX, SciPy, pandas and NumPy, as the fields of the Graph message."""

from collections.abc import Iterator, Mapping, Set
from typing import Any

import numpy as np

from .arrays import Table, as_pandas, is_instance, is_sparse, label_text, labels, numbers
from .errors import InvalidInput

GRAPH_NAMES = "graph", "graph_id", "graphid"
WEIGHT_NAMES = "weight", "weights", "w", "value", "count", "strength"


def _from_networkx(name: str, graph: Any) -> dict[str, Any]:
    positions = {node: i for i, node in enumerate(graph)}
    levels = [label_text(node) for node in graph]
    if len(set(levels)) < len(levels):
        levels = [repr(node) for node in graph]
    edges = list(graph.edges(data="weight", default=1))
    ends = np.array([(positions[a], positions[b]) for a, b, _ in edges], np.int32).reshape(-1, 2)
    kinds = {
        "node_labels": [kind for _, kind in graph.nodes(data="label")],
        "edge_labels": [kind for _, _, kind in graph.edges(data="label")],
    }
    return {
        **{
            key: [label_text(kind) for kind in values]
            for key, values in kinds.items()
            if any(kind is not None for kind in values)
        },
        "edges": Table(ends, levels=levels),
        "weights": numbers(f"{name}.weights", [weight for _, _, weight in edges]),
        "nodes": Table(np.arange(len(levels), dtype=np.int32), levels=levels),
        "directed": graph.is_directed(),
        "sum_repeats": graph.is_multigraph(),
    }


def _from_matrix(name: str, matrix: Any, ids: Any = None) -> dict[str, Any]:
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InvalidInput(f"{name}: has shape {matrix.shape}, but an adjacency matrix is square")
    if is_sparse(matrix):
        entries = matrix.tocsr().tocoo()  # Adds up repeated entries, as SciPy means them.
        ends, weights = np.c_[entries.row, entries.col], entries.data
    else:
        ends, weights = np.argwhere(matrix), matrix[matrix != 0]
    levels = [] if ids is None else [str(node) for node in ids]
    return {
        "edges": Table(np.ascontiguousarray(ends, np.int32), levels=levels),
        "weights": weights,
        "nodes": Table(np.arange(matrix.shape[0], dtype=np.int32), levels=levels),
        "matrix": True,
    }


def end_columns(frame: Any) -> list[Any] | None:
    columns = {str(column).lower(): column for column in frame.columns}
    for source, target in ("source", "target"), ("from", "to"):
        if source in columns and target in columns:
            return [columns[source], columns[target]]
    return None


def graph_column(frame: Any) -> Any:
    return next((column for column in frame.columns if str(column).lower() in GRAPH_NAMES), None)


def named_graphs(name: str, value: Any) -> list[Any]:
    """Of a dict by name, or a table of edges with a column of graphs."""
    value = as_pandas(value)
    if is_instance(value, "pandas", "DataFrame"):
        if (owner := graph_column(value)) is None:
            raise InvalidInput(f"{name}: a DataFrame needs the columns graph, source and target")
        if value[owner].isna().any():
            raise InvalidInput(f'{name}: column "{owner}" has an empty cell')
        value = dict(iter(value.groupby(owner)))
    return [
        {**graph_fields(f"{name}[{key}]", graph), "name": label_text(key)}
        for key, graph in value.items()
    ]


def _from_frame(name: str, frame: Any) -> dict[str, Any]:
    columns = {str(column).lower(): column for column in frame.columns}
    if ends := end_columns(frame):
        if (owner := graph_column(frame)) is not None and frame[owner].nunique() > 1:
            raise InvalidInput(f'{name}: holds many graphs; choose one, or drop column "{owner}"')
        weights = [frame[columns[word]] for word in WEIGHT_NAMES if word in columns]
        return {"edges": frame[ends], "weights": weights[0] if weights else None}
    if list(map(str, frame.index)) == list(map(str, frame.columns)):
        return _from_matrix(name, numbers(name, frame).values, frame.columns)
    if len(columns) == 2:
        return {"edges": frame}
    raise InvalidInput(
        f"{name}: a DataFrame needs the columns source and target, or to be an adjacency matrix "
        "whose index is its columns; or give a dict with edges and weights"
    )


def _from_rows(name: str, rows: Any) -> dict[str, Any]:
    tuples = isinstance(rows, list | tuple) and all(isinstance(row, tuple) for row in rows)
    if tuples and rows and len(rows[0]) == 3:
        weights = [w.get("weight", 1) if isinstance(w, Mapping) else w for _, _, w in rows]
        return {"edges": [row[:2] for row in rows], "weights": weights}
    table = labels(name, rows)
    shape = table.values.shape
    if len(shape) == 2 and shape[0] == shape[1] and not tuples:
        matrix = numbers(name, rows).values
        if len(matrix) in (2, 3) and (matrix.diagonal().any() or (matrix != matrix.T).any()):
            raise InvalidInput(
                f"{name}: may be a matrix or {len(matrix)} edges; give a scipy.sparse matrix, "
                "or a list of tuples"
            )
        return _from_matrix(name, matrix)
    if shape[1:] == (2,):
        return {"edges": table}
    if shape[1:] == (3,):
        return _from_rows(name, [tuple(row) for row in rows])
    raise InvalidInput(
        f"{name}: has shape {shape}; a graph is a square matrix, or edges in 2 or 3 columns"
    )


def graph_fields(name: str, value: Any) -> Mapping[str, Any]:
    value = as_pandas(value)
    if is_instance(value, "networkx.classes.reportviews", "OutMultiEdgeView"):
        raise InvalidInput(f"{name}: give the multigraph itself, not its edges")
    if is_instance(value, "networkx.classes.reportviews", "OutEdgeView", "OutEdgeDataView"):
        value = list(value)
    if isinstance(value, Mapping) and value.keys() & {"model", "n"}:
        return {"sample": value}
    if isinstance(value, Mapping):
        edges = value.get("edges")
        whole = is_sparse(edges) or is_instance(edges, "networkx", "Graph")
        rest = {key: field for key, field in value.items() if key != "edges"}
        return {**graph_fields(name, edges), **rest} if whole else value
    if is_instance(value, "networkx", "Graph"):
        return _from_networkx(name, value)
    if is_sparse(value):
        return _from_matrix(name, value)
    if is_instance(value, "pandas", "DataFrame"):
        return _from_frame(name, value)
    return _from_rows(name, list(value) if isinstance(value, Set | Iterator) else value)
