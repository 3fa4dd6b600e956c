"""What `POST /predict` adds to the library's time, and the server under load.

python benchmarks/server.py DATA
"""

import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import httpx
from measure import HERE, copy_classes, fastest, record, some

import handful

sys.path.append(str(HERE.parent / "tests" / "web"))
from serving import serving


def milliseconds(work, items):
    """The median, of calls that come apart as a person's do."""
    timings = []
    for item in items:
        time.sleep(0.05)
        timings.append(1000 * fastest(lambda: work(item), 1)[0])  # noqa: B023
    return median(timings)


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1024


def one_photo(model, address, photos):
    with httpx.Client(base_url=address) as client:

        def send(path):
            client.post("predict", content=path.read_bytes()).raise_for_status()

        return {
            "library_ms": milliseconds(model.predict, photos),
            "predict": milliseconds(send, photos),
        }


def load(model, server, address, photos):
    """A thousand requests from eight clients, a fifth of them broken."""
    right = [each.probabilities for each in model.predict(photos)]
    broken = [
        {"content": b""},
        {"content": b"not a photo"},
        {"content": photos[0].read_bytes()[:2000]},
        {"files": {"photo": b"form"}},
        {"content": b"x", "headers": {"origin": "http://other.example"}},
    ]
    with httpx.Client(base_url=address, timeout=60) as client:

        def ask(index):
            if index % 5 == 0:
                reply = client.post("predict", **broken[index // 5 % len(broken)])
                assert reply.is_client_error and reply.json()["error"]
            else:
                reply = client.post("predict", content=photos[index % len(photos)].read_bytes())
                assert reply.json()["probabilities"] == right[index % len(photos)]
            return reply.status_code

        statuses, memory, start = Counter(), [], time.perf_counter()
        with ThreadPoolExecutor(8) as clients:
            for first in range(0, 1000, 200):
                statuses.update(clients.map(ask, range(first, first + 200)))
                memory.append(megabytes(server))
    seconds = time.perf_counter() - start
    return {"statuses": statuses, "megabytes_after_each_200": memory, "seconds": seconds}


if __name__ == "__main__":
    data = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        model = handful.fit(copy_classes(some(data, "trashnet/*", 6, 0, 5), Path(scratch, "30")))
        model.save(file := Path(scratch, "served.handful"))
        with serving(file) as (server, address):
            record(
                "server", new_photo=one_photo(model, address, some(data, "trashnet/*", 6, 60, 66))
            )
            record("server", load=load(model, server, address, some(data, "trashnet/*", 6, 5, 22)))
