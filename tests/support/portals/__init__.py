"""Loopback stand-ins for the portals. Serve one with `serving(portal.handle)`."""

from tests.support.portals.openagenda import OpenAgenda
from tests.support.portals.wordpress import WordPress

__all__ = ["OpenAgenda", "WordPress"]
