"""Arrays with a row for each node. What pandas knows of the nodes' ids goes along."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from .arrays import Table, as_pandas, is_instance, label_text, labels, numbers
from .errors import GraphinfoWarning

ID_NAMES = "id", "node", "node_id", "nodeid", "nodes", "vertex", "name"


def node_table(name: str, value: Any, classes: bool) -> Table:
    convert = labels if classes else numbers
    if isinstance(value, Mapping):
        table = convert(name, list(value.values()))
        table.row_names = [label_text(node) for node in value]
        return table
    value = as_pandas(value)
    ids = None
    if is_instance(value, "pandas", "DataFrame") and value.shape[1] > 1:
        columns = {str(column).lower(): column for column in value.columns}
        column = next((columns[word] for word in ID_NAMES if word in columns), None)
        if column is not None:
            value = value.set_index(column)
            ids = value.index
    table = convert(name, value)
    if table.index is not None and (table.index.name or not _counts(table.index)):
        ids = table.index
    if ids is not None:
        table.row_names = [label_text(node) for node in ids.tolist()]
    return table


def _counts(index: Any) -> bool:
    return bool(index.dtype.kind == "i" and (index == np.arange(len(index))).all())


def warn_of_order(graph: Any, tables: Mapping[str, Table]) -> None:
    """NetworkX keeps nodes as they came, which for numbered ones is easy to forget."""
    unnamed = [name for name, table in tables.items() if not table.row_names]
    if not unnamed or not is_instance(graph, "networkx", "Graph"):
        return
    nodes = list(graph)
    if all(isinstance(node, int | np.integer) for node in nodes) and nodes != sorted(nodes):
        message = (
            f"{unnamed[0]}: its rows were paired with list(graph), which is not in ascending "
            "order; to pair them by id, give a dict, or a pandas table whose index has a name"
        )
        warnings.warn(message, GraphinfoWarning, stacklevel=5)
