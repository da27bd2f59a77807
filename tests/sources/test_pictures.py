from aiohttp import web

from plurio_async.model import causes
from tests.support.servers import free_port, serving
from tests.support.site import causes as causes_of


def test_each_picture_is_checked_once_and_only_under_the_base(site):
    asked = []

    async def handle(request):
        asked.append(request.path)
        if request.path.startswith("/p/moved"):
            raise web.HTTPFound("/elsewhere")
        return web.Response(status=200 if request.path in ("/p/aHQ.jpg", "/p/é b.jpg") else 404)

    with serving(handle) as server:
        site.source["pictures"] = {"base": f"{server}/p", "variant": "HQ"}
        names = [
            "a.jpg",
            "a.jpg",
            "é b.jpg",
            "gone.jpg",
            "../secret",
            f"{server}/other.jpg",
            "moved.jpg",
        ]
        site.add("events", *({"id": n, "pictures": name} for n, name in enumerate(names)))
        report = site.run()
    paths = ["".join(event.pictures).removeprefix(server) for event in site.events().values()]
    assert paths == [
        "/p/aHQ.jpg",
        "/p/aHQ.jpg",
        "/p/%C3%A9%20b.jpg",
        "",
        "",
        "/other.jpg",
        "/p/moved.jpg",
    ]
    assert len(asked) == len(set(asked))
    assert all(path.startswith("/p/") for path in asked)
    assert causes_of(report.notes).count(causes.NO_PICTURE) == 2
    picture = site.exported()["0"].find(".//picture")
    assert [child.text for child in picture][:3] == [server, "/p/aHQ.jpg", "default"]


def test_a_server_that_is_down_removes_no_picture(site):
    site.source["pictures"] = {"base": f"http://127.0.0.1:{free_port()}/"}
    site.add("events", *({"id": n, "pictures": f"{n}.jpg"} for n in range(300)))
    assert causes_of(site.run().notes) == [causes.PICTURES_UNCHECKED]
    assert all(event.pictures for event in site.events().values())
