"""The public protos as descriptors, with their comments."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool

from scripts.protoc import proto_files, run_protoc

PACKAGE = "cardtable.v1"

# A comment's place in a file: field numbers of descriptor.proto, each followed by an index.
SourcePath = tuple[int, ...]
MESSAGES, ENUMS, SERVICES, MEMBERS, ONEOFS = 4, 5, 6, 2, 8


class Protos:
    def __init__(self) -> None:
        self.pool = DescriptorPool()
        self._comments: dict[str, str] = {}
        for file in compile_protos():
            self.pool.Add(file)
            found = {tuple(at.path): at.leading_comments for at in file.source_code_info.location}
            self._comments |= {name: found.get(path, "") for name, path in definitions(file)}

    def comment(self, full_name: str) -> str:
        """The comment on a definition, unwrapped, with fields named as JSON names them."""
        paragraphs = self._comments[full_name].strip().split("\n\n")
        text = "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
        return re.sub(r"`[a-z]+(_[a-z]+)+`", lambda name: camel_case(name[0]), text)


def camel_case(text: str) -> str:
    return re.sub(r"_([a-z])", lambda letter: letter[1].upper(), text)


def compile_protos() -> list[FileDescriptorProto]:
    with tempfile.TemporaryDirectory() as scratch:
        image = Path(scratch) / "protos.binpb"
        files = proto_files(PACKAGE.replace(".", "/"))
        run_protoc("--include_imports", "--include_source_info", f"-o{image}", *files)
        return list(FileDescriptorSet.FromString(image.read_bytes()).file)


def definitions(file: FileDescriptorProto) -> Iterator[tuple[str, SourcePath]]:
    """Every top-level definition, and each of its fields, oneofs, values or methods."""
    kinds = {
        MESSAGES: [(each.name, [m.name for m in each.field]) for each in file.message_type],
        ENUMS: [(each.name, [m.name for m in each.value]) for each in file.enum_type],
        SERVICES: [(each.name, [m.name for m in each.method]) for each in file.service],
    }
    for kind, defined in kinds.items():
        for index, (name, members) in enumerate(defined):
            yield f"{file.package}.{name}", (kind, index)
            for position, member in enumerate(members):
                yield f"{file.package}.{name}.{member}", (kind, index, MEMBERS, position)
    for index, message in enumerate(file.message_type):
        for position, oneof in enumerate(message.oneof_decl):
            yield f"{file.package}.{message.name}.{oneof.name}", (MESSAGES, index, ONEOFS, position)
