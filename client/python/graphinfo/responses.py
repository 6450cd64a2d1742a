"""Turns a response into its result class."""

from functools import cache
from typing import Any

import numpy as np

from . import api
from .models import Model
from .results import Fetch, fields_of
from .schema import name_of


@cache
def _plan(descriptor: Any) -> tuple[Any, list[tuple[str, str, bool]]]:
    """The class, and for each field: its name, its form, and whether it may be unset."""
    fields = []
    for field in descriptor.fields:
        kind = field.message_type
        if kind and kind.GetOptions().map_entry:
            form = "map"
        elif field.is_repeated:
            form = "messages" if kind else "list"
        elif kind:
            form = {
                "Array": "array",
                "Graph": "fields",
                "GraphModel": "fields",
                "TrainedModel": "model",
            }.get(kind.name, "message")
        else:
            form = "enum" if field.enum_type else "plain"
        fields.append((field.name, form, field.has_presence))
    return getattr(api, descriptor.name.replace("Response", "Result")), fields


def from_response(response: Any, fetch: Fetch) -> Any:
    result, fields = _plan(response.DESCRIPTOR)
    values = []
    for name, form, optional in fields:
        value = getattr(response, name)
        if optional and not response.HasField(name):
            value = None
        elif form == "array":
            value = fetch(value)
        elif form == "fields":
            value = fields_of(value, fetch)
        elif form == "model":
            value = Model(fields_of(value, fetch))
        elif form == "message":
            value = from_response(value, fetch)
        elif form == "messages":
            value = [from_response(item, fetch) for item in value]
        elif form == "enum":
            value = name_of(response, name)
        elif form != "plain":
            value = dict(sorted(value.items())) if form == "map" else list(value)
        values.append(value)
    return result(*values)


def columns_of(parts: list[Any]) -> dict[str, Any]:
    """Of a Table message, which may come in parts."""
    columns = {}
    for i, column in enumerate(parts[0].columns):
        kind = name_of(column, "type")
        if kind == "text":
            values = np.array([t for part in parts for t in part.columns[i].texts], object)
        else:
            values = np.concatenate([np.array(part.columns[i].numbers[:]) for part in parts])
            if kind != "real" and not np.isnan(values).any():
                values = values.astype(bool if kind == "boolean" else np.int64)
        columns[column.name] = values
    return columns
