"""Transactions, off the event loop.

Writers take turns, in every replica: SQLite does so by nature, and PostgreSQL through one advisory lock. Each write
is a few rows, so this costs little, and a transaction can read, decide and write without a race or a deadlock.
"""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from bot import metrics

T = TypeVar("T")

_WRITER_LOCK = int.from_bytes(b"initdiag")
_WOKEN = "woken"
_URGENT_THREADS = 2


class StoreError(Exception):
    """The database refused or could not be reached. Its text holds no SQL, data or password."""


class Store:
    """`urgent` work has threads of its own, so that a person never queues behind an alert storm."""

    def __init__(self, url: str) -> None:
        self.engine = _engine(url)
        self._is_sqlite = self.engine.dialect.name == "sqlite"
        # SQLite's own wait for its lock polls, and can starve a writer.
        self._turn = threading.Lock() if self._is_sqlite else nullcontext()
        self._background = ThreadPoolExecutor(1 if self._is_sqlite else 3, "store")
        self._urgent = ThreadPoolExecutor(_URGENT_THREADS, "store-urgent")
        self._listeners: dict[str, list[asyncio.Event]] = defaultdict(list)
        self.failure = ""
        """Why the last write failed; empty if it did not."""

    def listen(self, table: str) -> asyncio.Event:
        """Returns an event that is set when this process has made one of the table's rows due."""
        self._listeners[table].append(listener := asyncio.Event())
        return listener

    async def migrate(self) -> None:
        try:
            await self.write(_upgrade)
        except CommandError as error:
            raise StoreError(f"it was written by a newer release of initdiag ({error})") from None

    async def read(self, work: Callable[[Connection], T], *, urgent: bool = False) -> T:
        return (await self._submit(work, False, urgent))[0]

    async def write(self, work: Callable[[Connection], T], *, urgent: bool = False) -> T:
        try:
            result, woken = await self._submit(work, True, urgent)
        except StoreError as error:
            self.failure = str(error)
            raise
        self.failure = ""
        for table in woken:
            for listener in self._listeners[table]:
                listener.set()
        return result

    async def close(self) -> None:
        for executor in (self._background, self._urgent):
            await asyncio.to_thread(executor.shutdown)
        self.engine.dispose()

    async def _submit(self, work: Callable[[Connection], T], writes: bool, urgent: bool) -> tuple[T, set[str]]:
        executor = self._urgent if urgent else self._background
        return await asyncio.get_running_loop().run_in_executor(executor, self._transact, work, writes)

    def _transact(self, work: Callable[[Connection], T], writes: bool) -> tuple[T, set[str]]:
        try:
            with self._turn if writes else nullcontext(), self.engine.begin() as db:
                woken = db.info[_WOKEN] = set[str]()
                if self._is_sqlite:
                    db.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
                elif writes:
                    db.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})")
                else:
                    db.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                return work(db), woken
        except SQLAlchemyError as error:
            metrics.UPSTREAM_ERRORS.labels("store").inc()
            reason = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
            raise StoreError(reason) from None


def signal(db: Connection, table: str) -> None:
    """Wakes this process's loop for the table, once the transaction has committed."""
    db.info[_WOKEN].add(table)


def _upgrade(db: Connection) -> None:
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(config, "head")


def _engine(text: str) -> Engine:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise StoreError("it is not a database URL; percent-encode any special character in the password") from None
    return _sqlite(url) if url.drivername == "sqlite" else _postgresql(url)


def _sqlite(url: URL) -> Engine:
    if url.database in (None, "", ":memory:"):
        raise StoreError("SQLite needs a file, as in sqlite:///initdiag.db")
    # With no isolation level the driver begins nothing by itself, which leaves BEGIN to `_transact`.
    # The last connection goes first, since a write through one empties the page cache of every other.
    engine = create_engine(url, connect_args={"isolation_level": None, "timeout": 5}, pool_use_lifo=True)

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql(url: URL) -> Engine:
    defaults = {"connect_timeout": "5", "tcp_user_timeout": "15000", "client_encoding": "utf8"}
    url = url.set(drivername="postgresql+psycopg", query={**defaults, **url.query})
    engine = create_engine(url, pool_pre_ping=True)

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        # A replica that freezes in a transaction must not keep the writers' lock.
        connection.execute("SET idle_in_transaction_session_timeout = '10s'; SET lock_timeout = '15s'")
        connection.commit()

    return engine
