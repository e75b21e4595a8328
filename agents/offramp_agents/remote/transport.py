"""What all our services and clients share: addresses, tokens and size limits."""

import hmac
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import grpc

from offramp.errors import SettingError

TOKEN_VARIABLE = "OFFRAMP_TOKEN"
MAX_MESSAGE_BYTES = 128 * 2**20
_UNIX = "unix:"
_WORKERS, _MAX_CALLS = 32, 1024


def _limits() -> list[tuple[str, int]]:
    return [(f"grpc.max_{way}_message_length", MAX_MESSAGE_BYTES) for way in ("send", "receive")]


def _host(address: str) -> str:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise SettingError(f"{address!r} is not of the form HOST:PORT or unix:PATH.")
    return host


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def credentials(token: str | None) -> tuple[tuple[str, str], ...]:
    """The metadata of a call."""
    if token and not all("!" <= letter <= "~" for letter in token):
        raise SettingError(f"{TOKEN_VARIABLE} must be printable ASCII with no spaces.")
    return (("authorization", f"Bearer {token}"),) if token else ()


class _TokenCheck(grpc.ServerInterceptor):
    def __init__(self, token: str) -> None:
        [(self._key, self._value)] = credentials(token)

    def intercept_service(self, continuation: Any, details: Any) -> Any:
        given = str(dict(details.invocation_metadata).get(self._key, ""))
        if hmac.compare_digest(given.encode(), self._value.encode()):
            return continuation(details)
        # A streaming handler runs before the request's body is read.
        return grpc.stream_unary_rpc_method_handler(
            lambda _, context: context.abort(
                grpc.StatusCode.UNAUTHENTICATED, f"set {TOKEN_VARIABLE} to the service's token"
            )
        )


def _refuse_live_socket(path: str) -> None:
    """gRPC would replace it, and cut off whoever listens there."""
    with socket.socket(socket.AF_UNIX) as probe:
        if probe.connect_ex(path) == 0:
            raise SettingError(f"Another service listens on {path}.")


@contextmanager
def listening(add: Callable[[grpc.Server], None], address: str, token: str | None) -> Iterator[str]:
    """Runs the services that `add` registers, and gives their address. Port 0 is any free port."""
    path = address.removeprefix(_UNIX) if address.startswith(_UNIX) else None
    if path is not None:
        _refuse_live_socket(path)
    elif not _is_loopback(_host(address)) and not token:
        raise SettingError(f"{address} is not loopback, so it needs a token in {TOKEN_VARIABLE}.")
    server = grpc.server(
        ThreadPoolExecutor(_WORKERS),
        interceptors=[_TokenCheck(token)] if token else [],
        options=[*_limits(), ("grpc.so_reuseport", 0)],
        maximum_concurrent_rpcs=_MAX_CALLS,
    )
    add(server)
    try:
        port = server.add_insecure_port(address)
    except RuntimeError:
        raise SettingError(f"Cannot listen on {address}: it is in use or not ours.") from None
    server.start()
    try:
        if path is not None:
            Path(path).chmod(0o666)  # As open as loopback is; its folder can narrow that.
        yield f"{_host(address)}:{port}" if path is None else address
    finally:
        server.stop(grace=None).wait()


def channel_to(address: str) -> grpc.Channel:
    if not address.startswith(_UNIX):
        _host(address)
    options = [
        ("grpc.enable_http_proxy", 0),
        ("grpc.enable_retries", 0),
        ("grpc.use_local_subchannel_pool", 1),
        ("grpc.initial_reconnect_backoff_ms", 100),
    ]
    return grpc.insecure_channel(address, [*_limits(), *options])
