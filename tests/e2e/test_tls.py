"""Certificates and invitations. Only in a network of its own does a test leave loopback."""

import os
import ssl
import subprocess

import graphinfo
import pytest

TREE = "spanning-tree", "--x", "0;1;3"


@pytest.fixture
def invite(tmp_path, monkeypatch):
    def write(server, *flags):
        monkeypatch.delenv("GRAPHINFO_TOKEN")
        path = tmp_path / "ann.graphinfo"
        path.write_text(server.admin("invite", "ann", *flags))
        return path

    return write


def openssl(folder, name, *flags):
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-days",
        "2",
    ]
    files = ["-keyout", f"{name}.key", "-out", f"{name}.pem", "-subj", f"/CN={name}"]
    subprocess.run([*command, *files, *flags], cwd=folder, check=True, capture_output=True)


def test_an_invitation_is_all_that_a_user_needs(start_server, invite, cli):
    server = start_server("--tls")
    path = invite(server)
    assert "PRIVATE" not in path.read_text()
    # As mail or Notepad may leave it.
    mailed = path.with_name("mailed")
    mailed.write_text(path.read_text() + "\n", "utf-8-sig", newline="\r\n")
    for file in path, mailed:
        assert cli.json(*TREE, "--server", file)["total_length"] == 3
        assert graphinfo.connect(file).spanning_tree([0, 1, 3]).total_length == 3
    trust = ssl.create_default_context(cafile=server.state / "tls/trust.pem")
    assert server.site.startswith("https://") and server.page("/status.json", trust)[0] == 200


def test_the_certificate_outlives_a_restart(start_server, invite, cli):
    first = start_server("--tls")
    path = invite(first)
    first.stop()
    start_server("--tls", f"--listen={first.address}")
    assert cli.json(*TREE, "--server", path)["total_length"] == 3


def test_an_unknown_certificate_gets_no_token(start_server, cli):
    server = start_server("--tls")
    for address in server.address, f"tls://{server.address}":
        assert cli(*TREE, "--server", address).returncode == 1
        with pytest.raises(graphinfo.ServerUnavailable):
            graphinfo.connect(address).jobs()
    assert not [entry for entry in server.entries() if "request" in entry]


def test_a_supplied_certificate_is_used(start_server, invite, cli, tmp_path):
    openssl(tmp_path, "authority")
    signed = "-CA", "authority.pem", "-CAkey", "authority.key"
    openssl(tmp_path, "lab", *signed, "-addext", "subjectAltName=IP:127.0.0.1")
    server = start_server(f"--tls-cert={tmp_path}/lab.pem", f"--tls-key={tmp_path}/lab.key")
    path = invite(server, "--certificate", tmp_path / "authority.pem")
    assert cli.json(*TREE, "--server", path)["total_length"] == 3
    given = {"token": server.token, "certificate": tmp_path / "authority.pem"}
    assert graphinfo.connect(f"tls://{server.address}", **given).jobs() == []


def test_the_key_of_another_certificate_is_refused(tmp_path):
    for name in "ab":
        openssl(tmp_path, name)
    command = ["graphinfo-server", "--listen=127.0.0.1:0", "--tls-cert=a.pem", "--tls-key=b.key"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=20)
    assert result.returncode == 2 and "and its key" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="a network namespace needs root")
@pytest.mark.parametrize("plain", [False, True])
def test_beyond_loopback_is_tls_unless_told(start_server, invite, plain):
    network = 'ip link set lo up && ip address add 192.0.2.1/32 dev lo && exec "$@"'
    flags = "--listen=0.0.0.0:50051", "--plaintext" if plain else "--tls-name=192.0.2.1"
    server = start_server(*flags, wrapper=["unshare", "--net", "sh", "-c", network, "sh"])

    def reaches(address, **environment):
        command = ["nsenter", f"--net=/proc/{server.process.pid}/ns/net", "graphinfo", *TREE]
        return not subprocess.call([*command, "--server", address], env=os.environ | environment)

    assert reaches("plaintext://192.0.2.1:50051") == plain
    assert not reaches("192.0.2.1:50051")
    assert reaches(invite(server, *["--address=plaintext://192.0.2.1:50051"] * plain))
    assert reaches("127.0.0.1:50051", GRAPHINFO_STATE_DIR=str(server.state))
    assert server.site.startswith("http://" if plain else "https://")
