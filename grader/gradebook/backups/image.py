"""A gradebook's image: all of it at one moment, as the bytes of an SQLite file."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass, field

from nbgrader.api import Base
from sqlalchemy import Connection, create_engine, inspect, select, text

from grader.gradebook.database import VERSION, connect, create_tables, explained, sqlite_file

_TABLES = [*Base.metadata.sorted_tables, VERSION]
_CHANGE_COUNTER, _WAL_SWITCH = slice(24, 28), slice(18, 20)  # in an SQLite file's header

_SUBMISSIONS = """
    SELECT s.id, a.name, s.student_id FROM submitted_assignment s
    JOIN assignment a ON a.id = s.assignment_id"""
_BY_HAND = """
    SELECT n.assignment_id, '{column} ' || n.notebook_id || ' ' || c.name, t.{column} FROM {table} t
    JOIN base_cell c ON c.id = t.cell_id JOIN submitted_notebook n ON n.id = t.notebook_id"""
_FILLED = "WITH e(owner, key, value) AS ({}) SELECT * FROM e WHERE value != ''"  # nor NULL
# Each gives an owner, a key and a value.
_ENTRIES = {
    "manual marks": [
        _BY_HAND.format(table="grade", column=column) for column in ("manual_score", "extra_credit")
    ],
    "comments": [_BY_HAND.format(table="comment", column="manual_comment")],
    "extensions": ["SELECT id, '', extension FROM submitted_assignment"],
    "due dates": ["SELECT '', name, duedate FROM assignment"],
    "students' details": [
        f"SELECT '', '{column} ' || id, {column} FROM student"
        for column in ("first_name", "last_name", "email", "lms_user_id")
    ],
}


@dataclass
class Age:
    """Putting a copy in a gradebook's place changes the lineage, or turns the counter back."""

    lineage: str = ""
    counter: int = 0
    activity: str = ""  # on a server: the same for as long as nothing is written

    def follows(self, earlier: "Age") -> bool:
        return self.lineage == earlier.lineage and self.counter >= earlier.counter


@dataclass
class Contents:
    """What people have entered, which grading again cannot bring back."""

    submissions: dict[str, tuple[str, str]] = field(default_factory=dict)  # assignment, student
    entries: dict[tuple[str, str, str], object] = field(default_factory=dict)  # kind, owner, key


def take_image(
    db_url: str, wait_seconds: float, known: Age | None = None
) -> tuple[bytes | None, Age]:
    """Empty if there is no gradebook, and None if a server has been idle since `known`."""
    if not (path := sqlite_file(db_url)):
        return _from_server(db_url, wait_seconds, known)
    if not path.exists() or not path.stat().st_size:
        return b"", Age()
    # Through SQLite, since closing a file of our own on it would drop this process's locks.
    with explained(db_url), closing(sqlite3.connect(path, wait_seconds)) as database:
        database.execute("BEGIN")
        database.execute("SELECT count(*) FROM sqlite_master").fetchone()
        image = bytearray(database.serialize())
    image[_WAL_SWITCH] = b"\1\1"
    return bytes(image), Age("sqlite", int.from_bytes(image[_CHANGE_COUNTER]))


def read_contents(image: bytes) -> Contents:
    """Raises sqlite3.DatabaseError if the image is damaged."""
    if not image:
        return Contents()
    with closing(_opened(image)) as database:
        if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(f"it is damaged: {verdict.splitlines()[-1]}")
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        if not tables >= set(Base.metadata.tables):
            return Contents()
        return Contents(
            {row: (name, student) for row, name, student in database.execute(_SUBMISSIONS)},
            {
                (kind, owner, key): value
                for kind, queries in _ENTRIES.items()
                for query in queries
                for owner, key, value in database.execute(_FILLED.format(query))
            },
        )


def put_image(image: bytes, db_url: str, wait_seconds: float) -> None:
    """In one transaction, and in place, so that a running Formgrader sees it too."""
    with (
        closing(_opened(image)) as database,
        create_engine("sqlite://", creator=lambda: database).connect() as source,
        connect(db_url, wait_seconds) as target,
    ):
        _copy(source, target)


def _opened(image: bytes) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    database.deserialize(image)
    return database


def _from_server(db_url: str, wait_seconds: float, known: Age | None) -> tuple[bytes | None, Age]:
    with connect(db_url, wait_seconds, isolation_level="REPEATABLE READ") as source:
        if not inspect(source).has_table("grade"):
            return b"", Age()
        age = Age(source.dialect.name)
        if source.dialect.name == "postgresql":
            # A table that is made again, or emptied and filled, gets a new file.
            query = "SELECT pg_relation_filenode('grade')::text, txid_current_snapshot()::text"
            age.lineage, age.activity = source.execute(text(query)).one()
            if age == known:
                return None, age
        with closing(sqlite3.connect(":memory:")) as database:
            with create_engine("sqlite://", creator=lambda: database).begin() as target:
                _copy(source, target)
            return database.serialize(), age


def _copy(source: Connection, target: Connection) -> None:
    create_tables(target)
    Base.metadata.create_all(target)  # any that were dropped
    shared = set(inspect(source).get_table_names()) & set(inspect(target).get_table_names())
    tables = [table for table in _TABLES if table.name in shared]
    for table in reversed(tables):
        target.execute(table.delete())
    for table in tables:
        if rows := source.execute(select(table).order_by(*table.primary_key)).mappings().all():
            target.execute(table.insert(), [dict(row) for row in rows])
