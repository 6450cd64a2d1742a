"""The protos, with their comments, in a form that is easy to write from."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet

# Field numbers within descriptor.proto, which make the paths of comments.
MESSAGE, ENUM, SERVICE, MEMBER = 4, 5, 6, 2
# Messages of a response that a request takes back.
REUSABLE = "Graph", "GraphModel", "TrainedModel"


@dataclass(frozen=True)
class Field:
    name: str
    type: str  # A scalar type in lower case, "map", or the name of a message or an enum.
    repeated: bool
    optional: bool
    comment: str


@dataclass(frozen=True)
class Definition:
    """A message, an enum or a service. The `type` of an enum's value, or of an rpc, is empty."""

    name: str
    comment: str
    members: list[Field]


def snake_case(name: str) -> str:
    return re.sub("(?<=.)([A-Z])", r"_\1", name).lower()


def _type_of(field: FieldDescriptorProto) -> str:
    if field.type_name.endswith("Entry"):
        return "map"
    scalar = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
    return field.type_name.rpartition(".")[2] or scalar


class Api:
    def __init__(self, folder: Path) -> None:
        protos = sorted(str(path.relative_to(folder)) for path in folder.rglob("*.proto"))
        with tempfile.NamedTemporaryFile() as out:
            flags = ["--include_source_info", "--include_imports", f"-o{out.name}"]
            subprocess.run(["protoc", *flags, *protos], cwd=folder, check=True)
            self.schema = FileDescriptorSet.FromString(out.read())
        self.messages: dict[str, Definition] = {}
        self.enums: dict[str, Definition] = {}
        self.services: dict[str, Definition] = {}
        for file in self.schema.file:
            if not file.package.startswith("graphinfo"):
                file.ClearField("source_code_info")
                continue
            self._comments = {
                tuple(place.path): " ".join(place.leading_comments.split())
                for place in file.source_code_info.location
            }
            for i, message in enumerate(file.message_type):
                fields = [
                    (f.name, _type_of(f), f.label == f.LABEL_REPEATED, f.proto3_optional)
                    for f in message.field
                ]
                self.messages[message.name] = self._define(message.name, (MESSAGE, i), fields)
            for i, enum in enumerate(file.enum_type):
                prefix = snake_case(enum.name) + "_"
                names = [value.name.lower().removeprefix(prefix) for value in enum.value]
                values = [(name, "", False, False) for name in names]
                self.enums[enum.name] = self._define(enum.name, (ENUM, i), values)
                del self.enums[enum.name].members[0]
            for i, service in enumerate(file.service):
                rpcs = [(method.name, "", False, False) for method in service.method]
                self.services[service.name] = self._define(service.name, (SERVICE, i), rpcs)
            file.ClearField("source_code_info")

    def _define(
        self, name: str, path: tuple[int, int], members: list[tuple[str, str, bool, bool]]
    ) -> Definition:
        fields = [Field(*m, self._comments[*path, MEMBER, i]) for i, m in enumerate(members)]
        return Definition(name, self._comments[path], fields)

    def within(self, suffix: str) -> list[Definition]:
        """The messages inside the methods' requests or responses, innermost first."""
        found: dict[str, Definition] = {}

        def visit(message: Definition) -> None:
            for field in message.members:
                if field.type == "Array" and suffix == "Request":
                    visit_type("Sample")
                elif field.type != "Array" and (suffix == "Request" or field.type not in REUSABLE):
                    visit_type(field.type)

        def visit_type(name: str) -> None:
            if name in self.messages:
                visit(self.messages[name])
                found.setdefault(name, self.messages[name])

        for method in self.services["Estimators"].members:
            visit(self.messages[method.name + suffix])
        return list(found.values())
