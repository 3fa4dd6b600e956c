"""The HTML reports, as a browser lays them out."""

import shutil

import pytest
from pictures import picture, write_class

import handful

NAMES = ["玻璃瓶", "زجاج", "a_very_long_name_" * 8, *(f"kind {index}" for index in range(37))]
STICKING_OUT = """() => [...document.querySelectorAll("body *:not(svg *)")]
  .filter((each) => each.getBoundingClientRect().right > innerWidth
    || each.scrollWidth > each.clientWidth + 1 && each.clientWidth)
  .map((each) => each.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize("classes", [10, 40])
def test_every_class_is_named_and_nothing_is_cut_off(classes, chromium, cli, backbone, tmp_path):
    for kind, name in enumerate(NAMES[:classes]):
        write_class(tmp_path / "photos" / name, kind % 8, 3, first=3 * kind)  # some are one kind
    model, report = tmp_path / "my.handful", tmp_path / "report.html"
    cli("fit", tmp_path / "photos", "-o", model, "--backbone", backbone, "--report", report)
    mistakes = handful.load(model).assessment.mistakes
    with chromium.new_page() as page:
        page.goto(report.as_uri())
        assert sorted(page.locator("#classes th > bdi").all_inner_texts()) == sorted(
            NAMES[:classes]
        )
        assert page.locator("h2").first.inner_text() == "What to do next"
        assert mistakes and all(each.name in page.content() for each in mistakes)
        for width in 1920, 380:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(STICKING_OUT) == []


def test_one_measured_class_gets_no_figure(cli, backbone, tmp_path):
    for kind, count in enumerate([5, 1, 1]):
        write_class(tmp_path / "photos" / f"kind{kind}", kind, count)
    options = "--backbone", backbone, "--report", tmp_path / "report.html"
    cli("fit", tmp_path / "photos", "-o", tmp_path / "model", *options)
    body = (tmp_path / "report.html").read_text("utf-8").partition("<h1>")[2].partition("<svg")[0]
    assert "cannot be measured" in body and "%" not in body and "No mistakes" not in body


def test_an_evaluation_shows_strangers_and_unknowns(cli, model_file, tmp_path):
    write_class(tmp_path / "new/kind09", 9, 3, first=100)
    write_class(tmp_path / "new/ferret", 10, 2, first=100)
    picture(11, 100).save(tmp_path / "new/kind09/mistake.png")
    picture(9, 104).convert("1").save(tmp_path / "new/kind09/dithered.png")
    report = tmp_path / "report.html"
    _, out, _ = cli("evaluate", model_file, tmp_path / "new", "--report", report)
    page = report.read_text("utf-8")
    assert "labels 60% rightly" in out and "labels 60% rightly" in page
    assert "<bdi>ferret</bdi></b>: taken for <bdi>kind10</bdi> (2)" in page
    assert "dithered.png" in page.partition("none of these")[2]


def test_a_mistake_comes_with_its_evidence(cli, photos, transformer, tmp_path):
    handful.fit(photos, backbone=transformer).save(tmp_path / "model")
    write_class(tmp_path / "new/kind09", 11, 1, first=100)
    cli("evaluate", tmp_path / "model", tmp_path / "new", "--report", tmp_path / "report.html")
    assert "What spoke for the guess" in (tmp_path / "report.html").read_text("utf-8")


def test_a_notebook_shows_each_class_as_text(backbone, photos, tmp_path):
    folder = shutil.copytree(photos, tmp_path / "photos")
    (folder / "kind09").rename(folder / "a&b")
    shown = handful.fit(folder, backbone=backbone)._repr_html_()
    assert "3 classes, 15 photos" in shown and "<th>a&amp;b</th><td>5</td><td>100%</td>" in shown
