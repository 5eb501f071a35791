"""Binds the port and serves until stopped."""

import logging
import signal
import socket
import sys
from collections.abc import Callable

import uvicorn

from judge.core.errors import BadInput
from judge.core.limits import MAX_SOCKET_MESSAGE
from judge.server.app import create_app
from judge.server.boundary import host_of, is_loopback
from judge.server.logs import configure_logs
from judge.service.access import first_admin_key, require_strong_admin_key, start_up_link
from judge.service.workspace import Workspace
from judge.settings import Settings

log = logging.getLogger(__name__)
_SECONDS_TO_FINISH = 20


def serve(settings: Settings, host: str, port: int, announce: Callable[[str, str | None], None]) -> None:
    """`announce` is given the sign-in link and, at the first start, the admin key."""
    names = [host, *map(host_of, [settings.public_url or "localhost", *settings.allowed_hosts])]
    shared = not all(map(is_loopback, names))
    if shared:
        require_strong_admin_key(settings)
    # Bound first: a busy port must not use up the one showing of the admin key.
    listener = _listen(host, port)
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    own_url = f"http://{f'[{reachable}]' if ':' in reachable else reachable}:{listener.getsockname()[1]}"
    addresses = {"public_url": settings.public_url or own_url, "allowed_hosts": [*settings.allowed_hosts, own_url]}
    workspace = Workspace(settings.model_copy(update=addresses))
    configure_logs(settings.log_level)
    app = create_app(workspace, own_url)
    admin_key = first_admin_key(workspace)
    # Output that is not a terminal is a log, which must not hold a link that works from other machines.
    link = f"{workspace.base_url}/sign-in" if shared and not sys.stdout.isatty() else start_up_link(workspace)
    announce(link, admin_key.secret if admin_key else None)
    if not is_loopback(host) and not workspace.base_url.startswith("https://"):
        log.warning(
            "Other machines can connect, and keys would travel unencrypted. Give JUDGE_PUBLIC_URL an HTTPS proxy."
        )
    log.info("Listening on %s port %d.", host, listener.getsockname()[1])
    config = uvicorn.Config(
        app,
        access_log=False,
        log_config=None,
        log_level="warning",
        lifespan="on",
        server_header=False,
        ws_max_size=MAX_SOCKET_MESSAGE,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    server = uvicorn.Server(config)
    # Once it has shut down, uvicorn raises the signal again, which by default would end the process as a failure.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)
    server.run([listener])
    log.info("Stopped.")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise BadInput(f"Cannot listen on {host} port {port}: {error.strerror}. Check --host and --port.") from None
