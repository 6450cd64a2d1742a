"""Arrays with a row for each node or pair. What pandas knows of the nodes' ids goes along."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from .arrays import INDEX_NAME, Table, as_pandas, is_instance, label_text, labels, numbers
from .errors import GraphinfoWarning, InvalidInput
from .graphs import GRAPH_NAMES, end_columns

ID_NAMES = "id", "node", "node_id", "nodeid", *GRAPH_NAMES, "nodes", "vertex", "name"
GRAPH_FIELDS = "graph", "other", "graphs"


def _is_frame(value: Any) -> bool:
    return is_instance(value, "pandas", "DataFrame")


def _id_column(value: Any) -> Any:
    if not _is_frame(value) or value.shape[1] < 2:
        return None
    columns = {str(column).lower(): column for column in value.columns}
    named = [
        columns[word]
        for word in ID_NAMES
        if word in columns and (word not in GRAPH_NAMES or value[columns[word]].is_unique)
    ]
    others = [
        column
        for name, column in sorted(columns.items(), key=lambda item: not item[0].endswith("id"))
        if INDEX_NAME.fullmatch(name)
        and value[column].is_unique
        and value[column].dtype.kind != "f"
        and (name.endswith("id") or not _counts(value[column]))
    ]
    return next(iter(named + others), None)


def _counts(index: Any) -> bool:
    return bool(index.dtype.kind == "i" and (index == np.arange(len(index))).all())


def with_shared_ids(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """A column of ids also names the rows of the other tables that were cut from its frame."""
    shared = dict(fields)
    for frame in fields.values():
        if any(frame is fields.get(key) for key in GRAPH_FIELDS):
            continue
        if (column := _id_column(frame)) is None:
            continue
        for key, value in fields.items():
            pandas = is_instance(value, "pandas", "Series", "DataFrame")
            if (
                not pandas
                or key in (*GRAPH_FIELDS, "pair_covariates")
                or _id_column(value) is not None
            ):
                continue
            if value.index.name is None and value.index.equals(frame.index):
                shared[key] = value.set_axis(frame[column]).rename_axis("node")
    return shared


def _code_categories(frame: Any) -> tuple[Any, list[int]]:
    frame = frame.infer_objects()
    text = [j for j, dtype in enumerate(frame.dtypes) if getattr(dtype, "kind", "O") not in "iuf"]
    for j in text:
        codes = frame.iloc[:, j].factorize()[0]
        frame.isetitem(j, np.where(codes < 0, np.nan, codes))
    return frame, text


def _from_rows(name: str, rows: Any, classes: bool) -> Table:
    if name == "node_covariates" and all(isinstance(row, str) for row in rows):
        codes = np.unique(rows, return_inverse=True)[1]
        return Table(codes.astype(float), category_columns=[0])
    return (labels if classes else numbers)(name, rows)


def node_table(name: str, value: Any, classes: bool) -> Table:
    convert = labels if classes else numbers
    if isinstance(value, Mapping):
        table = _from_rows(name, list(value.values()), classes)
        table.row_names = [label_text(node) for node in value]
        return table
    if name == "node_covariates" and isinstance(value, list | tuple | np.ndarray) and len(value):
        return _from_rows(name, value, classes)
    value = as_pandas(value)
    if (column := _id_column(value)) is not None:
        value = value.set_index(column).rename_axis("node")
    categories: list[int] = []
    if name == "node_covariates" and is_instance(value, "pandas", "Series", "DataFrame"):
        value, categories = _code_categories(value if _is_frame(value) else value.to_frame())
    if name == "labels" and getattr(value, "ndim", 1) == 2 and value.shape[1] > 1:
        convert = numbers  # A column for each label, whose names are kept.
    table = convert(name, value)
    kept = [value.columns[j] for j in categories]
    table.category_columns = [j for j, column in enumerate(table.columns) if column in kept]
    if table.index is not None and (table.index.name or not _counts(table.index)):
        table.row_names = [label_text(node) for node in table.index.tolist()]
    return table


def pair_fields(name: str, value: Any) -> Mapping[str, Any]:
    value = as_pandas(value)
    if isinstance(value, Mapping):
        return value
    if not _is_frame(value):
        return {"values": value}
    ends = end_columns(value)
    if ends is None:
        raise InvalidInput(f"{name}: a DataFrame needs the columns source and target")
    return {"pairs": value[ends], "values": value.drop(columns=ends)}


def _by_accident(table: Table) -> bool:
    """Whether its index is numbers without a name, as a sort or a shuffle leaves them."""
    return table.index is not None and not table.index.name and table.index.dtype.kind == "i"


def _ambiguous(name: str, why: str) -> InvalidInput:
    return InvalidInput(
        f'{name}: {why}; to pair the rows by id, name the index, as with .rename_axis("id"), '
        "or to pair them by position, pass .to_numpy()"
    )


def check_order(fields: Mapping[str, Any], tables: Mapping[str, Table]) -> None:
    """Where pairing by id and by position are both likely, and differ."""
    graph, graphs = fields.get("graph", ()), fields.get("graphs")
    if is_instance(graph, "networkx", "Graph"):
        _check_node_order(list(graph), tables)
    elif isinstance(graphs, list | tuple) and not any(
        isinstance(own, Mapping) and own.get("name") for own in graphs
    ):
        for name, table in tables.items():
            if table.row_names and _by_accident(table) and len(table.index) == len(graphs):
                raise _ambiguous(name, "its index is not 0, 1, 2, and the graphs have no names")


def _check_node_order(nodes: list[Any], tables: Mapping[str, Table]) -> None:
    """NetworkX keeps nodes as they came, which for numbered ones is easy to forget."""
    unnamed = [name for name, table in tables.items() if not table.row_names]
    if not unnamed or not all(isinstance(node, int | np.integer) for node in nodes):
        return
    bare = [name for name in unnamed if tables[name].index is None]
    for name, table in tables.items():
        if not _by_accident(table) or list(table.index) == nodes or set(table.index) != {*nodes}:
            continue
        if not table.row_names:
            raise _ambiguous(name, "its index holds the nodes, but not in the order of list(graph)")
        if bare:
            why = f"its index is not in the order of list(graph), which {bare[0]} is taken to be"
            raise _ambiguous(name, why)
    if nodes != sorted(nodes):
        message = (
            f"{unnamed[0]}: its rows were paired with list(graph), which is not in ascending "
            "order; to pair them by id, give a dict, or a pandas table whose index has a name"
        )
        warnings.warn(message, GraphinfoWarning, stacklevel=6)
