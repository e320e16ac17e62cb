// Where ticks come from: the server, or the page itself if it was exported.

const EXPORTED = Boolean($("data-opening"));
const RUNS_KEPT = 12;

async function ask(name, question = null) {
  const response = await fetch(name, { method: "POST", body: JSON.stringify(question) }).catch(() => {
    throw new Error("The viewer's server has stopped.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function unpack(name) {
  const bytes = Uint8Array.from(atob($(`data-${name}`).textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

class Game {
  static async open() {
    return new Game(await (EXPORTED ? unpack("opening") : ask("opening")));
  }

  constructor({ progress, ...opening }) {
    Object.assign(this, opening);
    this.samples = [];
    this.messages = [];
    this.runs = new Map(); // by keyframe: the records that have arrived, and the request for more
    this.update(progress);
    const { teams, player } = this.header;
    const taken = { allies: 0, enemies: 0 };
    this.owners = teams.map((team, number) => {
      const side = team === teams[player] ? "allies" : "enemies";
      return number === player ? this.colours.own : this.colours[side][taken[side]++ % this.colours[side].length];
    });
  }

  update({ last, keyframes, samples, ending }) {
    Object.assign(this, { last, keyframes, ending });
    for (const [tick, scores, workers, army, task, fired, refused, said = []] of samples) {
      for (const [tick, sender, topic, place, text, amount] of said)
        this.messages.push({ tick, sender, topic, place, text, amount });
      this.samples.push({ tick, scores, workers, army, task, fired, refused });
    }
  }

  /** Whether more ticks can still come. */
  get growing() {
    return Boolean(this.live && !this.ending);
  }

  /** A person who plays is sent nothing that fog hides. */
  get secret() {
    return Boolean(this.human && this.header.fog && !this.ending);
  }

  colour(thing) {
    return this.header.types[thing.type]?.max_diggers
      ? this.colours.mineral
      : (this.owners[thing.owner] ?? this.colours.neutral);
  }

  /** The records from the keyframe before a tick, at least up to that tick. */
  async records(tick) {
    const first = this.keyframes.findLast((keyframe) => keyframe <= tick);
    const run = this.runs.get(first) ?? { first, records: [] };
    this.runs.delete(first);
    this.runs.set(first, run);
    if (this.runs.size > RUNS_KEPT) this.runs.delete(this.runs.keys().next().value);
    while (first + run.records.length <= tick) {
      const question = { start: first + run.records.length, fogged: this.secret };
      run.request ??= (EXPORTED ? unpack(`ticks-${first}`) : ask("ticks", question))
        .then((records) => run.records.push(...records))
        .finally(() => (run.request = null));
      await run.request;
    }
    return run;
  }

  /** The frame of a tick. It moves `frame` on if it can. */
  async reach(tick, frame) {
    const { first, records } = await this.records(tick);
    if (frame?.first !== first || frame.tick > tick) frame = new Frame(this.columns, first);
    while (frame.tick < tick) frame.apply(records[frame.tick + 1 - first]);
    const next = this.keyframes.find((keyframe) => keyframe > tick);
    // If this fails, so will the request that really needs it, and that one is reported.
    if (ui.playing && next && !this.runs.has(next)) this.records(next).catch(() => {});
    return frame;
  }
}
