"""Noticing that a function is called, under whatever name."""

import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from types import BuiltinFunctionType, FrameType, FunctionType, MethodDescriptorType
from typing import Any


@contextmanager
def noting_calls(
    functions: Sequence[Callable[..., Any]], note: Callable[[], None]
) -> Iterator[None]:
    """A profile function sees every call, and slows all of them. So it is the last resort."""
    with ExitStack() as stack:
        shared = []
        for each in functions:
            called = inspect.getattr_static(each, "__init__") if isinstance(each, type) else each
            function = inspect.unwrap(called)
            if isinstance(function, FunctionType) and _alone_runs_its_code(function):
                stack.enter_context(_diverted(function, note))
            else:
                shared.append(function)
        if shared:
            stack.enter_context(_profiled(shared, note))
        yield


def _holders(function: Callable[..., Any]) -> int:
    return sys.getrefcount(function.__code__)


def _alone_runs_its_code(function: FunctionType) -> bool:
    """Not so if a copy of the function was made, which a change to this one would miss."""
    return not function.__closure__ and _holders(function) <= _ONE_HOLDER


def _stand_in(*args: Any, **kwargs: Any) -> Any:
    call: Any = "the noting call"  # a constant that `_diverted` replaces
    return call(*args, **kwargs)


_ONE_HOLDER = _holders(FunctionType(_stand_in.__code__.replace(co_name="sample"), {}))


@contextmanager
def _diverted(function: FunctionType, note: Callable[[], None]) -> Iterator[None]:
    code = function.__code__
    original = FunctionType(code, function.__globals__, function.__name__, function.__defaults__)
    original.__kwdefaults__ = function.__kwdefaults__

    def call(*args: Any, **kwargs: Any) -> Any:
        note()
        return original(*args, **kwargs)

    constants = (call if c == "the noting call" else c for c in _stand_in.__code__.co_consts)
    function.__code__ = _stand_in.__code__.replace(co_consts=tuple(constants))
    try:
        yield
    finally:
        function.__code__ = code


@contextmanager
def _profiled(functions: list[Any], note: Callable[[], None]) -> Iterator[None]:
    codes = [function.__code__ for function in functions if hasattr(function, "__code__")]
    names = {code.co_name for code in codes}  # far quicker to look up than code itself
    compiled = [function for function in functions if not hasattr(function, "__code__")]
    for target in compiled:
        if not isinstance(target, BuiltinFunctionType | MethodDescriptorType):
            raise TypeError(
                f"Python does not report calls of {target!r}, so it cannot be forbidden"
            )

    def watch(frame: FrameType, event: str, callee: Any) -> None:
        if event == "call":
            if frame.f_code.co_name in names and frame.f_code in codes:
                note()
        elif event == "c_call" and any(_is_call_of(target, callee) for target in compiled):
            note()

    previous = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(previous)


def _is_call_of(target: Any, callee: Any) -> bool:
    if isinstance(target, MethodDescriptorType):
        return callee.__name__ == target.__name__ and isinstance(
            callee.__self__, target.__objclass__
        )
    return bool(callee == target)
