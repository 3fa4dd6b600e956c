"""Real servers."""

import re
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import uvicorn

from handful.web.app import folder_app
from handful.web.server import listen
from handful.workspace.workspace import Workspace


@contextmanager
def serving(path, *options, python_options=()):
    """Yield a process of `handful serve`, and its address."""
    command = [sys.executable, *python_options, "-m", "handful", "serve", path, "--port=0"]
    with subprocess.Popen([*map(str, [*command, *options])], stdout=subprocess.PIPE) as server:
        try:
            yield server, re.search(r"http://\S+/", server.stdout.readline().decode())[0]
        finally:
            server.kill()


@contextmanager
def running(app, port=0):
    """Yield the address of a server on a thread, which starts much sooner than a process."""
    with listen("127.0.0.1", port) as listener:
        config = uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]])
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def running_folder(root, backbone, port=0):
    with (
        closing(Workspace(root, str(backbone))) as workspace,
        running(folder_app(workspace, root.name), port) as address,
    ):
        yield address
