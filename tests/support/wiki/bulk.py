"""Generated events, for results that are too long for one request."""

import random
from datetime import datetime, timedelta

CITIES = [
    "8018, Strassen",
    "4208, Esch-sur-Alzette",
    "9061, Ettelbruck",
    "3504, Dudelange",
    "2525, Luxembourg",
    "7542, Mersch",
    "9551, Wiltz",
    "4575, Differdange",
]
ORGANISERS = ["Example Hackers", "Bits & Bobs asbl", "Société des Ondes"]
TYPES = {
    "StartDate": "_dat",
    "EndDate": "_dat",
    "Do Announce": "_boo",
    "Is External": "_boo",
    "Has subtitle": "_txt",
    "Has description": "_txt",
    "Is Event of Type": "_txt",
    "Has cost": "_txt",
    "Has address": "_txt",
    "Has city": "_txt",
    "Has country": "_txt",
}


def add_bulk(content, count):
    """Add events in 2031, whose page ids are in no order, and a room for every 20."""
    chance = random.Random(1)
    content.types |= TYPES
    rooms = [f"Bulk room {number:05}" for number in range(max(count // 20, 1))]
    for room in rooms:
        _add_room(content, room, chance)
    for number in chance.sample(range(count), count):
        _add_event(content, number, rooms, chance)


def _add_room(content, title, chance):
    values = {
        "Category": ["Location"],
        "Has address": [f"{chance.randint(1, 99)}, rue des Exemples"],
        "Has city": [chance.choice(CITIES)],
        "Has country": ["Luxembourg"],
    }
    content.put(title, values=values)


def _add_event(content, number, rooms, chance):
    if number % 2:  # half of the events tie on their start
        start = datetime(2031, 6, 21, 20)
    else:
        start = datetime(2031, 1, 1, chance.randint(9, 20)) + timedelta(chance.randrange(365))
    end = start + timedelta(hours=2)
    values = {
        "Category": ["Event"],
        "StartDate": [_raw(start)],
        "EndDate": [_raw(end)],
        "Has subtitle": [f"Number {number}"],
        "Has description": [f"Generated event {number} with '''markup''' & a café."],
        "Has location": [chance.choice(rooms)],
        "Is Event of Type": [chance.choice(["Workshop", "Meeting", "Party"])],
        "Has cost": [str(number % 4 * 5)],
        "Has organizer": [chance.choice(ORGANISERS)],
        "Do Announce": ["t"],
        "Is External": ["f"],
    }
    text = f"{{{{Event\n|start={start:%Y-%m-%d %H:%M}\n|end={end:%Y-%m-%d %H:%M}\n}}}}"
    content.put(f"Bulk event {number:06}", text, values)


def _raw(moment):
    return f"1/{moment.year}/{moment.month}/{moment.day}/{moment.hour}/0/0/0"
