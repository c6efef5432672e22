"""`grader export --format plugin`: the exporter that `c.ExportApp.plugin_class` names."""

from pathlib import Path

from nbgrader.apps import ExportApp

from grader.configuration.loading import CONFIG_FILE, QUIET, blaming_config
from grader.course import Course
from grader.errors import GraderError
from grader.gradebook.deadlines import apply_deadlines
from grader.gradebook.results import load_results
from grader.reporting.exports import export_warnings


def export_with_plugin(course: Course, assignment: str | None, output: Path | None) -> list[str]:
    """The plug-in decides what is written, and where if there is no `output`. Returns warnings."""
    if "ExportApp.plugin_class" not in course.config:
        raise GraderError(f"{CONFIG_FILE} sets no c.ExportApp.plugin_class: choose another format.")
    names = [course.require(assignment)] if assignment else course.assignments()
    warnings = []
    for name in names:
        apply_deadlines(course, name)
        warnings += [f"{name}: {text}" for text in export_warnings(load_results(course, name))]
    with course.gradebook() as gradebook, blaming_config("c.ExportApp.plugin_class"):
        app = ExportApp(config=course.config, coursedir=course.directory, log=QUIET)
        app.init_plugin()
        if output:
            app.plugin_inst.to = str(output)
        if assignment:
            app.plugin_inst.assignment = names
        app.plugin_inst.export(gradebook)
    return warnings
