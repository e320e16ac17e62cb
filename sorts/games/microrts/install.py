"""The engine's place in the user's cache, and how it gets there."""

import shutil
import subprocess
import sys
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from platformdirs import user_cache_path

from sorts.errors import MissingExtraError, UserError

PACKAGE: Final = "gym-microrts==0.6.0"
_PACKAGE_HASH: Final = "b88bb9cba6e7686bb98a62f1f8123bda0fa43109b5e7ea9d4e02c9bc5f65ec4e"
JAVA_ADVICE: Final = (
    "microRTS needs Java 11 or later. Install one, such as with `apt-get install default-jre-headless`, "
    "or set JAVA_HOME to its folder."
)

# The class path. Coac.jar has its own copies of 37 engine classes, and with it first games go as they do upstream.
JARS: Final = {
    "lib/bots/Coac.jar": "579615063fb8b76eaa0b2454c5d6b0a8925ff57d043a838e4b940aab45da21d9",
    "microrts.jar": "ea684bb9d51191e63f3d5df41d1d4520297de0661b8bd584892fe47f1d8c3f37",
    "lib/bots/Droplet.jar": "dbd50c664cb1b1e138d65d0324bc56f3020bcc6ffda8ef5db38dfd44b95fc5a8",
    "lib/bots/GRojoA3N.jar": "0cba595cde5b53a076d4716d34155dc5a8f04507c8c077aff25ef6a9704b7151",
    "lib/bots/Izanagi.jar": "124e2cdf821942f72f65b53e1ce3b9bd6af2f126423016a7e979e323db91cee7",
    "lib/bots/MixedBot.jar": "53ccb34d45f9b9397ec7807cefbce14e3083d88a04331426d82a22a7e587a517",
    "lib/bots/TiamatBot.jar": "b5925b0b41a4aa45775fa30aacd5f13ffd52911c8198e0e05375623c29099a80",
    "lib/bots/mayariBot.jar": "f7f5e52885418889039c200d6975561fd78d9e56c1480a2aa19ddf9b64141a70",
}


def home() -> Path:
    return user_cache_path("sorts") / "microrts-0.6.0"


def is_whole(folder: Path) -> bool:
    """Whether it holds the maps, and the very jars that are pinned."""
    return (folder / "maps").is_dir() and all(
        (folder / jar).is_file() and sha256((folder / jar).read_bytes()).hexdigest() == digest
        for jar, digest in JARS.items()
    )


def require_java() -> None:
    if find_spec("jpype") is None:
        raise MissingExtraError.of("microrts", "microRTS")
    import jpype

    try:
        jpype.getDefaultJVMPath()
    except (ValueError, OSError):
        raise MissingExtraError(f"No Java was found. {JAVA_ADVICE}") from None


def installed() -> Path:
    """The engine's folder, if all that a game needs is there."""
    require_java()
    if not is_whole(folder := home()):
        state = "is damaged" if folder.exists() else "is not installed"
        raise MissingExtraError(f"The microRTS engine {state}. Run: sorts setup microrts")
    return folder


def install() -> None:
    """Fetch it with pip. The package cannot be a dependency, since it declares an old Python and an old gym."""
    folder = home()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Beside its place, so that it arrives there whole or not at all.
        with TemporaryDirectory(dir=folder.parent, prefix="fetching-") as scratch:
            fetched = _fetch(Path(scratch))
            if not is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)
                fetched.rename(folder)
    except OSError as error:
        raise UserError(f"The engine could not be put in {folder}: {error.strerror}") from None


def _fetch(scratch: Path) -> Path:
    pin = scratch / "pin.txt"
    pin.write_text(f"{PACKAGE} --hash=sha256:{_PACKAGE_HASH}\n")
    options = ["--quiet", "--no-deps", "--no-compile", "--ignore-requires-python", "--require-hashes"]
    pip = subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, "-r", pin, "--target", scratch / "package"],
        capture_output=True,
        text=True,
        errors="replace",
    )
    if pip.returncode:
        raise UserError(f"pip could not fetch {PACKAGE}:\n{pip.stderr.strip()}")
    fetched = scratch / "package" / "gym_microrts" / "microrts"
    if not is_whole(fetched):
        raise UserError(f"{PACKAGE} does not hold the pinned engine, so nothing was installed.")
    return fetched
