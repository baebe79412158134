"""Edits and Writes on the socket, in each repository's language."""

from __future__ import annotations

import statistics
from itertools import islice
from pathlib import Path

from harness import Bench, duration, row, slowest_percent, table
from inputs import edits, is_test, joined, skipped_tests, sources, tool_call


def time_edits(bench: Bench, repositories: list[Path]) -> None:
    table("1,000 edits", "Median", "99th", "In tests: median", "99th", "Stopped", "Memory", "Not from files")
    everything: list[float] = []
    for repository in repositories:
        events, name = list(islice(edits(bench, repository), 1000)), repository.name
        with bench.daemon(repository) as daemon:
            times, replies = zip(*map(daemon.ask, events), strict=True)
            memory, own = daemon.memory()
        paths = (event["tool_input"]["file_path"] for event in events)
        in_tests = [time for time, path in zip(times, paths, strict=True) if is_test(repository, path)]
        everything += times
        row(
            f"{name} (`{Path(events[0]['tool_input']['file_path']).suffix}`)",
            bench.time(f"Median edit in {name}", statistics.median(times), 0.15),
            bench.time(f"99th percentile of edits in {name}", slowest_percent(times), 1),
            bench.time(f"Median test edit in {name}", statistics.median(in_tests), 0.5),
            bench.time(f"99th percentile of test edits in {name}", slowest_percent(in_tests), 2),
            sum(b"permissionDecision" in reply for reply in replies),
            bench.judged(f"Memory in {name}", f"{memory:.1f} MB", memory / 12),
            f"{own:.1f} MB",
        )
    row("All", duration(statistics.median(everything)), duration(slowest_percent(everything)), *[""] * 5)


def time_writes(bench: Bench, repositories: list[Path]) -> None:
    """The text is the repository's own sources, joined."""
    table("Writes", "Over a file: 100 KB", "1 MB", "10 MB", "New: 100 KB", "1 MB", "Tests: 100 skips", "1,000")
    for repository in repositories:
        project, name = bench.clone(repository), repository.name
        files = [path for path in sources(bench, project) if not is_test(project, path)]
        old = max(files, key=lambda path: path.stat().st_size)
        new = old.with_stem("zebra")
        test = project / skipped_tests(old.suffix, 0)[0]
        test.parent.mkdir(parents=True, exist_ok=True)
        with bench.daemon(project) as daemon:

            def write(path: Path, before: str | None, after: str, project: Path = project) -> float:
                if before is not None:
                    path.write_text(before)
                return daemon.median(tool_call(project, "Write", file_path=str(path), content=after), 5)

            texts = [joined(files, 10**power) for power in (5, 6, 7)]
            # A line at each end changes, so that no common start or end hides the rest.
            over = [write(old, text, text.replace("\n", "\n\n", 1) + "\n") for text in texts]
            bench.git(project, "checkout", "-q", "--", str(old))
            created = [write(new, None, text) for text in texts[:2]]
            tests = [skipped_tests(old.suffix, cases)[1] for cases in (100, 1000)]
            skips = [write(test, text, text.replace("(5)", "(6)").replace("(95)", "(96)")) for text in tests]
        test.unlink()
        row(
            name,
            duration(over[0]),
            bench.time(f"1 MB over a file in {name}", over[1], 5),
            bench.time(f"10 MB over a file in {name}", over[2], 40),
            duration(created[0]),
            bench.time(f"A new source of 1 MB in {name}", created[1], 300),
            bench.time(f"A test file with 100 skips in {name}", skips[0], 2),
            bench.time(f"A test file with 1,000 skips in {name}", skips[1], 20),
        )
