"""Prints the tables of docs/performance.md:  python -m bench [targets | features | portals]"""

import argparse
import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .features import features
from .measure import SHARED
from .portals import portals
from .targets import Targets

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "table", nargs="?", choices=["targets", "features", "portals"], help="default: all"
)
parser.add_argument("--repeat", type=int, default=3, help="runs to take a median of")
parser.add_argument("--no-million", action="store_true", help="its judge needs 12 GB of memory")
arguments = parser.parse_args()
if not (SHARED / "tools").is_dir():
    sys.exit("The benchmarks need the reference material; see CONTRIBUTING.md.")
print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
with TemporaryDirectory() as folder:
    if arguments.table in (None, "targets"):
        Targets(Path(folder), arguments.repeat).all(million=not arguments.no_million)
    if arguments.table in (None, "features"):
        features(Path(folder))
    if arguments.table in (None, "portals"):
        portals(Path(folder))
