"""Running what was built, and its peers."""

import functools
import os
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1]
BUILT = SOURCES.parent / "build/release/bench"
PREFIX = BUILT.parent / "prefix"
SOFTDPA = PREFIX / "bin/softdpa"
PATIENCE = 120  # Seconds.

Word = str | Path | int | float
Command = Sequence[Word]


class Failure(Exception):
    pass


@functools.cache
def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="bench")


def scratch(name: str) -> Path:
    """A path that is removed at exit."""
    return Path(scratch_folder().name) / name


def start(command: Command) -> "subprocess.Popen[str]":
    environment = {**os.environ, "SOFTDPA_HOME": str(scratch("card"))}
    try:
        return subprocess.Popen(
            [str(word) for word in command], env=environment, text=True,
            cwd=scratch("."), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE)
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}") from error


def finish(process: "subprocess.Popen[str]", patience: float = PATIENCE) -> str:
    """Returns its output. It must succeed."""
    try:
        out, err = process.communicate(timeout=patience)
    except subprocess.TimeoutExpired:
        process.kill()
        out, err = "", f"it took over {patience} s"
    if process.wait() != 0:
        assert isinstance(process.args, list)
        raise Failure(f"{shlex.join(process.args)} failed: {(err or out).strip()[-1000:]}")
    return out


def output_of(*command: Word) -> str:
    return finish(start(command))


def readings_of(*command: Word) -> dict[str, float]:
    """From the lines of its output that are a name and a number."""
    lines = re.findall(r"^(\S+) +([0-9][0-9.e+-]*)$", output_of(*command), re.MULTILINE)
    return {name: float(value) for name, value in lines}


def seconds_of(*command: Word) -> float:
    began = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - began


def show(*command: str | Path) -> None:
    """For a program that prints its own table."""
    print(finish(start(command), 30 * PATIENCE), end="", flush=True)


def is_listening(port: int) -> bool:
    tables = "".join(path.read_text() for path in Path("/proc/net").glob("tcp*"))
    return re.search(f":{port:04X} 0*:0000 0A", tables) is not None


def pair(port: int, server: Command, client: Command) -> str:
    """Starts the client once the server listens, and returns the client's output."""
    serving = start(server)
    try:
        while serving.poll() is None and not is_listening(port):
            time.sleep(0.005)
        out = finish(start(client) if serving.poll() is None else serving)
        finish(serving)
        return out
    finally:
        serving.kill()
        serving.wait()
