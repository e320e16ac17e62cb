"""Generated agents on the native engine and on the real kernel, compared after every decision.

python -m benchmarks.engine_agreement [AGENTS] [FIRST_SEED]

Nine in ten are random, and the tenth is a classic task with slips in it.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.engine.generator import generate
from tests.engine.mutants import mutant
from tests.engine.oracle import compare, isolated

DECISIONS = 25
BATCH = 10


def batch(folder, seeds):
    results = []
    for seed in seeds:
        path = Path(folder, f"{seed}.soar")
        is_mutant = seed % 10 == 0
        path.write_text(mutant(seed) if is_mutant else generate(seed))
        results.append(compare(path, DECISIONS * (1 + is_mutant), seed, with_input=seed % 2 == 1))
    return results


def outcomes(seeds):
    """Each seed's comparison, or None where the kernel crashed or hung."""
    with tempfile.TemporaryDirectory() as folder:
        for start in range(0, len(seeds), BATCH):
            some = seeds[start : start + BATCH]
            results = isolated(batch, folder, some, seconds=60)
            results = results or [(isolated(batch, folder, [seed], seconds=10) or [None])[0] for seed in some]
            yield from zip(some, results, strict=True)


def main(agents=2000, first=0):
    reached, decisions, different, crashed = Counter(), 0, 0, 0
    for seed, outcome in outcomes(range(first, first + agents)):
        if outcome is None:
            crashed += 1
            print(f"seed {seed}: no answer", flush=True)
            continue
        difference, count, kinds = outcome
        decisions += count
        reached.update(kinds)
        if difference:
            different += 1
            print(f"seed {seed}: {difference[:300]}", flush=True)
    print(
        f"{agents:,} agents, {decisions:,} decisions: {different} differ (target 0), {crashed} gave no answer"
    )
    print("Agents that reached:", ", ".join(f"{kind} {count:,}" for kind, count in reached.most_common()))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
