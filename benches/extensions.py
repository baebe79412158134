"""Times the daemon with no extensions, with 100 YAML rules and with ten Python handlers.

Usage: extensions.py PROGRAMS TREE...   (the directory of a release build, and real source trees to edit)
"""

import json
import random
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Event = dict[str, Any]

CODE = {
    "javascript": "console.log($$$) console.debug($$$) eval($$$) alert($$$) $X.innerHTML=$Y process.exit($$$) "
    "document.write($$$) setTimeout($$$) JSON.parse($$$) $X.forEach($$$) require('lodash') Math.random()",
    "python": "print($$$) breakpoint() pdb.set_trace() os.system($$$) time.sleep($$$) datetime.utcnow() "
    "pickle.loads($$$) $F($$$,verify=False) getattr($$$)",
    "rust": "$X.unwrap() dbg!($$$) todo!() println!($$$) $X.clone()",
    "go": "fmt.Println($$$) panic($$$) time.Sleep($$$) os.Exit($$$)",
}
WORDS = (
    "TODO FIXME HACK XXX localhost password whitelist blacklist master lorem deprecated staging legacy debugger secret"
)
PROGRAMS = "terraform helm kubectl npm yarn cargo docker gh aws gcloud psql make poetry gradle heroku"
STATEMENT = re.compile(r"(?<=[;{}:)]\n)[ \t]+\w.*\);?$", re.MULTILINE)
HANDLER = """
import re
from claude_code_hooks_daemon.core import Handler, HookResult
from claude_code_hooks_daemon.core.utils import get_bash_command

class Guard(Handler):
    def __init__(self): super().__init__(handler_id="guard-N")
    def matches(self, hook_input): return bool(re.search(r"\\bdeploy-N\\b", get_bash_command(hook_input) or ""))
    def handle(self, hook_input): return HookResult.deny("Deploy through CI.")
"""


def hundred_rules() -> list[Event]:
    rules: list[Event] = [{"code": code, "languages": name} for name, each in CODE.items() for code in each.split()]
    rules += [{"text": form.format(word)} for word in WORDS.split() for form in (r"\b{}\b", r"(?i){}\s*[:=]\s*\S+")]
    rules += [{"command": f"{program} publish|delete --force"} for program in PROGRAMS.split()]
    rules += [{kind: f"generated{n}/**/*.json"} for n in range(10) for kind in ("write", "read")]
    rules += [{"tool": f"^mcp__s{n}__", "fields": {"tool_input.sql": "(?i)drop"}} for n in range(5)]
    return [{"name": f"rule-{n}", "message": "No.", **rule} for n, rule in enumerate(rules)]


class Project:
    def __init__(self, directory: Path, programs: Path) -> None:
        self.root, self.programs = directory / "project", programs
        (self.root / ".claude").mkdir(parents=True)
        subprocess.run(["git", "init", "-q", self.root], check=True)
        self.environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(directory),
            "HOOKS_DAEMON_RUNTIME_DIR": f"{directory}/run",
        }
        self.status = json.loads(self.run("hooks-daemon", "status", "--json"))

    def run(self, program: str, *arguments: str, event: bytes = b"") -> bytes:
        command = [str(self.programs / program), *arguments]
        return subprocess.run(
            command, cwd=self.root, env=self.environment, input=event, capture_output=True, check=False
        ).stdout

    def call(self, tool: str, **fields: object) -> Event:
        common = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(self.root)}
        return {**common, "tool_name": tool, "tool_input": fields}

    def ask(self, event: Event) -> float:
        request = json.dumps({"hook_input": event}).encode()

        def exchange() -> None:
            with socket.socket(socket.AF_UNIX) as stream:
                stream.connect(self.status["socket"])
                stream.sendall(request)
                stream.shutdown(socket.SHUT_WR)
                while stream.recv(1 << 16):
                    pass

        return milliseconds(exchange)

    def edits(self, sources: list[Path]) -> list[Event]:
        """Each copies one statement of a real file to just above another."""
        chance, edits = random.Random(6), []
        for number, source in enumerate(chance.sample(sources, min(200, len(sources)))):
            path = Path(shutil.copy(source, self.root / f"file{number}{source.suffix}"))
            text = path.read_text(errors="replace")
            lines = [
                line for line in STATEMENT.findall(text) if line.count("(") == line.count(")") and text.count(line) == 1
            ]
            for _ in range(10 if lines else 0):
                old, added = chance.choice(lines), chance.choice(lines)
                indent = old.removesuffix(old.lstrip())
                edits.append(
                    self.call(
                        "Edit", file_path=str(path), old_string=old, new_string=f"{indent}{added.lstrip()}\n{old}"
                    )
                )
        return edits


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def report(name: str, times: list[float]) -> None:
    print(f"  {name}: median {statistics.median(times):.3f} ms, p99 {sorted(times)[len(times) * 99 // 100]:.3f} ms")


def measure(project: Project, edits: list[Event], megabyte: Event) -> None:
    bash = project.call("Bash", command="npm test -- --run")
    restarts, first_events, cold = [], [], []
    for _ in range(7):
        project.run("hooks-daemon", "stop")
        cold.append(milliseconds(lambda: project.run("hooks-forward", event=json.dumps(edits[0]).encode())))
        time.sleep(0.05)
        project.ask(bash)
        restarts.append(milliseconds(lambda: project.run("hooks-daemon", "restart")))
        first_events.append(restarts[-1] + project.ask(bash))
    report("first event, no daemon", cold)
    report("restart", restarts)
    report("restart and one event", first_events)
    report("Bash", [project.ask(bash) for _ in range(2000)])
    report("Edit", [project.ask(edit) for edit in edits])
    daemon = json.loads(project.run("hooks-daemon", "status", "--json"))["pid"]
    print(
        "  memory:",
        subprocess.check_output(["ps", "-o", "rss=", "-p", str(daemon)]).decode().strip(),
        "KB",
    )
    report("1 MB Write", [project.ask(megabyte) for _ in range(15)])


def main(programs: str, *trees: str) -> None:
    files = sorted(path for tree in trees for path in Path(tree).rglob("*") if path.is_file())
    sources = [path for path in files if path.suffix in (".py", ".js", ".ts", ".rs", ".go")]
    sources = [path for path in sources if 2000 < path.stat().st_size < 100_000]
    report("/bin/true", [milliseconds(lambda: subprocess.run("/bin/true", check=True)) for _ in range(200)])
    with tempfile.TemporaryDirectory() as directory:
        project = Project(Path(directory).resolve(), Path(programs).resolve())
        python = "".join(path.read_text(errors="replace") for path in sources if path.suffix == ".py")
        megabyte = project.call(
            "Write", file_path=str(project.root / "big.py"), content=python[: python.rfind("\n\n\n", 0, 1 << 20)]
        )
        edits, config = project.edits(sources), project.root / ".claude/hooks-daemon.yaml"
        try:
            for name, rules, handlers in [("none", [], 0), ("100 rules", hundred_rules(), 0), ("10 handlers", [], 10)]:
                config.write_text(json.dumps({"rules": rules}))
                for number in range(handlers):
                    path = project.root / f".claude/project-handlers/pre_tool_use/guard{number}.py"
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(HANDLER.replace("-N", f"-{number}"))
                assert b"error" not in project.run("hooks-daemon", "test-rules")
                denial = project.run(
                    "hooks-daemon", "handle", event=json.dumps(project.call("Bash", command="deploy-9")).encode()
                )
                assert (b"through CI" in denial) == bool(handlers)
                print(name)
                measure(project, edits, megabyte)
        finally:
            project.run("hooks-daemon", "stop")


if __name__ == "__main__":
    main(*sys.argv[1:])
