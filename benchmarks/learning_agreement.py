"""Generated agents that learn, on the native engine and on the real kernel: are the learned values the same?

python -m benchmarks.learning_agreement [AGENTS] [FIRST_SEED]
"""

import sys
import tempfile
from pathlib import Path

from tests.engine.learners import compare, generate
from tests.engine.oracle import isolated

DECISIONS = 60


def main(agents=600, first=1000):
    updates = different = crashed = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "learner.soar")
        for seed in range(first, first + agents):
            path.write_text(generate(seed))
            outcome = isolated(compare, path, DECISIONS, seed)
            difference, count = outcome or ("no answer", 0)
            updates += count
            crashed += outcome is None
            different += bool(outcome and difference)
            if difference:
                print(f"seed {seed}: {difference[:300]}", flush=True)
    print(f"{agents:,} agents, {updates:,} updates: {different} differ (target 0), {crashed} gave no answer")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
