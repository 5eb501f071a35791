"""Binds the port and serves until stopped."""

import socket
from collections.abc import Callable

import uvicorn

from judge.core.errors import BadInput
from judge.server.app import create_app
from judge.service.access import first_admin_key, start_up_link
from judge.service.workspace import Workspace
from judge.settings import Settings


def serve(settings: Settings, host: str, port: int, announce: Callable[[str, str | None], None]) -> None:
    """`announce` is given the sign-in link and, at the first start, the admin key."""
    # Bound first: a busy port must not use up the one showing of the admin key.
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise BadInput(f"Cannot listen on {host} port {port}: {error.strerror}. Choose another with --port.") from None
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    own_url = f"http://{f'[{reachable}]' if ':' in reachable else reachable}:{listener.getsockname()[1]}"
    workspace = Workspace(settings.model_copy(update={"public_url": settings.public_url or own_url}))
    app = create_app(workspace, own_url)
    admin_key = first_admin_key(workspace)
    announce(start_up_link(workspace), admin_key.secret if admin_key else None)
    uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning", lifespan="on")).run([listener])
