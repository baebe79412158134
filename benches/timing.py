#!/usr/bin/env python3
"""Time each feature through each interface, beside the peers, and rank what misses its target.

    benches/timing.py --bin target/release REPOSITORY...

Give one git repository for each language. They are only read. The first also serves the parts that need just one.
ripgrep, notignored and cc-safety-net are looked for on PATH, and a peer that is not there is reported as absent.
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import calls
import changes
import chart
import configs
import scans
from harness import REFERENCE_TRUE, Bench, duration, row, table
from inputs import is_test, sources

PARTS = ["calls", "sizes", "edits", "writes", "events", "configs", "trees", "changes", "modes", "extremes", "commands"]


def run(bench: Bench, arguments: argparse.Namespace) -> None:
    repositories = arguments.repositories
    first = repositories[0]
    source = next(path for path in sources(bench, first) if not is_test(first, path))
    parts: dict[str, Callable[[], None]] = {
        "calls": lambda: calls.time_calls(bench, arguments.python_daemon),
        "sizes": lambda: calls.time_sizes(bench),
        "edits": lambda: changes.time_edits(bench, repositories),
        "writes": lambda: changes.time_writes(bench, repositories),
        "events": lambda: calls.time_events(bench, first),
        "configs": lambda: configs.time_configs(bench, first),
        "trees": lambda: scans.time_trees(bench, repositories),
        "changes": lambda: scans.time_changes(bench, repositories),
        "modes": lambda: scans.time_modes(bench, first),
        "extremes": lambda: scans.time_extremes(bench),
        "commands": lambda: calls.time_commands(bench, first, source),
    }
    true = bench.race({"true": ["/bin/true"]}, bench.scratch, 1000)["true"]
    bench.scale = true / REFERENCE_TRUE
    print(f"`/bin/true` takes {duration(true)}. A figure in bold misses its target.")
    for name in arguments.only or PARTS:
        parts[name]()
    table("The worst gaps", "Times the target")
    for shortfall, what in sorted(bench.gaps, reverse=True)[:10]:
        row(what, f"{shortfall:.2f}")


def main() -> None:
    def absolute(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bin", type=absolute, default="target/release", help="the folder with the programs")
    parser.add_argument("--only", choices=PARTS, action="append", help="time this part alone")
    parser.add_argument("--python-daemon", type=absolute, help="a project that has it, with qa_suppression on")
    parser.add_argument("--chart", type=absolute, help="draw the peers' times into this SVG file")
    parser.add_argument("repositories", type=absolute, nargs="+")
    arguments = parser.parse_args()
    # Not in the temporary directory, where the guards have less to check.
    with tempfile.TemporaryDirectory(prefix=".timing-", dir=Path.home()) as scratch:
        bench = Bench(arguments.bin, Path(scratch).resolve())
        run(bench, arguments)
    if arguments.chart:
        arguments.chart.write_text(chart.draw(bench.races))


if __name__ == "__main__":
    main()
