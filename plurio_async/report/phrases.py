"""What the report says around its notes. The catalogues in locale/ translate each."""

from enum import StrEnum, unique


@unique
class Phrase(StrEnum):
    # The outcome.
    PUBLISHED = "Published: {count:event/events}, {left_out:,} left out"
    PARTLY_PUBLISHED = "Partly published: {count:event/events}, {left_out:,} left out"
    NOTHING_READ = "Failed: no source could be read"
    NOTHING_REPLACED = "Failed: nothing was replaced"
    NEW_PROBLEMS = "{count:new problem/new problems}"
    CORRECTIONS_UNREAD = "the corrections cannot be read"

    # Failures and holds.
    SOURCE_FAILED = "Source {name} failed"
    SOURCE_HELD = "Source {name} is held"
    OUTPUT_FAILED = "Output {name} failed"
    OUTPUT_HELD = "Output {name} is held"
    LABELLED = "{label}: {text}"
    NO_EARLIER_DATA = "It has no earlier data."
    LAST_DATA_STANDS = "Its last good data, of {date} ({age} old), stands."
    LAST_OUTPUT_STANDS = "That of {date} stands."
    DAYS = "{count:day/days}"
    HOURS = "{count:hour/hours}"
    MINUTES = "{count:minute/minutes}"

    # Problems.
    LEFT_OUT = "Left out"
    LEFT_OUT_OF = "Left out of {output}"
    AND_OTHERS = "and {count:other/others}"
    ROW = "row {number}"
    ROWS = "rows {numbers}"
    COLUMN = 'column "{name}"'
    VALUE = 'value "{value}"'
    IN_CHARGE = "in charge: {name}"
    WIKI_PAGE = "wiki page"
    MORE_ATTACHED = "The attachment has {count:,} more."
    NOTHING_NEW = "No new problem."
    KNOWN = "Known problems: {left_out:event/events} left out, {others:note/notes}."
    NO_ACTION = "No action needed"
    HOW_TO_CORRECT = (
        "To correct a value without changing its source, type it in the attachment's yellow "
        "column, and save that as your file of corrections."
    )

    # Changes.
    SINCE_THE_LAST_RUN = "Since the last run: {new:,} new, {changed:,} changed, {gone:,} gone."
    SINCE_THE_LAST_MAIL = (
        "Since the last mail that was delivered: {new:,} new, {changed:,} changed, {gone:,} gone."
    )
    NEW = "New"
    CHANGED = "Changed"
    GONE = "Gone"
    AND_MORE = "… and {count:,} more"
    ON_A_DAY = "{what} on {day}"
    UPCOMING = "Upcoming events by source"

    # The attachment.
    EMPTY = "(empty)"
    STATE = "State"
    EVENT = "Event"
    DATE = "Date"
    PROBLEM = "Problem"
    REMEDY = "Remedy"
    WHERE = "Where"
    IS_NEW = "new"
    IS_KNOWN = "known"
    IS_CORRECTED = "correction in force"
