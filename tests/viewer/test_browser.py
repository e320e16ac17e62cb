import json
import re
import subprocess
import sys

import pytest

from sorts.lab.replays import recorder
from sorts.lab.replays.reader import Replay
from tests.replays.skirmish import MAP, RULES, SETTINGS, record
from tests.viewer.browser import CHROMIUM, chromium, serving

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
expect.set_options(timeout=30_000)

MARKUP = "<img src=x onerror=alert(1)></script><b id=injected>"
LIVE = ["play", "tanks", "--map", MAP, "--opponent", "bot:idle", "--watch"]


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    page, troubles = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", lambda error: troubles.append(error.stack))
    page.on("console", lambda message: "Content Security" in message.text and troubles.append(message.text))
    yield page
    page.close()
    assert not troubles


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    folder = tmp_path_factory.mktemp("viewer")
    odd = f"sp {{|{MARKUP}| (state <s> ^superstate nil) --> (<s> ^|{MARKUP}| |{MARKUP}|)}}"
    (folder / "a.soar").write_text(RULES.read_text() + odd)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recorder, "KEYFRAME_TICKS", 32)
        record(folder / "r", folder / "a.soar", ticks=150)
    return Replay(folder / "r")


@pytest.fixture(scope="module")
def url(replay):
    with serving("view", replay.path) as process:
        yield process.url
    assert process.returncode == 0 and "Traceback" not in process.complaints


def at_tick(page, tick):
    expect(page.locator("#timeline")).to_have_attribute("aria-valuenow", str(tick))


def until(page, condition):
    """The page's policy forbids the `eval` that `wait_for_function` needs."""
    for _ in range(600):
        if page.evaluate(f"() => {condition}"):
            return
        page.wait_for_timeout(50)
    pytest.fail(f"Never true: {condition}")


def pixel(page, x, y):
    """Where a point of the map is in the window."""
    box, (left, top), scale = (
        page.locator("#map").bounding_box(),
        *page.evaluate("[camera.origin, camera.scale]"),
    )
    return box["x"] + left + x * scale, box["y"] + top + y * scale


def drag(page, start, end):
    page.mouse.move(*pixel(page, *start))
    page.mouse.down()
    page.mouse.move(*pixel(page, *end), steps=3)
    page.mouse.up()


def test_the_page_and_python_read_a_replay_alike(page, url, replay):
    page.goto(url)
    at_tick(page, 0)
    for tick in (100, 31, 32, 33, 150, 5):
        page.evaluate(f"seek({tick})")
        at_tick(page, tick)
        frame, mind = replay.frame(tick), replay.mind(tick)
        for table in frame.tables:
            assert (
                page.evaluate(f"[...ui.frame.tables.{table}.cells]") == frame.tables[table].ravel().tolist()
            )
        facts = page.evaluate("[...ui.frame.mind.facts].map(([tag, f]) => [tag, f.id, f.value, f.since])")
        assert sorted(facts) == sorted([tag, f.id, f.value, since] for tag, (f, since) in mind.facts.items())
        assert sorted(page.evaluate("[...ui.frame.mind.firings.keys()]")) == sorted(mind.firings)
        statuses = page.evaluate("[...ui.frame.mind.commands].map(([node, c]) => [node, c.status])")
        assert dict(statuses) == {node: command.answer.status for node, command in mind.commands.items()}


def test_scrubbing_stepping_and_playing_to_the_end(page, url):
    page.goto(url)
    at_tick(page, 0)
    page.locator("#timeline").click(position={"x": page.evaluate("timeline.x(75)"), "y": 60})
    at_tick(page, 75)
    page.click("#forward")
    at_tick(page, 76)
    page.keyboard.press("ArrowLeft")
    at_tick(page, 75)
    page.click("[data-speed='32']")
    page.keyboard.press(" ")
    at_tick(page, 150)
    expect(page.locator("#play")).to_have_attribute("aria-pressed", "false")


def test_a_decision_shows_its_rivals_and_a_rule_shows_why(page, url):
    page.goto(f"{url}#5")
    expect(page.locator("#operators .card.chosen")).to_contain_text("strike")
    expect(page.locator("#commands")).to_contain_text("off-map ^x")
    page.locator("#operators").get_by_role("button", name="dither").click()
    expect(page.locator("#why")).to_contain_text("On tick 5 it proposed an operator, which lost.")
    page.locator("#why").get_by_role("button", name="prefer-strike").click()
    expect(page.locator("#why")).to_contain_text("On tick 5 it fired.")


def test_a_unit_shows_its_state_machine_and_its_order(page, url, replay):
    page.goto(f"{url}#8")
    at_tick(page, 8)
    frame = replay.frame(8)
    tank = next(thing for thing in frame.rows("objects") if thing["id"] in frame.doing)
    page.mouse.click(*pixel(page, tank["x"] / 4, tank["y"] / 4))
    expect(page.locator("#selection")).to_contain_text(
        re.compile(rf"FSMattack . {frame.doing[tank['id']].state}.*On tick 5 by strike")
    )


def test_each_overlay_and_the_perceived_view_change_the_map(page, url):
    page.goto(f"{url}#8")
    at_tick(page, 8)
    for switch in (
        "#show-perceived",
        *(f"#overlay-{name}" for name in ("groups", "focus", "viewfield", "sectors", "paths")),
    ):
        page.evaluate("window.before = $('map').toDataURL()")
        page.click(switch)
        until(page, "window.before !== $('map').toDataURL()")


def test_sliders_and_the_focus_preview_a_paused_tick(page, url):
    page.goto(f"{url}#1")
    note = page.locator("#eyes-note")
    expect(note).to_contain_text("3 of 5 groups")
    page.fill("#grouping-radius", "0")
    expect(note).to_contain_text("3 of 11 groups")
    page.fill("#attended-groups", "1")
    drag(page, (256, 256), (470, 470))
    until(
        page,
        "ui.previewed && ui.tables.groups.rows.filter((g) => g.attended).map((g) => g.x).join() === '480'",
    )
    page.fill("#view-width", "100")
    until(page, "ui.previewed && ui.tables.groups.rows.filter((g) => g.sector >= 0).length === 1")
    page.click("#release")
    expect(note).to_contain_text("3 of 5 groups")


@pytest.mark.parametrize("exported", [False, True])
def test_rule_text_stays_text(page, url, replay, tmp_path, exported):
    if exported:
        command = [sys.executable, "-m", "sorts", "view", replay.path, "--export", tmp_path / "game.html"]
        subprocess.run(command, check=True, timeout=60)
        url = (tmp_path / "game.html").as_uri()
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{url}#140")
    at_tick(page, 140)
    page.click("[data-tab=memory]")
    expect(page.locator("#tree")).to_contain_text(f"^{MARKUP} {MARKUP}")
    page.locator("#tree").get_by_role("button", name=MARKUP).click()
    expect(page.locator("#why .verdict")).to_contain_text("still matches")
    expect(page.locator("#why pre")).to_contain_text(MARKUP)
    assert page.locator("img, #injected").count() == 0
    assert all(address.startswith((url, "blob:", "data:")) for address in asked)


def test_a_live_game_obeys_the_sliders_and_restarts_when_a_rule_file_is_saved(page, tmp_path):
    (tmp_path / "a.soar").write_text("source part.soar\n")
    (tmp_path / "part.soar").write_text("soar wait-snc on\n")
    with serving(*LIVE, "--agent", tmp_path / "a.soar", "--replay", tmp_path / "r", "--json") as process:
        page.goto(process.url)
        until(page, "ui.frame?.tick > 3")
        page.fill("#grouping-radius", "0")
        until(page, "ui.playing && ui.frame.tables.groups.length === 11 && ui.frame.vision.radius === 0")
        (tmp_path / "part.soar").write_text("sp {broken (state <s> ^io.input-lnik) --> (<s> ^a b)}\n")
        expect(page.locator("#problem")).to_contain_text("input-link")
        (tmp_path / "part.soar").write_text(RULES.read_text())
        until(page, "ui.game.run === 1 && ui.frame.vision.radius === 0")
        expect(page.locator("#problem")).to_be_hidden()
        page.click("#release")
        until(page, "ui.frame.vision.radius === 48 && !ui.frame.vision.pinned.length")
        expect(page.locator("#commands")).to_contain_text("attack")
        page.click("[data-speed='32']")
        until(page, "ui.game.ending")
    assert json.loads(process.printed)["digest"] == Replay(tmp_path / "r").ending.digest


def test_watching_does_not_change_the_game(page, tmp_path):
    pins = [f"--set={key}={value}" for key, value in SETTINGS.items()]
    with serving(*LIVE, "--agent", RULES, "--seed", 1, "--ticks", 100, "--json", *pins) as process:
        page.goto(process.url)
        page.click("[data-speed='32']")
        until(page, "ui.game.ending")
    assert json.loads(process.printed)["digest"] == record(None, ticks=100).digest


def test_a_person_plays_with_the_mouse_through_the_same_commands(page, tmp_path):
    with serving(*LIVE, "--agent", "human", "--replay", tmp_path / "r") as process:
        page.goto(process.url)
        expect(page.locator("#badge")).to_contain_text("Paused")
        drag(page, (150, 200), (250, 350))
        expect(page.locator("#selection")).to_contain_text("6 tanks")
        page.mouse.click(*pixel(page, 200, 100), button="right")
        page.click("#play")
        expect(page.locator("#commands")).to_contain_text(re.compile("moverunning.*x.(199|20[01])"))
        page.mouse.click(*pixel(page, 480, 480), button="right")
        page.click("[data-speed='16']")
        expect(page.locator("#commands")).to_contain_text("attackcomplete")
        page.click("#play")
    replay = Replay(tmp_path / "r")
    assert "marine" not in [
        replay.header.types[kind].name for kind in replay.frame(replay.last_tick).column("objects", "type")
    ]


def test_a_person_builds_and_trains_and_cannot_lift_the_fog(page):
    with serving("play", "full", "--agent", "human", "--opponent", "bot:idle", "--watch") as process:
        page.goto(process.url)
        expect(page.locator("#show-world")).to_be_disabled()
        at_tick(page, 0)
        assert page.evaluate("ui.things.every((thing) => thing.owner !== 1)")
        base, worker = (
            page.evaluate(f"ui.things.find((thing) => thing.kind.name === '{name}')")
            for name in ("control-center", "worker")
        )
        page.mouse.click(*pixel(page, base["x"], base["y"]))
        page.click("text=Train worker")
        page.click("#forward")
        expect(page.locator("#commands")).to_contain_text(re.compile("trainrunning.*type.worker"))
        page.mouse.click(*pixel(page, worker["x"], worker["y"]))
        page.click("text=Build barracks")
        page.mouse.click(*pixel(page, base["x"], base["y"] + 90))
        page.click("#play")
        expect(page.locator("#commands")).to_contain_text(re.compile("build.*type.barracks"))
    assert process.returncode == 130 and "before the game's end" in process.complaints


def test_the_fog_lifts_when_a_game_is_stopped(page):
    with serving("play", "full", "--agent", "human", "--ticks", "120", "--watch") as process:
        page.goto(process.url)
        at_tick(page, 0)
        enemies = "ui.frame.tables.objects.rows.some((thing) => thing.owner === 1)"
        assert not page.evaluate(enemies)
        page.click("[data-speed='16']")
        page.click("#play")
        expect(page.locator("#outcome")).to_have_text("Stopped, with bot:turtle ahead on score")
        page.keyboard.press("Home")
        at_tick(page, 0)
        assert page.evaluate(enemies)
    assert "stopped at 0:15 (120 ticks), with bot:turtle ahead on score" in process.printed


def test_a_person_talks_with_an_ally(page):
    options = "--map", "allied.toml", "--agent", "human", "--opponent", "bot:idle", "--watch"
    with serving("play", "full", *options) as process:
        page.goto(process.url)
        at_tick(page, 0)
        page.click("text=Attack here")
        page.mouse.click(*pixel(page, 600, 600))
        page.fill("#chat", MARKUP)
        page.press("#chat", "Enter")
        page.click("text=Give 100")
        page.click("#play")
        for said in ("attack at", MARKUP, "gift 100", "refuse: I have no army yet."):
            expect(page.locator("#messages")).to_contain_text(said)
