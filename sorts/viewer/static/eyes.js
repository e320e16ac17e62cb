// The sliders and the draggable focus. They pin a live agent's vision, and preview another on a paused tick.

const SLIDERS = [
  { key: "grouping-radius", field: "radius", label: "Grouping radius", least: 0, most: () => ui.game.header.width / 2 },
  { key: "attended-groups", field: "attended", label: "Attended groups", least: 0, most: () => 64 },
  { key: "view-width", field: "width", label: "View width", least: 32, most: () => ui.game.header.width },
];

const eyes = {
  changes: {}, // to the fields of vision
  keys: new Set(), // the settings that those stand for
  preview: null,
  sent: { pin: null, preview: null },
  busy: new Set(),

  get adjustable() {
    return !EXPORTED && Boolean(ui.frame.vision);
  },

  /** The tick's vision, with the changes. */
  get vision() {
    return { ...ui.frame.vision, ...this.changes, pinned: [...this.keys] };
  },

  get question() {
    return { tick: ui.frame.tick, vision: writeVision(this.vision) };
  },

  get previewing() {
    return this.keys.size > 0 && !ui.playing && this.adjustable;
  },

  set(key, changes) {
    const { width, height } = ui.game.header;
    const before = this.vision;
    this.keys.add(key);
    Object.assign(this.changes, changes);
    if (key === "view-width") this.changes.height = (changes.width * before.height) / before.width;
    if (key === "view-width" || key === "focus") {
      this.changes.center = this.vision.width < width ? this.vision.focus : [width / 2, height / 2];
    }
    if (!ui.game.growing) ui.playing = false;
    changed();
  },

  release() {
    Object.assign(this, { changes: {}, keys: new Set(), preview: null });
    changed();
  },

  /** Take over what another visit to the page left pinned in a live game. */
  adopt(pins) {
    const fields = {
      "grouping-radius": ["radius"],
      "attended-groups": ["attended"],
      "view-width": ["width", "height", "center"],
      focus: ["focus", "center"],
    };
    const vision = readVision(pins);
    this.keys = new Set(vision.pinned);
    this.changes = Object.fromEntries(
      vision.pinned.flatMap((key) => fields[key] ?? []).map((field) => [field, vision[field]]),
    );
  },

  /** Tell the server whatever it has yet to hear. A drag makes one request at a time. */
  update() {
    if (!this.adjustable) return;
    if (ui.game.growing && (this.keys.size || this.sent.pin)) this.send("pin", this.changes, writeVision(this.vision));
    if (!this.previewing) return;
    const { question } = this;
    this.send("preview", [ui.game.run, question], question, (tables) => {
      const entries = Object.entries(tables).map(([name, cells]) => [name, new Table(ui.game.columns[name], cells)]);
      if (this.keys.size) this.preview = { tick: question.tick, tables: Object.fromEntries(entries) };
    });
  },

  send(name, subject, question, use = () => {}) {
    const key = JSON.stringify(subject);
    if (this.busy.has(name) || this.sent[name] === key) return;
    this.busy.add(name);
    this.sent[name] = key;
    ask(name, question)
      .then(use, complain)
      .finally(() => this.busy.delete(name) && changed());
  },
};

function startEyes() {
  for (const slider of SLIDERS) {
    slider.input = h("input", { type: "range", id: slider.key, min: slider.least });
    slider.output = h("b");
    slider.element = h("label", h("div.row", h("span", slider.label), slider.output), slider.input);
    slider.input.addEventListener("input", () => eyes.set(slider.key, { [slider.field]: slider.input.valueAsNumber }));
    $("sliders").append(slider.element);
  }
  $("release").addEventListener("click", () => {
    eyes.release();
    eyes.sent.preview = null;
  });
}

function showEyes() {
  const { game, vision, tables } = ui;
  for (const { key, field, most, input, output, element } of SLIDERS) {
    const value = vision ? Math.round(vision[field]) : "";
    Object.assign(input, { max: most(), value, disabled: !eyes.adjustable });
    fill(output, value);
    element.classList.toggle("changed", eyes.keys.has(key));
  }
  $("release").hidden = !eyes.keys.size;
  fill($("release"), game.growing ? "Unpin" : "Reset");
  const attended = tables.groups.rows.filter((group) => group.attended).length;
  const hint = EXPORTED
    ? ""
    : game.growing
      ? "A slider, or dragging the focus, pins that setting at once."
      : "Move a slider, or drag the focus, to preview this tick.";
  fill(
    $("eyes-note"),
    vision
      ? `${attended} of ${plural(tables.groups.length, "group")} attended. ${hint}`
      : "Nothing is perceived on this tick.",
  );
}
