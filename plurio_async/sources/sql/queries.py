"""Names and joins in the queries that `plurio init` drafts."""

from ..samples import Table


def quoted(name: str, mark: str = '"') -> str:
    return mark + name.replace(mark, mark * 2) + mark


def joined(child: Table, reference: str, parent: Table, key: str) -> Table:
    """The parent's columns get its name as a prefix."""
    names = {f"{parent.name}_{name}": name for name in parent.columns if name != key}
    added = ", ".join(f"p.{quoted(name)} AS {quoted(alias)}" for alias, name in names.items())
    query = (
        f"SELECT * FROM (SELECT c.*, {added} FROM {child.sql_name} c "
        f"LEFT JOIN {parent.sql_name} p ON p.{quoted(key)} = c.{quoted(reference)}) j"
    )
    columns = child.columns | {alias: parent.columns[name] for alias, name in names.items()}
    return Table(child.name, {"query": query}, columns)
