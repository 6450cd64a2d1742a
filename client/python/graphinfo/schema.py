"""The API as data. Its pool is private, so it cannot clash with a user's own stubs."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

PACKAGE = "graphinfo.v1"

_pool = DescriptorPool()
for _file in FileDescriptorSet.FromString((files("graphinfo") / "schema.binpb").read_bytes()).file:
    _pool.Add(_file)


@cache
def message(name: str) -> Any:
    return GetMessageClass(_pool.FindMessageTypeByName(f"{PACKAGE}.{name}"))


@cache
def choices(enum: Any) -> dict[str, int]:
    """Each value but the unspecified, by its name without the prefix."""
    prefix = re.sub("UNSPECIFIED$", "", enum.values[0].name)
    return {value.name.removeprefix(prefix).lower(): value.number for value in enum.values[1:]}


def name_of(holder: Any, field: str) -> str | None:
    """The choice in an enum field."""
    names = choices(holder.DESCRIPTOR.fields_by_name[field].enum_type)
    return next((name for name, number in names.items() if number == getattr(holder, field)), None)


def rpc(service: str, method: str) -> Any:
    return _pool.FindServiceByName(f"{PACKAGE}.{service}").methods_by_name[method]


def method_names() -> list[str]:
    return [method.name for method in _pool.FindServiceByName(f"{PACKAGE}.Estimators").methods]
