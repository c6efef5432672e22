"""Opening nbgrader's gradebook: made whole, patient when locked, and clear when broken."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic.script import ScriptDirectory
from nbgrader.api import Base, Gradebook, InvalidEntry
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import create_engine, make_url, text
from sqlalchemy.exc import DatabaseError

from grader.errors import GraderError


def sqlite_file(db_url: str) -> Path | None:
    url = make_url(db_url)
    return Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None


@contextmanager
def open_gradebook(
    db_url: str, course_id: str, wait_seconds: float, for_group: bool
) -> Iterator[Gradebook]:
    path = sqlite_file(db_url)
    try:
        if path:
            if not path.exists() or not path.stat().st_size:
                _create(path, for_group)
            url = make_url(db_url).update_query_dict({"timeout": str(wait_seconds)})
            db_url = url.render_as_string()
        with Gradebook(db_url, course_id or "default_course") as gradebook:
            yield gradebook
    except (DatabaseError, InvalidEntry) as error:
        cause = str(getattr(error, "orig", error)).splitlines()[0]
        if "locked" in cause:
            remedy = "close the program that holds it and run this again"
        elif "full" in cause or "I/O" in cause:
            remedy = "free some disk space and run this again"
        else:
            remedy = "restore a backup, or run `nbgrader db upgrade` if it is from an old nbgrader"
        raise GraderError(f"Cannot use {path or 'the gradebook'} ({cause}): {remedy}.") from error


def _create(path: Path, for_group: bool) -> None:
    # nbgrader would build it in place, table by table, and needs `alembic` on PATH to do so.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".gradebook-") as folder:
        draft = Path(folder, path.name)
        engine = create_engine(f"sqlite:///{draft}")
        with engine.begin() as connection:
            Base.metadata.create_all(connection)
            connection.execute(
                text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
            )
            head = ScriptDirectory(ALEMBIC_DIR).get_current_head()
            connection.execute(text("INSERT INTO alembic_version VALUES (:head)"), {"head": head})
        engine.dispose()
        draft.chmod(0o660 if for_group else 0o600)  # it holds hidden tests and everyone's marks
        if not path.exists() or not path.stat().st_size:
            os.replace(draft, path)
