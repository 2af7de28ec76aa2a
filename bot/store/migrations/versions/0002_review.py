"""Pull requests, their results, and who accepted what."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

TIME = sa.DateTime(timezone=True)
SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _repository() -> sa.Column[int]:
    return sa.Column("repository_id", sa.BigInteger, primary_key=True, autoincrement=False)


def _text(*names: str, key: bool = False) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, primary_key=key, nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "repositories",
        _repository(),
        sa.Column("installation", sa.BigInteger, nullable=False),
        *_text("name"),
    )
    op.create_table("stacks", _repository(), *_text("name", "folder", key=True))
    op.create_table("workflows", _repository(), *_text("path", "product", key=True))
    op.create_table(
        "pulls",
        _repository(),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        *_text("head", "state"),
        sa.Column("closed_at", TIME),
    )
    op.create_table(
        "results",
        _repository(),
        *_text("commit", "subject", "inputs", key=True),
        *_text("value"),
        sa.Column("doubted", sa.Boolean, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
    )
    op.create_table(
        "showings",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("repository_id", sa.BigInteger, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        *_text("commit", "digest", "content"),
        sa.Column("shown_at", TIME),
        sa.Column("created_at", TIME, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "requests",
        _repository(),
        *_text("id", key=True),
        sa.Column("number", sa.Integer, nullable=False),
        *_text("login", "content"),
        sa.Column("written_at", TIME, nullable=False),
        sa.Column("standing", sa.Text),
        sa.Column("reply", sa.Text),
        sa.Column("answered", sa.Boolean, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
    )
    op.create_table(
        "decisions",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("repository_id", sa.BigInteger, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        *_text("decision", "key", "stack", "subject", "action", "commit", "login", "reason", "url"),
        sa.Column("root", sa.Text),
        sa.Column("at", TIME, nullable=False),
    )
    op.create_table(
        "merge_groups",
        _repository(),
        *_text("commit", key=True),
        sa.Column("number", sa.Integer, nullable=False),
        *_text("state"),
        sa.Column("created_at", TIME, nullable=False),
    )
    op.create_index("pulls_by_head", "pulls", ["repository_id", "head"])
    for table in ("showings", "requests", "decisions"):
        op.create_index(f"{table}_by_pull", table, ["repository_id", "number"])
