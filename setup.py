"""What setup.cfg cannot say: the packages that live outside `sorts/`, and the rule engine's compiled build."""

import sys
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

# The modules that run in every decision. The others run once, while an agent loads.
COMPILED = [
    f"sorts/engine/{name}.py"
    for name in (
        *("symbols", "records", "network", "matcher", "links", "dependency", "memory", "stack", "selection"),
        *("exploration", "results", "functions", "firing", "cycle", "inspection", "reporter", "native"),
    )
]
IMPORTED = [f"sorts/engine/{name}.py" for name in ("interface", "syntax", "ordering", "planning", "program")]


class CompileIfPossible(build_ext):
    """Compiles with mypyc. Where there is no C compiler, the same source is installed to be interpreted."""

    def finalize_options(self) -> None:
        from mypyc.build import mypycify

        flags = ["--config-file=", "--follow-imports=skip", "--cache-dir=build/mypy"]
        self.distribution.ext_modules = mypycify(
            [*flags, *COMPILED, *IMPORTED], only_compile_paths=COMPILED, group_name="sorts.engine.compiled"
        )
        super().finalize_options()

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
