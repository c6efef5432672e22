"""What a test needs of the machine. Without it the test is skipped, and the remedy is printed.

With CI=true every skip is a failure (see conftest.py), so add the package to .ci/run too.
"""

import functools
import shutil
import subprocess

import pytest


def lacking(what, remedy):
    __tracebackhide__ = True  # the skip is reported at the test's own line
    pytest.skip(f"needs {what}: {remedy}", allow_module_level=True)


def program(*names, package):
    """The first of these programs that is on PATH. `package` is Debian's name for it."""
    __tracebackhide__ = True
    return _first(*names) or lacking(names[0], f"apt-get install {package}")


def bubblewrap():
    path = program("bwrap", package="bubblewrap")
    if subprocess.run([path, "--dev-bind", "/", "/", "true"], capture_output=True).returncode:
        lacking("namespaces for bubblewrap", "run the tests outside a container")
    return path


def chromium():
    """The system's Chromium or Chrome, else Playwright's own if that has been fetched."""
    if found := _first("chromium", "chromium-browser", "google-chrome"):
        return found
    if own := _playwrights_chromium():
        return own
    remedy = "apt-get install chromium, or .venv/bin/playwright install --with-deps chromium"
    return lacking("Chromium", remedy)


def _first(*names):
    return next(filter(None, map(shutil.which, names)), None)


@functools.cache
def _playwrights_chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        return shutil.which(playwright.chromium.executable_path)
