"""The iCalendar format, for the calendar output and the site's calendars."""
