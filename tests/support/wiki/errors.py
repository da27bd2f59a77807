"""The two ways in which a request is refused."""


class Unsupported(Exception):
    """The stand-in does not know what a real wiki would answer."""


class Refusal(Exception):
    """An error that a real wiki sends with HTTP 200. A query's own errors have no code."""

    def __init__(self, **error):
        self.error = error


def require(condition, what):
    if not condition:
        raise Unsupported(what)
