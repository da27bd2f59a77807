"""What every other package speaks of: events, raw records and values, and notes on them."""

from .dates import DAY, MOST_DATES, DateStatus, Hours, Occurrence, Week, in_order, wall_seconds
from .entries import (
    NO_ADDRESS,
    NO_CONTACT,
    Address,
    Contact,
    Entry,
    Organisation,
    Party,
    Person,
    Place,
)
from .event import Event, State
from .notes import LeftOut, Note, Unreadable
from .particulars import FREE, Ages, Particulars, Price
from .reasons import Reason, sentence
from .record import Kind, Record

__all__ = [
    "DAY",
    "FREE",
    "MOST_DATES",
    "NO_ADDRESS",
    "NO_CONTACT",
    "Address",
    "Ages",
    "Contact",
    "DateStatus",
    "Entry",
    "Event",
    "Hours",
    "Kind",
    "LeftOut",
    "Note",
    "Occurrence",
    "Organisation",
    "Particulars",
    "Party",
    "Person",
    "Place",
    "Price",
    "Reason",
    "Record",
    "State",
    "Unreadable",
    "Week",
    "in_order",
    "sentence",
    "wall_seconds",
]
