"""`action=query`: what MediaWiki itself says of the site and its pages.

Each function takes the parameters that it understands out of `parameters`.
"""

import hashlib
import html
import re

from .errors import Refusal, require
from .titles import CANONICAL, FILE, MAIN, MAIN_PAGE, SERVER, SITE_NAME, in_url, page_of

MOST_TITLES = 50
MOST_LISTED = 500
MESSAGES = {"smw-datavalue-time-invalid-date-components-three": '"$1" has too many parts.'}


def query(wiki, parameters):
    body = {"query": {}}
    parameters.pop("continue", None)
    meta = _choices(parameters, "meta", ["siteinfo", "allmessages"])
    if "siteinfo" in meta:
        _add_siteinfo(body, wiki, parameters)
    if "allmessages" in meta:
        keys = _choices(parameters, "ammessages", MESSAGES)
        body["query"]["allmessages"] = [{"name": key, "content": MESSAGES[key]} for key in keys]
    if _choices(parameters, "list", ["allpages"]):
        _add_all_pages(body, wiki, parameters)
    if "titles" in parameters:
        _add_pages_by_title(body, wiki, parameters)
    elif "pageids" in parameters:
        _add_pages_by_id(body, wiki, parameters)
    details = {"imageinfo": _add_imageinfo, "pageprops": _add_pageprops, "revisions": _add_texts}
    for name in _choices(parameters, "prop", details):
        require("pages" in body["query"], f"prop={name} without pages")
        details[name](body, wiki, parameters)
    if "rvcontinue" in body.get("continue", {}):
        return body
    return {"batchcomplete": True} | body


def _choices(parameters, name, known, usual=""):
    chosen = [one for one in parameters.pop(name, usual).split("|") if one]
    require(set(chosen) <= set(known), f"{name}={'|'.join(chosen)}")
    return chosen


def _add_siteinfo(body, wiki, parameters):
    names, aliases = wiki.titles.names, wiki.titles.aliases
    parts = {
        "general": {
            "base": MAIN_PAGE,
            "sitename": SITE_NAME,
            "generator": "MediaWiki 1.39.17",
            "case": "first-letter",
            "lang": wiki.language,
            "timezone": "Europe/Luxembourg",
            "articlepath": "/wiki/$1",
            "script": "/w/index.php",
            "server": SERVER,
        },
        "namespaces": {str(number): _namespace(number, name) for number, name in names.items()},
        "namespacealiases": [{"id": number, "alias": name} for name, number in aliases.items()],
    }
    for name in _choices(parameters, "siprop", parts, usual="general"):
        body["query"][name] = parts[name]


def _namespace(number, name):
    entry = {"id": number, "case": "first-letter", "name": name, "content": number == MAIN}
    return entry if number == MAIN else entry | {"canonical": CANONICAL[number]}


def _add_all_pages(body, wiki, parameters):
    namespace = parameters.pop("apnamespace", "0")
    require(namespace.isdecimal(), f"apnamespace={namespace}")
    limit = parameters.pop("aplimit", "10").replace("max", str(MOST_LISTED))
    require(limit.isdecimal(), f"aplimit={limit}")
    limit = min(int(limit), MOST_LISTED)
    first = parameters.pop("apcontinue", "")
    titles = {
        wiki.titles.name(title).replace(" ", "_"): title
        for title in wiki.pages
        if "#" not in title and wiki.titles.namespace(title) == int(namespace)
    }
    names = sorted(name for name in titles if name >= first)
    body["query"]["allpages"] = [_entry(wiki, titles[name]) for name in names[:limit]]
    if len(names) > limit:
        body["continue"] = {"apcontinue": names[limit], "continue": "-||"}


def _listed(parameters, name):
    values = parameters.pop(name).split("|")
    if len(values) > MOST_TITLES:
        info = f'Too many values supplied for parameter "{name}". The limit is {MOST_TITLES}.'
        raise Refusal(code="toomanyvalues", info=info)
    return list(dict.fromkeys(values))


def _add_pages_by_title(body, wiki, parameters):
    titles = []
    for text in _listed(parameters, "titles"):
        title = wiki.titles.normal(page_of(text))
        require(re.fullmatch(r"[^\[\]<>{}\x00-\x1f]*[^\[\]<>{}:]", title), f"the title {text!r}")
        if title != text:
            change = {"fromencoded": False, "from": text, "to": title}
            body["query"].setdefault("normalized", []).append(change)
        titles.append(title)
    _add_pages(body, wiki, parameters, titles)


def _add_pages_by_id(body, wiki, parameters):
    numbers = _listed(parameters, "pageids")
    require(all(map(str.isdecimal, numbers)), f"the page ids {numbers}")
    numbers = list(map(int, numbers))
    titles = {page.get("pageid"): title for title, page in wiki.pages.items()}
    _add_pages(body, wiki, parameters, [titles[n] for n in numbers if n in titles])
    body["query"]["pages"] += [{"pageid": n, "missing": True} for n in numbers if n not in titles]


def _add_pages(body, wiki, parameters, titles):
    targets = {}
    if parameters.pop("redirects", None) is not None:
        redirects = [title for title in titles if "redirect" in wiki.pages.get(title, ())]
        targets = {title: wiki.pages[title]["redirect"] for title in redirects}
    if targets:
        body["query"]["redirects"] = [{"from": old, "to": new} for old, new in targets.items()]
    titles = dict.fromkeys(targets.get(title, title) for title in titles)
    entries = [_entry(wiki, title) for title in titles]
    # A real wiki does not keep the order of the request either.
    body["query"]["pages"] = sorted(entries, key=lambda entry: entry.get("pageid", 0))


def _entry(wiki, title):
    entry = {"ns": wiki.titles.namespace(title), "title": title}
    if title not in wiki.pages:
        return entry | {"missing": True}
    return {"pageid": wiki.pages[title]["pageid"]} | entry


def _existing(body, wiki):
    entries = [entry for entry in body["query"]["pages"] if "missing" not in entry]
    return [(entry, wiki.pages[entry["title"]]) for entry in entries]


def _add_imageinfo(body, wiki, parameters):
    """Every page in the namespace of files counts as uploaded."""
    require(parameters.pop("iiprop", "") == "url", "imageinfo without iiprop=url")
    for entry, page in _existing(body, wiki):
        if entry["ns"] == FILE:
            name = wiki.titles.name(page.get("redirect", page["title"])).replace(" ", "_")
            digest = hashlib.md5(name.encode()).hexdigest()
            url = f"{SERVER}/w/images/{digest[0]}/{digest[:2]}/{in_url(name)}"
            description = f"{SERVER}/wiki/{in_url(page['title'])}"
            entry["imageinfo"] = [{"url": url, "descriptionurl": description}]


def _add_pageprops(body, wiki, parameters):
    names = _choices(parameters, "ppprop", ["defaultsort", "displaytitle"])
    require(names, "pageprops without ppprop")
    for entry, page in _existing(body, wiki):
        known = {"displaytitle": html.escape(page.get("displaytitle", ""), quote=False)}
        known |= page.get("pageprops", {})
        if chosen := {name: known[name] for name in names if known.get(name)}:
            entry["pageprops"] = chosen


def _add_texts(body, wiki, parameters):
    """Every page stays in the answer, but only as many as fit have their text."""
    require(parameters.pop("rvprop", "") == "content", "revisions without rvprop=content")
    require(parameters.pop("rvslots", "") == "main", "revisions without rvslots=main")
    first_id = parameters.pop("rvcontinue", "0").partition("|")[0]
    require(first_id.isdecimal(), "this rvcontinue")
    room = wiki.largest_answer
    for entry, page in _existing(body, wiki):
        if page["pageid"] < int(first_id):
            continue
        room -= len(page["text"])
        if room < 0:
            revision_id = page["pageid"]
            body["continue"] = {"rvcontinue": f"{page['pageid']}|{revision_id}", "continue": "||"}
            body["warnings"] = {"result": {"warnings": _truncated(wiki.largest_answer)}}
            return
        main = {"contentmodel": "wikitext", "contentformat": "text/x-wiki", "content": page["text"]}
        entry["revisions"] = [{"slots": {"main": main}}]


def _truncated(limit):
    return (
        "This result was truncated because it would otherwise be larger than the limit of "
        f"{limit:,} bytes."
    )
