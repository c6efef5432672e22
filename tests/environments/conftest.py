import pytest

from tests import needs
from tests.environments.courses import ENVIRONMENT
from tests.kernels import LAUNCH, install_kernel


@pytest.fixture(scope="module")
def jupyter_path(tmp_path_factory):
    """Where the kernels `course` and `bash` are installed."""
    python = ENVIRONMENT / "bin/python"
    if not python.exists():
        needs.lacking("the sample courses' environment", "make test-environments")
    folder = tmp_path_factory.mktemp("jupyter")
    install_kernel(folder, "course", [python, *LAUNCH])
    install_kernel(folder, "bash", [python, "-m", "bash_kernel", *LAUNCH[2:]], "bash")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(folder))
        yield folder
