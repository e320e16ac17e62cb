"""Run every benchmark, or those that are named. All of them take some hours on two cores."""

import subprocess
import sys
from pathlib import Path

SCRIPTS = [path.stem for path in sorted(Path(__file__).parent.glob("*.py")) if "__main__" in path.read_text()]

failed = []
for name in sys.argv[1:] or [name for name in SCRIPTS if name != "__main__"]:
    print(f"\n== python -m benchmarks.{name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
        failed.append(name)
sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)
