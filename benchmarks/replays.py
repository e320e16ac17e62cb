"""What a replay costs, and how quickly the viewer answers: python -m benchmarks.replays

The viewer's figures need Chromium. Seeks and frame rates are by the wall clock, so other work slows them.
"""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import sorts
from sorts.lab.replays.reader import Replay
from sorts.lab.why.explanation import explain
from tests.viewer.browser import CHROMIUM, chromium, serving

# Twenty minutes, in which 220 workers are on the move throughout.
CROWD = """
ruleset = "orts.toml"
tiles = [64, 64]
ticks = 9600
teams = [0]
scoring = "minerals"
cliffs = { share = 0.1 }
bases = { count = 10, building = "control-center", units = { worker = 22 }, apart = 200 }
clusters = { patches = 10, minerals = 100000 }
"""

SEEK = """async (tick) => {
  const start = performance.now();
  ui.game.runs.clear();
  seek(tick);
  do await new Promise(requestAnimationFrame); while (ui.frame.tick !== tick || ui.stale.panels);
  return performance.now() - start;
}"""

PLAY = """async () => {
  const [beats, costs, draw] = [[], [], redraw];
  redraw = (now) => {
    const start = performance.now();
    draw(now);
    costs.push(performance.now() - start);
  };
  togglePlay();
  while (beats.length < 300) beats.push(await new Promise(requestAnimationFrame));
  togglePlay();
  return [(1000 * (beats.length - 1)) / (beats.at(-1) - beats[0]), costs, ui.things.length];
}"""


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
        seeks = [page.evaluate(SEEK, tick) / 1000 for tick in reversed(worst)]
        print(
            f"  seek, with nothing cached: median {statistics.median(seeks):.2f} s, worst {max(seeks):.2f} s (target: under 1)"
        )
        rate, costs, objects = page.evaluate(PLAY)
        print(
            f"  {objects} objects: {rate:.0f} frames a second with no GPU (target: 30); script {statistics.mean(costs):.1f} ms a frame"
        )


def main():
    with TemporaryDirectory() as folder:
        path, crowd = Path(folder, "replay"), Path(folder, "crowd.toml")
        crowd.write_text(CROWD)
        measure("tanks", path, game="tanks")
        measure("full", path, game="full")
        measure("220 workers", path, game="mining", map=crowd)


if __name__ == "__main__":
    main()
