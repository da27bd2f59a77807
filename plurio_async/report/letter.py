"""The report as an e-mail: text, HTML, and the full list attached."""

import csv
import gzip
import io
import re
from collections.abc import Iterator
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from html import escape

from ..config.settings import Mail
from ..model.values import printable
from ..support.settings import as_list
from .results import Report
from .summary import Topic, changes, changes_line, headline, sections, status_lines

PER_CAUSE = 20
_COLOURS = {"published": "#14594a", "partly published": "#8a5200", "failed": "#a3261b"}
_SOFT = "color:#55605c"
# A spreadsheet runs a cell that starts like a formula. One that splits the file at semicolons or
# tabs starts cells there too, and does not heed quotation marks that stand in the middle of one.
_FORMULA = re.compile(r"""(^|[;\t\r\n])([ "]*[=+@-])""")


def compose(report: Report, settings: Mail, publisher: str) -> EmailMessage:
    message = EmailMessage()
    message["Subject"] = printable(
        f"[plurio] {headline(report)}" + (publisher and f" ({publisher})")
    )
    message["From"], message["To"] = settings.sender, ", ".join(as_list(settings.to))
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = make_msgid(domain=parseaddr(settings.sender)[1].rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    parts = [*sections(report, PER_CAUSE), *changes(report)]
    message.set_content("\n".join(_text(report, parts)), cte="quoted-printable")
    message.add_alternative("\n".join(_html(report, parts)), subtype="html", cte="quoted-printable")
    if report.omitted or report.notes:
        table = _csv(report)
        if len(table) > 5 * 2**20:  # mail servers refuse large messages
            message.add_attachment(
                gzip.compress(table, 3), "application", "gzip", filename="report.csv.gz"
            )
        else:
            message.add_attachment(
                table, "text", "csv", filename="report.csv", params={"charset": "utf-8"}
            )
    return message


def _more(section: Topic) -> str:
    hidden = section.total - len(section.lines)
    where = "" if section.kind == "Changes" else " in the attachment"
    return f"… and {hidden:,} more{where}" if hidden else ""


def _text(report: Report, parts: list[Topic]) -> Iterator[str]:
    yield from (headline(report), "")
    yield from (f"{printable(problem)}\n" for problem in report.problems())
    yield from (f"{name}: {status}; {figures}" for name, status, figures in status_lines(report))
    if report.sources:
        yield changes_line(report)
    for section in parts:
        yield f"\n{section.kind}: {section.title} ({section.total:,})"
        lines = [f"- {': '.join(filter(None, line))}" for line in section.lines]
        yield from filter(
            None, [section.remedy and f"Remedy: {section.remedy}", *lines, _more(section)]
        )


def _html(report: Report, parts: list[Topic]) -> Iterator[str]:
    colour = _COLOURS[report.outcome]
    yield '<!doctype html><html lang="en"><meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width">'
    yield (
        '<body style="max-width:46em;margin:1em;font:15px/1.45 sans-serif;overflow-wrap:anywhere">'
    )
    yield f'<h1 style="font-size:1.4em;color:{colour}">{escape(headline(report))}</h1>'
    for problem in report.problems():
        yield f'<p style="padding:.6em .9em;border-left:4px solid {colour};background:#faf3ec">'
        yield f"{escape(printable(problem))}</p>"
    yield '<table style="border-collapse:collapse">'
    cell = (
        "padding:.25em 1em .25em 0;border-bottom:1px solid #ddd;text-align:left;vertical-align:top"
    )
    for name, status, figures in status_lines(report):
        yield f'<tr><th style="{cell};white-space:nowrap">{escape(name)}</th>'
        yield (
            f'<td style="{cell};white-space:nowrap">{status}</td><td '
            f'style="{cell}">{escape(figures)}</td></tr>'
        )
    yield f"</table><p>{changes_line(report) if report.sources else ''}</p>"
    for section in parts:
        yield f'<h2 style="margin:1.4em 0 .2em;font-size:1.1em">{section.kind}: '
        yield f"{escape(section.title)} ({section.total:,})</h2>"
        if section.remedy:
            yield (
                f'<p style="margin:0;color:{_COLOURS["published"]}">Remedy: '
                f"{escape(section.remedy)}</p>"
            )
        yield '<ul style="margin:.4em 0;padding-left:1.2em">'
        for what, reason in section.lines:
            gap = "<br>" if what and reason else ""
            yield (
                f'<li style="margin:.3em 0">{escape(what)}{gap}<span '
                f'style="{_SOFT}">{escape(reason)}</span></li>'
            )
        yield f'</ul><p style="margin:0;{_SOFT}">{_more(section)}</p>'
    yield "</body></html>"


def _csv(report: Report) -> bytes:
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(
        ("kind", "source", "id", "title", "output", "cause", "reason", "remedy", "in_charge")
    )
    for kind, findings in (("omitted", report.omitted), ("note", report.notes)):
        for f in findings:
            cells = (
                kind,
                f.source,
                f.id,
                f.title,
                f.output,
                f.cause,
                f.reason,
                f.remedy,
                f.in_charge,
            )
            writer.writerow(_FORMULA.sub(r"\1'\2", cell or "") for cell in cells)
    return table.getvalue().encode("utf-8-sig")
