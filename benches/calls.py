"""One hook call through each interface and each peer, every kind of event, and every command."""

from __future__ import annotations

import json
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from harness import Bench, Json, duration, row, table
from inputs import functions, tool_call

EVENTS = Path(__file__).resolve().parent.parent / "corpus" / "events"
SOURCE = "".join(f"def f{n}(x):\n    return x + {n}\n\n\n" for n in range(100))
COMMANDS = [
    *("--version", "install", "status", "doctor", "health", "handlers", "config", "config-validate", "schema"),
    *("explain qa_suppression", "try ls", "logs", "stats", "test-rules", "enable", "generate-docs", "get-mode"),
    *("python-path", "restart"),
]


def time_calls(bench: Bench, python_daemon: Path | None) -> None:
    """`python_daemon` is a project in which that daemon is installed."""
    project = bench.new_project("calls", {"app.py": SOURCE})
    edit = {"file_path": str(project / "app.py"), "old_string": "x + 50\n"}
    work = {
        "An Edit": (tool_call(project, "Edit", **edit, new_string="x - 50\n"), False),
        "An Edit that adds `# noqa`": (tool_call(project, "Edit", **edit, new_string="x + 50  # noqa\n"), True),
        "`git status && npm test`": (tool_call(project, "Bash", command="git status && npm test"), False),
        "`git reset --hard`": (tool_call(project, "Bash", command="git reset --hard"), True),
    }
    forwarder, handle = bench.program("hooks-forward"), bench.program("hooks-daemon", "handle")
    safety_net = shutil.which("cc-safety-net")
    peers = {
        "Python daemon": python_daemon and [str(python_daemon / ".claude/hooks/pre-tool-use")],
        "cc-safety-net": safety_net and [safety_net, "hook", "--coding-cli"],
    }
    table("One call", "Socket", "`hooks-forward`", "x `/bin/true`", "`handle`", *(f"{peer}; x ours" for peer in peers))
    for name, (event, is_denied) in work.items():
        stdin, is_shell = bench.as_file(event), event["tool_name"] == "Bash"
        rivals = {peer: command for peer, command in peers.items() if command and (is_shell or peer != "cc-safety-net")}
        with bench.daemon(project) as daemon:
            for command in [forwarder, handle, *rivals.values()]:
                if (b'"deny"' in bench.output(command, project, stdin.read_bytes())) != is_denied:
                    raise RuntimeError(f"{command} gives another verdict on {name}")
            times = bench.race({"true": ["/bin/true"], "ours": forwarder}, project, 500, stdin)
            times |= bench.race({"handle": handle}, project, 50, stdin) | bench.race(rivals, project, 15, stdin)
            on_socket = bench.time(f"{name} on the socket", daemon.median(event, 2000), 0.1 if is_shell else 0.15)
        cells = [on_socket, duration(times["ours"]), bench.at_most(name, times["ours"] / times["true"], 1.3)]
        cells.append(duration(times["handle"]))
        for peer, installed in peers.items():
            if peer in times:
                cells.append(f"{duration(times[peer])}; {bench.at_least(peer, times[peer] / times['ours'], 50)}")
            else:
                cells.append("reads no edits" if installed else "absent")
        row(name, *cells)
    bench.races["One hook call, start to exit"] = {"hooks-daemon": times["ours"]} | {
        peer: times[peer] for peer in rivals
    }

    first = []
    for _ in range(15):
        first.append(bench.spawn(forwarder, project, stdin))
        with bench.daemon(project):
            time.sleep(0.02)
    print(f"\nThe first event, with no daemon running: {bench.time('First event', statistics.median(first), 20)}.")


def time_sizes(bench: Bench) -> None:
    """Large events through each interface."""
    project = bench.new_project("sizes", {"scripts/old.py": ""})
    table("Large events", "10 KB", "100 KB", "1 MB", "10 MB", "1 MB by `hooks-forward`", "1 MB by `handle`")
    target = str(project / "scripts/large.py")
    kinds: dict[str, Callable[[str], Json]] = {
        "A Write with a marker in each 5 KB": lambda text: tool_call(project, "Write", file_path=target, content=text),
        "The same as a here-document": lambda text: tool_call(
            project, "Bash", command=f"cat > {target} <<'E'\n{text}E"
        ),
        "A Write of a generated file": lambda text: tool_call(
            project, "Write", file_path=str(project / "api_pb2.py"), content=text
        ),
        "A Write of one line": lambda text: tool_call(
            project, "Write", file_path=str(project / "scripts/a.js"), content=f"const a = {json.dumps(text.split())};"
        ),
    }
    with bench.daemon(project) as daemon:
        for name, make in kinds.items():
            events = [make(functions(10**power)) for power in range(4, 8)]
            small, usual, large, huge = (daemon.median(event, 21) for event in events)
            programs = {"forward": bench.program("hooks-forward"), "handle": bench.program("hooks-daemon", "handle")}
            others = bench.race(programs, project, 9, bench.as_file(events[2]))
            targets = (10, 100) if events[0]["tool_name"] == "Bash" else (5, 40)
            cells = [bench.time(f"{name}, 1 MB", large, targets[0]), bench.time(f"{name}, 10 MB", huge, targets[1])]
            row(name, duration(small), duration(usual), *cells, *map(duration, others.values()))


def time_events(bench: Bench, repository: Path) -> None:
    """Each captured payload, moved into the repository."""
    project, times = bench.clone(repository), {}
    with bench.daemon(project) as daemon:
        for path in sorted(EVENTS.glob("*.json")):
            text = path.read_text()
            times[path.stem] = daemon.median(json.loads(text.replace(json.loads(text)["cwd"], str(project))), 30)
    table(f"The slowest of {len(times)} kinds of event, in {project.name}", "Socket")
    for name in sorted(times, key=times.__getitem__, reverse=True)[:4]:
        row(name, duration(times[name]))
    row("The median kind", duration(statistics.median(times.values())))


def time_commands(bench: Bench, repository: Path, source: Path) -> None:
    project = bench.clone(repository)
    lines = [*COMMANDS, f"tests-for {source.relative_to(repository)}"]
    with bench.daemon(project):
        times = bench.race({line: bench.program("hooks-daemon", *line.split()) for line in lines}, project, 7)
    bench.output(bench.program("hooks-daemon", "uninstall"), project)
    bench.git(project, "clean", "-fdq")
    table(f"The slowest of {len(times)} commands, in {project.name}", "Time")
    for line in sorted(times, key=times.__getitem__, reverse=True)[:5]:
        row(f"`{line}`", duration(times[line]))
    row("The median command", duration(statistics.median(times.values())))
