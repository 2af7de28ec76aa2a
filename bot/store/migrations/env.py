"""Alembic runs this inside the transaction that `bot.store.migrate` opened."""

from alembic import context

from bot.store.migrate import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
