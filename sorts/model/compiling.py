"""How numba is made to compile each kernel once, and to keep it on disk under a name that cannot go stale."""

import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from types import CodeType, ModuleType, NoneType, SimpleNamespace
from typing import Any, Final
from uuid import uuid4

import numba
import numpy as np
from llvmlite.binding import parse_assembly
from numba.core import types
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.serialize import dumps

_OPTIONS: Final = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_ARRAY_TYPES: Final[dict[object, Any]] = {}  # numba would read a table's fields again for each kernel


class Kernel(CPUDispatcher):
    """Called from Python, it is machine code that is kept on disk. Called from a kernel, it is part of that one."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, targetoptions=_OPTIONS)
        self._cache = _Shelf(self)

    @cached_property
    def _numba_type_(self) -> Any:
        options = _OPTIONS | {"no_cpython_wrapper": True}
        self._part = CPUDispatcher(self.py_func, targetoptions=options, pipeline_class=_PartCompiler)
        return types.Dispatcher(self._part)

    def _compilation_chain_init_hook(self) -> None:
        """numba would search every installed package for its plug-ins, even to load a kernel."""

    def typeof_pyval(self, value: object) -> Any:
        if type(value) is not np.ndarray:
            return super().typeof_pyval(value)
        key = value.dtype, value.dtype.isalignedstruct, value.ndim, value.flags.num
        if key not in _ARRAY_TYPES:
            _ARRAY_TYPES[key] = super().typeof_pyval(value)
        return _ARRAY_TYPES[key]

    @cached_property
    def _recipe(self) -> tuple[str, list["Kernel"]]:
        """A digest of its code and of the constants that it names, and the kernels that it names."""
        function = self.py_func
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        parts = [function.__defaults__, *closure, *_named(function.__code__, function.__globals__)]
        return _digest(*parts), [part for part in parts if isinstance(part, Kernel)]

    @cached_property
    def fingerprint(self) -> str:
        """Of all that numba builds into it, from whatever file."""
        kernels = [self]
        for kernel in kernels:
            kernels += dict.fromkeys(callee for callee in kernel._recipe[1] if callee not in kernels)
        return _digest(_OPTIONS, [kernel._recipe[0] for kernel in kernels])


def _named(code: CodeType, namespace: dict[str, Any]) -> Iterator[object]:
    yield code.co_code, code.co_names, code.co_argcount
    for constant in code.co_consts:
        yield from _named(constant, namespace) if isinstance(constant, CodeType) else [constant]
    for value in (namespace[name] for name in code.co_names if name in namespace):
        yield value
        if isinstance(value, ModuleType):
            yield from (vars(value)[name] for name in code.co_names if name in vars(value))


def _describe(value: object) -> object:
    """Something whose `repr` is the same in every process, and leaves nothing out."""
    if isinstance(value, (int, float, str, bytes, NoneType)):
        return value
    if isinstance(value, np.ndarray):
        return value.dtype.descr, value.shape, value.tobytes()
    if isinstance(value, types.NamedTuple | types.NamedUniTuple):
        return _describe((value.instance_class, *value.types))
    if isinstance(value, tuple):
        return getattr(value, "_fields", None), [*map(_describe, value)]
    if hasattr(value, "__name__"):
        return getattr(value, "__module__", None), value.__name__, getattr(value, "_fields", None)
    return value


def _digest(*parts: object) -> str:
    return blake2b(repr(_describe(parts)).encode(), digest_size=8).hexdigest()


class _Shelf(NullCache):
    """One file for each signature, in the folder that numba picks.

    numba's own cache misses a change in any file but the kernel's, and loads the whole compiler before it reads.
    """

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._stem = f"{kernel.py_func.__name__}.{_digest(kernel.__module__, sys.implementation.cache_tag)}"

    @cached_property
    def _store(self) -> Any:
        return CompileResultCacheImpl(self._kernel.py_func)  # a RuntimeError if no folder can be written

    def _path(self, signature: Any) -> Path:
        context: Any = self._kernel.targetctx
        machine = context.codegen().magic_tuple()
        variant = _digest(numba.__version__, np.__version__, machine, signature)
        name = f"{self._stem}.{self._kernel.fingerprint}.{variant}.nbc"
        return Path(self._store.locator.get_cache_path(), name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            saved = pickle.loads(self._path(signature).read_bytes())
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
            return None
        return self._store.rebuild(context, saved)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, RuntimeError):  # with nowhere to write, each run compiles
            path = self._path(signature)
            for other in path.parent.glob(f"{self._stem}.*.nbc"):
                if self._kernel.fingerprint not in other.name:
                    other.unlink(missing_ok=True)
            if self._store.check_cachable(compiled):
                draft = path.with_suffix(f".{uuid4().hex[:8]}")
                draft.write_bytes(dumps(_for_calling(*self._store.reduce(compiled))))
                draft.replace(path)


def _for_calling(library: Any, description: Any, *rest: Any) -> tuple[Any, ...]:
    """A saved kernel without what only a compiled caller would need, which is most of the time to load it."""
    name, kind, (machine_code, _) = library
    exports = parse_assembly(f'define void @"{description.llvm_cpython_wrapper_name}"() {{ ret void }}')
    *middle, _callees_environments = rest
    return (name, kind, (machine_code, exports.as_bitcode())), description, *middle, ()


class _PartLibrary(JITCodeLibrary):
    """Code that is only ever linked into a caller, which optimizes and assembles the whole."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda name, environment: None)  # there is no machine code to hold one


class _PartCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _: None, *rest: Any) -> None:
        super().__init__(typing, target, _PartLibrary(target.codegen(), "part"), *rest)  # type: ignore[no-untyped-call]
