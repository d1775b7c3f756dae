"""Finding, tapping, scrolling, going back and printing."""

import pytest

from oracles.reported import RESULTS, shown

each_result = pytest.mark.parametrize("kind", RESULTS)
each_screen = pytest.mark.parametrize("screen", ["desktop", "phone"])
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
# Whether the middle of an element is in the window, with nothing over it.
IN_VIEW = """element => {
    const {x, y, width, height} = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""
# The headers that break inside a word, or whose words do not fit their cells.
BROKEN_HEADERS = """() => [...document.querySelectorAll(".table th")].filter(head => {
    const range = new Range(), cell = head.getBoundingClientRect();
    return [...head.textContent.matchAll(/\\w+/g)].some(({index, 0: word}) => {
        range.setStart(head.firstChild, index);
        range.setEnd(head.firstChild, index + word.length);
        const boxes = range.getClientRects();
        return boxes.length > 1 || boxes[0].right > cell.right + 1 || boxes[0].left < cell.left - 1;
    });
}).map(head => head.textContent)"""
OVERFLOWING = """() => [document.documentElement, ...document.querySelectorAll(".table")]
    .filter(each => each.scrollWidth > each.clientWidth + 1)
    .map(each => each.textContent.slice(0, 60))"""


def heading(page):
    return page.locator("#panel h3 bdi").all_text_contents()


def search(page, text, field="#find"):
    page.fill(field, text)
    page.press(field, "Enter")


def boxes(page):
    return page.locator("#canvas [data-key^=n]")


@each_screen
@each_result
def test_search_brings_the_variable_and_its_answer_into_view(opened, kind, screen):
    page, result = opened(kind, screen)
    assert page.locator("#verdict").evaluate(IN_VIEW)
    graph, drawn = shown(result), set(boxes(page).locator("title").all_text_contents())
    linked = [name for edge in graph.edges for name in edge[:2]]
    name = next((each for each in linked if each not in drawn), linked[-1])
    assert (name in drawn) == (kind != "wide")
    search(page, name.upper())
    assert heading(page) == [name] and page.locator("#panel h3").evaluate(IN_VIEW)
    box = page.locator("#canvas .chosen")
    assert box.locator("title").text_content() == name and box.evaluate(IN_VIEW)
    near = {each for edge in graph.edges if name in edge[:2] for each in edge[:2]}
    assert set(page.locator("#canvas [data-key^=n]:not(.dim) title").all_text_contents()) == near


def test_enter_takes_the_exact_match_and_arrows_the_others(opened):
    page, _ = opened("mixed")
    search(page, "age")  # "age squared" is the earlier column
    assert heading(page) == ["age"]
    page.fill("#find", "ag")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert heading(page) == ["age squared"]
    search(page, "nothing")
    assert "No variable" in page.locator(".matches").first.text_content()


@each_result
def test_a_tap_chooses_its_variable_and_the_phone_shows_everything(opened, kind):
    page, _ = opened(kind, "phone")
    sizes = page.locator("#canvas text").evaluate_all(
        "texts => texts.map(text => text.getAttribute('font-size') * text.getScreenCTM().a)"
    )
    assert min(sizes) >= 10
    assert page.evaluate(OVERFLOWING) == page.evaluate(BROKEN_HEADERS) == []
    for at in range(0, count := boxes(page).count(), 1 + count // 4):
        box = boxes(page).nth(at)
        name, (x, y) = box.evaluate(
            """(box, top) => {
                box.scrollIntoView({block: "center", inline: "center"});
                const rect = box.getBoundingClientRect();  // just off its rim, where edges meet it
                const y = top ? rect.top - 2 : rect.bottom + 2;
                return [box.firstChild.textContent, [rect.x + rect.width / 2, y]];
            }""",
            at % 2,
        )
        page.touchscreen.tap(x, y)
        page.wait_for_selector("body.answering")
        assert heading(page) == [name] and page.locator("#panel h3").evaluate(IN_VIEW)
        assert page.locator("#canvas .chosen").evaluate(IN_VIEW)
        page.keyboard.press("Escape")


def test_a_swipe_on_the_graph_scrolls_the_page(opened):
    page, _ = opened("wide", "phone")
    top = page.evaluate("(document.getElementById('canvas').scrollIntoView(), scrollY)")
    device = page.context.new_cdp_session(page)
    for kind, y in (("Start", 300), ("Move", 250), ("Move", 150), ("End", None)):
        points = [{"x": 200, "y": y}] if y else []
        device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function("top => scrollY > top + 80", arg=top)
    assert heading(page) == []


def test_only_ctrl_makes_the_wheel_zoom_and_a_drag_pans(opened):
    page, _ = opened("wide")
    page.click("nav a[href='#graph']")
    node = boxes(page).nth(20)
    node.scroll_into_view_if_needed()
    page.focus("#canvas")
    before, top = node.bounding_box(), page.evaluate("scrollY")
    page.mouse.move(400, 400)
    page.mouse.wheel(0, 40)
    page.wait_for_function("top => scrollY >= top + 40", arg=top)
    assert node.bounding_box()["width"] == pytest.approx(before["width"], abs=0.1)
    page.keyboard.down("Control")
    for _ in range(3):
        page.mouse.wheel(0, -100)
        page.evaluate(NEXT_FRAME)
    page.keyboard.up("Control")
    zoomed = node.bounding_box()
    assert zoomed["width"] > 1.5 * before["width"]
    page.mouse.down()
    page.mouse.move(460, 425, steps=3)
    page.mouse.up()
    moved = node.bounding_box()
    assert [moved[x] - zoomed[x] for x in "xy"] == pytest.approx([60, 25], abs=2)
    assert heading(page) == []  # a drag is not a click
    page.click("#whole")
    assert page.evaluate("canvas.scrollWidth - canvas.clientWidth") <= 1


@each_screen
@each_result
def test_focus_follows_a_choice_and_back_undoes_it(opened, kind, screen):
    page, result = opened(kind, screen)
    a, b, _ = shown(result).edges[-1]
    row = page.locator("#edges .table").first.locator("button").last
    row.press("Enter")
    assert heading(page) == [a, b] and page.locator("#panel h3:focus").evaluate(IN_VIEW)
    page.locator("#panel h3 button").last.press("Enter")
    assert heading(page) == [b] and page.locator("#panel h3:focus").count() == 1
    for expected in ([a, b], []):
        page.evaluate("new Promise(done => (onpopstate = done, history.back())).then(() => 0)")
        assert heading(page) == expected
    assert row.evaluate("row => row === document.activeElement")


@each_result
def test_printing_after_a_choice_gives_the_whole_picture_and_whole_headers(opened, kind):
    page, _ = opened(kind)
    opacities = "paths => paths.map(path => getComputedStyle(path).opacity)"
    page.locator("#edges button").first.click()
    paths = page.locator("#canvas path:not(.reach)")
    own = paths.evaluate_all("paths => paths.map(path => +(path.getAttribute('opacity') ?? 1))")
    page.click("#closer")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 980})  # A4 inside its margins
    assert list(map(float, paths.evaluate_all(opacities))) == pytest.approx(own)
    picture = page.locator("#canvas svg").bounding_box()
    assert picture["x"] >= 0 and picture["x"] + picture["width"] <= 680 and picture["height"] < 980
    assert page.evaluate(OVERFLOWING) == page.evaluate(BROKEN_HEADERS) == []
    assert page.is_visible("#panel h3") and not page.is_visible("#find")
