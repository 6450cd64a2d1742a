"""Who may do what, for every rpc and every page."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from subprocess import CalledProcessError
from types import SimpleNamespace

import graphinfo
import grpc
import numpy as np
import pytest
from conftest import POOL, Server
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode
from sweeps import until

RPCS = {
    f"{service}.{method.name}": method
    for service in ("Estimators", "Datasets", "Jobs")
    for method in POOL.FindServiceByName(f"graphinfo.v1.{service}").methods
}
PAGES = ["/", "/page.js", "/page.css", "/chart.js", "/status.json", "/metrics"]
JOB_PAGES = ["/jobs/{}/summary.json", "/jobs/{}/results.csv"]
# The contract test does the same for each other method, with its example.
NAMING = {name for name in RPCS if name == "Estimators.Entropy" or "Estimators" not in name}
NAMING -= {"Datasets.Upload", "Datasets.List", "Jobs.List"}
SECRET = np.random.default_rng(0).normal(size=(50, 2))


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("lab"))
    ann, bob, gone = map(server.user, ["ann", "bob", "gone"])
    assert gone.call("Jobs.List").jobs == []
    server.admin("token", "revoke", "gone")
    with graphinfo.connect(server.address, token=ann.token) as client:
        job = client.sweep("entropy", x=SECRET, vary={"k": [1, 2]}, name="ann's").wait().id
    strangers = {"none": server.with_token(""), "revoked": gone, "guess": server.with_token("gi_0")}
    yield SimpleNamespace(ann=ann, bob=bob, job=job, x=ann.upload(SECRET), strangers=strangers)
    assert server.stop() == 0


def outcome(who, name, **fields):
    stub, request = who.rpc(name)
    try:
        sent = request(**fields)
        reply = stub(iter([sent]) if RPCS[name].client_streaming else sent, timeout=20)
        if RPCS[name].server_streaming:
            list(reply)
    except grpc.RpcError as error:
        return error.code(), error.details()
    return StatusCode.OK, ""


def naming(name, job, x):
    """A request for that rpc which names a job or a dataset."""
    if name == "Jobs.Submit":
        request = GetMessageClass(RPCS["Estimators.Entropy"].input_type)(x=x)
        url = f"type.googleapis.com/{request.DESCRIPTOR.full_name}"
        return {"request": {"type_url": url, "value": request.SerializeToString()}}
    if name.startswith("Jobs"):
        return {"id": job}
    return x if name.startswith("Datasets") else {"x": x}


@pytest.mark.parametrize("name", RPCS)
def test_every_rpc_needs_a_live_token(lab, name):
    for who in lab.strangers.values():
        assert outcome(who, name)[0] == StatusCode.UNAUTHENTICATED
    assert outcome(lab.ann, name)[0] != StatusCode.UNAUTHENTICATED


@pytest.mark.parametrize("name", sorted(NAMING))
def test_what_another_holds_looks_like_what_no_one_holds(lab, name):
    request = naming(name, lab.job, lab.x)
    no_job, no_data = "0" * len(lab.job), "0" * 64
    code, text = outcome(lab.bob, name, **request)
    text = text.replace(lab.x["dataset_id"], no_data).replace(lab.job, no_job)
    assert code == StatusCode.NOT_FOUND
    assert (code, text) == outcome(lab.bob, name, **naming(name, no_job, {"dataset_id": no_data}))
    assert lab.ann.call("Jobs.Get", id=lab.job).finished_rows == 2
    assert lab.ann.download(lab.x["dataset_id"]) == SECRET.tobytes()


def test_lists_and_uploads_show_nothing_of_others(lab):
    eve = lab.ann.user("eve")
    assert not eve.call("Jobs.List").jobs and not eve.call("Datasets.List").datasets
    with pytest.raises(grpc.RpcError, match="but 400 came"):
        eve.upload(SECRET[:25], SECRET.shape)
    assert eve.upload(SECRET) == lab.x
    eve.call("Datasets.Delete", **lab.x)
    assert lab.ann.download(lab.x["dataset_id"]) == SECRET.tobytes()


@pytest.mark.parametrize("page", PAGES + JOB_PAGES)
def test_every_page_needs_a_live_token(lab, page):
    path = page.format(lab.job)
    for who in lab.strangers.values():
        assert who.page(path)[0] == 401
    assert lab.ann.page(path)[0] == 200
    status, text = lab.bob.page(path)
    assert status == (404 if page in JOB_PAGES else 200)
    assert "ann's" not in text and (page in JOB_PAGES or lab.job not in text)


def test_health_needs_no_token(lab):
    nobody = lab.strangers["none"]
    assert nobody.page("/livez")[0] == nobody.page("/readyz")[0] == 200
    assert nobody.channel.unary_unary("/grpc.health.v1.Health/Check")(b"") == b"\x08\x01"


def test_only_the_servers_own_token_is_stored_and_privately(lab):
    state = lab.ann.state
    files = [path for path in state.parent.rglob("*") if path.is_file()]
    assert not any(lab.ann.token.encode() in path.read_bytes() for path in files)
    assert not any(path.stat().st_mode & 0o077 for path in [state, *state.rglob("*")])
    assert stat.S_IMODE((state / "token").stat().st_mode) == 0o600
    listed = lab.ann.admin("token", "list")
    assert "ann" in listed and "gone" not in listed and "gi_" not in listed


def test_revoking_ends_a_stream_and_spares_other_tokens(server):
    laptop, desk = server.user("ann"), server.user("ann")
    with graphinfo.connect(server.address, token=laptop.token) as client:
        job = client.sweep("entropy", x={"n": 3000}, repeats=1_000_000)
    stub, request = laptop.rpc("Jobs.Watch")
    stream = stub(request(id=job.id), timeout=20)
    next(stream)
    server.admin("token", "revoke", sha256(laptop.token.encode()).hexdigest()[:12])
    with pytest.raises(grpc.RpcError, match="revoked"):
        list(stream)
    assert desk.call("Jobs.Cancel", id=job.id).id == job.id


def test_ones_own_token_goes_to_ones_own_server_alone(server, cli, monkeypatch):
    monkeypatch.delenv("GRAPHINFO_TOKEN")
    call = "spanning-tree", "--x", "0;1;3", "--server"
    assert "needs a token" in cli(*call, server.address).stderr
    with pytest.raises(graphinfo.AccessDenied, match="needs a token"):
        graphinfo.connect(server.address).jobs()

    monkeypatch.setenv("GRAPHINFO_STATE_DIR", os.fspath(server.state))
    for address in server.address, server.address.replace("127.0.0.1", "localhost"):
        assert cli.json(*call, address)["total_length"] == 3
        assert graphinfo.connect(address).jobs() == []

    heard = []

    class Listener(grpc.GenericRpcHandler):
        def service(self, details):
            heard.append(dict(details.invocation_metadata))

    server.kill()
    # One elsewhere, and one that has taken the dead server's port.
    impostor = grpc.server(ThreadPoolExecutor(1), [Listener()])
    ports = [impostor.add_insecure_port(address) for address in ("127.0.0.1:0", server.address)]
    impostor.start()
    for port in ports:
        assert cli(*call, f"127.0.0.1:{port}").returncode == 1
        with pytest.raises(graphinfo.GraphinfoError):
            graphinfo.connect(f"127.0.0.1:{port}").jobs()
    impostor.stop(0)
    assert len(heard) == 4 and not any("authorization" in metadata for metadata in heard)


def test_the_log_is_json_with_ids_and_no_token_or_data(server):
    ann = server.user("ann")
    future = ann.start("Entropy", x={"values": [123.456, np.nan], "column_names": ['"\nsalary']})
    assert "salary" in future.details()
    request = dict(future.trailing_metadata())["graphinfo-request-id"]
    [entry] = until(lambda: [e for e in server.entries() if e.get("request") == request])
    assert (
        entry.items() >= {"user": "ann", "method": "Entropy", "status": "INVALID_ARGUMENT"}.items()
    )
    server.with_token("gi_wrong").start("Entropy").code()
    until(lambda: "UNAUTHENTICATED" in server.log.read_text())
    assert not any(word in server.log.read_text() for word in ("gi_", "salary", "123.456"))


@pytest.mark.parametrize("name", ["../ann", "", "a b", 'a"', "x" * 65])
def test_a_users_name_is_plain(lab, name):
    with pytest.raises(CalledProcessError):
        lab.ann.user(name)
