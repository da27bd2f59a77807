"""What every other package speaks of: events, raw records and values, and notes on them."""

from .event import (
    DAY,
    FREE,
    NO_ADDRESS,
    NO_CONTACT,
    Address,
    Contact,
    Entry,
    Event,
    Occurrence,
    Organisation,
    Party,
    Person,
    Place,
    Price,
    State,
    wall_seconds,
)
from .notes import LeftOut, Note, Unreadable
from .reasons import Reason, sentence
from .record import Kind, Record

__all__ = [
    "DAY",
    "FREE",
    "NO_ADDRESS",
    "NO_CONTACT",
    "Address",
    "Contact",
    "Entry",
    "Event",
    "Kind",
    "LeftOut",
    "Note",
    "Occurrence",
    "Organisation",
    "Party",
    "Person",
    "Place",
    "Price",
    "Reason",
    "Record",
    "State",
    "Unreadable",
    "sentence",
    "wall_seconds",
]
