"""Admission rests on each method's estimate of its memory, which must be no less than the truth."""

import os
import re
from pathlib import Path
from subprocess import PIPE, Popen

import graphinfo
import pytest
from conftest import POOL, Server
from graphinfo.schema import choices
from graphinfo.submissions import method_name
from workloads import WORKLOADS

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")

# Each size is so many times the usual one. The long run also tries every choice of each option.
LONG = "GRAPHINFO_LONG" in os.environ
FACTORS = (2, 10) if LONG else (0.5, 2)
METHODS = POOL.FindServiceByName("graphinfo.v1.Estimators").methods_by_name


def variants():
    for method in WORKLOADS:
        yield pytest.param(method, {}, id=method)
        for field in METHODS[method_name(method)].input_type.fields if LONG else []:
            for choice in choices(field.enum_type) if field.enum_type else []:
                yield pytest.param(method, {field.name: choice}, id=f"{method}-{choice}")


@pytest.fixture(scope="module")
def refuser(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("refuser"), "--memory-limit=0")
    yield graphinfo.connect(server.address, token=server.token)
    server.stop()


def test_every_method_has_a_workload():
    assert set(map(method_name, WORKLOADS)) == set(METHODS)


@pytest.mark.parametrize("factor", FACTORS)
@pytest.mark.parametrize(("method", "options"), list(variants()))
def test_peak_memory_is_within_the_estimate(method, options, factor, refuser, client):
    workload = WORKLOADS[method]
    fields = workload.fields(client, int(factor * workload.usual)) | options
    with pytest.raises(graphinfo.LimitExceeded) as refusal:
        getattr(refuser, method)(**fields)
    estimate = 1e9 * float(re.search(r"about (\S+) GB", str(refusal.value))[1])

    try:
        peak = peak_bytes(method, fields, workload.fields(client, workload.usual // 10) | options)
    except graphinfo.InvalidInput as error:
        if options:
            pytest.skip(f"that choice does not suit this request: {error}")
        raise
    assert peak <= estimate


def peak_bytes(method, fields, tiny):
    """What a server holds beyond its code and its threads, which the tiny call brings in."""
    command = ["graphinfo-server", "--private", "--threads=2"]
    with Popen(command, stdin=PIPE, stdout=PIPE, text=True) as server:
        own = graphinfo.connect(server.stdout.readline().split()[-1])
        process = Path(f"/proc/{server.pid}")

        def status(name):
            return 1024 * int(re.search(rf"{name}:\s*(\d+)", (process / "status").read_text())[1])

        getattr(own, method)(**tiny)
        (process / "clear_refs").write_text("5")
        before, code = status("VmRSS"), status("RssFile")
        getattr(own, method)(**fields)
        return status("VmHWM") - before - (status("RssFile") - code)
