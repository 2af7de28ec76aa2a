"""Brings the tables up to date. Replicas that start together take turns."""

from pathlib import Path
from typing import Literal

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from bot.store.database import Database

FOLDER = Path(__file__).parent / "migrations"
VERSION_TABLE = "whyreplace_version"
ADVISORY_LOCK = int.from_bytes(b"whyrepl")


def migrate(database: Database) -> None:
    database.run_sync(_upgrade)


def schema_age(connection: sa.Connection) -> Literal["older", "current", "newer"]:
    """How the database's tables compare with this release's."""
    scripts = ScriptDirectory(FOLDER)
    revision = MigrationContext.configure(
        connection, opts={"version_table": VERSION_TABLE}
    ).get_current_revision()
    if revision == scripts.get_current_head():
        return "current"
    return (
        "older" if revision in {None, *(script.revision for script in scripts.walk_revisions())} else "newer"
    )


def _upgrade(connection: sa.Connection) -> None:
    if connection.dialect.name == "postgresql":  # on SQLite, every transaction holds the write lock
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(ADVISORY_LOCK)))
    # Migrations only add, so during a rolling upgrade the last release still runs on newer tables.
    if schema_age(connection) == "older":
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
        command.upgrade(config, "head")
