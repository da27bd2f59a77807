"""Prices as people type them. A number is a price only where the text says so."""

import re
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from ..model import FREE, Price, Reason, Unreadable
from ..model.values import Value, fold, short_text
from ..support.markup import without_struck

_NUMBER = r"\d{1,3}(?:[.,' ]\d{3})+(?:[.,]\d\d)?(?!\d)|\d+(?:[.,]\d+)?"
_EURO = r"(?:€|\beuros?(?![^\W\d])|\beur(?![^\W\d])|(?<=\d)eur(?:os?)?\b)"
_FREE = (
    r"\b(?:entr[ée]e (?:libre|gratuite)|acc[èe]s (?:libre|gratuit)|gratuite?s?|gratis"
    r"|(?:eintritt|entr[ée]e|entr[ée]) (?:ist )?(?:frei|fräi)|(?:freier eintritt|fräien? entr[ée]e)"
    r"|kostenlos|kostenfrei|umsonst|fir n[äe]ischt|frei|fräi"
    r"|free(?: of charge| entry| admission| entrance)?|no charge)\b"
)
_DASH = r"(?:[.,][-–]{1,2})?"
_AMOUNT = re.compile(
    rf"(?<![\d.,:])(?P<whole>\d+) ?{_EURO} ?(?P<cents>\d\d)(?=$| ?[/;,)]| p[aer.]| la )"
    rf"|(?<![\d.,:])(?P<after>{_NUMBER}){_DASH} ?{_EURO}"
    rf"|{_EURO} ?(?P<before>{_NUMBER}){_DASH}"
    rf"|(?P<free>{_FREE})",
    re.I,
)
_BARE = re.compile(
    rf"(?<![\w.,])(?P<bare>{_NUMBER}){_DASH}(?=$| ?[/;|]|, )|(?P<free>{_FREE})", re.I
)
_SHARED_SIGN = re.compile(
    rf"(?:^|(?<=: )|(?<=^de )|(?<=^von )|(?<=^from ))((?:\d+(?:[.,]\d\d)? "
    rf"?(?:[/–-]|à|bis|to|ou|oder|or) ?)+)"
    rf"(?=\d+(?:[.,]\d\d)? ?{_EURO})",
    re.I,
)
_SEPARATORS = (
    r"[;|]",
    r",(?!\d)|^\. ",
    r" / ",
    r" [-–] ",
    r" (?:ou|oder|or) ",
    r"(?=\([^)]*$)",
    "/",
)
_TARIFF = re.compile(
    r"adult|erwachsen|erwuess|enfant|kind|kann|child|kids|etudiant|student|schuler|senior|membre"
    r"|member|mitglied|tarif|reduit|reduced|ermassigt|normal|regular|prix|preis|prais|price"
    r"|entree|eintritt|famil|jeune|jugend|vvk|vorverkauf|abendkasse|prevente|ticket"
)
_NOT_A_PRICE = re.compile(
    r"\b(?:pas|non|nicht|net|not|plus) (?:gratuit|gratis|kostenlos|frei|frai|free)"
    r"|\b(?:chf|usd|gbp|dollars?|francs?|reduction|remise|rabatt|discount|off|caution|kaution|deposit)\b"
)
_SURCHARGE = re.compile(r"(?i) ?\(? ?(\+|(zzgl|zuzüglich|plus|dont|davon|in[ck]l\w*)\b)")
_FOR_WHOM = re.compile(r"\d|\b(pour|fur|fir|for|avec|mit|mat|with|kulturpass)\b")
_DATE = re.compile(r"(?<![\d.,])0\d|/\d{4}")
_AGE_OR_COUNT = re.compile(r"(?:\b(?:ab|des|de|from|bis|to|under|unter|over|max|min|age)|\d)$")
_STILL_FREE = re.compile(
    r"(?:(?:sur|mais|avec|mit|mat|nach|op|with|but|on|pour|fur|fir|for|tous|alle|all|jiddereen"
    r"|inscriptions?|reservations?|anmeldung|umeldung|reservierung|registration|booking|entree"
    r"|obligatoire|souhaitee|conseillee|erforderlich|erwunscht|required|neideg|eintritt|admission"
    r"|entry|participation|teilnahme|spenden?|dons?|donations?|welcome|willkommen|bienvenus?"
    r"|erbeten|der|l|est|is|et|und|and) ?)*"
)


@lru_cache(4096, typed=True)
def read_prices(value: Value) -> tuple[Price, ...]:
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return (Price(_checked(float(value))),)
    if isinstance(value, str):
        value = "; ".join(filter(str.strip, re.split(r"\n|<br ?/?>", without_struck(value))))
    text = short_text(value).replace("’", "'")
    text = re.sub(r"(?i)(?<![\d.,])(\d\d) ?(?:cents?|ct)\b", r"0,\1 €", text)
    if re.search(r"[$£¥%]", text) or _NOT_A_PRICE.search(fold(text)):
        raise Unreadable(Reason.NOT_EUROS())
    if re.search(rf"(?:^|[:(] ?|{_EURO} )[-−–] ?\d|[-−–] ?{_EURO} ?\d", text, re.I) and (
        len(re.findall(_NUMBER, text)) == 1
    ):
        raise Unreadable(Reason.NEGATIVE_PRICE())
    # In "5/8 €" and "5-8 €" the sign stands for both.
    text = _SHARED_SIGN.sub(lambda m: "".join(f"{n} € / " for n in re.findall(_NUMBER, m[1])), text)
    text = re.sub(r"^(€ ?[\d.,]+) ?[-–/] ?(?=[\d.,]+$)", r"\1 / € ", text)
    in_euros = re.search(_EURO, text, re.I)
    amounts = list((_AMOUNT if in_euros else _BARE).finditer(text))
    amounts = _without_asides(text, amounts)
    if not amounts:
        raise Unreadable(Reason.NO_AMOUNT())
    prices, labels = [], _labels(text, amounts)
    for amount, label in zip(amounts, labels, strict=True):
        doubtful = not _names_a_tariff(label) if any(labels) else _DATE.search(text)
        if amount.lastgroup == "bare" and doubtful:
            raise Unreadable(Reason.STRAY_NUMBER())
        prices.append(Price(_amount(amount), label[:255]))
    if any(price.amount for price in prices):
        return tuple(dict.fromkeys(prices))
    if all(_STILL_FREE.fullmatch(fold(price.label)) for price in prices):
        return FREE
    raise Unreadable(Reason.NOT_FREE_FOR_ALL())


def _without_asides(text: str, amounts: list[re.Match[str]]) -> list[re.Match[str]]:
    """A surcharge, or a free thing such as parking, is no way in. It stays in the label."""
    paid = any(amount.lastgroup != "free" for amount in amounts)
    kept = []
    for n, (amount, label) in enumerate(zip(amounts, _labels(text, amounts), strict=True)):
        before = text[amounts[n - 1].end() : amount.start()] if n else ""
        for_whom = not label or _TARIFF.search(fold(label)) or _FOR_WHOM.search(fold(label))
        if not (_SURCHARGE.match(before) or (paid and amount.lastgroup == "free" and not for_whom)):
            kept.append(amount)
    return kept


def _names_a_tariff(label: str) -> bool:
    words = fold(label)
    return bool(_TARIFF.search(words)) and not _AGE_OR_COUNT.search(words) and label[-1] not in "<>"


def _amount(found: re.Match[str]) -> float:
    if found.lastgroup == "free":
        return 0.0
    if found.lastgroup == "cents":
        return _checked(float(f"{found['whole']}.{found['cents']}"))
    number = found[found.lastgroup or 0]
    if found.lastgroup == "bare" and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number):
        raise Unreadable(Reason.THOUSANDS_OR_DECIMALS())
    decimals = re.fullmatch(r"(.*)[.,](\d{1,2}|\d{4,}|(?<=^0[.,])\d{3})", number)
    whole, fraction = decimals.groups() if decimals else (number, "0")
    return _checked(float(re.sub(r"\D", "", whole) + "." + fraction))


def _checked(amount: float) -> float:
    if not 0 <= amount < 100_000 or 0 < amount < 0.005:
        raise Unreadable(Reason.NEGATIVE_PRICE() if amount < 0 else Reason.IMPLAUSIBLE_PRICE())
    return round(amount, 2)


def _labels(text: str, amounts: list[re.Match[str]]) -> list[str]:
    """Share out the words between the amounts."""
    if not amounts:
        return []
    labels = [text[: amounts[0].start()]]
    labels_come_first = bool(labels[0].strip())
    for earlier, later in pairwise(amounts):
        gap = text[earlier.end() : later.start()]
        cut = next(filter(None, (re.search(s, gap) for s in _SEPARATORS)), None)
        if cut:
            mine, next_one = gap[: cut.start()], gap[cut.end() :]
        else:
            mine, next_one = ("", gap) if labels_come_first else (gap, "")
        labels[-1] += f" {mine}"
        labels.append(next_one)
    labels[-1] += f" {text[amounts[-1].end() :]}"
    return list(map(_tidy, labels))


def _tidy(label: str) -> str:
    label = " ".join(label.split())
    label = re.sub(r"^[ :=,;.]*(?:[-–](?!\d) ?)?|[ :=,;.–-]*$", "", label)
    if label.count("(") != label.count(")") or re.fullmatch(r"\([^()]*\)", label):
        label = label.replace("(", "").replace(")", "").strip()
    return "" if label.lower() in ("de", "von", "à", "bis", "to", "/") else label
