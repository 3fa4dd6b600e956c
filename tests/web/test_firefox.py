"""The main path in Firefox, driven over WebDriver BiDi, which Playwright cannot yet do with it."""

import json
import re
import shutil
import subprocess
from itertools import count
from subprocess import DEVNULL, PIPE

import pytest
from browsing import SHEET, filed, write_pile
from serving import running_folder
from websockets.sync.client import connect

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
ENTER = "\ue007"
OFFLINE = 'user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);'

pytestmark = pytest.mark.skipif(not FIREFOX, reason="no Firefox")


class Firefox:
    def __init__(self, socket):
        self.socket, self.ids = socket, count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        reply = json.loads(self.socket.recv(60))
        assert reply["type"] == "success", reply
        return reply["result"]

    def find(self, selector, expression="null"):
        """Wait for an element, and give an expression of it as `it`."""
        script = f"""(async () => {{
          let it;
          while (!(it = document.querySelector({json.dumps(selector)})))
            await new Promise((resolve) => setTimeout(resolve, 20));
          return JSON.stringify({expression});
        }})()"""
        target = {"context": self.context}
        reply = self.send("script.evaluate", expression=script, target=target, awaitPromise=True)
        return json.loads(reply["result"]["value"])

    def click(self, selector):
        box = self.find(selector, "it.getBoundingClientRect()")
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.perform("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def type(self, text):
        kinds = "keyDown", "keyUp"
        self.perform("key", [{"type": kind, "value": key} for key in text for kind in kinds])

    def perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])


@pytest.fixture
def firefox(tmp_path):
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text(OFFLINE)
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stdout=DEVNULL, stderr=PIPE, text=True) as process:
        try:
            found = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)))
            with connect(f"{found[0]}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_a_group_is_named_undone_and_corrected(firefox, backbone, tmp_path):
    root = write_pile(tmp_path / "pile", [9, 10], 8)
    with running_folder(root, backbone) as address:
        firefox.send("browsingContext.navigate", context=firefox.context, url=address)
        marked, *others = firefox.find(
            SHEET, "[...it.querySelectorAll('.tile')].map((tile) => tile.dataset.name)"
        )
        firefox.click(".tile")
        firefox.type(f"first{ENTER}")
        firefox.find("#undo:enabled")
        assert filed(root) == dict.fromkeys(others, "first")

        firefox.click("#undo")
        firefox.find(f"{SHEET} .tile[aria-selected=true]")
        assert not filed(root)
        firefox.click(".tile .enlarge")
        assert firefox.find(".viewer h2", "it.textContent") == marked
        firefox.type(f"msecond{ENTER}")
        firefox.find("#undo:enabled")
        assert filed(root) == {marked: "second"}
