"""What a replay costs, and how quickly the viewer answers: python -m benchmarks.replays [tanks] [crowd] [full]

The viewer's figures need Chromium. They are given by the wall clock, which other work slows, and as the CPU time
of the server and all the browser's processes, which is what one free core would take.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import sorts
from sorts.lab.replays.reader import Replay
from sorts.lab.why.explanation import explain
from tests.viewer.browser import CHROMIUM, chromium, serving

CROWD = """
ruleset = "orts.toml"
tiles = [64, 64]
ticks = 600
scoring = "buildings"
cliffs = { share = 0.1 }
bases = { count = 5, building = "control-center", units = { tank = 24 } }
"""

SEEK = """async (tick) => {
  const start = performance.now();
  ui.game.runs.clear();
  seek(tick);
  do await new Promise(requestAnimationFrame); while (ui.frame.tick !== tick || ui.stale.panels);
  return performance.now() - start;
}"""

PLAY = """async (frames) => {
  const [beats, objects] = [[], ui.things.length];
  togglePlay();
  while (beats.length <= frames) beats.push(await new Promise(requestAnimationFrame));
  togglePlay();
  return [(1000 * frames) / (beats.at(-1) - beats[0]), objects];
}"""
FRAMES = 200


def browsing(page, script, argument=None):
    """The script's result, and the CPU time that this process's children spend on it."""

    def spent():
        return {child.pid: sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True)}

    before, result = spent(), page.evaluate(script, argument)
    return result, sum(seconds - before.get(pid, 0) for pid, seconds in spent().items())


def timed(work):
    start = time.process_time()
    result = work()
    return result, time.process_time() - start


def measure(name, path, **game):
    sorts.play(**game | {"ticks": 50}, replay=path)
    plain, bare = timed(lambda: sorts.play(**game))
    recorded, spent = timed(lambda: sorts.play(**game, replay=path))
    assert recorded.digest == plain.digest
    replay, opening = timed(lambda: Replay(path))
    print(f"{name}: {plain.ticks} ticks, {path.stat().st_size / 1e6:.1f} MB; opens in {opening:.2f} s")
    print(f"  play {bare:.1f} s, with recording {spent:.1f} s")
    # The last tick before a keyframe has the most deltas to apply.
    worst = [first - 1 for first in replay.keyframes[1:]]
    answers = [
        timed(lambda rule=rule: explain(replay, rule.name, worst[-1]))[1] for rule in replay.header.rules[::4]
    ]
    print(f"  why: at most {max(answers):.2f} s over {len(answers)} rules")
    if CHROMIUM is None:
        return
    with chromium() as browser, serving("view", path) as process:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(process.url)
        page.wait_for_selector("#timeline[aria-valuenow]")
        page.wait_for_timeout(3000)  # for the browser to finish starting
        seeks = [browsing(page, SEEK, tick) for tick in reversed(worst)]
        wall, cpu = map(max, zip(*seeks, strict=True))
        print(f"  worst cold seek: {cpu:.2f} s of CPU, {wall / 1000:.2f} s by the clock (target: under 1)")
        page.evaluate(SEEK, 40)
        (rate, objects), cpu = browsing(page, PLAY, FRAMES)
        print(f"  {objects} objects, no GPU: {1000 * cpu / FRAMES:.0f} ms of CPU a frame (target: under 33)")
        print(f"  {rate:.0f} frames a second by the clock")


def main():
    with TemporaryDirectory() as folder:
        path, crowd = Path(folder, "replay"), Path(folder, "crowd.toml")
        crowd.write_text(CROWD)
        games = {
            "tanks": {"game": "tanks"},
            "crowd": {"game": "tanks", "map": crowd},
            "full": {"game": "full"},
        }
        for name in sys.argv[1:] or games:
            measure(name, path, **games[name])


if __name__ == "__main__":
    main()
