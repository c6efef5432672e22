import os
import sys

import pytest

# As in the command itself: jsonschema does without this grammar, which is slow to build.
sys.modules.setdefault("rfc3987_syntax", None)
# Tests run side by side, and MXNet's threads would fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

pytest_plugins = ["tests.fixtures", "tests.graded_class"]


@pytest.hookimpl(trylast=True)
def pytest_configure(config):
    config.addinivalue_line(
        "markers", "suite(name): too slow for `make test`; `make test-NAME` and .ci/run run it"
    )
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and "s" not in reporter.reportchars:
        reporter.reportchars += "s"  # a skip's reason holds the remedy


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skip_in_ci((yield))


def _no_skip_in_ci(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"With CI=true a skip is a failure. {report.longrepr[2]}"
    return report
