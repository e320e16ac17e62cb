"""Path queries on Moving AI maps, beside pyastar2d.

python -m benchmarks.paths [FOLDER]     a folder of .map and .map.scen files; else $SORTS_MOVINGAI
"""

import os
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pyastar2d

from sorts.navigation import Pathfinder

QUERIES = 100


def read_map(path):
    """The passable grid, and (start, goal, optimal length) for each published query."""
    rows = path.read_text().splitlines()[4:]
    lines = [line.split("\t") for line in Path(f"{path}.scen").read_text().splitlines()[1:] if line]
    queries = [((int(f[4]), int(f[5])), (int(f[6]), int(f[7])), float(f[8])) for f in lines]
    return np.isin([list(row) for row in rows], list(".GS")), queries


def timed(function, *arguments):
    began = time.process_time()
    result = function(*arguments)
    return result, time.process_time() - began


def total_length(paths):
    return sum(np.hypot(*np.diff(path, axis=0).T).sum() for path in paths)


def measure(path):
    passable, queries = read_map(path)
    queries = [queries[n] for n in np.random.default_rng(0).permutation(len(queries))[:QUERIES]]
    optimal = sum(length for _, _, length in queries)
    Pathfinder(passable).path(*queries[0][:2])  # load the kernels
    finder, preparing = timed(Pathfinder, passable)
    ours, our_time = timed(lambda: [finder.path(start, goal) for start, goal, _ in queries])
    weights = np.where(passable, 1, np.inf).astype(np.float32)
    theirs, their_time = timed(
        lambda: [pyastar2d.astar_path(weights, a[::-1], b[::-1], allow_diagonal=True) for a, b, _ in queries]
    )
    built = passable.copy()
    x, y = queries[0][0]
    built[y : y + 16, x : x + 16] = False
    _, updating = timed(finder.update, built)
    tracemalloc.start()
    Pathfinder(passable)
    memory = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"{path.stem}: {our_time / len(queries) * 1e6:.0f} us a query, pyastar2d "
        f"{their_time / len(queries) * 1e6:.0f} us ({their_time / our_time:.0f} times as long); "
        f"length over optimal {total_length(ours) / optimal:.3f}, pyastar2d {total_length(theirs) / optimal:.3f}; "
        f"preparation {preparing * 1e3:.1f} ms, update {updating * 1e3:.1f} ms, {memory / 1e6:.0f} MB at most"
    )


def main(folder=None):
    folder = folder or os.environ.get("SORTS_MOVINGAI")
    maps = sorted(Path(folder).glob("*.map")) if folder else []
    if not maps:
        print("No maps. Give a folder of .map and .map.scen files from https://movingai.com/benchmarks/")
    for path in maps:
        measure(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
