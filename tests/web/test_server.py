import io
import mimetypes
import shutil
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from urllib.error import HTTPError

import httpx
import pytest
from fastapi.testclient import TestClient
from pictures import picture
from serving import running, serving

import handful
from handful.embedding.embedder import open_session
from handful.web import guard
from handful.web.app import folder_app, model_app
from handful.workspace.workspace import Workspace


def png(kind, index):
    picture(kind, index).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture
def root(photos, tmp_path):
    return shutil.copytree(photos, tmp_path / "mine")


@pytest.fixture
def client(root, backbone):
    with closing(Workspace(root, str(backbone))) as workspace:
        workspace.settled()
        with TestClient(folder_app(workspace, "mine"), "http://localhost:8000") as opened:
            yield opened


def test_predict_gives_the_librarys_answer(model, new_photos):
    client, path = (
        TestClient(model_app(model, "m"), "http://127.0.0.1"),
        next(new_photos.glob("*/*")),
    )
    answer = client.post("/predict", params={"name": str(path)}, content=path.read_bytes())
    assert answer.json() == model.predict(path)[0].as_dict()
    for route in ["/photos?name=a.png", "/classes/create"]:
        assert client.post(route, content=path.read_bytes()).status_code == 404
    assert client.get("/model.handful").status_code == 404


def test_serving_a_model_imports_no_torch(model_file, capfd):
    with serving(model_file, python_options=["-X", "importtime"]) as (_, address):
        assert httpx.post(f"{address}predict", content=png(9, 70)).json()["best_guess"] == "kind09"
    imported = {line.rpartition("|")[2].strip() for line in capfd.readouterr().err.splitlines()}
    assert "onnxruntime" in imported and "torch" not in imported


def test_the_least_certain_come_first_and_a_correction_teaches(client, root):
    for index, kind in enumerate([9, 10, 11, 0]):
        client.post(f"/photos?name={index}.png", content=png(kind, 70))
    client.get("/predictions.csv")  # which waits until they are read
    first, *others = client.get("/galleries/unsorted").json()
    confidences = [each["confidence"] for each in others if each["known"]]
    assert not first["known"] and confidences == sorted(confidences)
    stranger = next(each for each in (first, *others) if each["name"] == ".unsorted/3.png")
    filing = {"labels": {stranger["id"]: "new"}}
    assert client.post("/photos/file", json=filing).status_code == 404
    client.post("/photos/file", json=filing | {"create": True})
    assert (root / "new/3.png").read_bytes() == png(0, 70)
    assert client.post("/predict", content=png(0, 70)).json()["label"] == "new"


def test_a_wrong_label_becomes_a_suspect(client):
    photo = client.get("/galleries/class?of=kind09").json()[0]
    client.post("/photos/file", json={"labels": {photo["id"]: "kind10"}})
    client.get("/predictions.csv")
    (suspect,) = client.get("/galleries/suspects").json()
    assert (suspect["id"], suspect["label"], suspect["guess"]) == (photo["id"], "kind10", "kind09")
    assert client.get(f"/photos/{photo['id']}").headers["content-type"] == "image/jpeg"


def test_heic_is_predicted(model):
    picture(9, 70, 64).save(file := io.BytesIO(), "HEIF")
    client = TestClient(model_app(model, "m"), "http://localhost")
    assert client.post("/predict", content=file.getvalue()).json()["best_guess"] == "kind09"


def test_scripts_have_their_type_whatever_the_system_says(model):
    mimetypes.add_type("text/plain", ".js")
    client = TestClient(model_app(model, "m"), "http://localhost")
    assert "text/javascript" in client.get("/static/model/main.js").headers["content-type"]


@pytest.mark.parametrize(
    "headers, status",
    [({"Origin": "null"}, 403), ({}, 413), ({"Content-Type": "multipart/form-data"}, 415)],
)
def test_a_refused_body_gets_its_reply_and_no_reset(model, monkeypatch, headers, status):
    monkeypatch.setattr(guard, "MAX_PHOTO_MEGABYTES", 1)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with running(model_app(model, "m")) as address, pytest.raises(HTTPError) as refusal:
        direct.open(urllib.request.Request(f"{address}predict", bytes(20_000_000), headers))
    with refusal.value as reply:
        assert reply.status == status


def test_downloads_hold_the_current_model(client, root, model, tmp_path):
    (tmp_path / "got").write_bytes(client.get("/model.handful").content)
    assert handful.load(tmp_path / "got").photos == model.photos
    assert "kind09" in str(
        open_session(client.get("/model.onnx").content).get_modelmeta().custom_metadata_map
    )
    client.post("/photos?name=a.png", content=png(9, 70))
    (root / "=cmd.png").write_bytes(b"torn")
    _, answered, unreadable = client.get("/predictions.csv").text.splitlines()
    assert answered.startswith(".unsorted/a.png,kind09") and unreadable == "'=cmd.png,,,,unreadable"


@pytest.mark.parametrize("name", ["con", "a:b", "dot.", "_doubtful", "DCIM"])
def test_a_class_needs_a_name_that_every_system_and_command_takes(client, root, name):
    assert client.post("/classes/create", json={"name": name}).status_code == 400
    assert len(list(root.iterdir())) == 3


@pytest.mark.parametrize(
    "name", ["..", "../out", "/tmp/out", "a/b", "a\\b", ".hidden", " ", "a\0b", "x" * 300, "@eaDir"]
)
def test_names_cannot_lead_out_or_hide(client, root, name):
    before = sorted(root.parent.rglob("*"))
    replies = [
        client.post("/classes/create", json={"name": name}),
        client.post("/classes/rename", json={"name": "kind09", "to": name}),
        client.post("/classes/rename", json={"name": name, "to": "fine"}),
        client.post("/classes/remove", json={"name": name}),
        client.post("/photos", params={"name": name}, content=png(9, 70)),
        client.post("/photos", params={"name": "a.png", "label": name}, content=png(9, 70)),
    ]
    assert all(reply.status_code in (400, 404) and reply.json()["error"] for reply in replies)
    assert sorted(root.parent.rglob("*")) == before


@pytest.mark.parametrize(
    "headers, status",
    [
        ({"host": "other.example"}, 403),
        ({"host": "localhost.other.example:8000"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://localhost:9000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
        ({"origin": "http://localhost:8000", "sec-fetch-site": "same-origin"}, 200),
        ({"host": "[::1]:8000"}, 200),
    ],
)
def test_only_its_own_origin_and_hosts_are_served(model, headers, status):
    client = TestClient(model_app(model, "m"), "http://localhost:8000")
    assert client.get("/state", headers=headers).status_code == status
    assert client.post("/predict", headers=headers, content=png(9, 70)).status_code == status


def test_bad_uploads_are_explained_and_leave_nothing(client, root, monkeypatch):
    monkeypatch.setattr(guard, "MAX_PHOTO_MEGABYTES", 1)
    before, route = sorted(root.rglob("*")), "/photos?name=a.png&label=kind09"
    for options, status, cause in [
        ({"content": b""}, 422, "cannot read a.png: empty"),
        ({"content": png(9, 70)[:-900]}, 422, "truncated"),
        ({"content": bytes(1_000_001)}, 413, "limit of 1 MB"),
        ({"content": iter([bytes(600_000)] * 2)}, 413, "limit of 1 MB"),
        ({"files": {"file": png(9, 70)}}, 415, "--data-binary"),
    ]:
        reply = client.post(route, **options)
        assert reply.status_code == status and cause in reply.json()["error"]
    assert sorted(root.rglob("*")) == before


def test_a_kill_loses_no_confirmed_photo(root, backbone):
    confirmed, enough = [], threading.Event()

    def upload(address, index):
        with suppress(httpx.TransportError):
            route = f"{address}photos?name=same.png&label=kind09"
            reply = httpx.post(route, content=png(9, index), verify=False)
            confirmed.append((reply.json()["name"], index))
            if len(confirmed) >= 12:
                enough.set()

    with ThreadPoolExecutor(4) as pool, serving(root, "--backbone", backbone) as (_, address):
        pool.map(upload, [address] * 100, range(100, 200))
        assert enough.wait(60)
    assert len(confirmed) < 100
    assert all((root / name).read_bytes() == png(9, index) for name, index in confirmed)
    assert len(handful.fit(root, backbone=backbone).photos) >= 15 + len(confirmed)


def test_what_cannot_be_served_is_refused_in_one_line(cli, data, tmp_path):
    archive = shutil.make_archive(tmp_path / "pile", "zip", data / "val")
    for path, cause in [
        (data, "holds splits"),
        (tmp_path / "typo.handful", "no model file"),
        (archive, "unpack"),
    ]:
        status, _, err = cli("serve", path, "--port=0")
        assert status == 1 and cause in err
    assert [path.name for path in tmp_path.iterdir()] == ["pile.zip"]
