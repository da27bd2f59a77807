"""The `plurio` command. Each command imports what it needs, so that `--help` is instant."""

from .commands import main

__all__ = ["main"]
