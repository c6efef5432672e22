"""The course's hub. install.sh copies this file, so put your own settings in local_config.py."""

import grp
import json
import os
import shlex
from pathlib import Path
from typing import Any

c = get_config()  # noqa: F821 - JupyterHub provides it
prefix = Path(__file__).resolve().parent
settings = json.loads((prefix / "settings.json").read_text())

# On loopback alone. A web server in front of it gives it a name and HTTPS.
c.JupyterHub.bind_url = f"http://127.0.0.1:{settings['port']}"
c.JupyterHub.hub_bind_url = f"http://127.0.0.1:{settings['hub_port']}"
c.ConfigurableHTTPProxy.api_url = f"http://127.0.0.1:{settings['proxy_port']}"
c.ConfigurableHTTPProxy.command = [
    f"{prefix}/state/proxy/node_modules/.bin/configurable-http-proxy"
]

# The machine's own accounts and passwords.
c.PAMAuthenticator.allowed_groups = {settings["staff"], settings["students"]}
c.Authenticator.allow_existing_users = False
c.Spawner.default_url = "/lab"
c.Spawner.http_timeout = c.Spawner.start_timeout = 300


def environment(name: str) -> dict[str, str]:
    return {
        "PATH": f"{prefix}/{name}/bin:/usr/local/bin:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "GIT_CONFIG_SYSTEM": f"{prefix}/gitconfig",
        # Without these, every kernel starts a thread for each core.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


def choose_environment(spawner: Any) -> None:
    is_staff = spawner.user.name in grp.getgrnam(settings["staff"]).gr_mem
    name = "staff" if is_staff else "kit"
    spawner.environment.update(environment(name))
    spawner.cmd = [f"{prefix}/{name}/bin/jupyterhub-singleuser"]
    if is_staff:  # in the course's folder, where what one makes the others may change
        spawner.cmd[:0] = ["/bin/sh", "-c", f'umask 002 && cd {prefix}/course && exec "$@"', "sh"]


c.Spawner.pre_spawn_hook = choose_environment

# Each line of course/watched.txt holds the arguments of a `grader watch`, which the hub keeps up.
watched = prefix / "course" / "watched.txt"
is_plain = watched.is_file() and not os.path.islink(watched)
lines = watched.read_text().splitlines() if is_plain else []
c.JupyterHub.services = [
    {
        "name": f"watch-{arguments[0]}",
        "command": [f"{prefix}/staff/bin/grader", "watch", *arguments],
        "user": settings["instructor"],
        "cwd": f"{prefix}/course",
        "environment": environment("staff"),
    }
    for line in lines
    if (arguments := shlex.split(line, comments=True))
]

if (prefix / "local_config.py").exists():
    load_subconfig(str(prefix / "local_config.py"))  # noqa: F821
