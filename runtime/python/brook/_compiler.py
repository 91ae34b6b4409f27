"""Runs brcc as a child process, and keeps what it makes in the runtime's cache."""

from __future__ import annotations

import hashlib
import marshal
import os
import re
import sys
import time
import warnings

from . import _brook

PACKAGE = os.path.dirname(__file__)
BRCC = os.path.join(PACKAGE, "bin", "brcc")

# The hash of each file that a source includes, by its path.
Includes = dict[str, bytes]


class CompileError(_brook.Error):
    """brcc's messages, each with its line and a caret. The attributes are the first error's."""

    __module__ = "brook"

    def __init__(self, messages: str) -> None:
        super().__init__(messages)
        place = re.search(r"^(.*):(\d+):(\d+): (?:fatal )?error: ", messages, re.M)
        self.file: str | None = place[1] if place else None
        self.line: int | None = int(place[2]) if place else None
        self.column: int | None = int(place[3]) if place else None

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of our own frames."""
        return [f"CompileError: {self}"]


class CompileWarning(UserWarning):
    """brcc's warnings, which a module from the cache repeats."""

    __module__ = "brook"


def _hash_of(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return hashlib.sha256(file.read()).digest()
    except OSError:
        return b""


def _are_unchanged(includes: Includes) -> bool:
    return all(_hash_of(path) == known for path, known in includes.items())


def _included_by(rule: str) -> list[str]:
    """The makefile rule of `brcc -MD` ends with an empty rule for each."""

    def unescape(found: re.Match[str]) -> str:
        slashes, blank, other = found.groups()
        return slashes[: len(slashes) // 2] + blank if blank else other or "$"

    lines = rule.replace("\\\n", "").split("\n")[1:-1]
    escapes = r"(\\+)([ \t])|\\([#:])|\$\$"
    return [re.sub(escapes, unescape, line[:-1]) for line in lines]


def _warn(messages: str) -> None:
    level = 1
    while sys._getframe(level - 1).f_code.co_filename.startswith(PACKAGE + os.sep):
        level += 1
    warnings.warn(messages, CompileWarning, stacklevel=level)


class Source:
    """A file at `path`. If that is not absolute, it is only a name for the text."""

    def __init__(self, path: str, text: bytes, options: list[str]) -> None:
        self.path = path
        self.text = text
        self.options = options
        self.includes: Includes = {}

    def module(self) -> bytes:
        key = self._key()
        found = _brook.find_in_cache(key)
        if found:
            self.includes, messages, data = marshal.loads(found)
        if not found or not _are_unchanged(self.includes):
            start = time.time_ns()
            messages, data, paths = self._run("--module", "-MD")
            self.includes = {path: _hash_of(path) for path in paths}
            # A file that was saved meanwhile may not be the one that brcc read.
            if self._is_unchanged() and not any(
                start <= os.stat(path).st_mtime_ns <= time.time_ns() for path in paths
            ):
                entry = marshal.dumps((self.includes, messages, data))
                _brook.store_in_cache(key, entry)
        if messages:
            _warn(messages)
        return bytes(data)

    def generics(self) -> bytes:
        """What `brcc --emit=generics` prints."""
        return self._derived("--emit=generics")

    def instance(self, name: str) -> bytes:
        """A module that has that instance of a generic kernel."""
        return self._derived("--module", "--instance=" + name)

    def _derived(self, *mode: str) -> bytes:
        key = self._key(mode, self.includes)
        data = _brook.find_in_cache(key)
        if data is None:
            if not self._is_unchanged():
                raise _brook.Error(
                    f"{self.path} or a file that it includes has changed; load it again"
                )
            messages, data, _ = self._run(*mode)
            if self._is_unchanged():
                _brook.store_in_cache(key, data)
            if messages and "--module" in mode:
                _warn(messages)
        return data

    def _is_unchanged(self) -> bool:
        own = {self.path: hashlib.sha256(self.text).digest()}
        return _are_unchanged(self.includes | (own if os.path.isabs(self.path) else {}))

    def _key(self, *more: object) -> bytes:
        brcc = os.stat(BRCC)
        facts = (
            _brook.version,
            brcc.st_size,
            brcc.st_mtime_ns,
            self.path,
            self.options,
        )
        return f"Python {facts!a} {more!a}\n".encode() + self.text

    def _run(self, *mode: str) -> tuple[str, bytes, list[str]]:
        """Gives brcc's warnings, its output, and with -MD the included files."""
        # They would add a third to the time of `import brook`.
        import pathlib
        import subprocess
        import tempfile

        with tempfile.TemporaryDirectory(prefix="brook-") as name:
            folder = pathlib.Path(name)
            if not os.path.isabs(self.path):
                (folder / self.path).write_bytes(self.text)
            done = subprocess.run(
                [BRCC, *mode, *self.options, "-o", "output", self.path],
                cwd=folder,
                # brcc cannot remove its own files if Ctrl-C makes Python kill it.
                env=os.environ | {"TMPDIR": name},
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
            messages = done.stderr.decode(errors="replace").rstrip()
            if done.returncode < 0:
                raise _brook.Error(
                    f"brcc ended on signal {-done.returncode}\n{messages}"
                )
            if done.returncode > 0:
                raise CompileError(messages)
            rule = (folder / "output.d").read_bytes() if "-MD" in mode else b""
            paths = _included_by(os.fsdecode(rule))
            return messages, (folder / "output").read_bytes(), paths
