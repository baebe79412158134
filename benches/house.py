#!/usr/bin/env python3
"""Time the socket with the defaults, and with every handler on that starts no program.

    benches/house.py --bin target/release REPOSITORY...

The repositories are only read.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
import tempfile
from pathlib import Path

from timing import Bench, Json, edits, percentile, round_trip, tool_call

REFERENCE = Path(__file__).parent.parent / "docs" / "handlers.md"


def quiet_handlers() -> list[str]:
    entries = re.findall(r"^### (\w+)\n\n.*\n\n(.*)", REFERENCE.read_text(), re.MULTILINE)
    return [name for name, facts in entries if "runs-program" not in facts]


def report(title: str, bench: Bench, work: list[tuple[Path, list[Json]]]) -> None:
    """The two configs take turns, so that noise hits both alike."""
    config = bench.scratch / ".claude" / "hooks-daemon.yaml"
    times: dict[bool, list[float]] = {False: [], True: []}
    for project, events in work:
        for is_all_on in times:
            config.unlink(missing_ok=True)
            if is_all_on:
                bench.control(project, "enable", "--user", *quiet_handlers())
            with bench.daemon(project) as daemon:
                round_trip(daemon["socket"], events[0])
                times[is_all_on] += [round_trip(daemon["socket"], event)[0] for event in events]
    figures = [f"{statistics.median(each):.3f} ms | {percentile(each, 0.99):.2f} ms" for each in times.values()]
    print(f"| {title} | {' | '.join(figures)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path("target/release"), help="folder with the programs")
    parser.add_argument("repositories", type=Path, nargs="+")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.bin.resolve(), Path(scratch))
        project = bench.project("app")
        (project / ".git" / "HEAD").write_text("ref: refs/heads/work\n")
        print(f"/bin/true {bench.race([['/bin/true']], project, 500)[0]:.3f} ms\n")
        print("| On the socket | Defaults: median | 99th | All on: median | 99th |\n|---|--:|--:|--:|--:|")
        repositories = [path.resolve() for path in arguments.repositories]
        report("Edits", bench, [(path, list(edits(bench, path, 500))) for path in repositories])
        report("Bash", bench, [(project, [tool_call(project, "Bash", command="git status && cargo test -q")] * 2000)])
        block = "".join(f"def f{n}(x):\n    return load(x, {n})\n\n\n" for n in range(135)) + "import os  # noqa\n"
        write = tool_call(project, "Write", file_path=str(project / "tools.py"), content=block * 200)
        report(f"A Write of {len(json.dumps(block * 200)) / 1e6:.1f} MB", bench, [(project, [write] * 50)])
        status = {
            "session_id": "timing",
            "model": {"id": "claude-opus", "display_name": "Opus"},
            "workspace": {"current_dir": str(project), "project_dir": str(project)},
            "context_window": {"context_window_size": 200_000, "used_percentage": 12},
        }
        report("The status line", bench, [(project, [status] * 2000)])


if __name__ == "__main__":
    main()
