import sys
from collections.abc import Callable, Sequence
from typing import Any

Setting = tuple[Callable[[], Any], Callable[[Any], object]]  # how to read it, and to put it back


class Framework:
    """The methods are called in a kernel, and only once the library is loaded there."""

    name: str
    preload: Sequence[str] = ()  # what its users load next
    guarded: Sequence[str] = ()  # modules that checks rely on, so that no cell may change them
    guarded_classes: Sequence[str] = ()
    errors: Sequence[str] = ()  # classes that feedback may name
    hints: Sequence[tuple[str, str]] = ()  # a pattern of an error's text, and what to say
    out_of_memory: Sequence[str] = ()  # these two are parts of an error's text
    no_gpu: Sequence[str] = ()
    not_as_at_home: Sequence[str] = ()  # errors that the student's own machine may not raise

    @property
    def library(self) -> Any:
        return sys.modules[self.name]

    def seed(self, seed: int) -> None:
        self.library.random.seed(seed)

    def settings(self) -> dict[str, Setting]:
        """What one cell can leave changed for the next."""
        return {}

    def wait(self) -> Exception | None:
        """Finish pending work, so that its error is charged to the cell that caused it."""

    def do_without_shared_memory(self) -> None:
        """Keep right answers working in a sandbox that closes /dev/shm."""
