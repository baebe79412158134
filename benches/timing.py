#!/usr/bin/env python3
"""Time the built programs beside /bin/true, ripgrep and notignored, on real repositories.

    benches/timing.py --bin target/release REPOSITORY...

The repositories are only read. A peer that is not on PATH is reported as absent.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MARKERS = ["noqa", "eslint-disable", "@ts-ignore", "#\\[allow", "SuppressWarnings"]
SUPPRESSIONS = {
    ".py": "# noqa",
    ".js": "// eslint-disable-next-line",
    ".ts": "// @ts-ignore",
    ".tsx": "// @ts-ignore",
    ".php": "// phpcs:ignore",
    ".go": "//nolint",
    ".rs": "#[allow(dead_code)]",
    ".java": '@SuppressWarnings("all")',
    ".rb": "# rubocop:disable all",
    ".kt": '@Suppress("unused")',
    ".swift": "// swiftlint:disable all",
    ".cs": "#pragma warning disable",
    ".dart": "// ignore: dead_code",
}


@dataclass
class Bench:
    binaries: Path
    scratch: Path

    def environment(self, project: Path) -> dict[str, str]:
        return {
            "PATH": f"{self.binaries}:{os.environ['PATH']}",
            "HOME": str(self.scratch),
            "CLAUDE_PROJECT_DIR": str(project),
            "HOOKS_DAEMON_RUNTIME_DIR": str(self.scratch / "run"),
        }

    def control(self, project: Path, *arguments: str) -> bytes:
        command = [str(self.binaries / "hooks-daemon"), *arguments]
        return subprocess.run(command, env=self.environment(project), capture_output=True, check=True).stdout

    @contextmanager
    def daemon(self, project: Path) -> Iterator[Json]:
        self.control(project, "start")
        try:
            yield json.loads(self.control(project, "status", "--json"))
        finally:
            self.control(project, "stop")

    def spawn(self, command: list[str], project: Path, stdin: Path = Path(os.devnull)) -> float:
        """Milliseconds from start to exit."""
        actions = [(os.POSIX_SPAWN_OPEN, 0, str(stdin), os.O_RDONLY, 0)]
        actions += [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
        environment = self.environment(project)
        start = time.perf_counter()
        os.waitpid(os.posix_spawn(command[0], command, environment, file_actions=actions), 0)
        return (time.perf_counter() - start) * 1000

    def race(self, commands: list[list[str]], project: Path, runs: int, stdin: Path = Path(os.devnull)) -> list[float]:
        """The median time of each command. They take turns, so that noise hits all alike."""
        rounds = [[self.spawn(command, project, stdin) for command in commands] for _ in range(runs + 1)]
        return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]

    def project(self, name: str) -> Path:
        (self.scratch / name / ".git").mkdir(parents=True, exist_ok=True)
        return self.scratch / name


def tool_call(project: Path, tool: str, **tool_input: Any) -> Json:
    event = {"hook_event_name": "PreToolUse", "session_id": "timing", "cwd": str(project)}
    return {**event, "tool_name": tool, "tool_input": tool_input}


def round_trip(path: str, event: Json) -> tuple[float, bytes]:
    request = json.dumps({"hook_input": event}).encode()
    with socket.socket(socket.AF_UNIX) as client:
        start = time.perf_counter()
        client.connect(path)
        client.sendall(request)
        client.shutdown(socket.SHUT_WR)
        reply = client.recv(1 << 20, socket.MSG_WAITALL)
        return (time.perf_counter() - start) * 1000, reply


def percentile(times: list[float], share: float) -> float:
    return sorted(times)[int(len(times) * share)]


def scan(bench: Bench, repository: Path) -> list[Json]:
    command = [str(bench.binaries / "qa-scan"), "--all", "--format", "json"]
    findings: list[Json] = json.loads(subprocess.run(command, cwd=repository, capture_output=True).stdout)["findings"]
    return findings


def edits(bench: Bench, repository: Path, count: int) -> Iterator[Json]:
    """One-line edits in files of up to 100 KB: half of them near a marker, and half of them adding one."""
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=repository, capture_output=True, text=True).stdout
    paths = (repository / name for name in listed.split("\0"))
    files = [
        path for path in paths if path.suffix in SUPPRESSIONS and path.is_file() and path.stat().st_size <= 100_000
    ]
    usable = set(files)
    marked = [(repository / finding["path"], finding["line"]) for finding in scan(bench, repository)]
    marked = [place for place in marked if place[0] in usable]
    chance = random.Random(1)
    while count > 0:
        path, near = chance.choice(marked) if marked and count % 2 else (chance.choice(files), None)
        text = path.read_text(errors="replace")
        lines = text.split("\n")
        index = chance.randrange(len(lines)) if near is None else min(near - 1 + chance.randint(0, 2), len(lines) - 1)
        line = lines[index]
        word = re.search(r"\b[a-z]\w{3,}\b(?= ?[,)])", re.split("#|//|@", line)[0])
        if not line.strip() or text.count(line) != 1:
            continue
        if count % 4 < 2:
            edited = f"{line[: len(line) - len(line.lstrip())]}{SUPPRESSIONS[path.suffix]}\n{line}"
        else:
            edited = f"{line[: word.end()]}2{line[word.end() :]}" if word else f"{line}\n"
        yield tool_call(repository, "Edit", file_path=str(path), old_string=line, new_string=edited)
        count -= 1


def time_forwarder(bench: Bench) -> None:
    project = bench.project("forward")
    (project / "app.py").write_text("".join(f"def f{n}(x):\n    return x + {n}\n\n\n" for n in range(100)))
    event = bench.scratch / "event.json"
    edit = tool_call(project, "Edit", file_path=str(project / "app.py"), old_string="+ 50\n", new_string="- 50\n")
    event.write_text(json.dumps(edit))
    forwarder, handle = [str(bench.binaries / "hooks-forward")], [str(bench.binaries / "hooks-daemon"), "handle"]
    first = []
    for _ in range(15):
        first.append(bench.spawn(forwarder, project, event))
        with bench.daemon(project):
            time.sleep(0.02)
    with bench.daemon(project):
        true, forward = bench.race([["/bin/true"], forwarder], project, 1000, event)
    (alone,) = bench.race([handle], project, 100, event)
    print(f"/bin/true {true:.3f} ms; hooks-forward on an Edit {forward:.3f} ms ({forward / true:.2f} x)")
    print(f"hooks-daemon handle {alone:.2f} ms; first event with no daemon {statistics.median(first):.1f} ms\n")


def time_edits(bench: Bench, repositories: list[Path]) -> None:
    print("| Edits on the socket | Median | 99th percentile | Stopped | Memory after |\n|---|--:|--:|--:|--:|")
    everything: list[float] = []
    for repository in repositories:
        events = list(edits(bench, repository, 1000))
        with bench.daemon(repository) as daemon:
            times, replies = zip(*(round_trip(daemon["socket"], event) for event in events), strict=True)
            memory = subprocess.run(["ps", "-o", "rss=", "-p", str(daemon["pid"])], capture_output=True).stdout
        everything += times
        stopped = sum(b"permissionDecision" in reply for reply in replies)
        figures = f"{statistics.median(times):.3f} ms | {percentile(list(times), 0.99):.2f} ms | {stopped}"
        print(f"| {repository.name} | {figures} | {int(memory) / 1024:.1f} MB |")
    print(f"| All | {statistics.median(everything):.3f} ms | {percentile(everything, 0.99):.2f} ms | | |\n")


def time_large_writes(bench: Bench) -> None:
    project = bench.project("writes")
    body = "".join(f'    total = combine(total, rows[{n}], "column {n}")  # running sum\n' for n in range(78))
    with bench.daemon(project) as daemon:
        for megabytes in (1, 10):
            functions = (f"def part{n}(total, rows):  # noqa: C{n}\n{body}\n\n" for n in range(200 * megabytes))
            content = "".join(functions)
            event = tool_call(project, "Write", file_path=str(project / "scripts/large.py"), content=content)
            median = statistics.median(round_trip(daemon["socket"], event)[0] for _ in range(15))
            print(f"A Write of {len(content) / 1e6:.1f} MB with {200 * megabytes} markers: {median:.1f} ms")
    print()


def time_scans(bench: Bench, repositories: list[Path]) -> None:
    print("| Tree | qa-scan | --all as JSON | rg -n | JSON / rg | notignored | notignored / qa-scan | 1 core / 2 |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    qa_scan = str(bench.binaries / "qa-scan")
    peers = {name: shutil.which(name) for name in ("rg", "notignored", "taskset")}
    for repository in repositories:
        os.chdir(repository)
        commands = {"default": [qa_scan], "all": [qa_scan, "--all", "--format", "json"]}
        if peers["rg"]:
            commands["rg"] = [peers["rg"], "-n", "|".join(MARKERS), "."]
        if peers["notignored"]:
            commands["notignored"] = [peers["notignored"]]
        if peers["taskset"]:
            commands |= {cores: [peers["taskset"], "-c", cores, *commands["all"]] for cores in ("0", "0,1")}
        times = dict(zip(commands, bench.race(list(commands.values()), repository, 9), strict=True))
        cells = [shown(times, "default"), shown(times, "all"), shown(times, "rg"), shown(times, "all", "rg")]
        cells += [shown(times, "notignored"), shown(times, "notignored", "default"), shown(times, "0", "0,1")]
        print(f"| {repository.name} | {' | '.join(cells)} |")


def shown(times: dict[str, float], name: str, per: str | None = None) -> str:
    if name not in times or (per and per not in times):
        return "absent"
    return f"{times[name] / times[per]:.2f} x" if per else f"{times[name]:.1f} ms"


def main() -> None:
    parts = ["forwarder", "edits", "writes", "scans"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path("target/release"), help="folder with the programs")
    parser.add_argument("--only", choices=parts, action="append", help="time this part alone")
    parser.add_argument("repositories", type=Path, nargs="*")
    arguments = parser.parse_args()
    repositories = [path.resolve() for path in arguments.repositories]
    chosen = arguments.only or parts
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.bin.resolve(), Path(scratch).resolve())
        if "forwarder" in chosen:
            time_forwarder(bench)
        if "edits" in chosen and repositories:
            time_edits(bench, repositories)
        if "writes" in chosen:
            time_large_writes(bench)
        if "scans" in chosen and repositories:
            time_scans(bench, repositories)


if __name__ == "__main__":
    main()
