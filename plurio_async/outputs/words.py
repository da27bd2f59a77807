"""The few words that outputs add, in each language."""

from functools import cache

from ..model import Event

_LANGUAGES = ("en", "fr", "de", "lb")
_WORDS = {
    "place": ("Place", "Lieu", "Ort", "Plaz"),
    "meeting_point": ("Meeting point", "Rendez-vous", "Treffpunkt", "Treffpunkt"),
    "agenda": ("Agenda", "Agenda", "Veranstaltungen", "Agenda"),
    "search": ("Search", "Rechercher", "Suchen", "Sichen"),
    "category": ("Category", "Catégorie", "Kategorie", "Kategorie"),
    "language": ("Language", "Langue", "Sprache", "Sprooch"),
    "all": ("All", "Tout", "Alle", "All"),
    "events": ("events", "événements", "Veranstaltungen", "Evenementer"),
    "event": ("event", "événement", "Veranstaltung", "Evenement"),
    "none": ("No events found.", "Aucun événement.", "Nichts gefunden.", "Näischt fonnt."),
    "more": ("Show more", "Afficher plus", "Mehr anzeigen", "Méi weisen"),
    "details": ("Details", "Détails", "Details", "Detailer"),
    "price": ("Price", "Prix", "Preis", "Präis"),
    "free": ("Free", "Gratuit", "Kostenlos", "Gratis"),
    "cancelled": ("Cancelled", "Annulé", "Abgesagt", "Ofgesot"),
    "postponed": ("Postponed", "Reporté", "Verschoben", "Verréckelt"),
    "sold_out": ("Sold out", "Complet", "Ausverkauft", "Ausverkaaft"),
    "status": ("Status", "Statut", "Status", "Status"),
    "hours": ("Hours", "Horaires", "Zeiten", "Zäiten"),
    "except": ("except", "sauf", "außer", "ausser"),
    "accessibility": ("Accessibility", "Accessibilité", "Barrierefreiheit", "Accessibilitéit"),
    "yes": ("yes", "oui", "ja", "jo"),
    "picture": ("Picture", "Image", "Bild", "Bild"),
    "map": ("Map", "Plan", "Karte", "Kaart"),
    "daily": ("daily", "tous les jours", "täglich", "all Dag"),
    "dates": ("Dates", "Dates", "Termine", "Datumer"),
    "ages": ("Ages", "Âge", "Alter", "Alter"),
    "organisers": ("Organiser", "Organisation", "Veranstalter", "Organisateur"),
    "people": ("With", "Avec", "Mit", "Mat"),
    "contact": ("Contact", "Contact", "Kontakt", "Kontakt"),
    "website": ("Website", "Site web", "Webseite", "Websäit"),
    "online": ("Online", "En ligne", "Online", "Online"),
    "tickets": ("Tickets", "Billets", "Tickets", "Ticketen"),
}


def spoken(language: str) -> str:
    """The language itself if we have its words, else English."""
    base = language.partition("-")[0]
    return base if base in _LANGUAGES else "en"


@cache
def word(key: str, language: str) -> str:
    return _WORDS[key][_LANGUAGES.index(spoken(language))]


def labelled(key: str, language: str, value: str) -> str:
    return f"{word(key, language)}{' ' * (language == 'fr')}: {value}"


def price_text(event: Event, language: str) -> str:
    """The wording, if there is any, has all the amounts too."""
    if event.price_text:
        return event.price_text
    if event.free:
        return word("free", language)
    texts = []
    for price in event.prices:
        number = f"{price.amount:.2f}".removesuffix(".00")
        amount = f"€{number}" if spoken(language) == "en" else f"{number.replace('.', ',')} €"
        texts.append(f"{amount} ({price.label})" if price.label else amount)
    return " / ".join(texts)
