// What is drawn over the map to show the agent's attention and intentions.

const OVERLAYS = ["groups", "focus", "viewfield", "sectors", "paths", "shots", "fog"];
const FOCUS_RADIUS = 11; // pixels
const MOST_LABELS = 24;
const RING = Array.from({ length: 16 }, (_, n) => [Math.cos((n * Math.PI) / 8), Math.sin((n * Math.PI) / 8)]);

/** The convex hull, by Andrew's monotone chain. */
function hull(points) {
  if (points.length < 3) return points;
  points.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const turns = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
  const half = (ordered) => {
    const chain = [];
    for (const point of ordered) {
      while (chain.length > 1 && !turns(chain.at(-2), chain.at(-1), point)) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  return [...half(points), ...half(points.toReversed())];
}

function outlineOf(members, padding) {
  const corners = members.flatMap(({ x, y, kind }) =>
    kind.width
      ? [
          [-1, -1],
          [1, -1],
          [1, 1],
          [-1, 1],
        ].map(([dx, dy]) => [x + (dx * kind.width) / 2, y + (dy * kind.height) / 2])
      : [[x, y]],
  );
  const reach = padding + members.reduce((most, { kind }) => Math.max(most, kind.radius), 0);
  return hull(hull(corners).flatMap(([x, y]) => RING.map(([dx, dy]) => [x + dx * reach, y + dy * reach])));
}

/** Attended groups are solid, and the others dotted. Returns those that deserve a label. */
function drawGroups(pen, pixel, things, groups) {
  const labelled = [];
  for (const [id, members] of Map.groupBy(things, (thing) => thing.group)) {
    const group = groups.get(id);
    if (!group) continue;
    const colour = ui.game.colour(members[0]);
    const outline = outlineOf(members, 4 * pixel);
    pen.beginPath();
    for (const corner of outline) pen.lineTo(...corner);
    pen.closePath();
    pen.fillStyle = faded(colour, 0.1);
    if (group.attended && !group.buildings) pen.fill();
    pen.strokeStyle = faded(colour, group.attended ? 0.7 : 0.45);
    pen.lineWidth = (group.held ? 2 : 1) * pixel;
    pen.setLineDash(group.attended ? [] : [2 * pixel, 4 * pixel]);
    pen.stroke();
    if (group.attended) labelled.push({ group, colour, top: outline.reduce((a, b) => (b[1] < a[1] ? b : a)) });
  }
  pen.setLineDash([]);
  return labelled;
}

function drawLabels(pen, pixel, outlines) {
  const taken = [];
  pen.font = `600 ${10.5 * pixel}px ${FONT}`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  const worth = ({ group }) => group.held * 1000 + group.members;
  for (const { group, colour, top } of outlines.sort((a, b) => worth(b) - worth(a)).slice(0, MOST_LABELS)) {
    const order = !ui.previewed && ui.frame.orders.get(group.id)?.[0];
    const words = [
      !ui.previewed && `#${group.id}`,
      group.members > 1 && `×${group.members}`,
      order !== "none" && order,
    ];
    const text = present(words).join(" ");
    const [width, height] = [pen.measureText(text).width + 10 * pixel, 15 * pixel];
    const [x, y] = [
      clamp(top[0], group.x_min, group.x_max) / 2 + group.x / 2,
      Math.max(top[1] - 9 * pixel, height / 2),
    ];
    const clashes = (other) => Math.abs(other.x - x) < (other.width + width) / 2 && Math.abs(other.y - y) < height;
    if (!text || taken.some(clashes)) continue;
    taken.push({ x, y, width });
    pen.fillStyle = "#0b0e14d0";
    pen.beginPath();
    pen.roundRect(x - width / 2, y - height / 2, width, height, height / 2);
    pen.fill();
    pen.fillStyle = colour;
    pen.fillText(text, x, y + 0.5 * pixel);
  }
}

function drawPaths(pen, pixel, things) {
  for (const chosen of [false, true]) {
    pen.beginPath();
    for (const thing of things) {
      const path = ui.selected.has(thing.id) === chosen && ui.frame.paths.get(thing.id);
      if (!path) continue;
      pen.moveTo(thing.x, thing.y);
      for (let n = 0; n < path.length; n += 2) pen.lineTo(path[n], path[n + 1]);
    }
    pen.strokeStyle = chosen ? "#ffffffb0" : faded(ui.game.colours.own, 0.16);
    pen.lineWidth = pixel;
    pen.stroke();
  }
}

function viewfield() {
  const {
    center: [x, y],
    width,
    height,
  } = ui.vision;
  return { left: x - width / 2, top: y - height / 2, width, height };
}

function drawViewfield(pen, pixel) {
  if (!ui.vision) return;
  const { left, top, width, height } = viewfield();
  const { header, colours } = ui.game;
  pen.save();
  pen.beginPath();
  pen.rect(-pixel, -pixel, header.width + 2 * pixel, header.height + 2 * pixel);
  pen.clip();
  pen.lineWidth = pixel;
  if (ui.overlays.viewfield) {
    pen.rect(left, top, width, height);
    pen.fillStyle = "#05070b70";
    if (left > 0 || top > 0 || left + width < header.width || top + height < header.height) pen.fill("evenodd");
    pen.strokeStyle = faded(colours.focus, 0.55);
    pen.strokeRect(left, top, width, height);
  }
  if (ui.overlays.sectors) {
    pen.beginPath();
    for (const third of [1 / 3, 2 / 3]) {
      pen.moveTo(left + width * third, top);
      pen.lineTo(left + width * third, top + height);
      pen.moveTo(left, top + height * third);
      pen.lineTo(left + width, top + height * third);
    }
    pen.strokeStyle = faded(colours.focus, 0.22);
    pen.setLineDash([5 * pixel, 6 * pixel]);
    pen.stroke();
  }
  pen.restore();
}

/** In each sector's corner: how many unattended groups have each feature. */
function drawCounts(pen, pixel) {
  if (!ui.vision || !ui.overlays.sectors) return;
  const { left, top, width, height } = viewfield();
  const { header, colours } = ui.game;
  const line = 13 * pixel;
  pen.font = `500 ${10.5 * pixel}px ${FONT}`;
  pen.textAlign = "left";
  pen.textBaseline = "top";
  pen.strokeStyle = "#0b0e14d0";
  pen.lineWidth = 3 * pixel;
  for (let sector = 0; sector < 9; sector++) {
    const corner = [left + ((sector % 3) * width) / 3, top + (Math.floor(sector / 3) * height) / 3];
    const [x, y] = corner.map((side) => Math.max(side, 0) + 6 * pixel);
    const room = Math.min(corner[1] + height / 3, header.height) - y;
    const wide = Math.min(corner[0] + width / 3, header.width) - x;
    const counts = [...ui.tables.sectors.column(String(sector))]
      .map((count, n) => count && `${count} ${header.features[n]}`)
      .filter(Boolean);
    counts.slice(0, wide > 0 ? Math.max(Math.floor(room / line), 0) : 0).forEach((text, n) => {
      pen.fillStyle = faded(colours.focus, 0.85);
      pen.strokeText(text, x, y + n * line, wide);
      pen.fillText(text, x, y + n * line, wide);
    });
  }
}

function drawFocus(pen, pixel) {
  if (!ui.vision || !ui.overlays.focus) return;
  const [x, y] = ui.vision.focus;
  const radius = FOCUS_RADIUS * pixel;
  pen.beginPath();
  pen.arc(x, y, radius * 0.75, 0, 2 * Math.PI);
  for (const [dx, dy] of [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ]) {
    pen.moveTo(x + dx * radius * 0.4, y + dy * radius * 0.4);
    pen.lineTo(x + dx * radius * 1.25, y + dy * radius * 1.25);
  }
  for (const [colour, width] of [
    ["#0b0e14", 4],
    [ui.game.colours.focus, 1.75],
  ]) {
    pen.strokeStyle = colour;
    pen.lineWidth = width * pixel;
    pen.stroke();
  }
}

function drawSelection(pen, pixel, things) {
  pen.strokeStyle = "#ffffff";
  pen.lineWidth = 1.5 * pixel;
  pen.beginPath();
  for (const thing of things.filter(({ id }) => ui.selected.has(id))) {
    const [across, down] = halfSides(thing).map((side) => side + 2.5 * pixel);
    pen.roundRect(thing.x - across, thing.y - down, 2 * across, 2 * down, thing.kind.width ? 6 * pixel : across);
  }
  const { from, to, purpose } = pointer.drag ?? {};
  if (purpose === "box") pen.rect(...from, to[0] - from[0], to[1] - from[1]);
  const site = pointer.pending?.kind;
  if (site && pointer.at)
    pen.rect(pointer.at[0] - site.width / 2, pointer.at[1] - site.height / 2, site.width, site.height);
  pen.stroke();
  drawCalls(pen, pixel);
}
