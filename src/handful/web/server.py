"""Serve a model or a folder until the user stops it."""

import ipaddress
import logging
import os
import socket
from collections.abc import Collection
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import uvicorn
from threadpoolctl import threadpool_limits

from handful.data.files import in_zip
from handful.errors import HandfulError
from handful.model.archive import load
from handful.model.backbones import Backbones
from handful.storage import sole_writer
from handful.web.app import folder_app, model_app
from handful.workspace.workspace import Workspace

log = logging.getLogger(__name__)


def serve(
    path: Path, host: str, port: int, other_hosts: Collection[str], backbones: Backbones
) -> None:
    hosts, title = [host, *other_hosts], path.resolve().name
    if in_zip(path):
        raise HandfulError(f"photos cannot be moved inside a zip; unpack {path} and serve that")
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        address, port = listener.getsockname()[:2]
        if path.is_file() or path.suffix == ".handful":  # a mistyped model is no new folder
            app = model_app(load(path), title, hosts)
        else:
            stack.enter_context(sole_writer(path))
            if not path.exists():
                log.info("Creating the folder %s", path)
            use_one_thread_for_algebra()
            workspace = stack.enter_context(closing(Workspace(path, backbones)))
            app = folder_app(workspace, title, hosts)
            if not ipaddress.ip_address(address).is_loopback:
                log.warning("Anyone who can reach this port can see and change the photos.")
        shown = f"[{host}]" if ":" in host else host
        print(f"Serving {path} at http://{shown}:{port}/ (Ctrl+C stops it)", flush=True)
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def use_one_thread_for_algebra() -> None:
    """Photos are read on every core, where a team of threads would mostly wait for each other."""
    threadpool_limits(1)
    os.environ["OMP_NUM_THREADS"] = "1"  # for the libraries that are loaded later


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise HandfulError(f"cannot listen on {host} port {port}: {error}") from error
    # Connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
