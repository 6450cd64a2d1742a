"""Runs on_slurm.py beside a real cluster."""

import os
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT


def test_on_a_real_cluster():
    namespaces = ["unshare", "--net", "--uts", "--pid", "--fork", "--mount-proc", "true"]
    if os.geteuid() != 0 or subprocess.run(namespaces, capture_output=True).returncode:
        pytest.skip("a Slurm cluster in namespaces of its own needs root")
    assert shutil.which("sbatch"), "run ./dev test, which installs Slurm"
    tests = [sys.executable, "-m", "pytest", "-xq", ROOT / "tests/e2e/on_slurm.py"]
    subprocess.run([ROOT / "deploy/slurm/trial-cluster", *tests], check=True)
