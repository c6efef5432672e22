"""Messages to and from a kernel: JSON and raw bytes. Nothing that it sends is unpickled."""

import json
import socket
import struct
from typing import Any

HEADER = struct.Struct("!I")


def send_bytes(channel: socket.socket, data: bytes) -> None:
    channel.sendall(HEADER.pack(len(data)) + data)


def send(channel: socket.socket, message: Any) -> None:
    send_bytes(channel, json.dumps(message).encode())


def receive_bytes(channel: socket.socket, limit: int = 2**32) -> bytes:
    (size,) = HEADER.unpack(_exactly(channel, HEADER.size))
    if size > limit:
        raise ValueError("the message is too long")
    return _exactly(channel, size)


def receive(channel: socket.socket, limit: int = 2**32) -> Any:
    return json.loads(receive_bytes(channel, limit))


def _exactly(channel: socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        chunk = channel.recv(min(size - len(data), 1 << 20))
        if not chunk:
            raise EOFError
        data += chunk
    return bytes(data)
