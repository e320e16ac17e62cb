// The timeline: bands for the active task, and plots of the economy and the armies.

const TASK_COLOURS = [
  "#5b8def",
  "#e5884f",
  "#4fb88a",
  "#b07fe0",
  "#d9b84a",
  "#e06c8a",
  "#4fb6c9",
  "#8fa65a",
  "#a0846c",
];
const GUTTER = 118; // pixels for the rows' names
const ROWS = { legend: 14, task: [24, 14], plots: [47, 88], axis: 146 };

const timeline = {
  picture: document.createElement("canvas"), // all but the cursor, which moves far more often

  /** The ticks that the width stands for. A live game gets room to grow into. */
  get span() {
    const { last, growing, header } = ui.game;
    return Math.max(
      growing ? Math.min(header.ticks, 960 * 2 ** Math.max(Math.ceil(Math.log2((last + 1) / 960)), 0)) : last,
      1,
    );
  },

  get players() {
    const { owners, secret, header } = ui.game;
    return [...owners.keys()].filter((player) => !secret || player === header.player);
  },

  x(tick) {
    return GUTTER + (tick / this.span) * ($("timeline").clientWidth - GUTTER - 20);
  },

  tickAt(x) {
    return Math.round(((x - GUTTER) / ($("timeline").clientWidth - GUTTER - 20)) * this.span);
  },

  draw() {
    const canvas = $("timeline");
    const pen = cleared(canvas);
    const key = [ui.game.run, ui.game.samples.length, this.span, ui.rule, canvas.width, canvas.height].join();
    if (key !== this.key) {
      this.key = key;
      this.paint(pen);
      Object.assign(this.picture, { width: canvas.width, height: canvas.height });
      this.picture.getContext("2d").drawImage(canvas, 0, 0);
    } else {
      pen.drawImage(this.picture, 0, 0, canvas.clientWidth, canvas.clientHeight);
    }
    const x = this.x(ui.frame.tick);
    pen.fillStyle = "#ffffff";
    pen.fillRect(x - 0.75, 21, 1.5, 113);
    pen.beginPath();
    pen.arc(x, 134, 4, 0, 2 * Math.PI);
    pen.fill();
    canvas.setAttribute("aria-valuenow", ui.frame.tick);
    canvas.setAttribute("aria-valuemax", ui.game.last);
  },

  paint(pen) {
    const { samples } = ui.game;
    pen.font = `11px ${FONT}`;
    pen.textBaseline = "middle";
    this.paintAxis(pen);
    this.paintTasks(pen);
    const plots = Object.entries({ scores: "Score", workers: "Workers", army: "Army hp" }).filter(
      ([figure]) =>
        figure === "scores" || samples.some((sample) => this.players.some((player) => sample[figure][player])),
    );
    const [top, height] = [ROWS.plots[0], ROWS.plots[1] / plots.length];
    plots.forEach(([figure, name], n) => this.plot(pen, [top + n * height, height - 4], name, figure));
    const marks = [
      [(sample) => sample.refused, "#ff7d85", 39],
      [(sample) => sample.fired.includes(ui.rule), "#ffffff", 42],
    ];
    for (const [wanted, colour, y] of marks) {
      pen.fillStyle = colour;
      for (const sample of samples.filter(wanted)) pen.fillRect(this.x(sample.tick) - 1, y, 2, 3);
    }
  },

  paintAxis(pen) {
    const seconds =
      [5, 15, 30, 60, 120, 300, 900, 3600, 14400].find((n) => this.x(n * TICKS_PER_SECOND) > GUTTER + 70) ?? 86400;
    pen.fillStyle = "#93a0b6";
    pen.textAlign = "center";
    for (let tick = 0; tick <= this.span; tick += seconds * TICKS_PER_SECOND)
      pen.fillText(clock(tick), this.x(tick), ROWS.axis);
    pen.textAlign = "left";
  },

  paintTasks(pen) {
    const { samples, last } = ui.game;
    const [top, height] = ROWS.task;
    const colours = new Map();
    this.lane(pen, ROWS.task, "Task");
    // A band lasts until the next task, since a task's orders go on while it rests.
    const starts = samples.filter(({ task }) => task).filter(({ task }, n, all) => task !== all[n - 1]?.task);
    starts.forEach(({ tick, task }, n) => {
      if (!colours.has(task)) colours.set(task, TASK_COLOURS[colours.size % TASK_COLOURS.length]);
      pen.fillStyle = colours.get(task);
      pen.fillRect(this.x(tick), top, this.x(starts[n + 1]?.tick ?? last) - this.x(tick) + 0.5, height);
    });
    const legend = [...colours];
    if (samples.some((sample) => sample.refused)) legend.push(["a command was refused", "#ff7d85", 3]);
    if (ui.rule !== null) legend.push([`${ui.game.header.rules[ui.rule].name} fired`, "#ffffff", 3]);
    let x = GUTTER;
    for (const [name, colour, size = 8] of legend) {
      pen.fillStyle = colour;
      pen.fillRect(x + 8 - size, ROWS.legend - 1 - size / 2, size, size);
      pen.fillStyle = "#c3cde0";
      pen.fillText(name, x + 13, ROWS.legend - 1);
      x += pen.measureText(name).width + 30;
    }
  },

  lane(pen, [top, height], name) {
    pen.fillStyle = "#0b0e14";
    pen.fillRect(GUTTER, top, this.x(this.span) - GUTTER, height);
    pen.fillStyle = "#93a0b6";
    pen.fillText(name, 14, top + height / 2);
  },

  plot(pen, row, name, figure) {
    const { samples, owners } = ui.game;
    const [top, height] = row;
    const { players } = this;
    const most = samples.reduce(
      (most, sample) => Math.max(most, ...players.map((player) => sample[figure][player] ?? 0)),
      1,
    );
    this.lane(pen, row, name);
    for (const player of players) {
      pen.beginPath();
      for (const sample of samples)
        pen.lineTo(this.x(sample.tick), top + height - 1 - ((height - 4) * sample[figure][player]) / most);
      pen.strokeStyle = owners[player];
      pen.lineWidth = 1.5;
      pen.stroke();
      pen.lineTo(this.x(samples.at(-1)?.tick ?? 0), top + height);
      pen.lineTo(GUTTER, top + height);
      pen.fillStyle = faded(owners[player], 0.12);
      pen.fill();
    }
    pen.fillStyle = "#93a0b6";
    pen.textAlign = "right";
    pen.fillText(most.toLocaleString("en"), GUTTER - 6, top + 6);
    pen.textAlign = "left";
  },
};

function startTimeline() {
  const canvas = $("timeline");
  const scrub = (event) => event.buttons === 1 && seek(timeline.tickAt(event.offsetX));
  canvas.addEventListener("pointermove", scrub);
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    scrub(event);
  });
}
