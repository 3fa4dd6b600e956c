"""A real server, in a process of its own."""

import re
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(path, *options, python_options=()):
    """Yield the process and its address."""
    command = [sys.executable, *python_options, "-m", "handful", "serve", path, "--port=0"]
    with subprocess.Popen([*map(str, [*command, *options])], stdout=subprocess.PIPE) as server:
        try:
            yield server, re.search(r"http://\S+/", server.stdout.readline().decode())[0]
        finally:
            server.kill()
