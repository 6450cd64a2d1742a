"""Writes the API reference."""

from model import Api, Definition, Field, snake_case

HEAD = """# API reference

Generated from [the protos](../proto/graphinfo/v1) by `./dev api`. Each method is an
rpc of `graphinfo.v1.Estimators`, a subcommand in kebab case, and a Python method in
snake case; its fields are the flags and the keywords. Every request also has a
`seed`, and every response `warnings` and a `provenance`.
"""
SHARED = ("seed", "warnings", "provenance")


def _cell(text: str) -> str:
    return text.replace("|", "\\|").replace("<", "&lt;").replace("*", "\\*")


def _row(api: Api, field: Field) -> str:
    kind = f"[{field.type}](#{field.type.lower()})" if field.type in api.messages else field.type
    text = _cell(field.comment)
    if field.type in api.enums:
        kind = "choice"
        text += "".join(
            f"<br>`{v.name}`: {_cell(v.comment)}" for v in api.enums[field.type].members
        )
    listed = "list of " if field.repeated and field.type != "map" else ""
    return f"| `{field.name}` | {listed}{kind} | {text} |"


def _table(api: Api, title: str, fields: list[Field]) -> str:
    rows = [f"| {title} | Type | Meaning |", "| --- | --- | --- |"]
    return "\n".join(rows + [_row(api, field) for field in fields]) + "\n"


def _own(message: Definition) -> list[Field]:
    return [field for field in message.members if field.name not in SHARED]


def reference(api: Api) -> str:
    methods = api.services["Estimators"].members
    parts = [HEAD, ", ".join(f"[{m.name}](#{m.name.lower()})" for m in methods) + "\n"]
    messages = dict(api.messages)
    for method in methods:
        name = snake_case(method.name)
        calls = f"`graphinfo {name.replace('_', '-')}`, `client.{name}()`"
        parts.append(f"## {method.name}\n\n{method.comment} {calls}\n")
        for side in "Request", "Response":
            parts.append(_table(api, side, _own(messages.pop(method.name + side))))
    for service in api.services.values():
        if service.name != "Estimators":
            rpcs = "".join(f"- `{rpc.name}`: {rpc.comment}\n" for rpc in service.members)
            parts.append(f"## The {service.name} service\n\n{service.comment}\n\n{rpcs}")
    parts.append("## Types\n")
    for _, message in sorted(messages.items()):
        parts.append(f"### {message.name}\n\n{_cell(message.comment)}\n")
        parts.append(_table(api, "Field", message.members))
    return "\n".join(parts)
