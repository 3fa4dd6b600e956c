import os

import pytest

import handful
from handful import HandfulError, cache
from handful.embedding.embedder import OnnxEmbedder

DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: bytes(len(content)),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HANDFUL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_damaged_entries_are_rebuilt(model, new_photos, folder, damage, monkeypatch):
    expected = handful.update(model, add=new_photos).predict(new_photos)
    entries = list(folder.glob("*/*"))
    for path in entries:
        path.write_bytes(damage(path.read_bytes()))
    assert entries and handful.update(model, add=new_photos).predict(new_photos) == expected
    monkeypatch.setattr(OnnxEmbedder, "embed", None)
    assert len(handful.update(model, add=new_photos).photos) == 27


def test_an_entry_cannot_pass_for_another(folder):
    first, second = cache.entry("features", 1), cache.entry("features", 2)
    cache.write(first, b"content")
    second.write_bytes(first.read_bytes())
    assert (cache.read(first), cache.read(second)) == (b"content", None)


def test_work_goes_on_without_a_cache_or_names_it(model, new_photos, folder):
    folder.write_text("a file stands where the folder would be")
    assert len(handful.update(model, add=new_photos).photos) == 27
    with pytest.raises(HandfulError, match=r"cannot write to the cache in .*cache"):
        cache.mapped(cache.entry("pixels", 1), [b"content"])


def test_an_interrupted_entry_is_computed_again(folder):
    def interrupted():
        yield b"half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.mapped(cache.entry("pixels", 1), interrupted())
    assert cache.mapped(cache.entry("pixels", 1), [b"who", b"le"]) == b"whole"


def test_it_stays_within_its_limit_and_keeps_what_is_used(folder, monkeypatch):
    monkeypatch.setenv("HANDFUL_CACHE_GB", "0.0001")
    (folder / "features").mkdir(parents=True)
    (theirs := folder / "features/notes.txt").write_text("not ours")
    entries = [cache.entry("features", index) for index in range(30)]
    for index, path in enumerate(entries):
        cache.write(path, bytes(10_000))
        os.utime(path, (index, index))
        assert cache.read(entries[0])
    kept = [index for index, path in enumerate(entries) if path.exists()]
    assert kept == [0, *range(22, 30)] and theirs.exists()
