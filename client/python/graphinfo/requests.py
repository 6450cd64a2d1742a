"""Fills a request from keywords."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .arrays import CODES, Table, check_aligned, is_instance, is_sparse, labels, numbers
from .errors import InvalidInput
from .graphs import graph_fields, named_graphs
from .node_tables import check_order, node_table, pair_fields, with_shared_ids
from .schema import choices, message

# Arrays whose elements name things.
LABEL_FIELDS = frozenset(
    {"labels", "edges", "nodes", "split", "pairs", "node_labels", "edge_labels"}
)


class Request:
    def __init__(self, method: str, fields: Mapping[str, Any], varied: Sequence[str] = ()) -> None:
        self.message = message(f"{method}Request")()
        # Left for the transport to fill, by field.
        self.arrays: dict[str, tuple[Any, Table]] = {}
        self._varied = varied
        self._alternatives: dict[int | None, list[tuple[str, str]]] = {}
        self._on_graph = bool({"graph", "graphs"} & {*self.message.DESCRIPTOR.fields_by_name})
        if "sparse_features" in self.message.DESCRIPTOR.fields_by_name:
            fields = _with_sparse(fields)
        self.fill(
            self.message, with_shared_ids(fields) if self._on_graph else _with_mask(fields), ""
        )
        own = {name: table for name, (_, table) in self.arrays.items() if "." not in name}
        own.pop("pairs", None)
        if counts := self.arrays.get("sparse_features.counts"):
            own["features"] = counts[1]
        check_order(fields, own)
        takes = self.message.DESCRIPTOR.fields_by_name
        supplied = {name for name, value in fields.items() if value is not None}.union(varied)
        two_samples = "y" in takes and "given" not in takes and "labels" not in supplied
        self._paired = not self._on_graph and (
            ("labels" in takes and not two_samples) or "given" in supplied
        )
        self._fixed = {
            name: table for name, (_, table) in self.arrays.items() if name not in varied
        }
        if self._paired:
            check_aligned(self._fixed)

    def add_alternative(
        self, target: Any, field: str, label: str, value: Any, point: int | None
    ) -> None:
        """Fills `target` with one of the arrays or graphs that a field takes in a sweep.

        It meets every alternative of the other fields, or those of the same `point`.
        """
        name = f"{field}[{label}]"
        self._set_message(target, field.rpartition(".")[2], value, name)
        if not self._paired or name not in self.arrays:
            return
        table = self.arrays[name][1]
        check_aligned({**self._fixed, name: table})
        if table.index is not None:
            for other_field, other in self._alternatives.setdefault(point, []):
                if other_field != field:
                    check_aligned({other: self.arrays[other][1], name: table})
            self._alternatives[point].append((field, name))

    def fill(self, target: Any, fields: Mapping[str, Any], prefix: str) -> None:
        known = target.DESCRIPTOR.fields_by_name
        for key, value in fields.items():
            if value is None:
                continue
            if key not in known:
                raise InvalidInput(f"{prefix}{key}: is not one of {', '.join(known)}")
            if known[key].message_type and known[key].is_repeated:
                if known[key].message_type.name == "Graph" and hasattr(value, "items"):
                    value = named_graphs(prefix + key, value)
                if not isinstance(value, Sequence | Iterator) or isinstance(value, str):
                    raise InvalidInput(f"{prefix}{key}: takes a list, not {type(value).__name__}")
                for i, item in enumerate(value):
                    self._set_message(getattr(target, key).add(), key, item, f"{prefix}{key}.{i}")
            elif known[key].message_type:
                self._set_message(getattr(target, key), key, value, prefix + key)
            else:
                _set_plain(target, known[key], value, prefix + key)

    def _set_message(self, target: Any, key: str, value: Any, name: str) -> None:
        target.SetInParent()
        kind = target.DESCRIPTOR.name
        per_node = self._on_graph and "." not in name and key != "pairs"
        if kind == "Graph":
            value = graph_fields(name, value)
        elif kind == "TrainedModel" and not isinstance(value, Mapping):
            raise InvalidInput(f"{name}: takes the model of a result, or one from Model.load()")
        elif kind == "PairValues":
            value = pair_fields(name, value)
        elif kind == "Array" and isinstance(value, Mapping) and not (per_node and _by_node(value)):
            if "n" not in value and not {f"{name}.n", f"{name}.sample.n"} & {*self._varied}:
                raise InvalidInput(
                    f"{name}: a dict is a random sample, and needs n; for data, give a DataFrame"
                )
            target, name = target.sample, f"{name}.sample"
            target.SetInParent()
        elif kind == "Array":
            convert = labels if key in LABEL_FIELDS else numbers
            if per_node:
                value = node_table(name, value, key in LABEL_FIELDS)
                target.row_names.extend(value.row_names)
                target.category_columns.extend(value.category_columns)
            table = value if isinstance(value, Table) else convert(name, value)
            target.shape.extend(table.values.shape)
            target.dtype = CODES[table.values.dtype]
            if table.columns:
                target.column_names.extend(map(str, table.columns))
            if table.levels:
                target.levels.extend(table.levels)
            self.arrays[name] = target, table
            return
        if not isinstance(value, Mapping):
            raise InvalidInput(f"{name}: takes a dict, not {type(value).__name__}")
        self.fill(target, value, f"{name}.")


def _by_node(value: Mapping[Any, Any]) -> bool:
    """Whether a dict has values for nodes, or is a sample to draw."""
    return not value.keys() <= {"n", "distribution", "columns", "parts"}


def _with_sparse(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    if not is_sparse(fields.get("features")) or fields["features"].ndim != 2:
        return fields
    rows = fields["features"].tocsr(copy=True)
    rows.sum_duplicates()
    table = {"counts": np.diff(rows.indptr), "columns": rows.indices, "values": rows.data}
    return {**fields, "features": None, "sparse_features": {**table, "width": rows.shape[1]}}


def _with_mask(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """The masked cells of a medium are obstacles."""
    for name in "speed", "density":
        grid = fields.get(name)
        if grid is not None and is_instance(grid, "numpy.ma", "MaskedArray") and grid.mask.any():
            if fields.get("mask") is not None:
                raise InvalidInput(f"{name}: is a masked array, so give no other mask")
            return {**fields, name: grid.data, "mask": grid.mask.astype(np.int32)}
    return fields


def _set_plain(target: Any, field: Any, value: Any, name: str) -> None:
    if field.enum_type:
        names = choices(field.enum_type)
        number = names.get(str(value).lower().replace("-", "_"))
        if number is None:
            raise InvalidInput(f"{name}: {value!r} is not one of {', '.join(names)}")
        value = number
    try:
        if field.is_repeated:
            getattr(target, field.name).extend(
                np.ravel(value).astype(str)
                if field.type == field.TYPE_STRING
                else np.ravel(value).tolist()
            )
        else:
            setattr(target, field.name, value.item() if isinstance(value, np.generic) else value)
    except (TypeError, ValueError) as error:
        wanted = {field.TYPE_DOUBLE: "a number", field.TYPE_BOOL: "True or False"}
        kind = wanted.get(field.type, "a whole number within its range")
        raise InvalidInput(f"{name}: {value!r} is not {kind}") from error
