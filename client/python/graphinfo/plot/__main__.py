"""Draws the result that a method or a sweep saved with `--output DIR`."""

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
    parser.add_argument("--show", help="which of a method's pictures to draw")
    parser.add_argument("--field", help="of a sweep, the result to draw")
    parser.add_argument("--x", help="of a sweep, the varied field to draw it against")
    arguments = parser.parse_args()
    options = {name: getattr(arguments, name) for name in ("top", "show", "field", "x")}
    options["columns"] = arguments.columns and arguments.columns.split(",")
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
