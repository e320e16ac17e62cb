"""Compiled kernels are kept on disk, and are never used once anything that went into them has changed."""

import importlib
import os
import subprocess
import sys
from collections import namedtuple

import pytest

from sorts.model.kernel import announcing

INNER = """
import numpy as np
from sorts.model.kernel import kernel

STEP = 1
WEIGHTS = np.arange(2000)

@kernel
def inner(x):
    return x + STEP + WEIGHTS[1500]
"""
OUTER = """
import kernel_inner
from kernel_inner import inner
from sorts.model.kernel import kernel

@kernel
def outer(x):
    return 2 * inner(x)

@kernel
def by_module(x):
    return x + kernel_inner.STEP

@kernel
def first(pair):
    return pair.a
"""


@pytest.fixture
def call(tmp_path, monkeypatch):
    """Import two files afresh, as a new process would. Returns a kernel's result, and whether it was compiled."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "kept"))
    (tmp_path / "kernel_outer.py").write_text(OUTER)

    def call(inner=INNER, name="outer", argument=1):
        (tmp_path / "kernel_inner.py").write_text(inner)
        importlib.invalidate_caches()
        compiled = []
        with announcing(lambda: compiled.append(True)):
            result = getattr(importlib.import_module("kernel_outer"), name)(argument)
        del sys.modules["kernel_outer"], sys.modules["kernel_inner"]
        return result, bool(compiled)

    return call


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("x + STEP", "x - STEP", 3000),
        ("STEP = 1", "STEP = 2", 3006),
        ("(2000)", "(2000)\nWEIGHTS[1500] = 0", 4),
    ],
)
def test_a_change_in_another_file_is_seen(call, tmp_path, old, new, result):
    assert call() == (3004, True)
    assert call(INNER.replace(old, new)) == (result, True)
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


def test_a_change_that_leaves_the_code_alone_compiles_nothing(call):
    call()
    assert call("# moved down a line" + INNER + "UNUSED = 3\n") == (3004, False)


def test_a_constant_that_is_named_through_its_module_is_seen(call):
    assert call(name="by_module") == (2, True)
    assert call(INNER.replace("STEP = 1", "STEP = 5"), "by_module") == (6, True)


def test_the_order_of_a_named_tuples_fields_is_seen(call, monkeypatch):
    for fields, result in (("a b", 1), ("b a", 2)):
        pair = namedtuple("Pair", fields, module="sorts")
        monkeypatch.setattr("sorts.Pair", pair, raising=False)
        assert call(name="first", argument=pair(1, 2)) == (result, True)


def test_a_damaged_file_is_replaced(call, tmp_path):
    call()
    (kept,) = tmp_path.rglob("*.nbc")
    kept.write_bytes(kept.read_bytes()[:100])
    assert call() == (3004, True)
    assert call() == (3004, False)


def run_beside_an_unwritable_cache(tmp_path, home):
    (tmp_path / "kernel_inner.py").write_text(INNER)
    (tmp_path / "__pycache__").touch()  # a file in the folder's place stops root too
    script = (
        "from sorts.model.kernel import announcing; from kernel_inner import inner\n"
        "with announcing(lambda: print('compiling')): print(inner(1))"
    )
    variables = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    variables |= {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    line = [sys.executable, "-c", f"import sys; sys.path.append({str(tmp_path)!r})\n{script}"]
    return subprocess.run(line, env=variables, capture_output=True, text=True, check=True).stdout.split()


def test_a_read_only_install_keeps_its_kernels_in_the_users_cache(tmp_path):
    assert run_beside_an_unwritable_cache(tmp_path, tmp_path / "home") == ["compiling", "1502"]
    assert run_beside_an_unwritable_cache(tmp_path, tmp_path / "home") == ["1502"]


def test_it_runs_with_nowhere_to_write(tmp_path):
    assert run_beside_an_unwritable_cache(tmp_path, tmp_path / "__pycache__" / "home") == [
        "compiling",
        "1502",
    ]
