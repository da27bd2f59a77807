"""Small calendars, and what a site publishes of them."""

from plurio_async.report.explain import event_facts

OWN_ZONE = """BEGIN:VTIMEZONE
TZID:Customized Time Zone
BEGIN:STANDARD
DTSTART:16010101T030000
TZOFFSETFROM:+0200
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETFROM:+0100
TZOFFSETTO:+0200
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE
"""


def calendar(*events):
    blocks = (
        f"BEGIN:VEVENT\nUID:u\nSUMMARY:Talk\n{e}\nEND:VEVENT\n"
        if "UID:" not in e
        else f"BEGIN:VEVENT\n{e}\nEND:VEVENT\n"
        for e in events
    )
    return f"BEGIN:VCALENDAR\n{''.join(blocks)}{OWN_ZONE}END:VCALENDAR\n".replace(
        "\n", "\r\n"
    ).encode()


def read(site, content):
    (site.folder / "a.ics").write_bytes(content)
    site.settings["sources"]["museum"] = {"type": "ical", "path": "a.ics"}
    site.report = site.run()
    return site.report.sources[0].error or {k: event_facts(e) for k, e in site.events().items()}
