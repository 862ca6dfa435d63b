"""Keep embeddings and built graphs on disk under a hash, so that nothing is computed twice.

The cache only saves time. If it is damaged it is started again, and if it cannot be read or
written, the rows are embedded as if it were empty.
"""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

MOST_BYTES = 500_000_000
_SECONDS_TO_WAIT = 10  # for another process that is writing


def cache_path() -> Path:
    """The cache's file, in `NEUROCHAOS_CACHE` or in the user's folder of caches."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
    return Path(os.environ.get("NEUROCHAOS_CACHE") or caches / "neurochaos") / "embeddings.sqlite"


def keys_for(recipe: str, contents: Iterable[bytes]) -> list[bytes]:
    """A key for what the recipe makes of each content, with this package's code as it is now."""
    start = hashlib.sha256(_code_hash() + recipe.encode()).digest()
    return [hashlib.sha256(start + content).digest() for content in contents]


def cached(recipe: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, which is called only if the cache lacks the recipe."""
    (key,) = keys_for(recipe, [b""])
    value = dict(recall([key])).get(key)
    if value is None:
        value = make()
        if len(value) <= MOST_BYTES // 4:  # a larger one would push out the embeddings
            remember({key: value})
    return value


def recall(keys: list[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Those of the keys that are known, each with its value."""
    with suppress(OSError, sqlite3.Error), _database() as database:
        for key in keys:
            row = database.execute("SELECT value, checksum FROM entries WHERE key = ?", [key])
            for value, checksum in row:
                if isinstance(value, bytes) and _checksum(key, value) == checksum:
                    yield key, value


def remember(entries: dict[bytes, bytes]) -> None:
    """Store values under their keys, and forget the oldest if the cache is then too large."""
    rows = [(key, value, _checksum(key, value)) for key, value in entries.items()]
    with suppress(OSError, sqlite3.Error), _database() as database:
        database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
        while _bytes_in_use(database) > MOST_BYTES:
            oldest = "SELECT rowid FROM entries ORDER BY rowid LIMIT 100"
            if not database.execute(f"DELETE FROM entries WHERE rowid IN ({oldest})").rowcount:
                break


@cache
def _code_hash() -> bytes:
    modules = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(module.read_bytes() for module in modules)).digest()


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """One transaction. Embeddings reveal much of their texts, so only the owner may read them."""
    path = cache_path()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path, timeout=_SECONDS_TO_WAIT)) as database, database:
            database.execute("PRAGMA synchronous = OFF")  # checksums catch what a crash leaves
            database.execute("CREATE TABLE IF NOT EXISTS entries (key UNIQUE, value, checksum)")
            yield database
    except sqlite3.Error as error:
        # Damage gives many kinds of error. A cache that is only in use must be left alone.
        if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
            path.unlink()
        raise


def _bytes_in_use(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
