"""`qa-scan` in every mode and format, beside ripgrep, notignored and git."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from pathlib import Path

from harness import Bench, duration, row, table
from inputs import LANGUAGES, sources

MARKERS = r"noqa|eslint-disable|@ts-ignore|#\[allow|SuppressWarnings"
READ_BY_NOTIGNORED = {".py", ".js", ".ts", ".tsx", ".rs"}
# Files that no person writes, from a suppression and a count.
EXTREMES: dict[str, Callable[[str, int], str]] = {
    "A marker on each line": lambda marker, count: f"{marker}\nf();\n" * count,
    "All on one line": lambda marker, count: f"{marker} f(); " * count,
    "Deep nesting": lambda marker, count: f"{'f(' * count}\n{marker}\nf()\n{')' * count}",
    "Unterminated literals": lambda marker, count: f"{marker}\n" + 'f("\n' * count,
}
FORMATS = ["human", "json", "sarif", "github", "gitlab", "markdown", "html"]


def time_trees(bench: Bench, repositories: list[Path]) -> None:
    table("Trees", "`qa-scan`", "`rg -n`", "Ours / `rg`", "notignored", "It / ours", "One core / two")
    peers = {name: shutil.which(name) for name in ("rg", "notignored", "taskset")}
    totals = {"qa-scan": 0.0, "rg": 0.0, "notignored": 0.0}
    for repository in repositories:
        name, commands = repository.name, {"qa-scan": bench.program("qa-scan")}
        is_like_work = sources(bench, repository)[0].suffix in READ_BY_NOTIGNORED
        if peers["rg"]:
            commands["rg"] = [peers["rg"], "-n", MARKERS, "."]
        if peers["notignored"] and is_like_work:
            commands["notignored"] = [peers["notignored"]]
        if peers["taskset"]:
            commands |= {cores: [peers["taskset"], "-c", cores, *commands["qa-scan"]] for cores in ("0", "0,1")}
        times = bench.race(commands, repository, 11)
        ours, cells = times["qa-scan"], ["absent"] * 5
        if "rg" in times:
            cells[:2] = duration(times["rg"]), bench.at_most(f"Against ripgrep in {name}", ours / times["rg"], 1.5)
        if "notignored" in times:
            ratio = bench.at_least(f"Against notignored in {name}", times["notignored"] / ours, 5)
            cells[2:4] = duration(times["notignored"]), ratio
            totals = {tool: total + times.get(tool, 0) for tool, total in totals.items()}
        elif not is_like_work:
            cells[2:4] = "other language", ""
        if "0" in times:
            cells[4] = f"{times['0'] / times['0,1']:.2f} x"
        row(name, duration(ours), *cells)
    labels = {"rg": "ripgrep (text only)"}
    bench.races["Scanning the repositories that all can read"] = {
        labels.get(tool, tool): total for tool, total in totals.items() if total
    }


def time_changes(bench: Bench, repositories: list[Path]) -> None:
    table("Changes", "`git status`", "`--diff HEAD`", "`--diff HEAD~20`", "Its files", "`--staged`, the same files")
    for repository in repositories:
        project = bench.clone(repository)
        commands = {"status": [shutil.which("git") or "git", "status", "--porcelain"]}
        commands |= {base: bench.program("qa-scan", "--diff", base) for base in ("HEAD", "HEAD~20")}
        times = bench.race(commands, project, 5)
        head, files = bench.git(project, "rev-parse", "HEAD"), bench.git(project, "diff", "--name-only", "HEAD~20")
        bench.git(project, "reset", "-q", "--soft", "HEAD~20")
        staged = bench.race({"staged": bench.program("qa-scan", "--staged")}, project, 5)["staged"]
        bench.git(project, "reset", "-q", "--soft", head.strip())
        row(project.name, *map(duration, times.values()), len(files.splitlines()), duration(staged))


def time_modes(bench: Bench, repository: Path) -> None:
    """In one copy of the repository, and in a monorepo of ten."""
    modes = ["", "--all --summary", *(f"--all --format {name}" for name in FORMATS), "--check tdd_enforcement"]
    modes += ["--diff HEAD", "--write-baseline", "--prune-baseline", "--strict"]
    columns = []
    for copies in (1, 10):
        project = bench.scratch / f"copies{copies}"
        for copy in range(copies):
            shutil.copytree(repository, project / f"p{copy}", symlinks=True, ignore=shutil.ignore_patterns(".git"))
        bench.commit_anew(project)
        bench.settle(project)
        # One after another, as the last three need the baseline, and the others must not have it.
        columns.append([bench.race({"": bench.program("qa-scan", *mode.split())}, project, 3)[""] for mode in modes])
    table(f"Modes, in {repository.name}", "One copy", "Ten copies", "Growth")
    for mode, one, ten in zip(modes, *columns, strict=True):
        name = "Against that baseline" if mode == "--strict" else f"`{f'qa-scan {mode}'.strip()}`"
        row(name, duration(one), duration(ten), bench.at_most(f"Growth of {name}", ten / one, 11))


def time_extremes(bench: Bench) -> None:
    """Each kind in every language, once with 10,000 and once with 100,000 of its parts."""
    project = bench.new_project("extremes", {"README": ""})
    table("Extreme files, 100,000 of each", "The slowest", "The most growth from 10,000")
    for name, make in EXTREMES.items():
        times, growth = {}, {}
        for extension, (marker, _) in LANGUAGES.items():
            path, pair = project / f"a{extension}", []
            for count in (10_000, 100_000):
                path.write_text("<?php\n" * (extension == ".php") + make(marker, count))
                pair.append(bench.spawn(bench.program("qa-scan", "--format", "json", path.name), project))
            times[extension], growth[extension] = pair[1], pair[1] / pair[0]
        slowest, steepest = max(times, key=times.__getitem__), max(growth, key=growth.__getitem__)
        row(
            name,
            f"{bench.time(name, times[slowest], 2000)} (`{slowest}`)",
            f"{bench.at_most(f'Growth of: {name}', growth[steepest], 15)} (`{steepest}`)",
        )
