// The Rules and Why tabs.

function showRules() {
  const { rules } = ui.game.header;
  const { fired, firings } = ui.frame.mind;
  const matching = new Set([...firings.values()].map((firing) => firing.rule));
  const wanted = $("filter").value.toLowerCase();
  const shown = [...rules.keys()].filter((number) => rules[number].name.toLowerCase().includes(wanted));
  const row = (number) =>
    h(
      "div.row",
      ruleLink(number),
      fired.has(number) ? h("span.chip.selected", "fired") : matching.has(number) && h("span.chip.holds", "matches"),
    );
  const files = [...Map.groupBy(shown.slice(0, MOST_LINES), (number) => rules[number].file)];
  fill(
    $("rule-list"),
    files.map(([file, numbers]) => [h("div.heading", file), numbers.map(row)]),
    !shown.length && note(rules.length ? "No rule has that in its name." : "This player has no Soar rules."),
  );
}

const inquiry = { asked: null, busy: false, answer: null };

function showWhy() {
  const rule = ui.game.header.rules[ui.rule];
  if (!rule)
    return fill($("why"), h("section", note("Click any rule's name to see why it did or did not act on this tick.")));
  const question = { rule: rule.name, tick: ui.frame.tick };
  const key = JSON.stringify([ui.game.run, question]);
  if (!EXPORTED && !inquiry.busy && inquiry.asked !== key) {
    Object.assign(inquiry, { asked: key, busy: true });
    ask("why", question)
      .catch((error) => ({ ...question, error: error.message }))
      .then((answer) => {
        setTimeout(() => Object.assign(inquiry, { busy: false }) && changed(), ui.playing ? 500 : 0);
        inquiry.answer = answer;
        changed();
      });
  }
  const answer = inquiry.answer?.rule === rule.name ? inquiry.answer : null;
  fill(
    $("why"),
    h(
      "section",
      h("h3", rule.name),
      note(`${rule.file}:${rule.line}`),
      EXPORTED ? recorded(question) : verdict(answer),
    ),
    answer?.conditions && explanation(answer),
    section("Source", h("pre", rule.text)),
  );
}

function verdict(answer) {
  if (!answer || answer.error) return note(answer?.error ?? "Asking…");
  const near = [
    ["Last", answer.previous],
    ["Next", answer.next],
  ].filter(([, tick]) => tick !== null);
  return [
    h("p.verdict", { class: answer.verdict }, `On tick ${answer.tick} it ${answer.headline}.`),
    h(
      "p.note",
      near.map(([word, tick]) => [`${word} fired on `, tickLink(tick), ". "]),
      !near.length && "It fired on no other tick.",
    ),
  ];
}

/** What an exported page can say by itself. */
function recorded({ rule, tick }) {
  const { fired, firings } = ui.frame.mind;
  const holds = [...firings.values()].some((firing) => firing.rule === ui.rule);
  const [kind, words] = fired.has(ui.rule)
    ? ["fired", "fired"]
    : holds
      ? ["holds", "still matches"]
      : ["no-match", "did not fire"];
  return [
    h("p.verdict", { class: kind }, `On tick ${tick} it ${words}.`),
    h(
      "p.note",
      "For the reasons, ask the replay ",
      h("code", ui.game.file),
      " with ",
      h("code", "sorts why"),
      ` about ${rule}.`,
    ),
  ];
}

function explanation({ conditions, sections }) {
  const condition = ({ text, count, line }) =>
    h(
      "div.condition",
      { class: count === 0 ? "first" : count === null ? "unreached" : "", title: `Line ${line}` },
      h("code", count),
      h("code", text),
    );
  const sentence = (line) => {
    const [, fact, rest] = /^\s*(\(.*?\))(?:\s\s(.*))?$/.exec(line) ?? [];
    return fact ? h("p", h("code", fact), rest && h("span.note", " ", linked(rest))) : h("p", linked(line));
  };
  return [
    section("Conditions, and the matches that survive each", conditions.map(condition)),
    Object.entries(sections).map(([title, lines]) => section(title, lines.map(sentence))),
  ];
}

/** A sentence in which the names of rules can be clicked. */
function linked(sentence) {
  const { rules } = ui.game.header;
  return sentence
    .split(/(?<=(?:made by|from) )([^\s;]*[^\s;.])/)
    .map((part, n) => (n % 2 && ruleLink(rules.findIndex((rule) => rule.name === part))) || part.replaceAll("`", ""));
}
