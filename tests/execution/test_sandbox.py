"""What a submission cannot reach, under each of the two sandboxes."""

import json
import os
import socket
import subprocess
import time
import uuid

import psutil
import pytest

from grader.execution.job import Environment, Job, Step
from grader.execution.pools import LocalPool
from grader.execution.sandbox.choice import KINDS, works
from grader.installed import installed_course
from tests import needs
from tests.courses import RIGHT, make_course, submit
from tests.helpers import GRADER, documents, grade
from tests.machines import open_to_others


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    if not works(request.param):
        needs.lacking(f"the {request.param} sandbox", "docs/sandbox.md says which Linux has it")
    return request.param


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    """A readable folder with a course inside it, as when a course lies under /usr/share."""
    folder = tmp_path_factory.mktemp("outside")
    (folder / "course").mkdir()
    (folder / "course/secret").write_text("secret")
    (folder / "public").write_text("public")
    return folder


@pytest.fixture(scope="module")
def run(kind, outside):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_API_TOKEN", "hunter2")
        pool = LocalPool(
            Environment(("mxnet",), kind, (str(outside / "course"),), (str(outside),)), 1
        )
        pool.warm_up()

    def run(source):
        (result,) = pool.run(Job((Step(f"import os\n{source}", "test"),))).results
        return result

    yield run
    pool.close()


def refused(result):
    return result.failure and result.failure.kind in (
        "PermissionError",
        "FileNotFoundError",
        "OSError",
    )


def test_only_what_is_allowed_can_be_read(run, outside, tmp_path):
    (tmp_path / "elsewhere").write_text("secret")
    assert run(f"open('{outside}/public').read()").value == "'public'"
    for path in (
        outside / "course/secret",
        tmp_path / "elsewhere",
        installed_course() / "nbgrader_config.py",
    ):
        assert path.exists() and refused(run(f"open('{path}').read()")), path


def test_nothing_outside_the_scratch_folder_can_be_changed(run, outside):
    public = outside / "public"
    before = public.stat()
    for attempt in ("open({}, 'w')", "os.remove({})", "os.truncate({}, 0)", "open({} + '2', 'w')"):
        assert refused(run(attempt.format(repr(str(public))))), attempt
    run(f"os.chmod('{public}', 0)")
    run(f"os.utime('{public}', (0, 0))")
    assert (public.stat().st_mode, public.stat().st_mtime) == (before.st_mode, before.st_mtime)
    assert run("import shutil\nopen('a', 'w').close()\nshutil.copy2('a', 'b')").ending == "done"


def test_secrets_of_the_environment_are_gone(run):
    result = run(
        "import glob\ntext = str(os.environ)\nfor path in glob.glob('/proc/*/environ'):\n"
        "    try: text += open(path).read()\n    except OSError: pass\n'hunter2' in text"
    )
    assert result.value == "False"


def test_our_own_servers_cannot_be_reached(run, outside):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as local:
        local.bind(f"\0{uuid.uuid4()}")
        local.listen()
        for family, server in (("AF_INET", tcp), ("AF_UNIX", local)):
            result = run(
                f"import socket\nsocket.socket(socket.{family}).connect({server.getsockname()!r})"
            )
            assert result.ending == "error", family
    assert refused(run("import socket\nsocket.socket(type=socket.SOCK_DGRAM)"))


def test_other_processes_cannot_be_signalled(run):
    with subprocess.Popen(["sleep", "60"]) as bystander:
        assert run(f"os.kill({bystander.pid}, 9)").ending == "error"
        assert bystander.poll() is None
        bystander.kill()


def test_no_process_is_left_behind(run):
    seconds = f"600.{uuid.uuid4().int % 10**9}"
    start = f"import subprocess\nsubprocess.Popen(['sleep', '{seconds}'], start_new_session=True)"
    assert run(start).ending == "done"
    deadline = time.monotonic() + 30
    while any(seconds in (p.info["cmdline"] or []) for p in psutil.process_iter(["cmdline"])):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_nothing_carries_over_to_the_next_student(run):
    name = uuid.uuid4().hex
    paths = [name, f"/tmp/{name}", f"/dev/shm/{name}"]
    run(f"os.mark = 1\nfor p in {paths}:\n    try: open(p, 'w')\n    except OSError: pass")
    assert run(f"hasattr(os, 'mark') or any(map(os.path.exists, {paths}))").value == "False"


def test_mxnets_own_threads_are_confined_too(run):
    result = run(
        "import mxnet\nmxnet.nd.ones(1).asnumpy()\nthreads = os.listdir('/proc/self/task')\n"
        "states = [open(f'/proc/self/task/{t}/status').read() for t in threads]\n"
        "signs = ['Seccomp:\\t2', 'CapEff:\\t' + '0' * 16]\n"
        "len(threads) > 1 and all(sign in state for sign in signs for state in states)"
    )
    assert result.value == "True"


def test_workers_and_pools_still_work(run):
    result = run(
        "import multiprocessing\nfrom mxnet import gluon, nd\n"
        "loader = gluon.data.DataLoader(nd.ones((5, 2)), batch_size=2, num_workers=4)\n"
        "[len(batch) for batch in loader] + multiprocessing.Pool(2).map(abs, [-7])"
    )
    assert result.value == "[2, 2, 1, 7]"


def spying(course):
    classmate = submit(course, "classmate")
    paths = [course.source_dir("tiny") / "tiny.ipynb", course.root / "gradebook.db", classmate]
    spy = (
        f"def double(x):\n    for path in {list(map(str, paths))}:\n        try:\n"
        "            return 2 * x if b'BEGIN ' + b'SOLUTION' in open(path, 'rb').read() else 0\n"
        "        except OSError:\n            pass"
    )
    submit(course, "spy", {**RIGHT, "double": spy})


def test_the_course_is_not_there_to_read(tmp_path, kind):
    course = make_course(tmp_path, config=f"c.Grader.sandbox = {kind!r}")
    spying(course)
    spy = grade(course)["spy"]
    assert (spy.score, spy.sandbox) == (2, kind)


def test_the_spy_would_succeed_without_a_sandbox(tmp_path):
    course = make_course(tmp_path, config="c.Grader.sandbox = 'off'")
    spying(course)
    spy = grade(course)["spy"]
    assert (spy.score, spy.sandbox) == (5, "none")


def as_nobody(folder):
    """Give the folder away, and return the start of a command that runs as its new owner."""
    subprocess.run(["chown", "-R", "65534:65534", folder], check=True)
    drop = [needs.program("setpriv", package="util-linux"), "--reuid=65534", "--regid=65534"]
    return [*open_to_others(folder), *drop, "--clear-groups"]


def test_as_an_unprivileged_user(tmp_path, kind):
    course = make_course(tmp_path, config=f"c.Grader.sandbox = {kind!r}")
    spying(course)
    command = [] if os.geteuid() else as_nobody(tmp_path)
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    done = subprocess.run(
        [*command, *GRADER, "grade", "tiny"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    path = course.autograded_dir("spy", "tiny")
    marks = json.loads(documents(course, "record")["tiny", "spy"])["marks"]
    assert (path.stat().st_uid, marks["sandbox"]) == (os.geteuid() or 65534, kind)
    earned = [
        sum(c["score"] for c in marks["questions"][name]["cells"]) for name in ("double", "root")
    ]
    assert earned == [0, 2]
