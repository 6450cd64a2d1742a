"""Real programs, and a stock gRPC client with default settings."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import graphinfo
import grpc
import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

ROOT = Path(__file__).parents[2]
BIN = ROOT / "build" / "bin"

os.environ["MPLBACKEND"] = "agg"
with tempfile.NamedTemporaryFile() as _schema:
    _protos = [path.relative_to(ROOT / "proto") for path in (ROOT / "proto").rglob("*.proto")]
    subprocess.run(
        ["protoc", "--include_imports", f"-o{_schema.name}", *_protos],
        cwd=ROOT / "proto",
        check=True,
    )
    POOL = DescriptorPool()
    for _file in FileDescriptorSet.FromString(_schema.read()).file:
        POOL.Add(_file)
os.environ["PATH"] = os.pathsep.join(
    [str(BIN), str(Path(sys.executable).parent), os.environ["PATH"]]
)
os.environ.pop("GRAPHINFO_SERVER", None)


def public_data(name):
    if "GRAPHINFO_DATA_DIR" not in os.environ:
        pytest.skip("GRAPHINFO_DATA_DIR is not set")
    return Path(os.environ["GRAPHINFO_DATA_DIR"], name)


class Server:
    def __init__(self, folder, *flags, wrapper=()):
        self.killed = False
        if not any(flag.startswith("--listen") for flag in flags):
            flags = "--listen=127.0.0.1:0", *flags
        self.state = folder / "state"
        self.log = folder / "server.log"
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*wrapper, "graphinfo-server", "--state-dir", self.state, *flags],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.address = self.process.stdout.readline().split()[-1]
        self.channel = grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)])

    def rpc(self, name):
        service, _, name = name.rpartition(".")
        service = service or ("Datasets" if name in ("Upload", "Download") else "Estimators")
        method = POOL.FindMethodByName(f"graphinfo.v1.{service}.{name}")
        request = GetMessageClass(method.input_type)
        kind = "_".join(
            "stream" if streams else "unary"
            for streams in (method.client_streaming, method.server_streaming)
        )
        stub = getattr(self.channel, kind)(
            f"/{method.containing_service.full_name}/{name}",
            request.SerializeToString,
            GetMessageClass(method.output_type).FromString,
        )
        return stub, request

    def start(self, name, timeout=60, **fields):
        stub, request = self.rpc(name)
        return stub.future(request(**fields), timeout=timeout)

    def call(self, name, **fields):
        return self.start(name, **fields).result()

    def upload(self, array, shape=None):
        stub, chunk = self.rpc("Upload")
        data = array.tobytes()
        chunks = [chunk(layout={"shape": shape or array.shape})]
        chunks += [chunk(data=data[at : at + 2**20]) for at in range(0, len(data), 2**20)]
        return {"dataset_id": stub(iter(chunks)).dataset_id}

    def download(self, dataset_id):
        stub, request = self.rpc("Download")
        return b"".join(chunk.data for chunk in stub(request(dataset_id=dataset_id)))

    def kill(self):
        self.killed = True
        self.process.kill()
        self.stop()

    def stop(self):
        self.channel.close()
        self.process.terminate()
        self.process.stdout.close()
        return self.process.wait(20)


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHINFO_STATE_DIR", str(tmp_path / "own-state"))


@pytest.fixture
def start_server(tmp_path):
    servers = []

    def start(*flags, **options):
        servers.append(Server(tmp_path, *flags, **options))
        return servers[-1]

    yield start
    assert not any([server.stop() for server in servers if not server.killed])


@pytest.fixture
def server(start_server):
    return start_server()


class Cli:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, **options):
        command = ["graphinfo", *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **options)

    def json(self, *arguments, **options):
        result = self(*arguments, "--json", **options)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def error(self, *arguments):
        result = self(*arguments)
        assert result.returncode == 2, result.stdout
        return result.stderr


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture(scope="session")
def client():
    with graphinfo.local() as own:
        yield own
