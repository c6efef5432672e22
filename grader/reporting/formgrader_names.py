"""Formgrader's marking page prints a student's name as it stands. This keeps the name text."""

from typing import Any

from markupsafe import escape
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode

_FROM_STUDENTS = ("student", "first_name", "last_name", "notebook_path")


class EscapeNames(Preprocessor):
    """The plug-in runs it before `HTMLExporter`, whose other uses have no such resources."""

    def preprocess(
        self, nb: NotebookNode, resources: dict[str, Any]
    ) -> tuple[NotebookNode, dict[str, Any]]:
        names = {key: escape(resources[key]) for key in _FROM_STUDENTS if resources.get(key)}
        resources.update(names)
        return nb, resources
