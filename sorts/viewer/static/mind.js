// The Decision tab: the goal stack, the operators and the commands.

const MARKS = {
  "+": "proposed",
  "!": "required",
  "-": "rejected",
  "~": "prohibited",
  ">": "best",
  "<": "worst",
  "=": "indifferent",
};
const MOST_CHOICES = 10;
const MOST_OPERATORS = 30;
const MOST_COMMANDS = 40;

function ruleLink(number) {
  const rule = ui.game.header.rules[number];
  return rule && h("button.link", { "data-rule": number }, rule.name);
}

const tickLink = (tick) => h("button.link", { "data-tick": tick }, `tick ${tick}`);

/** The states as the tick ended, from the top down, each with the operators proposed in it. */
function goalStack({ facts, firings }) {
  const names = new Map();
  const states = new Map();
  for (const fact of facts.values()) {
    if (fact.attribute === "name" && !names.has(fact.id)) names.set(fact.id, fact.value);
    if (fact.attribute === "superstate" && fact.support === "architecture")
      states.set(fact.id, { id: fact.id, operators: [] });
  }
  const made = [...firings.values()]
    .flatMap((firing) => firing.preferences)
    .filter((made) => made.attribute === "operator");
  for (const { id, attribute, value, acceptable } of facts.values()) {
    const state = states.get(id);
    if (state && attribute === "impasse") state.impasse = value;
    if (!state || attribute !== "operator") continue;
    if (!acceptable) state.winner = value;
    else
      state.operators.push({
        id: value,
        name: names.get(value),
        preferences: made.filter((p) => p.id === id && p.value === value),
      });
  }
  return [...states.values()].map((state) => ({
    ...state,
    name: names.get(state.id),
    operator: names.get(state.winner) ?? state.winner,
  }));
}

/** A task often comes and goes within a tick, so the panel shows one of the latest decisions, or how things stand. */
function showDecision() {
  const { mind, tick } = ui.frame;
  const stack = goalStack(mind);
  const busy = stack.findLast((state) => state.operators.length);
  const standing = { stack, state: busy?.id, operators: busy?.operators ?? [], winner: busy?.winner };
  const choices = mind.choices.slice(-MOST_CHOICES);
  const moments = [...choices, standing];
  const deepest = choices.reduce((best, one) => (one.stack.length > best.stack.length ? one : best), choices[0]);
  const usual = deepest && (deepest.tick === tick || stack[0]?.operator == null) ? deepest : standing;
  const shown = (ui.moment?.tick === tick && moments[ui.moment.number]) || usual;
  const button = (moment, n) =>
    h(
      "button",
      { "data-moment": n, "aria-pressed": moment === shown },
      moment === standing
        ? "now"
        : (moment.stack.findLast((state) => state.id === moment.state)?.operator ?? moment.impasse),
    );
  fill(
    $("moments"),
    choices.length > 0 && [
      h("div.heading", "Decisions on ", tickLink(choices[0].tick)),
      h("div.actions", moments.map(button)),
    ],
  );
  fill(
    $("stack"),
    shown.stack.slice(0, 20).map(stateRow),
    !shown.stack.length && note("There is no goal stack to show."),
  );
  fill($("operators"), rivals(shown));
  const commands = [...mind.commands.values()];
  commands.sort((a, b) => (b.status === "running") - (a.status === "running") || b.tick - a.tick || b.node - a.node);
  fill($("commands"), commands.slice(0, MOST_COMMANDS).map(commandCard), !commands.length && note("None yet."));
}

function stateRow({ id, name, impasse, operator }, depth) {
  const row = h(
    "div.state",
    h("code.dim", `${id} `),
    h("b", name ?? (depth ? `${impasse} impasse` : "top state")),
    operator != null && [h("span.dim", " → "), h("span.selected", operator)],
  );
  row.style.marginLeft = `${Math.min(depth, 8) * 14}px`;
  return row;
}

function rivals({ operators, winner, impasse }) {
  const names = new Map(operators.map(({ id, name }) => [id, name ?? id]));
  const ordered = operators.toSorted((a, b) => (b.id === winner) - (a.id === winner));
  return [
    STUCK.includes(impasse) && h("p.refused", `A ${impasse} impasse: the preferences do not leave one operator.`),
    ordered.slice(0, MOST_OPERATORS).map((operator) => operatorCard(operator, operator.id === winner, names)),
    ordered.length > MOST_OPERATORS && note(`And ${ordered.length - MOST_OPERATORS} more.`),
    !ordered.length && note("No operator is proposed."),
  ];
}

function operatorCard({ id, name, preferences }, chosen, names) {
  const barred = preferences.some(({ mark }) => mark === "-" || mark === "~");
  const lines = new Map();
  for (const { mark, referent, rule } of preferences.toSorted(
    (a, b) => Object.keys(MARKS).indexOf(a.mark) - Object.keys(MARKS).indexOf(b.mark),
  )) {
    const words = referent === null ? MARKS[mark] : `${mark} ${names.get(referent) ?? referent}`;
    if (words !== "indifferent")
      lines.set(`${words} ${rule}`, h("div.preference", h("span.mark", words), ruleLink(rule)));
  }
  return h(
    "div.card",
    { class: chosen ? "chosen" : "" },
    h(
      "div.row",
      h("b", name ?? id),
      h("code.dim", id),
      h(
        "span.chip",
        { class: chosen ? "selected" : barred ? "refused" : "" },
        chosen ? "selected" : barred ? "rejected" : "rival",
      ),
    ),
    [...lines.values()].slice(0, 3),
  );
}

function commandCard({ name, parameters, status, reason, parameter, tick, operator, rules }) {
  const { parameters: known, reasons } = ui.game;
  const given = parameters.filter(([key]) => !Object.hasOwn(known, name) || known[name].includes(key));
  const cause =
    reason && `${reason}${parameter ? ` ^${parameter}` : ""}. ${Object.hasOwn(reasons, reason) ? reasons[reason] : ""}`;
  return h(
    "div.card",
    h("div.row", h("b", name), h("span.chip", { class: status }, status)),
    h("code", given.map(([key, value]) => `^${key}\u00a0${value}`).join(" ")),
    cause && h("p", { class: status }, cause),
    h("p.note", "On ", tickLink(tick), (rules.length > 0 || operator) && [" by ", ruleLink(rules[0]) || operator]),
  );
}
