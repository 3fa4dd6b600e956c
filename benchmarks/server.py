"""The page's response times in Chromium, and the server under load.

python benchmarks/server.py DATA [page] [large] [load]
"""

import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import httpx
from measure import HERE, copy_classes, fastest, record, some
from playwright.sync_api import expect, sync_playwright

import handful

sys.path.append(str(HERE.parent / "tests"))
from serving import serving

data, parts = Path(sys.argv[1]), sys.argv[2:] or ["page", "large", "load"]
scratch = tempfile.TemporaryDirectory()
work = Path(scratch.name)
expect.set_options(timeout=900_000)

# Milliseconds from a key press until the server confirms the move, and until the model has learnt
# from it and the page shows the new answers and estimate.
CORRECTION = """async () => {
  const card = document.querySelector("#unsorted .card"), start = performance.now();
  const until = async (done) => {
    while (!done()) await new Promise((resolve) => setTimeout(resolve, 4));
    return performance.now() - start;
  };
  const notice = document.querySelector("#notice");
  notice.replaceChildren();
  card.focus();
  card.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
  const moved = await until(() => notice.textContent.startsWith("Moved"));
  return [moved, await until(() => !document.querySelector("#work.busy"))];
}"""


@contextmanager
def page_on(folder):
    with serving(folder) as (_, address), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        expect(page.locator("#verdict")).to_contain_text("Expected")
        yield page, address


def milliseconds(work, items):
    """The median, of calls that come apart as a person's do."""
    timings = []
    for item in items:
        time.sleep(0.05)
        timings.append(1000 * fastest(lambda: work(item), 1)[0])  # noqa: B023
    return median(timings)


def corrections(page, photos):
    page.locator("#choose-unsorted").click()
    page.locator("#picker").set_input_files(photos)
    expect(page.locator("#tally")).to_contain_text(f"{len(photos)} photos")
    timings = []
    for _ in range(9):
        page.wait_for_timeout(1500)  # a person looks at the next photo
        timings.append(page.evaluate(CORRECTION))
    moved, learnt = zip(*timings, strict=True)
    return {"moved_ms": median(moved), "learnt_ms": median(learnt), "slowest_ms": max(learnt)}


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1024


if "page" in parts:
    folder = copy_classes(some(data, "trashnet/*", 6, 0, 50), work / "300")
    with page_on(folder) as (page, address), httpx.Client(base_url=address) as client:
        record("server", correction_300=corrections(page, some(data, "trashnet/*", 6, 50, 55)))
        page.close()
        (work / "live.handful").write_bytes(client.get("model.handful").content)
        model, fresh = handful.load(work / "live.handful"), some(data, "trashnet/*", 6, 60, 66)

        def send(route):
            return lambda path: client.post(
                route, params={"name": path.name}, content=path.read_bytes()
            ).raise_for_status()

        library = milliseconds(model.predict, fresh)
        times = {route: milliseconds(send(route), fresh) for route in ("predict", "photos")}
        record("server", new_photo={"library_ms": library, **times})

if "large" in parts:
    folder = copy_classes(some(data, "mini-imagenet/train/*", 10, 0, 300), work / "3000")
    start = time.perf_counter()
    with page_on(folder) as (page, _):
        opened = {"first_model_seconds": time.perf_counter() - start}
        start = time.perf_counter()
        page.reload()
        page.locator(".tile").first.wait_for()
        opened["reload_ms"] = 1000 * (time.perf_counter() - start)
        photos = some(data, "mini-imagenet/train/*", 10, 300, 303)
        record("server", correction_3000=opened | corrections(page, photos))

if "load" in parts:
    model = handful.fit(copy_classes(some(data, "trashnet/*", 6, 0, 5), work / "30"))
    handful.save(model, work / "load.handful")
    photos = some(data, "trashnet/*", 6, 5, 22)
    right = {
        path: each.probabilities for path, each in zip(photos, model.predict(photos), strict=True)
    }
    broken = [
        {"content": b""},
        {"content": b"not a photo"},
        {"content": photos[0].read_bytes()[:2000]},
        {"files": {"photo": b"form"}},
        {"content": b"x", "headers": {"origin": "http://other.example"}},
    ]
    with serving(work / "load.handful") as (server, address), httpx.Client(timeout=60) as client:

        def ask(index):
            if index % 5 == 0:
                reply = client.post(f"{address}predict", **broken[index // 5 % len(broken)])
                assert reply.is_client_error and reply.json()["error"]
            else:
                path = photos[index % len(photos)]
                reply = client.post(f"{address}predict", content=path.read_bytes())
                assert reply.json()["probabilities"] == right[path]
            return reply.status_code

        statuses, memory, start = Counter(), [], time.perf_counter()
        with ThreadPoolExecutor(8) as clients:
            for first in range(0, 1000, 200):
                statuses.update(clients.map(ask, range(first, first + 200)))
                memory.append(megabytes(server))
        figures = {"statuses": statuses, "megabytes_after_each_200": memory}
        record("server", load=figures | {"seconds": time.perf_counter() - start})
