"""The `ical` source: an iCalendar file."""
