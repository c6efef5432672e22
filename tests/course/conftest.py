import pytest
from nbclient import NotebookClient


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a notebook in a real kernel, in an empty folder. An error in any cell fails the test."""
    for name in ("NBGRADER_EXECUTION", "GRADER_SEED", "MPLBACKEND"):
        monkeypatch.delenv(name, raising=False)
    # Full data sets that happen to be on this machine would change what a lesson does.
    monkeypatch.setenv("MXNET_HOME", str(tmp_path / "mxnet"))
    resources = {"metadata": {"path": str(tmp_path)}}
    return lambda notebook: NotebookClient(
        notebook, timeout=600, startup_timeout=300, resources=resources, force_raise_errors=True
    ).execute()
