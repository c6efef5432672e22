"""The first choice: private users, processes, network and a root folder with only the view."""

import fcntl
import os
import socket
import struct
from pathlib import Path

from grader.execution.sandbox import linux
from grader.execution.sandbox.view import DEVICES, View

# Mount, IPC, user, process and network namespaces.
FLAGS = 0x00020000 | 0x08000000 | 0x10000000 | 0x20000000 | 0x40000000
SCRATCH = Path("/scratch")

READ_ONLY, NO_SUID, NO_DEVICES, NO_EXEC, REMOUNT = 1, 2, 4, 8, 32
BIND, RECURSIVE, PRIVATE = 0x1000, 0x4000, 0x40000
DETACH = 2
INNER_ID = 1000
SET_INTERFACE_FLAGS, UP = 0x8914, 1


def enter(
    view: View, anchor: Path, megabytes: int, outer_ids: tuple[int, int], for_programs: bool = False
) -> None:
    """Furnish the namespaces that this process was forked into. `anchor` is an empty folder."""
    user, group = outer_ids
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{INNER_ID} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{INNER_ID} {group} 1")
    _mount(None, "/", None, RECURSIVE | PRIVATE)

    # One memory file system holds all that can be written, so that one size limits it.
    _mount("tmpfs", anchor, "tmpfs", NO_SUID, f"size={megabytes}m,nr_inodes=20000")
    root = anchor / "root"
    root.mkdir()
    _mount("tmpfs", root, "tmpfs", NO_SUID, "size=1m")
    for name in (SCRATCH, Path("/tmp"), Path("/dev/shm")):
        (anchor / name.name).mkdir()
        _bind(anchor / name.name, _inside(root, name))
    for device in DEVICES:
        _bind(Path(device), _inside(root, Path(device)))
    if for_programs:
        _add_terminals(root / "dev")
        with socket.socket() as any_socket:
            fcntl.ioctl(any_socket, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))

    sealed = [root]
    for path in sorted([*view.readable, *view.hidden]):
        target = _inside(root, path)
        if path in view.readable:
            _bind(path, target)
        elif path.is_dir():
            _mount("tmpfs", target, "tmpfs", NO_SUID, "size=64k")
        else:
            _bind(Path("/dev/null"), target)
        sealed.append(target)

    (root / "proc").mkdir()
    try:
        _mount("proc", root / "proc", "proc", READ_ONLY | NO_SUID | NO_DEVICES | NO_EXEC)
    except PermissionError:  # containers that mask parts of /proc forbid a new one
        _bind(Path("/proc/cpuinfo"), root / "proc/cpuinfo")
        sealed.append(root / "proc/cpuinfo")
    for target in sealed:
        kept = os.statvfs(target).f_flag & (NO_SUID | NO_DEVICES | NO_EXEC)
        _mount(None, target, None, REMOUNT | BIND | READ_ONLY | kept)

    os.chdir(root)
    linux.syscall(155 if linux.IS_X86 else 41, b".", b".")  # pivot_root
    linux.checked(linux.libc.umount2(b".", DETACH), "umount")
    os.chdir("/")


def _add_terminals(devices: Path) -> None:
    """A new set, with none of the host's in it. Shells also expect the links."""
    (devices / "pts").mkdir()
    _mount("devpts", devices / "pts", "devpts", NO_SUID | NO_EXEC, "ptmxmode=666,max=64")
    _bind(Path("/dev/tty"), devices / "tty")  # it means the opener's own terminal
    (devices / "ptmx").symlink_to("pts/ptmx")
    (devices / "fd").symlink_to("/proc/self/fd")
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        (devices / name).symlink_to(f"fd/{number}")


def _inside(root: Path, path: Path) -> Path:
    return root / path.relative_to("/")


def _bind(source: Path, target: Path) -> None:
    if source.is_dir():
        target.mkdir(parents=True, exist_ok=True)
    elif not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.touch()
    _mount(source, target, None, BIND | RECURSIVE)


def _mount(
    source: Path | str | None, target: Path | str, kind: str | None, flags: int, options: str = ""
) -> None:
    texts = [os.fsencode(text) if text else None for text in (source, target, kind, options)]
    linux.checked(linux.libc.mount(*texts[:3], flags, texts[3]), f"mount {target}")
