"""The supervisor's end of one kernel. It trusts nothing that the kernel sends."""

import contextlib
import dataclasses
import json
import secrets
import select
import signal
import socket
import time
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from grader.execution import watch, wire
from grader.execution.job import Ending, ExecutionError, Job, Step, StepResult

TICK = 0.1
START_SECONDS = 120
# On a busy machine a cell gets back the time that it waited for a core, up to this many limits.
PATIENCE = 3
_RESULT = TypeAdapter(StepResult)


class Connection:
    def __init__(
        self, job: Job, channel: socket.socket, lifeline: socket.socket, keeper: int, folder: Path
    ) -> None:
        self._job, self._channel, self._lifeline = job, channel, lifeline
        self._keeper, self._folder = keeper, folder

    def start(self, tidy: bool) -> None:
        job = self._job
        self._channel.settimeout(START_SECONDS)
        try:
            start = {"files": list(job.files), "provided": job.provided, "seed": job.seed}
            wire.send(self._channel, {**start, "tidy": tidy})
            for content in job.files.values():
                wire.send_bytes(self._channel, content)
            wire.receive(self._channel)
        except (OSError, EOFError) as error:
            raise ExecutionError("the kernel did not start") from error

    def run(self, index: int, step: Step, seconds: float) -> StepResult:
        ticket = secrets.token_hex(8)  # a reply counts only for the cell that was just sent
        request = {"source": step.source, "role": step.role, "question": step.question}
        started = time.monotonic()
        self._channel.settimeout(max(seconds, 10))
        try:
            wire.send(
                self._channel,
                {**request, "defines": step.defines, "index": index, "ticket": ticket},
            )
            ending = self._await_reply(started, seconds)
            if ending is None:
                room = 8 * self._job.limits.output_kb * 1024 + (1 << 20)
                result = _as_result(wire.receive(self._channel, room), ticket)
                ending = watch.exceeded(self._keeper, self._folder, self._job.limits)
                return dataclasses.replace(result, ending=ending) if ending else result
        except (OSError, EOFError, ValueError, TypeError, KeyError, RecursionError):
            ending = "crash"
        detail = self._cause_of_death() if ending == "crash" else ""
        return StepResult(ending, detail=detail, seconds=time.monotonic() - started)

    def _await_reply(self, started: float, seconds: float) -> Ending | None:
        poller = select.poll()
        poller.register(self._channel, select.POLLIN)
        poller.register(self._lifeline, select.POLLIN)
        waited_before = None
        while not (ready := poller.poll(TICK * 1000)):
            if ending := watch.exceeded(self._keeper, self._folder, self._job.limits):
                return ending
            waited = watch.seconds_kept_waiting(self._keeper)
            waited_before = waited if waited_before is None else waited_before
            credit = min(max(waited - waited_before, 0), PATIENCE * seconds)
            if time.monotonic() - started > seconds + credit:
                return "timeout"
        return None if self._channel.fileno() in dict(ready) else "crash"

    def _cause_of_death(self) -> str:
        if not select.select([self._lifeline], [], [], 2)[0]:
            return ""  # it lives, but has broken its connection
        try:
            code = wire.receive(self._lifeline)
        except (OSError, EOFError) as error:
            raise ExecutionError("the kernel was stopped from outside") from error
        with contextlib.suppress(ValueError):
            return signal.Signals(-code).name
        return ""


def _as_result(reply: Any, ticket: str) -> StepResult:
    if reply["ticket"] != ticket or reply["ending"] not in ("done", "error", "memory", "disk"):
        raise ValueError("not the reply to this cell")
    outputs = [_as_output(output) for output in reply["outputs"]]
    # Through JSON once more, so that no text holds what cannot be written as UTF-8.
    fields = _text(json.dumps({**reply, "outputs": outputs, "detail": ""}, ensure_ascii=False))
    result = _RESULT.validate_json(fields)
    if (result.failure is None) != (result.ending == "done"):
        raise ValueError("the ending and the failure disagree")
    return result


def _as_output(output: Any) -> dict[str, Any]:
    if "data" in output:
        data = {_text(kind): _text(value) for kind, value in dict(output["data"]).items()}
        return {"output_type": "display_data", "data": data, "metadata": {}}
    name = "stderr" if output["name"] == "stderr" else "stdout"
    return {"output_type": "stream", "name": name, "text": _text(output["text"])}


def _text(value: object) -> str:
    return str(value).encode(errors="replace").decode()
