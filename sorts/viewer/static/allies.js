// The Allies panel: what the team has said so far, and a person's way of speaking.

const MOST_MESSAGES = 8;
const MARKED_TICKS = 80; // for which a message's place is ringed on the map
const GIFT = 100;

function allies() {
  const { teams, player } = ui.game.header;
  return teams.flatMap((team, other) => (team === teams[player] && other !== player ? [other] : []));
}

const messagesSoFar = () => ui.game.messages.filter(({ tick }) => tick <= ui.frame.tick).slice(-MOST_MESSAGES);

function showAllies() {
  const { players } = ui.game.header;
  $("allies").hidden = !allies().length;
  $("speak").hidden = !commanding();
  if ($("allies").hidden) return;
  const pressed = (type) => pointer.pending?.action === "say" && pointer.pending.type === type;
  const say = (type, label) => h("button", { "data-action": "say", "data-type": type, "aria-pressed": pressed(type) }, label);
  fill(
    $("calls"),
    say("attack", "Attack here"),
    say("help", "Defend here"),
    say("withdraw", "Withdraw"),
    say("need-minerals", "Ask for minerals"),
    allies().map((ally) =>
      h("button", { "data-action": "give", "data-type": ally }, `Give ${GIFT} to ${players[ally]} (${ally})`),
    ),
  );
  const lines = messagesSoFar().map(({ tick, sender, topic, place, text, amount }) =>
    h(
      "p",
      h("span.dim", `${clock(tick)} `),
      h("span.dot", { colour: ui.game.owners[sender] }),
      h("b", ` ${topic}`),
      place && ` at ${place.join(", ")}`,
      amount !== null && ` ${amount}`,
      text && `: ${text}`,
    ),
  );
  fill($("messages"), lines.length ? lines.reverse() : note("Nothing has been said."));
}

function drawCalls(pen, pixel) {
  pen.lineWidth = 2 * pixel;
  for (const { tick, sender, place } of messagesSoFar()) {
    if (!place || ui.frame.tick - tick > MARKED_TICKS) continue;
    pen.strokeStyle = ui.game.owners[sender];
    pen.beginPath();
    pen.arc(...place, 18 * pixel, 0, 2 * Math.PI);
    pen.stroke();
  }
}

const speak = (parameters) => ask("command", { name: "say", parameters }).catch(complain);

/** A call to attack or defend waits for a click on the map. */
function tellAllies(action, type) {
  if (action === "give") ask("command", { name: "give", parameters: { to: Number(type), amount: GIFT } }).catch(complain);
  else if (type === "attack" || type === "help") pointer.pending = { action, type };
  else speak({ topic: type });
}

function startAllies() {
  $("chat").addEventListener("keydown", ({ key, target, isComposing }) => {
    if (key !== "Enter" || isComposing || !target.value.trim()) return;
    speak({ topic: "chat", text: target.value.trim() });
    target.value = "";
  });
}
