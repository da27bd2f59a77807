"""What the tests share. All events and people in the tests are made up."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
SHARED = Path(os.environ.get("PLURIO_SHARED", ROOT.parent / "shared"))
PLURIO = [sys.executable, "-m", "plurio_async"]

needs_shared = pytest.mark.skipif(
    not (SHARED / "plurio").is_dir(), reason="needs the reference material; see CONTRIBUTING.md"
)
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")


def needs_driver(name):
    try:
        import pyodbc

        found = name in pyodbc.drivers()
    except ImportError:
        found = False
    return pytest.mark.skipif(not found, reason=f"needs unixODBC and the driver {name}")


def plurio(*arguments, **options):
    command = [*PLURIO, *map(str, arguments)]
    options.setdefault("input", "")
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
