// The Selection panel: a unit's state machine and the order behind it, and a person's commands.

const ACTIVITIES = ["idle", "moving", "digging", "away, building", "training", "under construction"];

const selectedThings = () => ui.things.filter((thing) => ui.selected.has(thing.id));
const isOwn = (thing) => thing.owner === ui.game.header.player;
const commanding = () => Boolean(ui.game.human && ui.game.growing);

function showSelection() {
  const things = selectedThings();
  const hint = commanding()
    ? "Click or drag to select your groups. Right-click to move, attack or mine."
    : "Click a unit to see its state and the order behind it. Scroll to zoom, and drag to pan.";
  fill(
    $("selection"),
    things.length ? [heading(things), commanding() && actions(things), details(things)] : note(hint),
  );
}

function heading(things) {
  const [first] = things;
  const name = things.every((thing) => thing.type === first.type) ? first.kind.name : "unit";
  return h(
    "div.row",
    h("span.dot", { colour: ui.game.colour(first) }),
    h("b", things.length > 1 ? plural(things.length, name) : name),
    h("span.dim", ui.game.header.players[first.owner] ?? "neutral"),
  );
}

function details(things) {
  const { frame } = ui;
  const [thing] = things;
  const sum = (figure) => things.reduce((total, one) => total + figure(one), 0);
  const group = ui.tables.groups.rows.find(({ id }) => id === thing.group);
  // A preview numbers its groups afresh, and orders go by the recorded numbers.
  const recorded = [...frame.tables.objects.rows, ...frame.tables.remembered.rows].find(({ id }) => id === thing.id);
  const [name, role, node] = frame.orders.get(recorded?.group) ?? [];
  const command = frame.mind.commands.get(node);
  const doing = frame.doing.get(thing.id);
  const rows = {
    Health: thing.kind.hp > 0 && `${sum((one) => one.hp)} of ${sum((one) => one.kind.hp)}`,
    Minerals: thing.minerals > 0 && sum((one) => one.minerals),
    At: `${Math.round(thing.x)}, ${Math.round(thing.y)}${thing.ghost && !isOwn(thing) ? ", when last seen" : ""}`,
    Activity: thing.shooting ? "firing" : ACTIVITIES[thing.activity],
    FSM: isOwn(thing) && ui.vision && (doing ? [doing[0], h("span.dim", " › "), h("b", doing[1])] : "none"),
    Group:
      group &&
      `${ui.previewed ? "" : `#${group.id} `}×${group.members}, ${group.attended ? "attended" : "unattended"}${group.held ? ", held" : ""}`,
    Role: role !== "none" && role,
    Order: isOwn(thing) && ui.vision && !command && (name ?? "none"),
  };
  return [
    h(
      "dl",
      Object.entries(rows).map(([title, value]) => value && [h("dt", title), h("dd", value)]),
    ),
    command && !commanding() && commandCard(command),
  ];
}

/** One member of each own group in the selection: commands go to whole groups, as an agent's do. */
const selectedGroups = () =>
  [...Map.groupBy(selectedThings().filter(isOwn), (thing) => thing.group).values()].map(([first]) => first);

function actions(things) {
  const own = things.filter(isOwn);
  const { types } = ui.game.header;
  const button = (action, label, type = "") =>
    h(
      "button",
      {
        "data-action": action,
        "data-type": type,
        "aria-pressed": pointer.pending?.action === action && pointer.pending.type === type,
      },
      label,
    );
  const products = [...new Set(own.flatMap((thing) => thing.kind.makes))].flatMap((name) =>
    types.filter((kind) => kind.name === name),
  );
  return (
    own.length > 0 &&
    h(
      "div.actions",
      own.some(({ kind }) => kind.speed && kind.max_damage) && button("attack-move", "Attack-move"),
      own.some(({ kind }) => kind.heal) && button("heal", "Heal"),
      button("stop", "Stop"),
      own.length > 1 && button("split", "Split"),
      own.some((thing) => thing.held) && button("release", "Release"),
      products.map((kind) =>
        button(
          kind.width ? "build" : "train",
          `${kind.width ? "Build" : "Train"} ${kind.name} (${kind.cost})`,
          kind.name,
        ),
      ),
    )
  );
}

function give(name, members, parameters = () => ({})) {
  for (const member of members)
    ask("command", { name, parameters: { group: member.group, ...parameters(member) } }).catch(complain);
}

const makersOf = (type) =>
  selectedGroups()
    .filter(({ kind }) => kind.makes.includes(type))
    .slice(0, 1);

/** A button was pressed. Those that need a place wait for a click on the map. */
function act(action, type) {
  const size = ({ group }) => ui.things.filter((thing) => thing.group === group).length;
  if (action === "say" || action === "give") tellAllies(action, type);
  else if (action === "train") give(action, makersOf(type), () => ({ type }));
  else if (action === "split") give(action, selectedGroups(), (member) => ({ count: Math.ceil(size(member) / 2) }));
  else if (["stop", "release", "heal"].includes(action)) give(action, selectedGroups());
  else pointer.pending = { action, type, kind: ui.game.header.types.find((kind) => kind.name === type) };
}

/** Send the selection to a place, or against what stands there. */
function direct([x, y], target) {
  const { width, height, teams, player } = ui.game.header;
  const place = { x: Math.round(clamp(x, 0, width)), y: Math.round(clamp(y, 0, height)) };
  const { action, type } = pointer.pending ?? {};
  pointer.pending = null;
  if (action === "say") return speak({ topic: type, ...place });
  if (action === "build") return give(action, makersOf(type), () => ({ type, ...place }));
  const hostile = target && target.owner < teams.length && teams[target.owner] !== teams[player];
  for (const member of selectedGroups().filter(({ kind }) => kind.speed)) {
    const aimed =
      hostile && member.kind.max_damage ? "attack" : target?.kind.max_diggers && member.kind.capacity && "mine";
    if (aimed && !action) give(aimed, [member], () => ({ target: target.group }));
    else give(action ?? "move", [member], () => place);
  }
}
