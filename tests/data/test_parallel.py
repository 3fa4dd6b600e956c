import importlib.util
import time
from concurrent.futures import ThreadPoolExecutor

import joblib

from handful.data.parallel import MemoryBudget


def test_workers_follow_the_quota(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 13)
    spec = importlib.util.find_spec("handful.data.parallel")
    spec.loader.exec_module(fresh := importlib.util.module_from_spec(spec))
    assert fresh.WORKERS == 13


def test_work_that_does_not_fit_together_takes_turns():
    budget, running = MemoryBudget(10), []

    def work(amount):
        with budget.reserve(amount):
            running.append(amount)
            time.sleep(0.005)
            together = list(running)
            running.remove(amount)
        return together

    with ThreadPoolExecutor(8) as pool:
        seen = list(pool.map(work, [3, 6, 25, 4, 3] * 4))
    assert all(sum(together) <= 10 or together == [25] for together in seen)
