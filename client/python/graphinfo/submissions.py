"""Turns the keywords of submit() and sweep() into a SubmitRequest."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .errors import InvalidInput
from .requests import Request
from .schema import method_names

Vary = Mapping[Any, Any]
Points = Sequence[Mapping[Any, Any]]


def method_name(method: str) -> str:
    """The rpc, from its name in any case style."""
    names = {name.lower(): name for name in method_names()}
    name = names.get(str(method).replace("_", "").replace("-", "").lower())
    if name is None:
        raise InvalidInput(f"method: {method!r} is not one of {', '.join(names.values())}")
    return name


def axes_of(vary: Vary | None, points: Points | None) -> dict[tuple[str, ...], Any]:
    if points is not None:
        if vary is not None:
            raise InvalidInput("give vary or points, not both")
        if not points or any(point.keys() != points[0].keys() for point in points):
            raise InvalidInput("points: needs one or more dicts with the same keys")
        vary = {key: [point[key] for point in points] for key in points[0]}
    axes = {}
    for key, values in (vary or {}).items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InvalidInput(f"{key}: takes a list of values, not {values!r}")
        axes[(key,) if isinstance(key, str) else tuple(key)] = values
    return axes


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list | tuple | np.ndarray):
        return ",".join(map(_text, np.ravel(value).tolist()))
    return str(value)


def _type_at(descriptor: Any, path: str) -> str | None:
    """The name of the field's message type. The server judges a path that is wrong."""
    for name in path.split("."):
        if descriptor and descriptor.name == "Graph" and name in ("model", "n"):
            descriptor = descriptor.fields_by_name["sample"].message_type
        field = descriptor and descriptor.fields_by_name.get(name)
        descriptor = field and field.message_type
    return descriptor.name if descriptor else None


def add_axis(sweep: Any, request: Request, fields: tuple[str, ...], values: Any) -> None:
    axis = sweep.axes.add(fields=fields)
    kind = _type_at(request.message.DESCRIPTOR, fields[0])
    if not hasattr(values, "items"):
        values = list(values)
    if len(fields) > 1 and any(isinstance(v, tuple) and len(v) == len(fields) for v in values):
        raise InvalidInput(
            f"{', '.join(fields)}: would each get the whole tuple; for a value each, use points, "
            "and for one value of several numbers, a list"
        )
    if kind not in ("Array", "Graph"):
        axis.values.extend(map(_text, values))
        return
    for name, value in values.items() if hasattr(values, "items") else enumerate(values):
        axis.values.append(str(name))
        target = axis.arrays.add() if kind == "Array" else axis.graphs.add()
        point = len(axis.values) if sweep.zip else None
        request.add_alternative(target, fields[0], str(name), value, point)
