"""Writes the files that derive from the protos; with --check, fails if one is out of date."""

import subprocess
import sys
from pathlib import Path

from model import Api
from python_api import PythonApi
from reference import reference

ROOT = Path(__file__).parents[2]


def main() -> int:
    api = Api(ROOT / "proto")
    package = ROOT / "client/python/graphinfo"
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", "api.py"]
    source = subprocess.check_output(formatter, input=PythonApi(api).source().encode(), cwd=ROOT)
    files = {
        package / "api.py": source,
        package / "schema.binpb": api.schema.SerializeToString(deterministic=True),
        ROOT / "docs/api.md": reference(api).encode(),
    }
    for path, content in files.items():
        if "--check" not in sys.argv:
            path.write_bytes(content)
        elif path.read_bytes() != content:
            print(f"{path.relative_to(ROOT)} is out of date; run ./dev api", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
