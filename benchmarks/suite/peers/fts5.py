"""Plain FTS5: a row for each turn, the default tokenizer, and any word of the query, ranked by BM25.

`python fts5.py CHAT DATABASE` is the bare loop against which import is timed.
"""

import json
import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path


def fill(chat: Path, database: Path) -> None:
    with chat.open(encoding="utf-8") as lines, closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("CREATE VIRTUAL TABLE turns USING fts5 (text)")
        connection.executemany("INSERT INTO turns VALUES (?)", ((spoken(json.loads(line)),) for line in lines))


def spoken(message: dict[str, str]) -> str:
    return f"{message['speaker']}: {message['text']}" if "speaker" in message else message["text"]


def search(connection: sqlite3.Connection, query: str, limit: int) -> list[int]:
    """The turns' places in the file, from 0."""
    words = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"\w+", query.lower())))
    sql = "SELECT rowid - 1 FROM turns WHERE turns MATCH ? ORDER BY bm25(turns) LIMIT ?"
    return [place for (place,) in connection.execute(sql, (words, limit))]


if __name__ == "__main__":
    fill(*map(Path, sys.argv[1:]))
