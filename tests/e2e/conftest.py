"""Real programs, and a stock gRPC client with default settings."""

import copy
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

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
for _name in "SERVER", "TOKEN", "CERTIFICATE":
    os.environ.pop(f"GRAPHINFO_{_name}", None)


def public_data(name):
    if "GRAPHINFO_DATA_DIR" not in os.environ:
        pytest.skip("GRAPHINFO_DATA_DIR is not set")
    return Path(os.environ["GRAPHINFO_DATA_DIR"], name)


class Stub:
    """One rpc, with a token."""

    def __init__(self, plain, token):
        self.plain = plain
        self.metadata = [("authorization", f"Bearer {token}")] if token else []

    def __call__(self, request, **options):
        return self.plain(request, metadata=self.metadata, **options)

    def future(self, request, **options):
        return self.plain.future(request, metadata=self.metadata, **options)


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
        # As the server sees it, which may have mounts of its own.
        own = Path(f"/proc/{self.process.pid}/root{self.state}/token")
        self.token = own.read_text().strip() if own.exists() else ""
        self.channel = grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)])

    def admin(self, *words):
        command = ["graphinfo-server", "--state-dir", self.state, *words]
        return subprocess.check_output(command, text=True)

    def with_token(self, token):
        """The same server, as one who holds that token sees it."""
        other = copy.copy(self)
        other.token = token
        return other

    def user(self, name):
        return self.with_token(self.admin("token", "add", name).strip())

    def entries(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    @property
    def site(self):
        return re.findall(r'status page is at (\S+)/"', self.log.read_text())[-1]

    def page(self, path, context=None):
        """The HTTP status and the body."""
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        opener = build_opener(ProxyHandler({}), HTTPSHandler(context=context))
        try:
            with opener.open(Request(self.site + path, headers=headers), timeout=20) as reply:
                return reply.status, reply.read().decode()
        except HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name):
        return float(
            re.search(f"^graphinfo_{re.escape(name)} (.*)", self.page("/metrics")[1], re.M)[1]
        )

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
        return Stub(stub, self.token), request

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
def start_server(tmp_path, monkeypatch):
    servers = []

    def start(*flags, **options):
        servers.append(Server(tmp_path, *flags, **options))
        monkeypatch.setenv("GRAPHINFO_TOKEN", servers[-1].token)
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
