"""Runs the benchmarks, prints a Markdown table, and fails if a target is missed."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import clients
import comparison
import estimators
import graphons
import graphs
import kernels
import paths
import service
import suite
import survey
import sweeps
import training
from report import Settings


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run only the cases that match")
    parser.add_argument("--seed", type=int, default=0, help="draw other data")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    missed = 0
    surveyed = []
    print("| Case | Measured | Target |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(arguments.build, Path(scratch), arguments.seed)
        groups = [kernels, estimators, paths, graphs, graphons, comparison, training]
        groups += [service, sweeps, clients, suite, survey]
        for name, run in (case for group in groups for case in group.benchmarks()):
            if re.search(arguments.pattern, name):
                row = run(settings)
                verdict = "" if row.met else " **missed**"
                missed += not row.met
                if row.lead is None:
                    print(f"| {name} | {row.measured} | {row.target}{verdict} |", flush=True)
                else:
                    surveyed.append((row.lead, f"| {name.split()[1]} | {row.measured}{verdict} |"))
                    print(surveyed[-1][1], file=sys.stderr, flush=True)
    if surveyed:
        print(f"\n{survey.HEADER}", *(line for _, line in sorted(surveyed)), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
