"""Running and timing the programs, and the report that ranks each figure against its target."""

from __future__ import annotations

import json
import os
import socket
import statistics
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Targets in milliseconds are for a machine that starts /bin/true in this time, and are scaled to the one at hand.
REFERENCE_TRUE = 0.55
NO_INPUT = Path(os.devnull)


@dataclass
class Daemon:
    socket: str
    pid: int

    def ask(self, event: Json) -> tuple[float, bytes]:
        """The milliseconds of one round trip, and the answer."""
        request = json.dumps({"hook_input": event}).encode()
        with socket.socket(socket.AF_UNIX) as client:
            start = time.perf_counter()
            client.connect(self.socket)
            client.sendall(request)
            client.shutdown(socket.SHUT_WR)
            reply = client.recv(1 << 16, socket.MSG_WAITALL)
            return (time.perf_counter() - start) * 1000, reply

    def times(self, events: Iterable[Json]) -> list[float]:
        return [self.ask(event)[0] for event in events]

    def median(self, event: Json, runs: int) -> float:
        return statistics.median(self.times([event] * (runs + 1))[1:])

    def memory(self) -> tuple[float, float]:
        """Resident megabytes: all, and those that are not pages of a file. Linux only."""
        lines = dict(line.split(":") for line in Path(f"/proc/{self.pid}/status").read_text().splitlines())
        return int(lines["VmRSS"].split()[0]) / 1024, int(lines["RssAnon"].split()[0]) / 1024


@dataclass
class Bench:
    programs: Path
    scratch: Path
    scale: float = 1.0
    gaps: list[tuple[float, str]] = field(default_factory=list)
    # For the chart: by title, the milliseconds of each rival.
    races: dict[str, dict[str, float]] = field(default_factory=dict)

    def program(self, name: str, *arguments: str) -> list[str]:
        return [str(self.programs / name), *arguments]

    def environment(self, project: Path) -> dict[str, str]:
        return {
            "PATH": f"{self.programs}:{os.environ['PATH']}",
            "HOME": str(self.scratch),
            "HOSTNAME": "timing",
            "CLAUDE_PROJECT_DIR": str(project),
            "HOOKS_DAEMON_RUNTIME_DIR": str(self.scratch / "run"),
        }

    def output(self, command: Sequence[str], project: Path, stdin: bytes = b"") -> bytes:
        done = subprocess.run(command, cwd=project, env=self.environment(project), input=stdin, capture_output=True)
        if done.returncode not in (0, 1):
            raise RuntimeError(f"{command} failed: {done.stderr.decode()}")
        return done.stdout

    def git(self, project: Path, *arguments: str) -> str:
        identity = ["-c", "user.name=timing", "-c", "user.email=timing@example.com"]
        return self.output(["git", *identity, *arguments], project).decode()

    def new_project(self, name: str, files: dict[str, str]) -> Path:
        project = self.scratch / name
        for path, text in files.items():
            (project / path).parent.mkdir(parents=True, exist_ok=True)
            (project / path).write_text(text)
        self.commit_anew(project)
        return project

    def commit_anew(self, project: Path) -> None:
        for step in ("init -q", "add -A", "commit -qm start"):
            self.git(project, *step.split())

    def clone(self, repository: Path) -> Path:
        """A copy that may be changed."""
        copy = self.scratch / "clones" / repository.name
        if not copy.exists():
            self.git(self.scratch, "clone", "-q", "--shared", str(repository), str(copy))
            self.settle(copy)
        return copy

    def settle(self, project: Path) -> None:
        """git reads again each file that is as new as the index."""
        time.sleep(1)
        self.git(project, "update-index", "-q", "--really-refresh", "--force-write-index")

    @contextmanager
    def daemon(self, project: Path) -> Iterator[Daemon]:
        self.output(self.program("hooks-daemon", "start"), project)
        try:
            status = json.loads(self.output(self.program("hooks-daemon", "status", "--json"), project))
            yield Daemon(status["socket"], status["pid"])
        finally:
            self.output(self.program("hooks-daemon", "stop"), project)

    def as_file(self, event: Json) -> Path:
        path = self.scratch / "event.json"
        path.write_text(json.dumps(event))
        return path

    def spawn(self, command: Sequence[str], project: Path, stdin: Path = NO_INPUT) -> float:
        """Milliseconds from start to exit."""
        actions = [(os.POSIX_SPAWN_OPEN, 0, str(stdin), os.O_RDONLY, 0)]
        actions += [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
        environment = self.environment(project)
        os.chdir(project)
        start = time.perf_counter()
        _, status = os.waitpid(os.posix_spawn(command[0], list(command), environment, file_actions=actions), 0)
        elapsed = (time.perf_counter() - start) * 1000
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            raise RuntimeError(f"{command} failed in {project}")
        return elapsed

    def race(
        self, commands: dict[str, list[str]], project: Path, runs: int, stdin: Path = NO_INPUT
    ) -> dict[str, float]:
        """The median time of each command. They take turns, so that noise hits all alike."""
        rounds = [[self.spawn(command, project, stdin) for command in commands.values()] for _ in range(runs + 1)]
        return dict(zip(commands, map(statistics.median, zip(*rounds[1:], strict=True)), strict=True))

    def time(self, what: str, milliseconds: float, target: float) -> str:
        return self.judged(what, duration(milliseconds), milliseconds / (target * self.scale))

    def at_most(self, what: str, ratio: float, target: float) -> str:
        return self.judged(what, f"{ratio:.2f} x", ratio / target)

    def at_least(self, what: str, ratio: float, target: float) -> str:
        return self.judged(what, f"{ratio:.{1 if ratio >= 10 else 2}f} x", target / ratio)

    def judged(self, what: str, figure: str, shortfall: float) -> str:
        """A cell of a table, in bold if it misses its target."""
        if round(shortfall, 2) <= 1:
            return figure
        self.gaps.append((shortfall, f"{what}: {figure}"))
        return f"**{figure}**"


def duration(milliseconds: float) -> str:
    digits = 3 if milliseconds < 1 else 2 if milliseconds < 10 else 1 if milliseconds < 100 else 0
    return f"{milliseconds:.{digits}f} ms"


def slowest_percent(times: Sequence[float]) -> float:
    return sorted(times)[len(times) * 99 // 100]


def table(*headings: str) -> None:
    print()
    row(*headings)
    print(f"|---{'|--:' * (len(headings) - 1)}|")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
