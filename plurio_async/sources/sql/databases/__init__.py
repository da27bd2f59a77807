"""What each database needs so that it gives right values."""

from zoneinfo import ZoneInfo

from .base import Database, Session
from .mariadb import MariaDb
from .postgres import Postgres
from .sql_server import SqlServer
from .sqlite import Sqlite

__all__ = ["Database", "Session", "database_for"]

_BY_PRODUCT: dict[str, type[Database]] = {
    "SQL Server": SqlServer,
    "PostgreSQL": Postgres,
    "MariaDB": MariaDb,
    "MySQL": MariaDb,
    "SQLite": Sqlite,
}


def database_for(product: str, session: Session, zone: ZoneInfo) -> Database:
    """`product` is the name that the driver gives."""
    kind = next((kind for name, kind in _BY_PRODUCT.items() if name in product), Database)
    return kind(session, zone)
