"""Chromium, and the `sorts` command in a process of its own."""

import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# Chromium is to reach nothing but the viewer.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield browser
        browser.close()


@contextmanager
def serving(*arguments):
    """The process, with the address that it printed as `url`. It ends as at Ctrl-C."""
    command = [sys.executable, "-m", "sorts", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (found := re.search(r"http://\S+", said)):
                line = process.stderr.readline()
                assert line, said
                said += line
            process.url = found[0]
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.printed, process.complaints = process.communicate(timeout=30)
            finally:
                process.kill()
