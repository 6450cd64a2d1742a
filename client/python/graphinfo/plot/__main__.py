"""Draws the result that `graphinfo METHOD --output DIR` saved."""

import argparse
import sys
from pathlib import Path

import matplotlib.pyplot as plt

from ..errors import GraphinfoError
from ..saved import load


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m graphinfo.plot", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("-o", "--output", type=Path, help="the picture; by default DIR/plot.png")
    parser.add_argument("--columns", help="of a graph's points, the two to draw, as in a,b")
    parser.add_argument("--top", type=int, help="how many ranked features to show")
    arguments = parser.parse_args()
    options = {"columns": arguments.columns and arguments.columns.split(","), "top": arguments.top}
    output = arguments.output or arguments.folder / "plot.png"
    plt.switch_backend("agg")
    try:
        load(arguments.folder).plot(**{name: value for name, value in options.items() if value})
        plt.savefig(output, dpi=150, bbox_inches="tight")
    except (GraphinfoError, OSError, ValueError) as error:
        print(f"graphinfo.plot: {error}", file=sys.stderr)
        return 2
    print(output)
    return 0


if __name__ == "__main__":
    sys.exit(main())
