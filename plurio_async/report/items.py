"""A problem, or a change, in the words of the mail."""

from typing import NamedTuple

from ..model.values import filled, several, shortened
from ..pipes.contacts import quotable
from ..store.edits import Difference
from .language import Translator, noun_of, one_line
from .news import Problem
from .phrases import Phrase
from .pointers import Pointer
from .results import Example


class Item(NamedTuple):
    day: str
    title: str
    mark: str
    """If the event is left out."""
    reason: str
    remedy: str
    where: str
    link: str

    def words(self) -> int:
        return len(" ".join(self).split())


def item_of(problem: Problem, pointer: Pointer | None, say: Translator) -> Item:
    one = problem.finding
    reason = say.sentence(one.note)
    mark = say(Phrase.LEFT_OUT_OF, output=one.output) if one.output else say(Phrase.LEFT_OUT)
    where = [
        one.source,
        *_location(problem, pointer, say),
        None if problem.left_out else one.output,
    ]
    if (
        pointer
        and filled(pointer.value)
        and (value := quotable(several(pointer.value))) not in reason
    ):
        where.append(say(Phrase.VALUE, value=value))
    if one.in_charge:
        where.append(say(Phrase.IN_CHARGE, name=one.in_charge))
    return Item(
        day=say.day(one.date) if one.date else "",
        title=one_line(shortened(one.title or one.id or say(one.cause), 80)),
        mark=mark if problem.left_out else "",
        reason=one_line(reason),
        remedy=say(one.remedy),
        where=one_line(", ".join(filter(None, where))),
        link=pointer.link if pointer else "",
    )


def _location(problem: Problem, pointer: Pointer | None, say: Translator) -> list[str | None]:
    rows = pointer.rows if pointer else list(filter(None, [problem.finding.note.row_number]))
    which = shortened((pointer.id if pointer else problem.finding.id) or "", 60)
    if rows[1:]:
        which = say(Phrase.ROWS, numbers=shortened(", ".join(map(str, rows)), 50))
    elif rows:
        which = say(Phrase.ROW, number=rows[0])
    return [which, say(Phrase.COLUMN, name=pointer.column) if pointer and pointer.column else None]


def change_text(example: Example, say: Translator) -> str:
    title = f"{shortened(example.title, 80)} ({example.source})"
    what = "; ".join(dict.fromkeys(_difference_text(one, say) for one in example.differences))
    return one_line(say(Phrase.LABELLED, label=title, text=what) if what else title)


def _difference_text(difference: Difference, say: Translator) -> str:
    what = say(noun_of(difference.field))
    if difference.on:
        what = say(Phrase.ON_A_DAY, what=what, day=say.day(difference.on))
    was, now = difference.was, difference.now
    if difference.field == "status":
        was, now = say(noun_of(was)), say(noun_of(now))
    if was and now:
        return f"{what} {was} → {now}"
    return f"{what} + {now}" if now else f"{what} − {was}" if was else what
