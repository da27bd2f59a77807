"""An iCalendar file (RFC 5545) to subscribe to."""
