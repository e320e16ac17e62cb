"""All that a replay holds, boiled down, so that two releases' readings of one file can be compared."""

from hashlib import blake2b


def reading(replay):
    world = blake2b(digest_size=8)
    for frame in replay.frames():
        for table, columns in (
            ("objects", "id type owner x y hp"),
            ("groups", "id members"),
            ("remembered", "id"),
        ):
            for column in columns.split():
                world.update(frame.column(table, column).astype("<i4").tobytes())
        doing = sorted((id, doing.behaviour) for id, doing in frame.doing.items())
        world.update(repr((frame.scores, frame.minerals, doing, sorted(frame.orders))).encode())
    return {
        "ticks": replay.last_tick,
        "world": world.hexdigest(),
        "events": sum(len(tick.events) for first in replay.keyframes for tick in replay.ticks(first)),
        "facts": len(replay.mind(replay.last_tick).facts),
        "rules": len(replay.header.rules),
        "samples": len(replay.samples),
        "digest": replay.ending.digest,
    }
