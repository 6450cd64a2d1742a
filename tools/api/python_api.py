"""Writes the Python client's methods and result classes."""

import textwrap

from model import REUSABLE, Api, Definition, Field, snake_case

HEAD = '''"""The methods and their results. Generated from the protos by ./dev api; do not edit."""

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
'''
SCALARS = {"double": "float", "bool": "bool", "string": "str", "bytes": "bytes"}


def wrap(text: str, indent: int, lead: str = "", hang: str = "") -> str:
    margin = " " * indent
    return textwrap.fill(
        text,
        96,
        initial_indent=margin + lead,
        subsequent_indent=margin + hang,
        break_on_hyphens=False,
    )


class PythonApi:
    def __init__(self, api: Api) -> None:
        self.api = api

    def source(self) -> str:
        methods = self.api.services["Estimators"].members
        parts = [HEAD]
        parts += [self._options(message) for message in self.api.within("Request")]
        parts += [self._part(message) for message in self.api.within("Response")]
        parts += [self._result(method) for method in methods]
        parts.append(
            "class Methods:\n"
            "    def _call(self, method: str, fields: Mapping[str, Any]) -> Any:\n"
            "        raise NotImplementedError\n"
        )
        return "\n".join(parts + [self._method(method) for method in methods])

    def _type(self, field: Field, given: bool) -> str:
        if field.type == "map":
            return "dict[str, str]"
        name = field.type if field.type in self.api.messages else SCALARS.get(field.type, "int")
        if field.type in self.api.enums:
            values = ", ".join(f'"{value.name}"' for value in self.api.enums[field.type].members)
            name = f"Literal[{values}]"
        if field.type in ("Array", "Graph"):
            name = f"{field.type}Input" if given else "NDArray[Any]"
        if field.type == "PairValues":
            name = "ArrayInput"
        if field.type in REUSABLE and not given:
            name = "Fields"
        if field.type == "TrainedModel":
            name = "Model"
        if field.repeated and field.type == "Graph":
            return "GraphsInput"
        if field.repeated:
            return f"{name} | Sequence[{name}] | NDArray[Any]" if given else f"list[{name}]"
        return name

    def _fields(self, message: Definition, given: bool) -> str:
        lines = []
        for field in message.members:
            unset = field.optional or field.type == "Interval"
            hint = " | None" if unset and not given else ""
            lines.append(f"    {field.name}: {self._type(field, given)}{hint}")
            lines.append(wrap(f'{field.comment} """', 4, '"""'))
        return "\n".join(lines) + "\n"

    def _class(self, head: str, comment: str, message: Definition, given: bool) -> str:
        return "\n".join([head, wrap(f'{comment}"""', 4, '"""'), "", self._fields(message, given)])

    def _options(self, message: Definition) -> str:
        head = f"class {message.name}(TypedDict, total=False):"
        return self._class(head, message.comment, message, True)

    def _part(self, message: Definition) -> str:
        head = f"@dataclass(frozen=True)\nclass {message.name}:"
        return self._class(head, message.comment, message, False)

    def _result(self, method: Field) -> str:
        head = f"@dataclass(repr=False, eq=False)\nclass {method.name}Result(Result):"
        comment = f"The result of Client.{snake_case(method.name)}."
        return self._class(head, comment, self.api.messages[f"{method.name}Response"], False)

    def _method(self, method: Field) -> str:
        fields = self.api.messages[f"{method.name}Request"].members
        # Data, and what to draw it from, may be given by position.
        leading = next(i for i, field in enumerate(fields) if field.type not in self.api.messages)
        parameters = [f"{f.name}: {self._type(f, True)} | None = None" for f in fields]
        if fields[0].type in ("Array", "Graph") and not fields[1].comment.startswith("Or "):
            parameters[0] = parameters[0].removesuffix(" | None = None")
        parameters.insert(leading, "*")
        lines = [wrap(method.comment, 8, '"""'), "", "        Args:"]
        for field in fields:
            lines.append(wrap(f"{field.name}: {field.comment}", 12, hang="    "))
            if field.type in self.api.enums:
                values = self.api.enums[field.type].members
                lines += [wrap(f'"{v.name}": {v.comment}', 16, hang="    ") for v in values]
        result = f"{method.name}Result"
        return "\n".join(
            [
                f"    def {snake_case(method.name)}(self, {', '.join(parameters)}) -> {result}:",
                *lines,
                '        """',
                f'        result: {result} = self._call("{method.name}", locals())',
                "        return result\n",
            ]
        )
