import zlib
from contextlib import suppress
from copy import deepcopy

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from sorts.errors import UserError
from sorts.lab.replays import container
from sorts.lab.replays.container import DELTA, HEADER, KEYFRAME, SIGNATURE, Reader, Writer
from sorts.lab.replays.preview import preview
from sorts.lab.replays.reader import Replay
from sorts.lab.why.explanation import explain
from sorts.viewer.gif import gif
from sorts.viewer.page import page
from tests.replays.skirmish import SAMPLE

BYTES = SAMPLE.read_bytes()
START = BYTES[: len(SIGNATURE) + 2]
FUZZ = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))


def unpacked():
    """The sample as a list of [kind, plain data]."""
    reader = Reader(SAMPLE)
    blocks = list(reader.new_blocks())
    ticks = reader.unpack([block for block in blocks if block.kind in (KEYFRAME, DELTA)])
    read = {
        HEADER: lambda block: next(reader.unpack([block])),
        KEYFRAME: lambda _: next(ticks),
        DELTA: lambda _: next(ticks),
    }
    return [[block.kind, msgpack.decode(read.get(block.kind, reader.stored)(block))] for block in blocks]


RECORDS = unpacked()


def packed(path, records):
    """A file whose checksums are right, whatever it says."""
    writer = Writer(path)
    for kind, data in records:
        writer.add(kind, msgpack.encode(data))
    writer.flush()
    writer.close()
    return path


def use(path):
    replay = Replay(path)
    page(replay)
    gif(replay, replay.last_tick)
    if (frame := replay.frame(min(6, replay.last_tick))).vision:
        preview(replay.header, frame, frame.vision)
    for rule, tick in (("wander", 3), ("dither", 5), ("spot-marine", 6), ("trio", 1), ("rest", 7)):
        with suppress(UserError):
            explain(replay, rule, tick).lines()


def test_the_sample_of_version_1_opens():
    replay = Replay(SAMPLE)
    assert (replay.last_tick, replay.header.players) == (12, ["questions.soar", "bot:idle"])
    frame = replay.frame(6)
    assert [replay.header.types[kind].name for kind in frame.column("objects", "type")].count("tank") == 8
    assert {doing.behaviour for doing in frame.doing.values()} == {"attack"}
    verdicts = {
        "wander": (3, "refused"),
        "dither": (5, "lost"),
        "trio": (1, "merged"),
        "spot-marine": (1, "unattended"),
    }
    assert {
        rule: (tick, explain(replay, rule, tick).verdict) for rule, (tick, _) in verdicts.items()
    } == verdicts


def test_a_file_cut_anywhere_opens_up_to_its_last_whole_tick(tmp_path):
    ends = [
        block.start + block.stored for block in Reader(SAMPLE).new_blocks() if block.kind in (KEYFRAME, DELTA)
    ]
    for length in {*range(0, len(BYTES), 37), *ends, *(end - 1 for end in ends)}:
        (tmp_path / "r").write_bytes(BYTES[:length])
        if whole := sum(end <= length for end in ends):
            replay = Replay(tmp_path / "r")
            assert (replay.last_tick, replay.ending) == (whole - 1, None)
            assert len(replay.frame(whole - 1).rows("objects")) == 11
        else:
            with pytest.raises(UserError, match=r"not a replay|before its first tick"):
                Replay(tmp_path / "r")


@settings(FUZZ, max_examples=300)
@given(st.integers(0, len(BYTES) - 1), st.integers(1, 255))
def test_any_changed_byte_is_noticed(tmp_path, place, change):
    (tmp_path / "r").write_bytes(BYTES[:place] + bytes([BYTES[place] ^ change]) + BYTES[place + 1 :])
    with pytest.raises(UserError, match=r"damaged|not a replay|version"):
        Replay(tmp_path / "r")


NONSENSE = st.sampled_from(
    [
        None,
        True,
        -1,
        0,
        1,
        2,
        7,
        1000,
        49_999,
        2**31 - 1,
        -(2**31),
        2**63,
        0.0,
        1e-300,
        1e9,
        float("nan"),
        "",
        "sp {",
        "\x1b",
        b"",
        [],
        {},
    ]
)


@settings(FUZZ, max_examples=250)
@given(st.randoms(use_true_random=False), NONSENSE)
def test_nonsense_with_right_checksums_is_refused_or_harmless(tmp_path, random, nonsense):
    records = deepcopy(RECORDS)
    parent, key = random.choice(records[:2] * 3 + records), 1
    while isinstance(parent[key], list | dict) and parent[key] and random.random() < 0.95:
        parent = parent[key]
        key = random.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
    if nonsense is None and parent not in records:
        del parent[key]
    else:
        parent[key] = nonsense
    with suppress(UserError):
        use(packed(tmp_path / "r", records))


@settings(FUZZ, max_examples=60)
@given(st.lists(st.tuples(*[st.integers(0, len(RECORDS) - 1)] * 2), min_size=1, max_size=3), st.booleans())
def test_records_that_are_lost_repeated_or_out_of_order_are_refused_or_harmless(tmp_path, moves, swap):
    records = list(RECORDS)
    for here, there in moves:
        records[here], records[there] = records[there], records[here if swap else there]
    with suppress(UserError):
        use(packed(tmp_path / "r", records))


def block(kind, stored, size):
    return container._head(kind, len(stored), size, zlib.crc32(stored)) + stored


@pytest.mark.parametrize(
    ("declared", "message"), [(2**32 - 1, "over the limit of 16 MB"), (1000, "does not unpack")]
)
def test_a_record_that_unpacks_to_gigabytes_is_refused(tmp_path, declared, message):
    stream = zlib.compressobj(wbits=-15)
    megabyte = stream.compress(bytes(2**20)) + stream.flush(zlib.Z_FULL_FLUSH)
    (tmp_path / "r").write_bytes(START + block(HEADER, megabyte * 4096, declared))
    with pytest.raises(UserError, match=message):
        Replay(tmp_path / "r")


def test_many_records_that_add_up_to_gigabytes_are_refused(tmp_path):
    (tmp_path / "r").write_bytes(BYTES + block(KEYFRAME, b"x", 2**24) * 200)
    with pytest.raises(UserError, match="over the limit of 512 MB"):
        Replay(tmp_path / "r")


def test_an_enormous_map_or_crowd_is_refused(tmp_path):
    records = deepcopy(RECORDS)
    records[1][1]["tables"]["objects"] = [2**30, [], []]
    with pytest.raises(UserError, match="damaged"):
        Replay(packed(tmp_path / "r", records)).frame(0)
    records[0][1]["width"] = 2**20
    with pytest.raises(UserError, match="tiles a side"):
        Replay(packed(tmp_path / "r", records))


def test_an_enormous_number_of_events_is_refused(tmp_path):
    records = deepcopy(RECORDS[:2])
    records[1][1]["events"] = [[6]] * 600_000
    with pytest.raises(UserError, match="500,000 events"):
        explain(Replay(packed(tmp_path / "r", records)), "links", 0)


def test_python_in_a_replay_is_never_run(tmp_path):
    records, code = deepcopy(RECORDS), f"open({str(tmp_path / 'ran')!r}, 'w')"
    (tmp_path / "bot.py").write_text(code)
    records[0][1] |= {"players": [str(tmp_path / "bot.py")] * 2, "sources": {"bot.py": code}}
    records[0][1]["rules"][1]["text"] = f"source {tmp_path / 'bot.py'}"
    use(packed(tmp_path / "r", records))
    assert not (tmp_path / "ran").exists()


def test_a_later_version_and_other_files_are_named(tmp_path):
    (tmp_path / "r").write_bytes(SIGNATURE + b"\x02\x00")
    for path, message in (
        (tmp_path / "r", "version 2"),
        (tmp_path / "none", "No such file"),
        (tmp_path, "directory"),
    ):
        with pytest.raises(UserError, match=message):
            Replay(path)
