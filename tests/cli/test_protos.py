import subprocess
import sys

from google.protobuf.descriptor_pb2 import FileDescriptorSet

from cardtable.v1 import game_service_pb2
from tests.cli.command import run_here
from tests.engine.pages import DOCS


def test_protoc_needs_nothing_but_the_folder(capsys, tmp_path):
    folder = tmp_path / "new" / "protos"
    for _ in range(2):
        assert run_here(capsys, "protos", folder).status == 0
    ours = sorted(f"cardtable/v1/{p.name}" for p in DOCS.parent.glob("protos/cardtable/v1/*.proto"))
    # Not `-m grpc_tools.protoc`, which adds its own copies of Google's files to the path.
    protoc = "import sys; from grpc_tools.protoc import main; sys.exit(main(sys.argv))"
    flags = ["-I.", "--include_imports", "-o../all", "google/rpc/error_details.proto"]
    subprocess.run([sys.executable, "-c", protoc, *flags, *ours], cwd=folder, check=True)
    compiled = {
        f.name: f for f in FileDescriptorSet.FromString((folder / "../all").read_bytes()).file
    }
    assert set(compiled) == {p.relative_to(folder).as_posix() for p in folder.rglob("*.*")}
    served = game_service_pb2.DESCRIPTOR.services_by_name["GameService"].methods_by_name
    [service] = compiled["cardtable/v1/game_service.proto"].service
    assert [method.name for method in service.method] == list(served)


def test_a_folder_that_cannot_be_made_is_named(capsys, tmp_path):
    (tmp_path / "file").touch()
    status, _, err = run_here(capsys, "protos", tmp_path / "file")
    assert status == 1 and "Not a directory" in err
