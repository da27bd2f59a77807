"""Serve the sample wiki on loopback: its API at /w/api.php, and counters at /stats."""

import argparse

from aiohttp import web

from .server import Wiki, make_app


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.support.wiki", description=__doc__)
    parser.add_argument("--port", type=int, default=8381)
    parser.add_argument("--bulk", type=int, default=0, help="generated events to add")
    parser.add_argument("--latency-ms", type=float, default=0, help="time that a request takes")
    parser.add_argument("--workers", type=int, default=8, help="requests served at once")
    parser.add_argument("--fail-rate", type=float, default=0, help="share of requests that fail")
    options = parser.parse_args()
    wiki = Wiki(bulk=options.bulk)
    wiki.index()  # now, so that a benchmark does not time it
    app = make_app(wiki, options.latency_ms, options.workers, options.fail_rate)
    web.run_app(app, host="127.0.0.1", port=options.port, access_log=None)


if __name__ == "__main__":
    main()
