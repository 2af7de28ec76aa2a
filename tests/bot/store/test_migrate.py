import importlib
import pkgutil
import subprocess
import sys
from contextlib import closing

import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

import bot.store
from bot.store.database import Database, metadata
from bot.store.migrate import VERSION_TABLE, migrate, schema_age
from tests.postgres import create_database

START = """
import sys
from bot.store.database import Database
from bot.store.migrate import migrate
from bot.store.shared import digest_key
database = Database(sys.argv[1])
print("ready", flush=True)
input()
migrate(database)
print(database.run_sync(digest_key).hex())
"""


def differences(connection):
    return compare_metadata(
        MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE}), metadata
    )


def test_migrations_make_exactly_the_declared_tables(database_url):
    for module in pkgutil.iter_modules(bot.store.__path__):
        importlib.import_module(f"bot.store.{module.name}")
    with closing(Database(database_url)) as database:
        assert database.run_sync(schema_age) == "older"
        migrate(database)
        assert database.run_sync(schema_age) == "current"
        assert database.run_sync(differences) == []


def test_replicas_that_start_together_all_migrate_and_share_one_digest_key(postgres):
    command = [sys.executable, "-c", START, create_database(postgres)]
    replicas = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(3)]
    for replica in replicas:
        assert replica.stdout.readline() == b"ready\n"
    for replica in replicas:
        replica.stdin.write(b"\n")
        replica.stdin.flush()
    keys = {replica.communicate(timeout=60)[0].strip() for replica in replicas}
    assert [replica.returncode for replica in replicas] == [0, 0, 0]
    assert [len(key) for key in keys] == [64]


def test_the_last_release_still_starts_on_tables_of_the_next(database_url):
    with closing(Database(database_url)) as database:
        migrate(database)
        database.run_sync(sa.Connection.execute, sa.text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
        migrate(database)
        assert database.run_sync(schema_age) == "newer"
