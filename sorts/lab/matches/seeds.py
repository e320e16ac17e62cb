"""Seeds as users give them."""

import re
from collections.abc import Iterable
from itertools import chain, groupby, islice
from numbers import Integral

from sorts.errors import UsageError

MAX_SEEDS = 100_000

Seeds = str | Iterable[int]


def read_seeds(seeds: Seeds) -> list[int]:
    """From numbers, or text such as `1-20` or `3,7,10-12`. A repeat adds no evidence, so it is dropped."""
    given = chain.from_iterable(map(_span, seeds.split(","))) if isinstance(seeds, str) else seeds
    numbers = list(islice(given, MAX_SEEDS + 1)) if isinstance(given, Iterable) else []
    if len(numbers) > MAX_SEEDS:
        raise UsageError(f"That is more seeds than the limit of {MAX_SEEDS}.")
    if not numbers or not all(isinstance(seed, Integral) and seed >= 0 for seed in numbers):
        raise UsageError("seeds must be one or more whole numbers from 0 up, such as range(20) or '1-20'.")
    return list(dict.fromkeys(map(int, numbers)))


def _span(text: str) -> range:
    ends = re.fullmatch(r"\s*(\d{1,18})\s*(?:(?:-|\N{EN DASH}|\.\.)\s*(\d{1,18})\s*)?", text)
    if ends is None:
        raise UsageError(
            f"Give seeds as FIRST-LAST, such as 1-20, or as a list, such as 3,7,9, not {text!r}."
        )
    first, last = int(ends[1]), int(ends[2] or ends[1])
    if last < first:
        raise UsageError(f"The seeds {text.strip()} run backwards. Give them as FIRST-LAST: {last}-{first}.")
    return range(first, last + 1)


def seeds_text(seeds: Iterable[int]) -> str:
    """The shortest way to give them."""
    runs = groupby(enumerate(sorted(set(seeds))), lambda pair: pair[1] - pair[0])
    spans = ([seed for _, seed in run] for _, run in runs)
    return ",".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)
