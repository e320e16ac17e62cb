"""What setup.cfg cannot say: the packages that live outside `sorts/`, and the rule engine's compiled build."""

import sys
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

# The modules that run in every decision, and those that run for every rule that is loaded.
COMPILED = [
    f"sorts/engine/{name}.py"
    for name in (
        *("symbols", "records", "network", "checks", "chains", "matcher", "links", "dependency"),
        *("preferences", "memory", "stack", "selection", "exploration", "results", "functions", "firing"),
        *("cycle", "inspection", "reporter", "teardown", "native", "estimates", "learning"),
        *("lexer", "parser", "grounding", "printer", "ordering", "templates"),
    )
]
IMPORTED = [f"sorts/engine/{name}.py" for name in ("interface", "syntax", "planning", "program")]


class CompileIfPossible(build_ext):
    """Compiles with mypyc. Where there is no C compiler, the same source is installed to be interpreted."""

    def finalize_options(self) -> None:
        from mypyc.build import mypycify

        flags = ["--config-file=", "--follow-imports=skip", "--cache-dir=build/mypy"]
        self.distribution.ext_modules = mypycify(
            [*flags, *COMPILED, *IMPORTED], only_compile_paths=COMPILED, group_name="sorts.engine.compiled"
        )
        for source in self.distribution.ext_modules[0].sources:
            # mypyc 2.5 defers the freeing of deeply nested objects in a field that its acyclic classes lack.
            lines = Path(source).read_bytes().splitlines(keepends=True)
            Path(source).write_bytes(b"".join(line for line in lines if b"CPy_TRASHCAN_" not in line))
        super().finalize_options()

    def build_extension(self, extension: Extension) -> None:
        if self.compiler.compiler_type == "unix":
            # Hidden functions can be inlined.
            extension.extra_compile_args += ["-O2", "-g0", "-fvisibility=hidden"]
        super().build_extension(extension)

    def run(self) -> None:
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError, OSError) as error:
            print(f"The rule engine was not compiled, and will run more slowly: {error}", file=sys.stderr)
            for output in self.get_outputs():
                Path(output).unlink(missing_ok=True)
            self.extensions = []


setup(
    packages=[*find_packages(include=["sorts", "sorts.*"]), "sorts.rules", "sorts.maps"],
    package_dir={"sorts": "sorts", "sorts.rules": "rules", "sorts.maps": "maps"},
    # A stand-in, so that mypyc runs only when something is built, not whenever metadata is read.
    ext_modules=[Extension("sorts.engine.compiled__mypyc", [])],
    cmdclass={"build_ext": CompileIfPossible},
)
