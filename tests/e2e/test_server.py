import json
import shutil
import subprocess
import time

import grpc
import numpy as np
import pytest
from grpc import StatusCode

SMALL = {"values": [0, 1, 3]}


def inline(array):
    return {"shape": array.shape, "raw": array.tobytes()}


def slow_input(server):
    """Minutes of work."""
    return server.upload(np.random.default_rng(0).normal(size=(600_000, 24)))


def assert_fails(future, code, text=""):
    assert future.code() == code, future.details()
    assert text in future.details()


def wait_for_log(server, text, count=1):
    deadline = time.monotonic() + 20
    while server.log.read_text().count(text) < count:
        assert time.monotonic() < deadline, server.log.read_text()
        time.sleep(0.01)


def test_small_arrays_come_back_as_lists(server):
    tree = server.call("SpanningTree", x=SMALL, gamma=2)
    assert (tree.edges.shape, tree.edges.integers) == ([2, 2], [0, 1, 1, 2])
    assert (tree.lengths.values, tree.total_length) == ([1, 2], 5)
    wait_for_log(server, '"method":"SpanningTree"')


def test_a_hundred_megabytes_go_each_way_within_default_limits(server):
    x = np.cumsum(np.random.default_rng(0).integers(1, 1000, size=13_000_000)).astype(float)
    tree = server.call("SpanningTree", x=server.upload(x))
    lengths = np.frombuffer(server.download(tree.lengths.dataset_id))
    assert np.array_equal(lengths, np.sort(np.diff(x)))


@pytest.mark.parametrize("n", [140_000, 200_000, 300_000])
def test_replies_near_four_mebibytes_fit(server, n):
    assert server.call("SpanningTree", x=inline(np.arange(float(n)))).total_length == n - 1


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ({"shape": [4, 2], "values": [0] * 5 + [np.nan, 0, 0]}, "x: row 2, column 1 is NaN"),
        ({"values": [0, np.inf], "column_names": ["depth"]}, 'row 1, column "depth" is infinite'),
        ({"shape": [4, 2], "values": [0] * 7}, "x: shape [4, 2] needs 8 elements, but there are 7"),
        ({"shape": [2], "raw": b"123"}, "needs 16 bytes, but there are 3"),
        ({"shape": [-1, -1], "values": [0]}, "negative"),
        ({"shape": [2**31 - 1] * 3, "values": [0]}, "too large"),
        ({"shape": [2**31 - 1, 0]}, "no columns"),
        ({"values": [1], "integers": [1]}, "only one of"),
        ({"strings": ["a"]}, "holds text"),
        ({"dataset_id": "../lock"}, "hexadecimal"),
        ({"values": [np.nan], "column_names": ["é" * 9000]}, "x: row 0"),
        (SMALL, "k: is 5, which needs at least 6 rows, but x has 3"),
    ],
)
def test_bad_input_is_named_and_the_server_goes_on(server, x, message):
    assert_fails(server.start("NeighborGraph", x=x), StatusCode.INVALID_ARGUMENT, message)
    assert server.call("SpanningTree", x=SMALL).total_length == 3


def test_an_upload_must_fit_its_shape(server):
    for shape, message in ([3], "but more came"), ([5], "but 32 came"):
        with pytest.raises(grpc.RpcError, match=message):
            server.upload(np.zeros(4), shape)
    assert not [path for path in (server.state / "datasets").rglob("*") if path.is_file()]


def test_datasets_outlive_the_server(start_server):
    first = start_server()
    x = first.upload(np.array([0.0, 1, 3]))
    assert first.stop() == 0
    assert start_server().call("SpanningTree", x=x).total_length == 3


def test_work_beyond_memory_is_refused_before_it_starts(server):
    future = server.start("NeighborGraph", x=inline(np.arange(400_000.0)), k=399_999)
    assert_fails(future, StatusCode.RESOURCE_EXHAUSTED, "GB of memory")


def test_a_deadline_frees_the_only_thread(start_server):
    server = start_server("--max-running", "1")
    future = server.start("SpanningTree", x=slow_input(server), timeout=0.5)
    assert_fails(future, StatusCode.DEADLINE_EXCEEDED)
    assert server.call("SpanningTree", x=SMALL, timeout=10).total_length == 3


def test_a_short_call_passes_a_long_one(server):
    long = server.start("SpanningTree", x=slow_input(server))
    time.sleep(0.5)
    assert server.call("SpanningTree", x=SMALL, timeout=10).total_length == 3
    assert long.cancel()


def test_a_full_queue_refuses_calls_and_cancelling_empties_it(start_server):
    server = start_server("--max-running", "1", "--max-queued", "2")
    x = slow_input(server)
    futures = [server.start("SpanningTree", x=x) for _ in range(8)]
    wait_for_log(server, "RESOURCE_EXHAUSTED", 5)
    assert_fails(server.start("SpanningTree", x=x), StatusCode.RESOURCE_EXHAUSTED, "busy")
    serving = b"\x08\x01"
    assert server.channel.unary_unary("/grpc.health.v1.Health/Check")(b"") == serving
    for future in futures:
        future.cancel()
    wait_for_log(server, "CANCELLED", 3)
    assert server.call("SpanningTree", x=SMALL).total_length == 3


def test_deadlines_near_the_run_time_do_no_harm(server):
    x = inline(np.random.default_rng(0).normal(size=(5000, 3)))
    for step in range(300):
        code = server.start("Entropy", x=x, timeout=step * 5e-5).code()
        assert code in (StatusCode.OK, StatusCode.DEADLINE_EXCEEDED, StatusCode.CANCELLED)
    assert server.call("SpanningTree", x=SMALL).total_length == 3


def test_shutdown_ends_running_calls(start_server):
    server = start_server("--grace", "0.1")
    future = server.start("SpanningTree", x=slow_input(server))
    time.sleep(0.3)
    server.process.terminate()
    assert server.process.wait(10) == 0
    assert future.code() in (StatusCode.UNAVAILABLE, StatusCode.CANCELLED)


def refusal(listen, state):
    command = ["graphinfo-server", "--listen", listen, "--state-dir", state]
    result = subprocess.run(command, capture_output=True, text=True, timeout=10)
    assert result.returncode != 0
    return result.stderr


def test_neither_port_nor_state_is_shared(server, tmp_path):
    assert "cannot listen" in refusal(server.address, tmp_path / "other")
    by_name = server.address.replace("127.0.0.1", "localhost")
    assert "cannot listen" in refusal(by_name, tmp_path / "other")
    assert "another server" in refusal("127.0.0.1:0", server.state)


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="grpcurl is not installed")
def test_grpcurl_lists_describes_and_calls(server):
    def grpcurl(*words, data="{}"):
        token = f"authorization: Bearer {server.token}"
        command = ["grpcurl", "-plaintext", "-H", token, "-d", data, server.address, *words]
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)

    assert "graphinfo.v1.Estimators\n" in grpcurl("list")
    assert "rpc Entropy" in grpcurl("describe", "graphinfo.v1.Estimators")
    assert '"SERVING"' in grpcurl("grpc.health.v1.Health/Check")
    reply = grpcurl("graphinfo.v1.Estimators/SpanningTree", data='{"x": {"values": [0, 1, 3]}}')
    assert json.loads(reply)["lengths"]["values"] == [1, 2]
