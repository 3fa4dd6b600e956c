"""What the base install does without torch, and that nothing leaves the machine."""

import hashlib
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import huggingface_hub
import pytest

from handful import HandfulError, extras
from handful.embedding.weights import Weights

WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; import handful.cli as c; exit(c.main())"


def test_fit_and_predict_leave_nothing_in_an_empty_home(model, photos, backbone, tmp_path):
    (home := tmp_path / "home").mkdir()
    needed = {"PATH", "PYTHONPATH", "SYSTEMROOT", "HANDFUL_CACHE"}  # CI's own switch telemetry off
    environment = {name: os.environ[name] for name in needed & os.environ.keys()}
    environment |= dict.fromkeys(["HOME", "USERPROFILE", "LOCALAPPDATA"], str(home))
    for command in [
        ["fit", photos, "-o", tmp_path / "model", "--backbone", backbone],
        ["predict", tmp_path / "model", photos],
    ]:
        subprocess.run([sys.executable, "-m", "handful", *command], env=environment, check=True)
    assert not list(home.iterdir())


@pytest.mark.parametrize(
    "command",
    [
        "fit PHOTOS -o model --method fine-tune",
        "fit PHOTOS -o model --backbone resnet18",
        "pretrain PHOTOS -o run",
        "benchmark PHOTOS --backbone resnet18",
        "reproduce best",
    ],
)
def test_what_needs_torch_says_how_to_install_it(command, photos, tmp_path):
    words = [str(photos) if word == "PHOTOS" else word for word in command.split()]
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_TORCH, *words], capture_output=True, text=True, cwd=tmp_path
    )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and 'pip install ".[torch]"' in line


def test_a_missing_extra_is_also_an_import_error(monkeypatch):
    monkeypatch.setattr(extras, "TORCH_EXTRA", ["no_such_package"])
    with pytest.raises(ImportError, match="tuning needs the torch extra"):
        extras.require_torch("tuning")


def test_weights_are_downloaded_once_at_their_revision_and_checked(tmp_path, monkeypatch):
    file, downloads = tmp_path / "weights", []

    def download(repository, name, revision):
        downloads.append(revision)
        file.write_bytes(b"weights")
        return str(file)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(
        huggingface_hub, "try_to_load_from_cache", lambda *_, **__: str(file) if downloads else None
    )
    weights = Weights("some/model", "abc", hashlib.sha256(b"weights").hexdigest(), 1)
    assert [weights.fetch(), weights.fetch()] == [file, file] and downloads == ["abc"]
    file.write_bytes(b"altered")
    with pytest.raises(HandfulError, match="damaged"):
        weights.fetch()


class Mirror(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        for name, value in {"X-Repo-Commit": "a" * 40, "ETag": "b", "Content-Length": 7}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"weights")


@pytest.mark.parametrize("timeout", ["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"])
def test_weights_come_from_a_mirror_whose_timeout_is_years(timeout, tmp_path):
    weights = Weights("some/model", "a" * 40, hashlib.sha256(b"weights").hexdigest(), 1)
    program = f"from handful.embedding.weights import Weights; print({weights}.fetch().read_text())"
    with HTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        Thread(target=mirror.serve_forever, daemon=True).start()
        environment = {name: value for name, value in os.environ.items() if name[:3] != "HF_"} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{mirror.server_port}",
            "HF_HOME": str(tmp_path),
            timeout: "1500000000",
        }
        fetched = subprocess.check_output([sys.executable, "-c", program], env=environment)
        mirror.shutdown()
    assert fetched.strip() == b"weights"


def test_without_a_network_one_line_names_the_weights(cli, photos, tmp_path, monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    status, _, err = cli("fit", photos, "-o", tmp_path / "model")
    assert status == 1 and "cannot download timm/vit_small_patch14_dinov2" in err


def test_predicting_loads_none_of_the_slow_libraries(model_file, photos):
    program = "import sys, handful.cli as c; c.main(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program, "predict", model_file, photos])
    assert b"onnxruntime" in loaded.split()
    assert {b"torch", b"sklearn", b"scipy", b"onnx", b"pydantic"}.isdisjoint(loaded.split())
