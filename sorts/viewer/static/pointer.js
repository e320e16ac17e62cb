// The mouse on the map: selecting, commanding, dragging the focus, panning and zooming.

const CLICK_SLACK = 4; // pixels
const MOST_ZOOM = 12;

const pointer = {
  at: null, // in points
  drag: null,
  pending: null, // a command that waits for its place
};

function thingAt([x, y]) {
  const gap = (thing) => {
    const [across, down] = halfSides(thing);
    return Math.hypot(Math.max(Math.abs(thing.x - x) - across, 0), Math.max(Math.abs(thing.y - y) - down, 0));
  };
  const near = ui.things.filter((thing) => gap(thing) * camera.scale <= 2 * CLICK_SLACK);
  return near.sort((a, b) => gap(a) - gap(b) || Math.hypot(a.x - x, a.y - y) - Math.hypot(b.x - x, b.y - y))[0];
}

function onFocus([x, y]) {
  const focus = eyes.adjustable && ui.overlays.focus && ui.vision.focus;
  return focus && Math.hypot(focus[0] - x, focus[1] - y) * camera.scale <= FOCUS_RADIUS + 2;
}

/** A person selects whole groups, because that is what commands take. */
function select(things, adding) {
  const groups = new Set(things.filter((thing) => commanding() && isOwn(thing)).map((thing) => thing.group));
  const all = [...things, ...ui.things.filter((thing) => groups.has(thing.group))];
  ui.selected = new Set([...(adding ? ui.selected : []), ...all.map((thing) => thing.id)]);
}

function press(event, at) {
  if (event.button === 2 && pointer.pending) pointer.pending = null;
  else if (commanding() && (event.button === 2 || (event.button === 0 && pointer.pending))) direct(at, thingAt(at));
  else if (event.button !== 2) {
    const purpose = event.button ? "pan" : onFocus(at) ? "focus" : commanding() ? "box" : "pan";
    pointer.drag = { purpose, from: at, to: at, start: [event.offsetX, event.offsetY], moved: false };
    $("map").setPointerCapture(event.pointerId);
  }
}

function move(event, at) {
  const { drag } = pointer;
  const { width, height } = ui.game.header;
  pointer.at = at;
  $("map").style.cursor = pointer.pending ? "crosshair" : onFocus(at) ? "grab" : thingAt(at) ? "pointer" : "";
  if (!drag) return;
  drag.to = at;
  drag.moved ||= Math.hypot(event.offsetX - drag.start[0], event.offsetY - drag.start[1]) > CLICK_SLACK;
  if (drag.moved && drag.purpose === "pan") camera.hold(drag.from, [event.offsetX, event.offsetY]);
  if (drag.moved && drag.purpose === "focus")
    eyes.set("focus", { focus: [clamp(at[0], 0, width), clamp(at[1], 0, height)] });
}

function lift(event, at) {
  const { drag } = pointer;
  pointer.drag = null;
  const between = (value, axis) => (value - drag.from[axis]) * (value - at[axis]) <= 0;
  if (drag && !drag.moved) select(present([thingAt(at)]), event.shiftKey);
  else if (drag?.purpose === "box") {
    const boxed = ui.things.filter((thing) => isOwn(thing) && between(thing.x, 0) && between(thing.y, 1));
    const mobile = boxed.filter((thing) => thing.kind.speed);
    select(mobile.length ? mobile : boxed, event.shiftKey);
  }
}

function zoom(event, at) {
  event.preventDefault();
  camera.zoom = clamp(camera.zoom * (event.deltaY < 0 ? 1.15 : 1 / 1.15), 1, MOST_ZOOM);
  camera.hold(at, [event.offsetX, event.offsetY]);
}

function startPointer() {
  const handlers = {
    pointerdown: press,
    pointermove: move,
    pointerup: lift,
    wheel: zoom,
    contextmenu: (event) => event.preventDefault(),
  };
  for (const [name, handle] of Object.entries(handlers)) {
    $("map").addEventListener(
      name,
      (event) => {
        handle(event, camera.toMap(event.offsetX, event.offsetY));
        changed();
      },
      { passive: false },
    );
  }
}
