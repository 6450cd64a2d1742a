"""Runs the examples in the docs."""

import math
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT, public_data
from workloads import WORKLOADS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A console block holds commands after "$ ", each followed by lines of its output.
EXAMPLES = [
    pytest.param(block, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, block in enumerate(re.findall(r"```console\n(.*?)```", page.read_text(), re.S))
]


@pytest.mark.parametrize("block", EXAMPLES)
def test_console_example(block, server, tmp_path):
    if "grpcurl" in block and not shutil.which("grpcurl"):
        pytest.skip("grpcurl is not installed")
    shutil.copytree(ROOT / "data", tmp_path / "data")
    for name in set(re.findall(r" (cora|blogs|mutag|kegg)/", block)):
        (tmp_path / name).symlink_to(public_data(name))
    for step in block.replace("\\\n", "").removeprefix("$ ").split("\n$ "):
        command, *shown = step.replace("127.0.0.1:50051", server.address).splitlines()
        output = subprocess.check_output(
            command, shell=True, cwd=tmp_path, text=True, stderr=subprocess.STDOUT
        )
        for line in shown:
            assert line.removesuffix("...").strip() in output


def run_python_blocks(page, python, folder):
    """A page's blocks are one program. A comment at the margin shows a line of its output."""
    shutil.copytree(ROOT / "data", folder / "data")
    program = "\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.S))
    output = subprocess.check_output([python, "-c", program], cwd=folder, text=True)
    assert output.split() == " ".join(re.findall("^# (.*)", program, re.M)).split()


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in p.read_text()], ids=lambda p: p.stem
)
def test_python_examples(page, tmp_path):
    run_python_blocks(page, sys.executable, tmp_path)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_tutorial_runs_in_a_clean_environment(source, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    python = tmp_path / "venv/bin/python"
    pip = [sys.executable, "-m", "pip", "--quiet"]
    wanted = [f"git+{ROOT.as_uri()}#subdirectory=client/python", "matplotlib", "pandas"]
    if source == "wheel":
        subprocess.run(
            [*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT / "client/python"], check=True
        )
        wanted = [f"{next(tmp_path.glob('*.whl'))}[plot,pandas]"]
    subprocess.run([*pip, "--python", python, "install", "--no-compile", *wanted], check=True)
    run_python_blocks(ROOT / "docs/tutorial.md", python, tmp_path)


def test_demo_runs_the_main_jobs():
    output = subprocess.check_output([ROOT / "client/examples/demo.sh"], text=True)
    lower, upper = (float(re.search(f"{end}_bound +(.*)", output)[1]) for end in ("lower", "upper"))
    assert 0 < lower < upper < 0.1
    assert float(re.search("p_value +(.*)", output)[1]) < 1e-50


def test_an_outside_project_links_the_installed_libraries(server, tmp_path):
    for command in (
        ["--install", ROOT / "build", "--component", "libraries", "--prefix", tmp_path / "prefix"],
        [ROOT / "client/examples/cpp", "-GNinja", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix"],
        ["--build", "."],
    ):
        subprocess.run(["cmake", *command], cwd=tmp_path, check=True)
    assert float(subprocess.check_output([tmp_path / "tree"])) == 6
    for environment in {}, {"GRAPHINFO_SERVER": server.address}:
        value = float(subprocess.check_output([tmp_path / "entropy"], env=os.environ | environment))
        assert value == pytest.approx(math.log(2 * math.pi * math.e), abs=0.05)


def test_the_limit_theorems_example_shows_convergence(tmp_path):
    example = ROOT / "client/examples/limit_theorems.py"
    output = subprocess.check_output([sys.executable, example], cwd=tmp_path, text=True)
    rows = [line.split()[1:] for line in output.splitlines() if re.match("(100|30000) ", line)]
    gaps = np.abs(np.array(rows, float))
    assert (gaps[1::2] < gaps[::2] / 2).all() and (gaps[1::2, 0] < 0.01).all()
    assert (tmp_path / "limit_theorems.png").exists()


def test_the_lensing_example_finds_like_lengths(tmp_path):
    example = ROOT / "client/examples/lensing.py"
    output = subprocess.check_output([sys.executable, example], cwd=tmp_path, text=True)
    graph, limit = np.array(re.findall(r"graph (.*), eikonal (.*)", output), float).T
    np.testing.assert_allclose(graph, limit, rtol=0.15)
    assert (tmp_path / "lensing.png").exists()


def test_the_timings_example_fills_both_tables():
    example = ROOT / "client/examples/path_timings.py"
    output = subprocess.check_output([sys.executable, example], text=True)
    assert len(re.findall(r"^d=\d( +\d+\.\d+){7}$", output, re.M)) == 8


def test_the_overview_example_draws_its_picture(tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    subprocess.run([sys.executable, ROOT / "client/examples/overview.py"], cwd=tmp_path, check=True)
    assert (tmp_path / "overview.png").exists()


def test_every_method_has_an_example():
    pages = "".join(page.read_text() for page in PAGES if page.stem != "api")
    assert [
        m
        for m in WORKLOADS
        if f".{m}(" not in pages and f"$ graphinfo {m.replace('_', '-')}" not in pages
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall("^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
