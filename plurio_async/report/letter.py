"""The report as an e-mail, in text and in HTML. It leads with what needs a person."""

from collections.abc import Iterator
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from msgspec.structs import replace

from ..config import Config
from ..model import causes
from ..model.values import printable
from ..pipes.corrections.rows import CorrectionSheet
from ..support.settings import as_list
from . import attachment
from .items import Item, change_text, item_of
from .language import Translator, one_line
from .news import News, Problem
from .phrases import Phrase
from .pointers import Pointers
from .results import Report, mishap
from .summary import changes_line, headline, no_action_line, soonest_first

_WORDS_FOR_PROBLEMS = 360
_WORDS_FOR_URGENT_ONES = 260
_ON_CORRECTIONS = (causes.LAPSED, causes.BAD_CORRECTION, causes.OLD_CORRECTIONS, causes.NOT_HIDDEN)
_MOST_CHANGES = 10
"""Of each kind. More new events than that are only counted."""


class StoredFacts(NamedTuple):
    """What only the store can tell."""

    pointers: Pointers
    corrections: CorrectionSheet


class _Shown(NamedTuple):
    item: Item
    problems: list[Problem]
    """All that have the same cause and the same value. The item is of the soonest."""


def compose(
    report: Report, news: News, details: StoredFacts | None, config: Config
) -> EmailMessage:
    settings = config.mail
    assert settings
    say = Translator(settings.language)
    if news.source:
        own = [source for source in report.sources if source.name == news.source]
        report = replace(report, sources=own, outputs=[], error=None)
    heading = _heading(report, news, say)
    publisher = config.publisher.name and f" ({config.publisher.name})"
    recipients = config.sources[news.source].mail_to if news.source else settings.to
    message = EmailMessage()
    message["Subject"] = printable(f"[plurio] {heading}{publisher}")
    message["From"], message["To"] = settings.sender, ", ".join(as_list(recipients))
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = make_msgid(domain=parseaddr(settings.sender)[1].rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    values = _contents(report, news, details, say) | {"heading": heading}
    values["how_to_correct"] = bool(config.corrections and news.new and not news.source)
    message.set_content(_render("letter.txt", values), cte="quoted-printable")
    message.add_alternative(_render("letter.html", values), subtype="html", cte="quoted-printable")
    if details and (news.new or news.known):
        book = attachment.workbook(news, details.corrections, details.pointers, say)
        # One source's part must not be saved in the place of all the corrections.
        name = f"problems-{news.source}.xlsx" if news.source else "corrections.xlsx"
        message.add_attachment(book, *attachment.CONTENT_TYPE, filename=name)
    return message


def _heading(report: Report, news: News, say: Translator) -> str:
    new = say(Phrase.NEW_PROBLEMS, count=len(news.new))
    if not news.source:
        unread = say(Phrase.CORRECTIONS_UNREAD) if news.troubles else ""
        return ", ".join(filter(None, (headline(report, say), unread, new if news.new else "")))
    (source,) = report.sources
    return (
        mishap(source, say) if source.error else say(Phrase.LABELLED, label=source.name, text=new)
    )


def _contents(
    report: Report, news: News, details: StoredFacts | None, say: Translator
) -> dict[str, object]:
    shown = _chosen(news.new, details, say)
    troubles = (say.sentence(one.note) for one in news.troubles)
    left_out = {(one.finding.source, one.finding.id) for one in news.known if one.left_out}
    others = sum(not one.left_out for one in news.known)
    of_the_run = bool(report.sources) and not news.source and report.outcome != "failed"
    return {
        "say": say,
        "Phrase": Phrase,
        "outcome": report.outcome,
        "failures": list(map(one_line, (*report.problems(say.language), *troubles))),
        "new": len(news.new),
        "shown": shown,
        "not_shown": len(news.new) - sum(len(one.problems) for one in shown),
        "known": news.known and say(Phrase.KNOWN, left_out=len(left_out), others=others),
        "changes_line": of_the_run and changes_line(report, say),
        "changes": dict(_changes(report, say)) if of_the_run else {},
        "figures": list(filter(None, _figures(report, say))) if of_the_run else [],
    }


def _chosen(problems: list[Problem], details: StoredFacts | None, say: Translator) -> list[_Shown]:
    """As many as the mail has room for. Urgent ones get most of it, even if they are later."""
    groups: dict[object, list[Problem]] = {}
    for one in problems:
        note = one.finding.note
        same = (
            (one.finding.source, one.left_out, note.in_row(None)) if note.arguments else one.digest
        )
        groups.setdefault(same, []).append(one)
    urgent = [group for group in groups.values() if _is_urgent(group[0])]
    lesser = [group for group in groups.values() if not _is_urgent(group[0])]
    shown: list[_Shown] = []
    words = 0
    urgent_room = _WORDS_FOR_URGENT_ONES if lesser else _WORDS_FOR_PROBLEMS
    for candidates, room in ((urgent, urgent_room), (lesser, _WORDS_FOR_PROBLEMS)):
        for group in candidates:
            pointers = details.pointers.to(group[0].finding) if details else []
            item = item_of(group[0], pointers[0] if pointers else None, say)
            if any(item.remedy == earlier.item.remedy for earlier in shown):
                item = item._replace(remedy="")
            if shown and words + item.words() > room:
                break
            words += item.words()
            shown.append(_Shown(item, group))
    return sorted(shown, key=lambda one: soonest_first(one.problems[0].finding))


def _is_urgent(problem: Problem) -> bool:
    return problem.left_out or problem.finding.cause in _ON_CORRECTIONS


def _changes(report: Report, say: Translator) -> Iterator[tuple[str, list[str]]]:
    kinds = {Phrase.CHANGED: report.changed, Phrase.GONE: report.gone}
    if report.new.count <= _MOST_CHANGES:
        kinds[Phrase.NEW] = report.new
    for heading, changes in kinds.items():
        lines = [change_text(example, say) for example in changes.examples[:_MOST_CHANGES]]
        if more := changes.count - len(lines):
            lines.append(say(Phrase.AND_MORE, count=more))
        if lines:
            yield say(heading), lines


def _figures(report: Report, say: Translator) -> Iterator[str]:
    each = (say("{name} {count:,}", name=one.name, count=one.upcoming) for one in report.sources)
    yield say(Phrase.LABELLED, label=say(Phrase.UPCOMING), text=f"{', '.join(each)}.")
    yield no_action_line(report, say)


def _render(template: str, values: dict[str, object]) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    return Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
