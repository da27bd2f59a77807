"""The configuration: its settings, how it is read and checked, and its secrets."""

from .load import load_config, parse_config
from .settings import Config

__all__ = ["Config", "load_config", "parse_config"]
