// The state of a game on one tick. It mirrors lab/replays/frame.py, and reads the rows of lab/replays/records.py.

const ENDED_KEPT = 16;
const STUCK = ["tie", "conflict", "constraint-failure"];

const readFact = ([id, attribute, value, support = "input", link = false, rule = null, acceptable = false], since) => ({
  id,
  attribute,
  value,
  support,
  link,
  rule,
  acceptable,
  since,
});
const readPreference = ([id, attribute, value, mark, referent, rule]) => ({
  id,
  attribute,
  value,
  mark,
  referent,
  rule,
});
const readFiring = ([, rule, , , , preferences], tick) => ({
  rule,
  tick,
  preferences: preferences.map(readPreference),
});
const readCommand = ([, node, name, parameters, operator, rules], tick) => ({
  node,
  name,
  parameters,
  operator,
  rules,
  tick,
  status: "running",
  answered: tick,
});
const readAnswer = ([, , status, reason, parameter], answered) => ({ status, reason, parameter, answered });
const readDecision = ([, state, stack, operators, , winner, impasse], tick) => ({
  state,
  winner,
  impasse,
  tick,
  stack: stack.map(([id, name, impasse, winner, operator]) => ({ id, name, impasse, operator: operator ?? winner })),
  operators: operators.map(([id, name, preferences]) => ({ id, name, preferences: preferences.map(readPreference) })),
});

const VISION_FIELDS = [
  "radius",
  "byOwner",
  "attended",
  "focus",
  "center",
  "width",
  "height",
  "limits",
  "stay",
  "neutrals",
  "pinned",
];
const readVision = (row) => Object.fromEntries(VISION_FIELDS.map((name, n) => [name, row[n]]));
const writeVision = (vision) => VISION_FIELDS.map((name) => vision[name]);

/** Whole numbers, stored by columns. */
class Table {
  constructor(columns, cells = []) {
    this.columns = columns;
    this.cells = Int32Array.from(cells);
    this.length = cells.length / columns.length;
    this.version = 0;
  }

  apply([length, gaps, steps]) {
    if (length !== this.length) {
      const cells = new Int32Array(length * this.columns.length);
      this.columns.forEach((name, n) => cells.set(this.column(name).subarray(0, length), n * length));
      Object.assign(this, { cells, length });
    }
    let cell = 0;
    gaps.forEach((gap, n) => (this.cells[(cell += gap)] += steps[n]));
    this.version++;
    this.listed = null;
  }

  column(name) {
    const start = this.columns.indexOf(name) * this.length;
    return this.cells.subarray(start, start + this.length);
  }

  get rows() {
    return (this.listed ??= Array.from({ length: this.length }, (_, row) => {
      const entry = {};
      this.columns.forEach((name, n) => (entry[name] = this.cells[n * this.length + row]));
      return entry;
    }));
  }
}

class Mind {
  constructor({ tag, serial, facts, firings, decisions, commands }) {
    const numbered = (entries, read) => new Map(Object.entries(entries).map(([key, row]) => [Number(key), read(row)]));
    this.tag = tag;
    this.serial = serial;
    this.facts = numbered(facts, (row) => readFact(...row));
    this.firings = numbered(firings, (row) => readFiring(...row));
    this.decisions = decisions.map((row) => readDecision(...row));
    this.commands = numbered(commands, ([given, tick, answer, answered]) => ({
      ...readCommand(given, tick),
      ...readAnswer(answer, answered),
    }));
    this.choices = []; // the decisions of the last tick on which any chose an operator, or could not
    this.begin();
  }

  /** Start the list of the rules that fire within one tick. */
  begin() {
    this.fired = new Set();
  }

  think(event, tick) {
    const [kind, first, second] = event;
    [
      () => this.facts.set((this.tag += 1 + first), readFact(second, tick)),
      () => this.change(this.tag - first, second, tick),
      () => this.facts.delete(this.tag - first),
      () => this.fired.add(first) && this.firings.set(++this.serial, readFiring(event, tick)),
      () => this.firings.delete(this.serial - first),
      () => this.decide(readDecision(event, tick)),
      () => this.decisions.length && this.decide({ ...this.decisions.at(-1), tick }),
      () => this.commands.set(first, readCommand(event, tick)),
      () => this.answer(first, readAnswer(event, tick)),
    ][kind]();
  }

  change(tag, value, since) {
    const old = this.facts.get(tag);
    this.facts.delete(tag);
    this.tag++;
    if (old) this.facts.set(this.tag, { ...old, value, since });
  }

  decide(decision) {
    const others = new Set(decision.stack.map((state) => state.id).filter((id) => id !== decision.state));
    this.decisions = [...this.decisions.filter((earlier) => others.has(earlier.state)), decision];
    if (decision.winner === null && !STUCK.includes(decision.impasse)) return;
    if (this.choices[0]?.tick !== decision.tick) this.choices = [];
    if (decision.operators !== this.choices.at(-1)?.operators) this.choices.push(decision);
  }

  answer(node, answer) {
    Object.assign(this.commands.get(node) ?? {}, answer);
    const ended = [...this.commands.values()].filter((command) => command.status !== "running");
    ended.sort((a, b) => a.answered - b.answered || a.node - b.node);
    for (const command of ended.slice(0, -ENDED_KEPT)) this.commands.delete(command.node);
  }
}

class Frame {
  /** An empty frame, to which the keyframe of this tick is applied first. */
  constructor(columns, first) {
    this.first = first;
    this.tick = first - 1;
    this.tables = Object.fromEntries(Object.entries(columns).map(([name, names]) => [name, new Table(names)]));
    this.doing = new Map();
    this.paths = new Map();
    this.orders = new Map();
    this.minerals = this.scores = [];
  }

  apply(record) {
    this.tick++;
    if (record.mind) this.mind = new Mind(record.mind);
    this.mind.begin();
    for (const event of record.events ?? []) this.mind.think(event, this.tick);
    for (const [name, patch] of Object.entries(record.tables ?? {})) this.tables[name].apply(patch);
    if (record.vision) this.vision = readVision(record.vision);
    this.minerals = record.minerals ?? this.minerals;
    this.scores = record.scores ?? this.scores;
    for (const name of ["doing", "paths", "orders"]) {
      for (const [key, value] of Object.entries(record[name] ?? {})) {
        if (value === null) this[name].delete(Number(key));
        else this[name].set(Number(key), value);
      }
    }
  }
}
