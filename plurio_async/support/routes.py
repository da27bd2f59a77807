"""Where a request goes: its origin, and the proxy that the environment names for it."""

from ipaddress import ip_address
from urllib.parse import urlsplit

_USUAL_PORTS = {"http": 80, "https": 443}


def origin(url: str) -> str:
    """Its scheme, host and port. Raises ValueError for an address that is not valid."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.hostname}:{parts.port or _USUAL_PORTS.get(parts.scheme)}"


def with_the_login_of(first: str, url: str) -> str:
    """For a further address on the same origin, which will need the same user and password."""
    login, has_one, _ = urlsplit(first).netloc.rpartition("@")
    parts = urlsplit(url)
    if not has_one or "@" in parts.netloc:
        return url
    return parts._replace(netloc=f"{login}@{parts.netloc}").geturl()


def is_loopback(url: str) -> bool:
    try:
        host = (urlsplit(url).hostname or "").removesuffix(".")
        return host == "localhost" or host.endswith(".localhost") or ip_address(host).is_loopback
    except ValueError:
        return False


def proxy_for(url: str) -> str | None:
    """By HTTPS_PROXY, HTTP_PROXY and NO_PROXY. Loopback has none, since a proxy's is not ours."""
    if is_loopback(url):
        return None
    from urllib import request

    parts = urlsplit(url)
    proxy = request.getproxies_environment().get(parts.scheme)
    if not proxy or request.proxy_bypass_environment(parts.netloc.rpartition("@")[2]):  # type: ignore[attr-defined]
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
