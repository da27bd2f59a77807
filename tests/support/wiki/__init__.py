"""A stand-in for the API of MediaWiki 1.39 with Semantic MediaWiki 4.2, traps included.

A request that it does not imitate gets HTTP 501 with the code "standin-unsupported".
"""

from .server import Wiki, make_app

__all__ = ["Wiki", "make_app"]
