"""OpenAgenda's v2 API, after its documentation alone: no real server was observed.

The codes and messages of errors are made up. Where the documentation is silent, this takes the
stricter reading.
"""

import itertools
import time
from datetime import timedelta
from urllib.parse import unquote

from aiohttp import web

from tests.support.portals import openagenda_rules as rules
from tests.support.portals.base import Portal, Refusal, json_object, only, slug_of

BRIEF = ("uid", "slug", "title", "description", "image", "location", "state", "status")


def refusal(status, message):
    return Refusal(status, {"success": False, "message": message})


def refuse_any(errors):
    if errors := list(errors):
        raise Refusal(400, {"success": False, "message": "invalid data", "errors": errors})


class OpenAgenda(Portal):
    SECRET = "oa-secret-of-the-stand-in"
    AGENDA = 4711

    def __init__(self):
        super().__init__()
        self.token_seconds = 3600
        self.extra_fields = {}  # Name: whether it is required.
        self.takes_status = True
        self.languages = None
        self.default_state = 2
        self.events = {}
        self.locations = {}
        self.pictures = {}  # The URL that an event's picture was copied from, by uid.
        self._tokens = {}
        self._uids = {}
        self._numbers = itertools.count(1001)

    def expire_tokens(self):
        self._tokens.clear()

    def add_foreign(self, title):
        begin = self.now() + timedelta(days=30)
        timing = {"begin": begin.isoformat(), "end": (begin + timedelta(hours=1)).isoformat()}
        data = {"title": {"fr": title}, "description": {"fr": title}, "timings": [timing]}
        data |= {"attendanceMode": 2, "onlineAccessLink": "https://example.org/live", "state": 2}
        return self._save_event(next(self._numbers), data, [])["uid"]

    def editor_deletes(self, uid):
        del self.events[uid]
        self.pictures.pop(uid, None)

    def editor_unpublishes(self, uid):
        self.events[uid]["state"] = -1

    def is_write(self, request):
        return request.method != "GET" and request.path != "/v2/requestAccessToken"

    def answer(self, request, body):
        data = json_object(request, body)
        path = [unquote(part) for part in request.rel_url.raw_path.strip("/").split("/")]
        if request.method == "POST" and path == ["v2", "requestAccessToken"]:
            return web.json_response(self._log_in(data or {}))
        if self._tokens.get(request.headers.get("access-token"), 0) <= time.monotonic():
            raise refusal(401, "the access token is missing, unknown or expired")
        if path[:3] != ["v2", "agendas", str(self.AGENDA)]:
            raise refusal(404, "no such agenda")
        if request.method == "PUT" and data is None:
            raise refusal(400, "the body is not a JSON object")
        return web.json_response(self._route(request, path[3:], data))

    def _route(self, request, path, data):
        match request.method, *path:
            case ("GET",):
                return self._agenda(request.query)
            case "GET", "events":
                return self._list(request.query)
            case "PUT", "events", "ext", key, value:
                return {"success": True, "event": self._put_event(key, value, data)}
            case "PUT", "locations", "ext", key, value:
                return {"success": True, "location": self._put_location(key, value, data)}
            case "GET", "events" | "locations" as kind, "ext", key, value:
                return {"success": True, kind.removesuffix("s"): self._find(kind, key, value)}
            case "DELETE", "events", "ext", key, value:
                event = self._find("events", key, value)
                self.editor_deletes(event["uid"])
                return {"success": True, "event": event}
        raise refusal(404, "no such route")

    def _log_in(self, data):
        if data.get("code") != self.SECRET:
            raise refusal(401, "the key is not valid")
        token = f"oa-token-{next(self._numbers)}"
        self._tokens[token] = time.monotonic() + self.token_seconds
        return {"access_token": token, "expires_in": self.token_seconds}

    def _agenda(self, query):
        agenda = {"uid": self.AGENDA, "slug": "agenda-test", "title": "Agenda test"}
        if query.get("detailed") == "1":
            extra = self.extra_fields.items()
            agenda["schema"] = {"fields": [{"field": f, "optional": not must} for f, must in extra]}
        return agenda

    def _find(self, kind, key, value):
        if found := getattr(self, kind).get(self._uids.get((kind, key, value))):
            return found
        raise refusal(404, "not found")

    def _uid_for(self, kind, key, value):
        if self._uids.get((kind, key, value)) not in getattr(self, kind):
            self._uids[kind, key, value] = next(self._numbers)
        return self._uids[kind, key, value]

    def _put_location(self, key, value, data):
        required = ("name", "address", "countryCode")
        refuse_any(rules.errors_in(data, rules.LOCATION, required, self.languages))
        uid = self._uid_for("locations", key, value)
        self.locations[uid] = data | {"uid": uid, "extIds": [{"key": key, "value": value}]}
        return self.locations[uid]

    def _put_event(self, key, value, data):
        refuse_any(self._errors_of_form(data))
        refuse_any(self._errors_of_content(data))
        uid = self._uid_for("events", key, value)
        return self._save_event(uid, data, [{"key": key, "value": value}])

    def _errors_of_form(self, data):
        mode = data.get("attendanceMode")
        required = ["title", "description", "timings"]
        required += [field for field, must in self.extra_fields.items() if must]
        required += ["locationUid"] if mode != 2 else []
        required += ["onlineAccessLink"] if mode in (2, 3) else []
        known = dict.fromkeys(self.extra_fields, lambda value: ()) | rules.EVENT
        return rules.errors_in(data, known, required, self.languages)

    def _errors_of_content(self, data):
        if "status" in data and not self.takes_status:
            yield rules.error("status", "disabled")
        if data.get("locationUid") is not None and data["locationUid"] not in self.locations:
            yield rules.error("locationUid", "location.unknown")
        if data.get("imageCredits") and not data.get("image"):
            yield rules.error("imageCredits", "image.required")
        if data.get("image") and data["image"]["url"] in self.bad_pictures:
            yield rules.error("image", "url.invalid")
        for language, title in data["title"].items():
            if title in self.refused_titles:
                yield rules.error("title", "refused", language)

    def _save_event(self, uid, data, ext_ids):
        given = {field: value for field, value in data.items() if value is not None}
        event = {"status": 1, "attendanceMode": 1, "image": None} | given
        event["location"] = self.locations.get(event.pop("locationUid", None))
        event["registration"] = [
            {"type": rules.contact_type(value), "value": value}
            for value in given.get("registration", ())
        ]
        self.pictures.pop(uid, None)
        if event["image"]:
            self.pictures[uid] = event["image"]["url"]
            event["image"] = {"base": "https://cdn.example.org/", "filename": f"{uid}.jpg"}
        before = self.events.get(uid) or {
            "slug": f"{slug_of(next(iter(event['title'].values())))}-{uid}",
            "state": given.get("state", self.default_state),
        }
        event |= {"uid": uid, "slug": before["slug"], "state": before["state"], "extIds": ext_ids}
        self.events[uid] = event
        return event

    def _list(self, query):
        def values(name):
            return query.getall(f"{name}[]", []) + query.getall(name, [])

        size, after = query.get("size", "20"), query.getall("after[]", ["0", "0"])
        if not size.isdigit() or int(size) > 300:
            refuse_any([rules.error("size", "invalid")])
        if "after" in query or len(after) != 2 or not after[1].isdigit():
            refuse_any([rules.error("after", "invalid")])
        states, times = values("state") or ["2"], values("relative")
        found = [
            event
            for event in list(self.events.values())
            if str(event["state"]) in states and (not times or self._relative(event) in times)
        ]
        rest = [event for event in found if event["uid"] > int(after[1])]
        page = rest[: int(size)]
        fields = values("includeFields") + values("if")
        if query.get("detailed") != "1":
            fields = [field for field in fields or BRIEF if field != "extIds"] or ["uid"]
        return {
            "total": len(found),
            "events": [only(event, fields) if fields else event for event in page],
            "after": ["0", str(page[-1]["uid"])] if page and len(rest) > len(page) else None,
        }

    def _relative(self, event):
        spans, now = rules.spans_of(event["timings"]), self.now()
        if spans[-1][1] < now:
            return "passed"
        return "upcoming" if spans[0][0] > now else "current"
