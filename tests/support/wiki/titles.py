"""Namespaces in four languages, and how a wiki spells a title."""

import re
from urllib.parse import quote

SERVER = "http://wiki.example.org"
SITE_NAME = "Example Hackerspace"
MAIN_PAGE = f"{SERVER}/wiki/Main_Page"

MAIN, USER, FILE, TEMPLATE, CATEGORY, PROPERTY = NAMESPACES = (0, 2, 6, 10, 14, 102)
NAMES = {
    "en": ("", "User", "File", "Template", "Category", "Property"),
    "de": ("", "Benutzer", "Datei", "Vorlage", "Kategorie", "Attribut"),
    "fr": ("", "Utilisateur", "Fichier", "Modèle", "Catégorie", "Attribut"),
    "es": ("", "Usuario", "Archivo", "Plantilla", "Categoría", "Propiedad"),
}
CANONICAL = dict(zip(NAMESPACES, NAMES["en"], strict=True))
ALIASES = {"de": {"Bild": FILE}, "es": {"Imagen": FILE}}


def capitalised(name):
    name = re.sub("[ _]+", " ", name).strip()
    return name[:1].upper() + name[1:]


def in_url(title):
    return quote(title.replace(" ", "_"), safe=";@$!*(),/~:#")


def page_of(title):
    """The title of a subobject's page. Any other title stays as it is."""
    return title.partition("#")[0]


class Titles:
    def __init__(self, language):
        self.names = dict(zip(NAMESPACES, NAMES[language], strict=True))
        self.aliases = {"Image": FILE} | ALIASES.get(language, {})
        self._prefixes = {alias.lower(): number for alias, number in self.aliases.items()}
        for names in (CANONICAL, self.names):
            self._prefixes |= {name.lower(): number for number, name in names.items() if name}

    def namespace_called(self, prefix):
        return self._prefixes.get(prefix.strip().lower())

    def split(self, title):
        """The number of the namespace, and the rest of the title."""
        prefix, colon, rest = title.partition(":")
        namespace = self.namespace_called(prefix) if colon else None
        return (namespace, rest) if namespace else (MAIN, title)

    def namespace(self, title):
        return self.split(title)[0]

    def name(self, title):
        return self.split(title)[1]

    def normal(self, text, usual_namespace=MAIN):
        """With the prefix in the wiki's language, a capital, and spaces for underscores."""
        page, mark, subobject = text.strip().removeprefix(":").partition("#")
        namespace, name = self.split(page)
        prefix = self.names[namespace or usual_namespace]
        title = f"{prefix}:{capitalised(name)}" if prefix else capitalised(name)
        return title + mark + subobject.replace("_", " ")
