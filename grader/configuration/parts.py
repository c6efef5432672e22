"""nbgrader's converters and preprocessors, set up as a course has configured them."""

import contextlib
from collections.abc import Iterator
from typing import Any

from nbconvert.preprocessors import CellExecutionError
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from grader.configuration.loading import CONFIG_FILE, QUIET
from grader.course import Course
from grader.errors import GraderError


def stock_converter(course: Course, kind: Any) -> Any:
    """It is never started: its traits say what the course asks of that step."""
    with blaming_config(f"c.{kind.__name__}"), contextlib.chdir(course.working_dir):
        return kind(coursedir=course.directory, config=course.config, log=QUIET)


def stock_exporter(converter: Any, preprocessors: list[Any]) -> Any:
    with blaming_config(f"the preprocessors of c.{type(converter).__name__}"):
        exporter = converter.exporter_class(parent=converter, config=converter.config)
        for entry in preprocessors:
            exporter.register_preprocessor(entry)
    return exporter


def kind_of(entry: Any) -> type:
    """The class of a preprocessor, which a list may hold as a name, a class or an object."""
    with blaming_config(f"the preprocessor {entry!r}"):
        found = import_item(entry) if isinstance(entry, str) else entry
    return found if isinstance(found, type) else type(found)


def name_of(entry: Any) -> str:
    return entry if isinstance(entry, str) else getattr(entry, "__name__", type(entry).__name__)


def written(config: Config, sections: list[str], within: str) -> Iterator[tuple[str, str]]:
    """Each setting in these sections, also under `c.WITHIN`: as it is written, and its trait."""
    for prefix, scope in [("c", config), (f"c.{within}", config.get(within, {}))]:
        for section in sections:
            for trait, value in scope.get(section, {}).items():
                if not isinstance(value, Config):
                    yield f"{prefix}.{section}.{trait}", trait


@contextlib.contextmanager
def blaming_config(what: str) -> Iterator[None]:
    """Settings name code of the course's, which may raise anything."""
    try:
        yield
    except GraderError:
        raise
    except Exception as error:
        raise GraderError(f"Correct {what} in {CONFIG_FILE}: {described(error)}") from error


def described(error: BaseException) -> str:
    if isinstance(error, CellExecutionError):  # as autotests raise it, it cannot be printed
        kind, text = error.ename, error.evalue
    else:
        kind, text = type(error).__name__, str(error)
    return ": ".join(filter(None, [kind, " ".join(text.split())[:300]]))
