"""Where the course that came with this package lies."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def installed_course() -> Path:
    """The folder with source/, answers/ and the rest: inside a wheel, or else the checkout."""
    packaged = PACKAGE / "_course"
    return packaged if packaged.is_dir() else PACKAGE.parent
