"""A replay as an animated GIF, drawn without a browser."""

from collections import defaultdict
from io import BytesIO
from itertools import cycle, islice
from math import ceil
from typing import Any, Final

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont
from shapely import MultiPoint, get_coordinates

from sorts.lab.replays.frame import Frame
from sorts.lab.replays.reader import Replay
from sorts.lab.replays.records import IN_SIGHT, SCALE
from sorts.model.view import CLIFF
from sorts.viewer.palette import COLOURS

MAX_FRAMES: Final = 160
_SIZE: Final = 560  # pixels along the map's longer side
_BAR: Final = 30
_FINE: Final = 2  # it is drawn this much larger, and reduced, to smooth the edges
_MILLISECONDS, _LAST_MILLISECONDS = 80, 2000
_TICKS_PER_SECOND: Final = 8


def gif(replay: Replay, first: int = 0, last: int | None = None) -> bytes:
    replay.keyframe_before(first)  # refuses a tick that is not there
    last = replay.last_tick if last is None else min(last, replay.last_tick)
    stride, painter = max(ceil((last - first) / MAX_FRAMES), 1), _Painter(replay)
    pictures = []
    shots: list[tuple[int, int]] = []  # since the last picture, or most would fall between two
    for frame in islice(replay.frames(first), last - first + 1):
        shooting = frame.column("objects", "shooting") > 0
        shots += zip(
            *(frame.column("objects", name)[shooting].tolist() for name in ("id", "target")), strict=True
        )
        if (frame.tick - first) % stride == 0 or frame.tick == last:
            pictures.append(painter.paint(frame, shots))
            shots = []
    output = BytesIO()
    durations = [_MILLISECONDS] * (len(pictures) - 1) + [_LAST_MILLISECONDS]
    pictures[0].save(output, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0)
    return output.getvalue()


def _mix(colour: str, under: str, share: float) -> tuple[int, ...]:
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(under), strict=True)
    return tuple(round(share * a + (1 - share) * b) for a, b in pairs)


class _Painter:
    def __init__(self, replay: Replay) -> None:
        self._header = header = replay.header
        self._samples = replay.samples
        self._zoom = _FINE * _SIZE / max(header.width, header.height)
        self._size = max(round(header.width * self._zoom), 1), max(round(header.height * self._zoom), 1)
        self._font = ImageFont.load_default(14 * _FINE)
        allies, enemies = cycle(COLOURS["allies"]), cycle(COLOURS["enemies"])
        self._owners = [
            COLOURS["own"]
            if number == header.player
            else next(allies if team == header.teams[header.player] else enemies)
            for number, team in enumerate(header.teams)
        ] + [COLOURS["neutral"]]
        # One palette for all frames, so that what does not move is not stored again.
        inks = {*self._owners, *(colour for colour in COLOURS.values() if isinstance(colour, str))}
        shades = [
            _mix(ink, COLOURS["ground"], share) for ink in sorted(inks) for share in (1, 0.75, 0.5, 0.3, 0.14)
        ]
        shades += [_mix(ink, COLOURS["cliff"], 0.14) for ink in sorted(inks)]
        shades += [_mix(COLOURS[name], COLOURS["void"], 0.5) for name in ("ground", "cliff")]
        self._palette = Image.new("P", (1, 1))
        self._palette.putpalette([channel for shade in shades for channel in shade])

    def paint(self, frame: Frame, shots: list[tuple[int, int]]) -> Image.Image:
        picture = Image.new("RGB", (self._size[0], self._size[1] + _BAR * _FINE), COLOURS["void"])
        picture.paste(self._land(frame))
        draw, objects = ImageDraw.Draw(picture, "RGBA"), frame.rows("objects")
        places = {thing["id"]: self._place(thing["x"] / SCALE, thing["y"] / SCALE) for thing in objects}
        self._outline_groups(draw, frame, objects)
        for shooter, target in shots:
            if shooter in places and target in places:
                draw.line(
                    [places[shooter], places[target]], _mix(COLOURS["shot"], COLOURS["ground"], 0.75), _FINE
                )
        for thing in objects:
            self._body(draw, thing, *places[thing["id"]])
        if frame.vision is not None:
            x, y = self._place(*frame.vision.focus)
            draw.circle((x, y), 7 * _FINE, outline=COLOURS["focus"], width=_FINE + 1)
            draw.circle((x, y), 1.5 * _FINE, COLOURS["focus"])
        self._caption(draw, frame)
        return picture.reduce(_FINE).quantize(palette=self._palette, dither=Image.Dither.NONE)

    def _place(self, x: float, y: float) -> tuple[float, float]:
        return min(max(x * self._zoom, 0), self._size[0]), min(max(y * self._zoom, 0), self._size[1])

    def _land(self, frame: Frame) -> Image.Image:
        inks = [_mix(COLOURS[name], COLOURS["void"], lit) for name in ("ground", "cliff") for lit in (0.5, 1)]
        kinds = 2 * (frame.column("tiles", "terrain") == CLIFF) + (frame.column("tiles", "sight") == IN_SIGHT)
        tiles = np.array(inks, np.uint8)[kinds.reshape(self._header.tiles)]
        return Image.fromarray(tiles).resize(self._size, Image.Resampling.NEAREST)

    def _outline_groups(self, draw: ImageDraw.ImageDraw, frame: Frame, objects: list[dict[str, Any]]) -> None:
        members = defaultdict(list)
        for thing in objects:
            members[thing["group"]].append(self._place(thing["x"] / SCALE, thing["y"] / SCALE))
        for group in frame.rows("groups"):
            if group["attended"] and not group["buildings"] and members[group["id"]]:
                hull = MultiPoint(members[group["id"]]).convex_hull.buffer(8 * _FINE, 4)
                ink, corners = (
                    ImageColor.getrgb(self._owners[group["owner"]]),
                    get_coordinates(hull).ravel().tolist(),
                )
                draw.polygon(corners, (*ink, 36))
                draw.line(corners, (*ink, 128), _FINE)

    def _body(self, draw: ImageDraw.ImageDraw, thing: dict[str, Any], x: float, y: float) -> None:
        kind = self._header.types[thing["type"]]
        ink = COLOURS["mineral"] if kind.max_diggers else self._owners[thing["owner"]]
        across, down = (
            min(max(side / 2, kind.radius) * self._zoom, _SIZE) for side in (kind.width, kind.height)
        )
        if kind.width and kind.hp:
            box = (x - across, y - down, x + across, y + down)
            draw.rounded_rectangle(box, 3 * _FINE, _mix(ink, COLOURS["ground"], 0.3), ink, _FINE + 1)
            health = min(max(thing["hp"] / kind.hp, 0), 1)
            draw.rectangle((x - across * 0.7, y - 3, x + across * (1.4 * health - 0.7), y + 3), ink)
        else:
            faint = not kind.hp and not kind.max_diggers
            draw.circle((x, y), max(across, 1.5 * _FINE), _mix(ink, COLOURS["ground"], 0.3) if faint else ink)

    def _caption(self, draw: ImageDraw.ImageDraw, frame: Frame) -> None:
        header, (width, top) = self._header, self._size
        draw.rectangle((0, top, width, top + _BAR * _FINE), COLOURS["void"])
        x, y = 10.0 * _FINE, top + _BAR * _FINE / 2
        for name, ink, score in zip(header.players, self._owners, frame.scores, strict=False):
            text = " ".join(f"{name[:24]} {score}".split())
            draw.text((x, y), text, ink, self._font, "lm")
            x += draw.textlength(text, self._font) + 16 * _FINE
        task = next(
            (sample.task for sample in reversed(self._samples) if sample.tick <= frame.tick and sample.task),
            "",
        )
        minutes, seconds = divmod(frame.tick // _TICKS_PER_SECOND, 60)
        draw.text((width - 52 * _FINE, y), " ".join(task[:24].split()), COLOURS["focus"], self._font, "rm")
        draw.text((width - 10 * _FINE, y), f"{minutes}:{seconds:02}", COLOURS["text"], self._font, "rm")
