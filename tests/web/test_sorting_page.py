"""Sorting a pile, in Chromium."""

import shutil
from collections import Counter

from browsing import SHEET, class_of, download, filed, names, open_list, sheet, taught, write_pile
from pictures import write_class
from playwright.sync_api import expect

import handful
from handful.data.unchecked import read_unchecked

MARKUP = "<img src=x onerror=alert(1)>"


def boxes(page):
    script = "tiles => tiles.map((tile) => [tile.dataset.name, tile.offsetLeft, tile.offsetTop])"
    return page.locator(".tile").evaluate_all(script)


def do_sheet_by_keyboard(page):
    shown, keys = names(page), page.keyboard
    kind = page.locator(SHEET).get_attribute("data-kind")
    name = Counter(map(class_of, shown)).most_common(1)[0][0]
    guesses = page.locator(".tile .chip b").all_text_contents() or [name] * len(shown)
    keys.press("Escape")
    for index, (photo, guess) in enumerate(zip(shown, guesses, strict=True)):
        if class_of(photo) != guess.removesuffix("?"):
            for key in ["Home", *["ArrowRight"] * index, "m"]:
                keys.press(key)
            keys.type(f"{class_of(photo)}\n")
    if kind != "mixed":
        keys.press("Tab")
        keys.type(name)
    keys.press("Enter")


def test_a_pile_is_sorted_by_keyboard_alone(open_folder, tmp_path):
    root = write_pile(tmp_path / "pile", [9, 10], 6)
    write_pile(root / "DCIM/100CANON", [11], 6)
    page = open_folder(root)
    expect(page.locator("#progress")).to_contain_text("0 of 18 sorted")
    expect(page.get_by_role("heading", name="What are these?")).to_be_visible()
    expect(page.get_by_label("Class", exact=True)).to_be_focused()
    while page.locator(f"{SHEET}, .totals").wait_for() or page.locator(SHEET).count():
        do_sheet_by_keyboard(page)
    expect(page.get_by_role("heading", name="18 photos sorted")).to_be_visible()
    assert len(filed(root)) == 18 and all(class_of(n) == c for n, c in filed(root).items())
    assert not (root / "DCIM").exists()  # or `fit` would take it for an empty class


def test_nothing_moves_and_an_undo_brings_the_sheet_back(open_folder, photos, tmp_path):
    root = taught(photos, tmp_path / "mine", 8)
    page = open_folder(root)
    shown, before = sheet(page), boxes(page)
    expect(page.locator("#found-classes")).to_be_visible()
    page.keyboard.type("33")
    expect(page.locator("#found-classes")).to_be_hidden()
    expect(page.locator("#classes")).to_contain_text("kind117")
    expect(page.locator("#activity")).to_be_empty()  # it has learnt from them
    assert boxes(page) == before and names(page, ".tile:focus") == [shown[2]]
    assert [filed(root)[name] for name in shown[:2]] == ["kind11"] * 2

    page.locator(".tile").last.click()
    page.locator(".accept").dblclick()
    assert not set(sheet(page)) & set(shown[:-1])
    assert filed(root).keys() - filed(photos).keys() == set(shown[:-1])

    page.locator("#undo").click()
    expect(page.locator(".tile[aria-selected=true]")).to_have_attribute("data-name", shown[-1])
    assert sheet(page) == shown
    page.locator("#undo").dblclick()
    expect(page.locator("#undo")).to_be_disabled()
    expect(page.locator(".tile.settled")).to_have_count(0)
    assert filed(root) == filed(photos)


def test_a_job_ends_though_photos_were_skipped_and_one_is_unreadable(open_folder, photos, tmp_path):
    root = write_pile(shutil.copytree(photos, tmp_path / "mine"), [9], 1)
    (root / "torn.jpg").write_bytes(b"\xff\xd8")
    page = open_folder(root)
    sheet(page)
    page.keyboard.press("s")
    expect(page.get_by_role("heading", name="Only skipped photos are left")).to_be_visible()
    open_list(page, "Unsorted")
    expect(page.get_by_title("torn.jpg")).to_contain_text("torn.jpg: Cannot be read")
    page.get_by_title("9-70.png").press("1")
    page.keyboard.press("g")
    expect(page.locator(".interlude")).to_contain_text("1 file cannot be read")


def test_a_key_acts_only_on_what_is_in_view(open_folder, photos, tmp_path):
    root = taught(photos, tmp_path / "mine", 12)
    page = open_folder(root)
    sheet(page)
    assert page.locator(".tile").evaluate_all(
        "tiles => tiles.every((tile) => tile.getBoundingClientRect().bottom < innerHeight)"
    )
    open_list(page, "Unsorted")
    listed = names(page)
    page.locator(".scroller").evaluate("list => list.scrollTo(0, list.scrollHeight)")
    page.keyboard.press("1")
    expect(page.locator("#notice")).to_have_text("That photo is out of view.")
    page.keyboard.press("Home")
    page.keyboard.type("1" * 30)
    expect(page.locator("#progress")).to_contain_text("45 of 51")
    assert filed(root).keys() - filed(photos).keys() == set(listed[:30]) and names(page) == listed
    expect(page.locator(".tile:focus")).to_be_in_viewport()
    page.keyboard.press("Control+a")
    page.locator(".scroller").evaluate("list => list.scrollTo(0, 0)")
    page.keyboard.press("m")
    expect(page.get_by_role("dialog")).to_contain_text("Move 6 photos to")


def test_photos_like_one_are_selected_and_named_together(open_folder, photos, tmp_path):
    root = write_pile(taught(photos, tmp_path / "mine", 2), [0], 5)
    page = open_folder(root)
    sheet(page)
    open_list(page, "Unsorted")
    page.get_by_title("0-70.png", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("Nearest examples")
    page.get_by_role("button", name="Find photos like this").click()
    expect(page.locator(".gallery .tile")).to_have_count(26)
    page.locator(".tile .mark").first.click()
    page.locator(".tile").nth(4).click(modifiers=["Shift"])
    page.get_by_role("button", name="Move to…").click()
    page.keyboard.type("new\n")
    expect(page.locator("#undo")).to_contain_text("Filed 5 photos as new")
    assert sorted(path.name for path in (root / "new").iterdir()) == [
        f"0-{index}.png" for index in range(70, 75)
    ]


def test_the_rest_is_sorted_unchecked_and_teaches_once_checked(open_folder, photos, tmp_path):
    root = taught(photos, tmp_path / "mine", 4)
    page = open_folder(root)
    sheet(page)
    page.keyboard.press("r")
    expect(page.get_by_role("dialog")).to_contain_text("too few to promise")
    page.get_by_role("radio", name="80%").check()
    page.locator("dialog .accept").click()
    expect(page.locator("#progress")).to_contain_text("unchecked")
    count = len(read_unchecked(root))
    assert len(filed(root)) == 15 + count > 20
    assert len(handful.load(download(page, "#download-model")).photos) == 15

    page.locator("#rail").get_by_role("link", name="Unchecked").click()
    expect(page.locator(SHEET)).to_have_attribute("data-kind", "unchecked")
    wrong, *right = sheet(page)
    page.keyboard.type(" \n")
    expect(page.locator("#undo")).to_contain_text("Confirmed")
    assert wrong.partition("/")[2] not in filed(root)
    assert len(handful.load(download(page, "#download-model")).photos) == 15 + len(right)


def test_class_keys_stay_and_work_on_an_enlarged_photo(open_folder, photos, tmp_path):
    root = taught(photos, tmp_path / "mine", 1)
    write_class(root / MARKUP, 3, 2)
    page = open_folder(root)
    page.get_by_role("button", name="New class").click()
    page.keyboard.type("con\n")
    expect(page.locator("dialog input:invalid")).to_be_visible()
    page.get_by_label("Name", exact=True).fill("!first")
    page.keyboard.press("Enter")
    expect(page.locator("#classes a").last).to_have_text("!first05")
    page.reload()
    expect(page.locator("#classes a").first).to_have_text(f"{MARKUP}21")

    open_list(page, "Unsorted")
    page.get_by_title("9-70.png").click()
    expect(page.get_by_role("dialog").get_by_role("button", name="!first")).to_have_text("!first5")
    page.keyboard.press("1")
    page.get_by_title("10-70.png").drag_to(page.get_by_role("link", name="!first"))
    expect(page.locator("#undo")).to_contain_text("Filed 10-70.png as !first")
    assert (filed(root)["9-70.png"], filed(root)["10-70.png"]) == (MARKUP, "!first")
    assert not page.locator('img[src="x"]').count()


def test_each_tab_undoes_its_own_edit_and_saves_no_half_name(open_folder, visit, photos, tmp_path):
    root = shutil.copytree(photos, tmp_path / "mine")
    first = open_folder(root)
    second = visit(first.url)
    for page, name in [(first, "kind09"), (second, "kind10")]:
        open_list(page, name)
        page.locator(".tile").first.press("Delete")
        expect(page.locator("#undo")).to_contain_text(f"Removed {name[4:].lstrip('0')}-")
    second.get_by_role("button", name="Rename").click()
    second.keyboard.type("half")
    first.reload()
    first.locator("#undo:enabled").click()
    expect(second.get_by_role("link", name="kind09")).to_contain_text("5")
    assert Counter(filed(root).values()) == {"kind09": 5, "kind10": 4, "kind11": 5}

    second.keyboard.press("Escape")
    shutil.rmtree(root / ".removed")
    second.locator("#undo").click()
    expect(second.locator("#reports")).to_contain_text("Not undone")


def test_a_class_goes_once_and_returns_at_one_click(open_folder, photos, tmp_path):
    root = shutil.copytree(photos, tmp_path / "mine")
    page = open_folder(root)
    open_list(page, "kind09")
    page.get_by_role("button", name="Remove class").dblclick()
    expect(page.locator("#classes a")).to_have_count(2)
    open_list(page, "Removed")
    page.get_by_role("button", name="Put back the class kind09").click()
    expect(page.locator("#classes a")).to_have_count(3)
    assert filed(root) == filed(photos)
    expect(page.locator("#reports")).to_be_empty()


def test_a_phone_sorts_by_touch(open_folder, photos, tmp_path):
    root = taught(photos, tmp_path / "mine", 6)
    phone = {"viewport": {"width": 380, "height": 700}, "has_touch": True, "is_mobile": True}
    page = open_folder(root, **phone)
    shown = sheet(page)
    page.locator(".tile").first.tap()
    page.locator(".tile .enlarge").nth(1).tap()
    page.get_by_role("dialog").get_by_role("button", name="kind11").tap()
    page.locator(".accept").tap()
    sheet(page)
    assert filed(root).keys() - filed(photos).keys() == set(shown[1:])
    assert filed(root)[shown[1]] == "kind11"
    page.get_by_role("button", name="Classes and lists").tap()
    expect(page.get_by_role("link", name="kind11")).to_be_in_viewport()
    assert page.locator("html").evaluate("page => page.scrollWidth") <= 380
