// The page's state, its clock, and its controls.

const SPEEDS = [0.5, 1, 2, 4, 8, 16, 32];
const PANEL_PAUSE = 160; // milliseconds between redrawing the panels during play, so that they can be read
const TABS = { decision: showDecision, memory: showMemory, rules: showRules, why: showWhy };

const ui = {
  game: null,
  frame: null,
  time: 0, // in ticks, with a fraction during play
  playing: false,
  speed: 2,
  wantsPerceived: false,
  overlays: Object.fromEntries(OVERLAYS.map((name) => [name, true])),
  tab: "decision",
  rule: null,
  moment: null, // which of a tick's decisions was picked
  selected: new Set(),
  things: [],
  problem: "",
  stale: { map: true, gauges: true, panels: true },

  get perceived() {
    return this.wantsPerceived || this.game.secret;
  },
  get previewed() {
    return eyes.previewing && eyes.preview?.tick === this.frame.tick;
  },
  get tables() {
    return this.previewed ? eyes.preview.tables : this.frame.tables;
  },
  get vision() {
    return this.frame.vision && eyes.vision;
  },
};

function changed() {
  ui.stale = { map: true, gauges: true, panels: true };
}

function complain(error) {
  Object.assign(ui, { problem: error.message, playing: false, time: ui.frame?.tick ?? 0 });
  $("problem").hidden = false;
  fill($("problem"), ui.problem);
}

function seek(tick) {
  ui.playing = false;
  ui.time = clamp(tick, 0, ui.game.last);
  changed();
}

/** Unlike a seek, a step forward can take a live game on. */
function step(ticks) {
  const wanted = Math.floor(ui.time) + ticks;
  seek(wanted);
  if (ui.game.growing) ui.time = Math.max(wanted, 0);
}

function togglePlay() {
  ui.playing = !ui.playing;
  ui.time = ui.frame.tick >= ui.game.last && !ui.game.growing ? 0 : ui.frame.tick;
  if (ui.playing && !ui.game.growing) eyes.release();
  changed();
}

// The clock

let reaching = false;
let [lastBeat, lastPanels, pressing] = [0, 0, false];

function beat(now) {
  requestAnimationFrame(beat);
  // A frame that needs no request arrives between the two callbacks, and so is drawn at once.
  requestAnimationFrame(redraw);
  const { game } = ui;
  if (ui.playing) {
    ui.time += (Math.min(now - lastBeat, 250) / 1000) * TICKS_PER_SECOND * ui.speed;
    ui.time = Math.min(ui.time, game.last + 0.999);
    if (ui.frame.tick === game.last && !game.growing) seek(game.last);
    ui.stale.map = true;
  }
  lastBeat = now;
  const tick = Math.min(Math.floor(ui.time), game.last);
  if (tick !== ui.frame.tick && !reaching) {
    reaching = true;
    game
      .reach(tick, ui.frame)
      .then((frame) => game === ui.game && show(frame), complain)
      .finally(() => (reaching = false));
  }
}

function show(frame) {
  ui.frame = frame;
  motion.follow(frame);
  changed();
}

function redraw(now) {
  if (ui.stale.map) {
    ui.stale.map = false;
    eyes.update();
    drawMap();
  }
  if (ui.stale.gauges) {
    ui.stale.gauges = false;
    timeline.draw();
    showEyes();
    fill(
      $("clock"),
      h("b", clock(ui.frame.tick)),
      h("span.dim", `tick ${ui.frame.tick}${ui.game.growing ? "" : ` of ${ui.game.last}`}`),
    );
  }
  // What is replaced under a pressed button would lose the click.
  if (ui.stale.panels && !pressing && (!ui.playing || now - lastPanels > PANEL_PAUSE)) {
    ui.stale.panels = false;
    lastPanels = now;
    showHeader();
    showControls();
    showSelection();
    showAllies();
    TABS[ui.tab]();
  }
}

/** A live game is played only as far as the page asks, which is a moment ahead of what it shows. */
async function keepUp() {
  for (;;) {
    const { game } = ui;
    const until = Math.floor(ui.time + (ui.playing ? 1 + 0.15 * TICKS_PER_SECOND * ui.speed : 0));
    const answer = await ask("sync", { run: game.run, samples: game.samples.length, until });
    if (answer.run !== game.run) {
      await open();
      ui.playing = true;
    } else if (game.secret && answer.ending) {
      await open(answer.last); // the whole game, in place of what was seen of it
    } else if (answer.last !== game.last || answer.problem !== game.problem) {
      game.update(answer);
      game.problem = answer.problem;
      changed();
    }
    if (game.last >= until || !game.growing || game.problem)
      await new Promise((wake) => setTimeout(wake, ui.playing ? 30 : 120));
  }
}

// The header and the controls

function outcome({ ending, header: { players, teams } }, { scores }) {
  if (!ending) return "The replay was cut short here";
  if (new Set(teams).size === 1) return "Time is up";
  if (!ending.stopped) return ending.winner === null ? "A draw" : `${players[teams.indexOf(ending.winner)]} won`;
  const totals = teams.map((team) => scores.reduce((sum, score, n) => sum + (teams[n] === team ? score : 0), 0));
  const leader = totals.indexOf(Math.max(...totals));
  const level = totals.some((total, n) => total === totals[leader] && teams[n] !== teams[leader]);
  return level ? "Stopped, level on score" : `Stopped, with ${players[leader]} ahead on score`;
}

function showHeader() {
  const { game, frame } = ui;
  const { players, player: own, types } = game.header;
  const mines = types.some((kind) => kind.max_diggers) && game.samples[0]?.workers.some(Boolean);
  fill(
    $("game"),
    game.header.game,
    game.header.seed && ` · seed ${game.header.seed}`,
    game.growing && [" · ", h("span.complete", "live")],
  );
  fill(
    $("players"),
    players.map((name, player) =>
      h(
        "span",
        h("span.dot", { colour: game.owners[player] }),
        name,
        (!game.secret || player === own) && [
          h("b", { title: "Score" }, frame.scores[player]?.toLocaleString("en")),
          mines && h("span.complete", { title: "Minerals in stock" }, `◆ ${frame.minerals[player]}`),
        ],
      ),
    ),
  );
  const ended = frame.tick === game.last && !game.growing;
  fill($("outcome"), ended && outcome(game, frame));
  const faults = ended ? game.ending?.faults.join("\n") : "";
  const problem = ui.problem || game.problem || faults;
  $("problem").hidden = !problem;
  fill($("problem"), problem);
}

function showControls() {
  const { game } = ui;
  const press = (button, pressed) => button.setAttribute("aria-pressed", pressed);
  press($("play"), ui.playing);
  press($("show-world"), !ui.perceived);
  press($("show-perceived"), ui.perceived);
  $("show-world").disabled = game.secret;
  $("restart").hidden = !game.live;
  $("export-html").hidden = $("export-gif").hidden = EXPORTED || game.secret;
  for (const button of $("speeds").children) press(button, Number(button.dataset.speed) === ui.speed);
  for (const button of $("tabs").children) {
    button.setAttribute("aria-selected", button.dataset.tab === ui.tab);
    $(button.dataset.tab).hidden = button.dataset.tab !== ui.tab;
  }
  const waiting = commanding() && !ui.playing && "Paused. Press space to play.";
  const badge = pointer.pending
    ? "Click the place. Esc cancels."
    : ui.previewed
      ? "Preview with your settings"
      : waiting;
  $("badge").hidden = !badge;
  fill($("badge"), badge);
}

function click({ id, dataset: { tab, rule, tick, path, speed, moment, action, type } }) {
  if (tab) ui.tab = tab;
  if (rule) Object.assign(ui, { rule: Number(rule), tab: "why" });
  if (tick) seek(Number(tick));
  if (path && !opened.delete(path)) opened.add(path);
  if (speed) ui.speed = Number(speed);
  if (moment) Object.assign(ui, { moment: { tick: ui.frame.tick, number: Number(moment) }, playing: false });
  if (action) act(action, type);
  if (id === "play") togglePlay();
  if (id === "back" || id === "forward") step(id === "back" ? -1 : 1);
  if (id === "show-world" || id === "show-perceived") ui.wantsPerceived = id === "show-perceived";
  if (id === "restart") ask("restart").catch(complain);
  changed();
}

function key(event) {
  const far = event.shiftKey ? 10 * TICKS_PER_SECOND : 1;
  const pace = (by) => (ui.speed = SPEEDS[clamp(SPEEDS.indexOf(ui.speed) + by, 0, SPEEDS.length - 1)]);
  const action = {
    " ": togglePlay,
    ArrowLeft: () => step(-far),
    ArrowRight: () => step(far),
    Home: () => seek(0),
    End: () => seek(ui.game.last),
    "+": () => pace(1),
    "-": () => pace(-1),
    p: () => (ui.wantsPerceived = !ui.wantsPerceived),
    Escape: () => (pointer.pending ? (pointer.pending = null) : ui.selected.clear()),
  }[event.key];
  const typing = event.target.type === "search" || (event.target.type === "range" && event.key !== " ");
  if (!action || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
  changed();
}

function startControls() {
  $("speeds").append(...SPEEDS.map((speed) => h("button", { "data-speed": speed }, speed < 1 ? "½" : `${speed}×`)));
  for (const name of OVERLAYS) {
    const box = h("input", { type: "checkbox", id: `overlay-${name}` });
    box.checked = ui.overlays[name];
    box.addEventListener("change", () => Object.assign(ui.overlays, { [name]: box.checked }) && changed());
    $("overlays").append(h("label", box, name[0].toUpperCase() + name.slice(1)));
  }
  addEventListener("click", ({ target }) => target.closest("button") && click(target.closest("button")));
  addEventListener("pointerdown", ({ target }) => (pressing = Boolean(target.closest("button"))));
  for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => setTimeout(() => (pressing = false)));
  addEventListener("keydown", key);
  // Otherwise the space bar would also press the button that was last clicked.
  addEventListener("keyup", (event) => event.key === " " && event.target.type !== "search" && event.preventDefault());
  addEventListener("resize", changed);
  $("filter").addEventListener("input", changed);
}

/** Load the game, at first, after a restart or once fog lifts. The rule in the Why tab is found again by its name. */
async function open(tick = 0) {
  const game = await Game.open();
  const frame = await game.reach(tick);
  const rule = game.header.rules.findIndex(({ name }) => name === ui.game?.header.rules[ui.rule]?.name);
  Object.assign(ui, { game, time: tick, rule: rule < 0 ? null : rule, selected: new Set(), problem: "" });
  eyes.preview = null;
  document.title = `${game.header.game}: ${game.header.players.join(" against ")} · SORTS`;
  show(frame);
}

/** A person has no mind to show, and needs the selection's buttons in view. */
function arrangeForPerson() {
  document.body.classList.add("person");
  $("decision").prepend($("selection").parentElement);
  ui.speed = 1;
  Object.assign(ui.overlays, { focus: false, viewfield: false, sectors: false });
}

async function start() {
  await open();
  const { live, human, pins, last } = ui.game;
  if (pins) eyes.adopt(pins);
  if (human) arrangeForPerson();
  // A reloaded page goes on where a live game has got to, and an address may name a tick.
  ui.time = live ? last : clamp(Math.floor(Number(location.hash.slice(1))) || 0, 0, last);
  ui.playing = Boolean(live && !human);
  startControls();
  startEyes();
  startAllies();
  startPointer();
  startTimeline();
  requestAnimationFrame(beat);
  if (live) await keepUp();
}

start().catch(complain);
