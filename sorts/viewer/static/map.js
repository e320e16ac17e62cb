// The map: land, fog, units and shots.

const [CLIFF, UNEXPLORED, IN_SIGHT, AWAY, TRAINING, UNFINISHED] = [1, 0, 2, 3, 4, 5];
const MARGIN = 12;
const EFFECT_TICKS = 6; // for which a death stays in view

const camera = {
  zoom: 1,
  middle: null, // in points; null is the middle of the map

  get scale() {
    const { width, height } = ui.game.header;
    const { clientWidth, clientHeight } = $("map");
    return (
      this.zoom * Math.max(Math.min((clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height), 1e-4)
    );
  },

  /** Where the map's top left corner is on the canvas. */
  get origin() {
    const { width, height } = ui.game.header;
    const [x, y] = this.middle ?? [width / 2, height / 2];
    return [$("map").clientWidth / 2 - x * this.scale, $("map").clientHeight / 2 - y * this.scale];
  },

  toMap(x, y) {
    const [left, top] = this.origin;
    return [(x - left) / this.scale, (y - top) / this.scale];
  },

  /** Move so that a point of the map lies under a pixel. */
  hold([x, y], [across, down]) {
    const { width, height } = ui.game.header;
    this.middle =
      this.zoom === 1
        ? null
        : [
            clamp(x + ($("map").clientWidth / 2 - across) / this.scale, 0, width),
            clamp(y + ($("map").clientHeight / 2 - down) / this.scale, 0, height),
          ];
  },
};

/** What needs the ticks before: gliding, headings, and the marks that deaths leave. */
const motion = {
  tick: -1,
  bodies: new Map(),
  before: new Map(),
  headings: new Map(),
  fallen: [],

  follow(frame) {
    const gap = frame.tick - this.tick;
    const bodies = new Map(frame.tables.objects.rows.map((thing) => [thing.id, thing]));
    this.before = gap > 0 && gap <= TICKS_PER_SECOND ? this.bodies : new Map();
    this.fallen = this.fallen.filter(({ tick }) => tick <= frame.tick && frame.tick < tick + EFFECT_TICKS);
    for (const [id, old] of this.before) {
      const now = bodies.get(id);
      const aim = (now?.shooting && bodies.get(now.target)) || now;
      if (!now && old.hp > 0 && old.hp < ui.game.header.types[old.type]?.hp)
        this.fallen.push({ ...old, tick: frame.tick });
      else if (aim && (aim.x !== old.x || aim.y !== old.y))
        this.headings.set(id, Math.atan2(aim.y - old.y, aim.x - old.x));
    }
    Object.assign(this, { tick: frame.tick, bodies });
  },
};

/** All that the map shows now, placed in points. */
function visibleThings() {
  const { game, tables } = ui;
  const share = ui.playing && ui.speed <= 4 ? clamp(ui.time - ui.frame.tick, 0, 1) : 1;
  const place = (thing, old = thing) => ({
    ...thing,
    x: (old.x + (thing.x - old.x) * share) / game.scale,
    y: (old.y + (thing.y - old.y) * share) / game.scale,
    kind: game.header.types[thing.type],
  });
  const things = tables.objects.rows.filter((thing) => thing.seen || !ui.perceived);
  const ghosts = tables.remembered.rows.filter((thing) => ui.perceived || thing.owner === game.header.player);
  return [
    ...ghosts.map((thing) => ({ ...place(thing), ghost: true })),
    ...things.map((thing) => place(thing, motion.before.get(thing.id))),
  ].filter((thing) => thing.kind);
}

const halfSides = ({ kind }) => [kind.width / 2 || kind.radius, kind.height / 2 || kind.radius];

const land = {
  fog: document.createElement("canvas"),
  picture: document.createElement("canvas"),

  /** The cliffs' outline, and the fog as a picture of one pixel a tile. Both are kept until the tiles change. */
  prepare(tiles) {
    if (this.tiles === tiles && this.version === tiles.version && this.perceived === ui.perceived) return;
    Object.assign(this, {
      tiles,
      key: null,
      version: tiles.version,
      perceived: ui.perceived,
      cliffs: new Path2D(),
      rims: new Path2D(),
    });
    const { width, height, tile } = ui.game.header;
    const [across, down] = [Math.ceil(width / tile), Math.ceil(height / tile)];
    const [terrain, sight] = [tiles.column("terrain"), tiles.column("sight")];
    const veil = new ImageData(across, down);
    const known = (n) => terrain[n] === CLIFF && !(ui.perceived && sight[n] === UNEXPLORED);
    for (let n = 0; n < terrain.length; n++) {
      const [x, y] = [(n % across) * tile, Math.floor(n / across) * tile];
      if (known(n)) this.cliffs.rect(x, y, tile, tile);
      if (known(n) && !known(n - across)) this.rims.rect(x, y, tile, tile / 8);
      veil.data.set([8, 10, 16, (ui.perceived ? [235, 105, 0] : [130, 80, 0])[sight[n]]], 4 * n);
    }
    Object.assign(this.fog, { width: across, height: down });
    this.fog.getContext("2d").putImageData(veil, 0, 0);
  },

  /** Painting the land is most of a frame's cost without a GPU, so it is done only when something changes. */
  draw(pen) {
    const { width, height } = pen.canvas;
    this.prepare(ui.frame.tables.tiles);
    const view = pen.getTransform();
    const key = [width, height, view, ui.overlays.fog].join();
    if (key !== this.key) {
      this.key = key;
      Object.assign(this.picture, { width, height });
      const brush = this.picture.getContext("2d", { alpha: false });
      brush.fillStyle = ui.game.colours.void;
      brush.fillRect(0, 0, width, height);
      brush.setTransform(view);
      this.paint(brush);
    }
    pen.resetTransform();
    pen.drawImage(this.picture, 0, 0);
    pen.setTransform(view);
  },

  paint(pen) {
    const { header, colours } = ui.game;
    pen.fillStyle = colours.ground;
    pen.fillRect(0, 0, header.width, header.height);
    pen.fillStyle = colours.cliff;
    pen.fill(this.cliffs);
    pen.fillStyle = "#ffffff1c";
    pen.fill(this.rims);
    if (header.fog && (ui.overlays.fog || ui.perceived)) {
      pen.drawImage(this.fog, 0, 0, this.fog.width * header.tile, this.fog.height * header.tile);
    }
    pen.strokeStyle = "#2c3750";
    pen.lineWidth = 1 / camera.scale;
    pen.strokeRect(0, 0, header.width, header.height);
  },
};

function drawMap() {
  const pen = cleared($("map"), { alpha: false });
  const scale = camera.scale;
  const pixel = 1 / scale;
  const things = (ui.things = visibleThings());
  const groups = new Map(ui.tables.groups.rows.map((group) => [group.id, group]));
  pen.translate(...camera.origin);
  pen.scale(scale, scale);
  pen.lineCap = pen.lineJoin = "round";
  land.draw(pen);
  drawViewfield(pen, pixel);
  if (ui.overlays.paths) drawPaths(pen, pixel, things);
  const outlines = ui.overlays.groups ? drawGroups(pen, pixel, things, groups) : [];
  for (const thing of things) {
    const overlooked = ui.perceived && ui.vision && !groups.get(thing.group)?.attended;
    pen.globalAlpha = overlooked ? 0.35 : thing.ghost ? 0.6 : 1;
    drawBody(pen, pixel, thing);
  }
  pen.globalAlpha = 1;
  if (ui.overlays.shots) drawShots(pen, pixel, things);
  drawSelection(pen, pixel, things);
  drawCounts(pen, pixel);
  drawLabels(pen, pixel, outlines);
  drawFocus(pen, pixel);
}

function drawBody(pen, pixel, thing) {
  const { kind, x, y } = thing;
  const colour = ui.game.colour(thing);
  const [across, down] = halfSides(thing).map((side) => Math.max(side, 2 * pixel));
  pen.fillStyle = pen.strokeStyle = colour;
  pen.lineWidth = 1.5 * pixel;
  pen.beginPath();
  if (kind.max_diggers) {
    for (const [dx, dy] of [
      [0, -1],
      [0.75, 0],
      [0, 1],
      [-0.75, 0],
    ])
      pen.lineTo(x + dx * across, y + dy * down);
    pen.fill();
  } else if (kind.width) {
    drawBuilding(pen, pixel, thing, colour);
  } else {
    drawUnit(pen, pixel, thing, across, colour);
  }
  if (thing.hp < kind.hp && thing.activity !== AWAY) {
    const health = clamp(thing.hp / kind.hp, 0, 1);
    const top = y - down - 4 * pixel;
    pen.fillStyle = "#000000b0";
    pen.fillRect(x - across, top, 2 * across, 2 * pixel);
    pen.fillStyle = health < 0.35 ? "#ff5d68" : "#dfe8f5";
    pen.fillRect(x - across, top, 2 * across * health, 2 * pixel);
  }
}

function drawBuilding(pen, pixel, { kind, x, y, activity, ghost }, colour) {
  pen.roundRect(x - kind.width / 2, y - kind.height / 2, kind.width, kind.height, 4 * pixel);
  pen.fillStyle = faded(colour, activity === UNFINISHED ? 0.08 : 0.28);
  pen.fill();
  pen.setLineDash(activity === UNFINISHED || ghost ? [3 * pixel, 4 * pixel] : []);
  pen.stroke();
  pen.setLineDash([]);
  pen.fillStyle = activity === TRAINING ? "#ffffff" : colour;
  pen.font = `700 ${Math.min(kind.width, kind.height) * 0.36}px ${FONT}`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillText(
    kind.name
      .split("-")
      .map((word) => word.charAt(0).toUpperCase())
      .join(""),
    x,
    y,
  );
}

function drawUnit(pen, pixel, { id, kind, x, y, minerals, ghost }, radius, colour) {
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  if (ghost) return pen.stroke();
  pen.fillStyle = !kind.hp ? faded(colour, 0.35) : kind.capacity ? faded(colour, 0.45) : colour;
  pen.fill();
  if (kind.capacity) {
    pen.lineWidth = pixel;
    pen.stroke();
    pen.fillStyle = ui.game.colours.mineral;
    if (minerals) pen.fillRect(x - radius / 2, y - radius / 2, radius, radius);
  } else if (kind.max_damage) {
    const heading = motion.headings.get(id) ?? -Math.PI / 2;
    pen.strokeStyle = "#0b0e14c0";
    pen.lineWidth = radius * 0.42;
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(x + Math.cos(heading) * radius * 0.9, y + Math.sin(heading) * radius * 0.9);
    pen.stroke();
  }
}

function drawShots(pen, pixel, things) {
  const { game, frame } = ui;
  const fallen = motion.fallen
    .filter((thing) => thing.seen || !ui.perceived)
    .map((thing) => ({
      ...thing,
      x: thing.x / game.scale,
      y: thing.y / game.scale,
      kind: game.header.types[thing.type],
    }));
  const places = new Map([...fallen, ...things].map((thing) => [thing.id, thing]));
  for (const thing of things) {
    const target = thing.shooting && places.get(thing.target);
    if (!target) continue;
    pen.beginPath();
    pen.moveTo(thing.x, thing.y);
    pen.lineTo(target.x, target.y);
    for (const [colour, width] of [
      [faded(game.colour(thing), 0.3), 4],
      [game.colours.shot, 1],
    ]) {
      pen.strokeStyle = colour;
      pen.lineWidth = width * pixel;
      pen.stroke();
    }
  }
  for (const thing of fallen) {
    const age = clamp((frame.tick - thing.tick) / EFFECT_TICKS, 0, 1);
    pen.strokeStyle = faded(game.colour(thing), 1 - age);
    pen.lineWidth = 2 * pixel;
    pen.beginPath();
    pen.arc(thing.x, thing.y, halfSides(thing)[0] + (2 + 12 * age) * pixel, 0, 2 * Math.PI);
    pen.stroke();
  }
}
