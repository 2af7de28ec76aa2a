"""A real PostgreSQL on a free port, and the fixtures that give a test an empty database of each kind."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa

from tests.tools import require


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def create_database(server_url):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return sa.make_url(server_url).set(database=name).render_as_string(hide_password=False)


class Postgres:
    """A server of its own, which a test may stop and start. `durable` turns fsync on, for measurements."""

    def __init__(self, durable=False):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self.programs = Path(require("pg_ctl", *debian)).parent
        self.user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        self.port = free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        self.options = f"-h 127.0.0.1 -p {self.port} -k '' -N 200" + ("" if durable else " -F")

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="whyreplace-postgres-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--username=postgres", "--auth=trust", "--no-sync", "--no-locale", "-EUTF8")
        self.start()
        return self

    def __exit__(self, *_):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", self.options)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def create_database(self):
        return create_database(self.url)

    def _run(self, program, *arguments):
        command = [self.programs / program, *arguments, "--pgdata=data"]
        subprocess.run(command, cwd=self.folder, user=self.user, stdout=subprocess.DEVNULL, check=True)


@pytest.fixture(scope="session")
def postgres():
    """The URL of a server that tests share: WHYREPLACE_TEST_POSTGRES_URL, or one started for the session."""
    if url := os.environ.get("WHYREPLACE_TEST_POSTGRES_URL"):
        yield url
    else:
        with Postgres() as server:
            yield server.url


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'whyreplace.sqlite'}"
    return create_database(request.getfixturevalue("postgres"))
