import io
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest
from fastapi.testclient import TestClient
from pictures import picture
from serving import serving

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
        workspace.look(None)
        with TestClient(folder_app(workspace, "mine"), "http://localhost:8000") as opened:
            yield opened


def settled(client):
    state = client.get("/state").json()
    while state["progress"]:
        state = client.get("/state?wait=true").json()
    return state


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
    for index, kind in enumerate([9, 10, 11, 3]):
        added = client.post(f"/photos?name={index}.png", content=png(kind, 70)).json()
    assert added["answer"]["status"] == "unknown"
    first, *others = settled(client)["unsorted"]
    confidences = [each["answer"]["confidence"] for each in others if each["answer"]["label"]]
    assert first["answer"]["status"] == "unknown" and confidences == sorted(confidences)
    client.post("/classes/create", json={"name": "new"})
    client.post(f"/photos/{added['id']}/move", json={"label": "new"})
    assert (root / "new/3.png").read_bytes() == png(3, 70)
    assert client.post("/predict", content=png(3, 70)).json()["label"] == "new"


def test_a_wrong_label_becomes_a_suspect(client):
    photo = settled(client)["classes"][0]["photos"][0]
    client.post(f"/photos/{photo['id']}/move", json={"label": "kind10"})
    suspect = settled(client)["suspects"][0]
    assert (suspect["name"], suspect["guess"]) == (photo["name"].replace("d09", "d10"), "kind09")
    assert client.get(f"/photos/{suspect['id']}").headers["content-type"] == "image/jpeg"
    assert client.get(f"/photos/{photo['id']}").status_code == 404


def test_downloads_hold_the_current_model(client, model, tmp_path):
    (tmp_path / "got").write_bytes(client.get("/model.handful").content)
    assert handful.load(tmp_path / "got").photos == model.photos
    assert "kind09" in str(
        open_session(client.get("/model.onnx").content).get_modelmeta().custom_metadata_map
    )
    row = {"path": "=cmd.png", "status": "ok", "best_guess": "a,b", "confidence": 0.5}
    assert (
        client.post("/csv", json=[row]).text.splitlines()[1] == '\'=cmd.png,"a,b","a,b",0.5000,ok'
    )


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
    for path, cause in [(data, "holds splits"), (tmp_path / "typo.handful", "no model file")]:
        status, _, err = cli("serve", path, "--port=0")
        assert status == 1 and cause in err
    assert not list(tmp_path.iterdir())
