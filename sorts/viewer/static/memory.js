// The Memory tab: working memory as a tree.

const MOST_LINES = 1500;
const SUMMARY = ["id", "index", "name", "side", "type", "status"];
const opened = new Set(["/S1", "/S1/io", "/S1/io/input-link", "/S1/io/output-link"]);

function showMemory() {
  const { mind, tick } = ui.frame;
  const byId = Map.groupBy(mind.facts.values(), (fact) => fact.id);
  let budget = MOST_LINES;

  function branch(id, path, label, extra) {
    const open = opened.has(path);
    const facts = byId.get(id) ?? [];
    const summary = SUMMARY.flatMap((name) => facts.filter((fact) => fact.attribute === name && !fact.link));
    const toggle = h("button.link", { "data-path": path, "aria-expanded": open }, label);
    return [
      h(
        "div",
        toggle,
        !open &&
          h(
            "span.dim",
            ` ${summary.map((fact) => (fact.attribute === "id" ? `#${fact.value}` : fact.value)).join(" ")}`,
          ),
        extra,
      ),
      open && h("div.branch", children(facts, path)),
    ];
  }

  function children(facts, path) {
    const order = (a, b) =>
      a.link - b.link ||
      String(a.attribute).localeCompare(b.attribute) ||
      String(a.value).localeCompare(b.value, "en", { numeric: true });
    return facts.toSorted(order).map((fact) => {
      if (--budget < 0) return budget === -1 && note("Close a branch to see more.");
      const { attribute, value, acceptable, support, rule, since } = fact;
      const title = `${{ i: "Lasts while its rule matches", o: "Persists until a rule removes it", input: "Written by the middleware" }[support] ?? "Made by the architecture"}. Since tick ${since}.`;
      const label = [
        h("span.attribute", `^${attribute} `),
        h("span", { class: since === tick ? "fresh" : "", title }, `${value}${acceptable ? " +" : ""}`),
      ];
      if (!fact.link) return h("div.leaf", label, ruleLink(rule));
      // The links of the architecture keep their place in the tree from game to game.
      const step = support === "architecture" ? attribute : `${attribute} ${value}${acceptable ? "+" : ""}`;
      return branch(value, `${path}/${step}`, label, ruleLink(rule));
    });
  }

  const states = byId.size ? goalStack(mind) : [];
  fill(
    $("tree"),
    states.map(({ id, name }) => branch(id, `/${id}`, h("b", name ? `${id} ${name}` : id))),
    !states.length && note("Only the native engine records working memory."),
  );
}
