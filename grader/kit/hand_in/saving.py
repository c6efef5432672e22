"""Whether the file holds what is on the screen. A kernel never sees text that was only typed.

So the cell shows a new token, at which the kit's extension for JupyterLab saves. A file that holds
the token was saved after the cell began, with all that had been typed by then.
"""

import os
import re
import secrets
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.kit.checking import tracebacks

_SECONDS_UNASKED, _SECONDS_ASKED = 3, 30


def is_on_screen(path: Path) -> bool:
    """Whether the running cell may stand in this notebook, open in an editor."""
    shell = tracebacks.notebook_shell()
    request = getattr(shell, "parent_header", None) or {}
    session = Path(os.environ.get("JPY_SESSION_NAME") or path)
    is_another = session.is_file() and session.resolve() != path
    return "cellId" in request.get("metadata", {}) and not is_another and not is_colab()


def save(path: Path) -> bool:
    """Have the editor save the notebook, or else the student. Returns whether it was done."""
    from IPython.display import display

    token = secrets.token_hex(8)

    mark = {"gluon_course_save": token}
    shown = display({"text/plain": "Saving..."}, raw=True, metadata=mark, display_id=True)
    is_saved = _arrives(token, path, _SECONDS_UNASKED)
    if not is_saved:
        asking = {
            "text/plain": "Save the notebook now (Ctrl+S or Cmd+S). The check waits for that."
        }
        shown.update(asking, raw=True, metadata=mark)
        is_saved = _arrives(token, path, _SECONDS_ASKED)
    shown.update({"text/plain": ""}, raw=True)
    return is_saved


def ran_but_not_saved(notebook: Any, questions: list[str]) -> list[str]:
    """With no editor to ask: answers whose latest run in this kernel is not what the file holds."""
    history = tracebacks.notebook_shell().history_manager.input_hist_raw
    saved = {cell.source.strip() for cell in notebook.cells}
    warnings = []
    for name in questions:
        definition = re.compile(rf"^(def|class) {re.escape(name)}\b", re.M)
        runs = [source.strip() for source in history if definition.search(source)]
        if runs and runs[-1] not in saved:
            warnings.append(
                f"The saved {name} is not the one that you ran last: "
                "run its cell, save the notebook, and check again."
            )
    return warnings


def is_colab() -> bool:
    return "google.colab" in sys.modules


def colabs_notebook() -> Any:
    """Colab keeps no file where the kernel runs, but its page gives the notebook when asked."""
    with suppress(Exception):  # not a documented call
        from google.colab import _message

        return _message.blocking_request("get_ipynb", timeout_sec=60)["ipynb"]
    return None


def _arrives(token: str, path: Path, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):  # Jupyter moves the file while it writes
            content = path.read_bytes()
            if token.encode() in content and content.rstrip().endswith(b"\n}"):
                return True
        time.sleep(0.1)
    return False
