"""What a config costs: every handler on, a hundred YAML rules, and ten Python handlers."""

from __future__ import annotations

import json
import re
import shutil
import statistics
from itertools import islice
from pathlib import Path

from harness import Bench, Json, duration, row, slowest_percent, table
from inputs import edits, functions, tool_call

REFERENCE = Path(__file__).resolve().parent.parent / "docs" / "handlers.md"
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
HANDLER = """
import re
from claude_code_hooks_daemon.core import Handler, HookResult
from claude_code_hooks_daemon.core.utils import get_bash_command

class Guard(Handler):
    def __init__(self): super().__init__(handler_id="guard-N")
    def matches(self, hook_input): return bool(re.search(r"\\bdeploy-N\\b", get_bash_command(hook_input) or ""))
    def handle(self, hook_input): return HookResult.deny("Deploy through CI.")
"""


def hundred_rules() -> list[Json]:
    rules: list[Json] = [{"code": code, "languages": name} for name, each in CODE.items() for code in each.split()]
    rules += [{"text": form.format(word)} for word in WORDS.split() for form in (r"\b{}\b", r"(?i){}\s*[:=]\s*\S+")]
    rules += [{"command": f"{program} publish|delete --force"} for program in PROGRAMS.split()]
    rules += [{kind: f"generated{n}/**/*.json"} for n in range(10) for kind in ("write", "read")]
    rules += [{"tool": f"^mcp__s{n}__", "fields": {"tool_input.sql": "(?i)drop"}} for n in range(5)]
    return [{"name": f"rule-{n}", "message": "No.", **rule} for n, rule in enumerate(rules)]


def configure(bench: Bench, project: Path, name: str) -> None:
    directory = project / ".claude"
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    (directory / "hooks-daemon.yaml").write_text(json.dumps({"rules": hundred_rules() if "rules" in name else []}))
    if "Every" in name:
        entries = re.findall(r"^### (\w+)\n\n.*\n\n(.*)", REFERENCE.read_text(), re.MULTILINE)
        quiet = [handler for handler, facts in entries if "runs-program" not in facts]
        bench.output(bench.program("hooks-daemon", "enable", *quiet), project)
    for number in range(10 if "Python" in name else 0):
        path = directory / f"project-handlers/pre_tool_use/guard{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(HANDLER.replace("-N", f"-{number}"))


def time_configs(bench: Bench, repository: Path) -> None:
    project = bench.clone(repository)
    events = list(islice(edits(bench, project), 1000))
    shell = tool_call(project, "Bash", command="git status && npm test")
    megabyte = tool_call(project, "Write", file_path=str(project / "scripts/large.py"), content=functions(10**6))
    status = {"session_id": "timing", "model": {"id": "opus"}, "workspace": {"current_dir": str(project)}}
    table(f"Configs, in {project.name}", "Edits: median", "99th", "Bash", "1 MB Write", "Status line", "Restart")
    for name in ("The defaults", "Every handler that starts no program", "100 rules", "10 Python handlers"):
        configure(bench, project, name)
        with bench.daemon(project) as daemon:
            if (b"through CI" in daemon.ask(tool_call(project, "Bash", command="deploy-9"))[1]) != ("Python" in name):
                raise RuntimeError(f"The config is not in force: {name}")
            times = daemon.times(events)
            figures = [statistics.median(times), slowest_percent(times)]
            figures += [daemon.median(shell, 1000), daemon.median(megabyte, 9), daemon.median(status, 200)]
            figures += bench.race({"restart": bench.program("hooks-daemon", "restart")}, project, 5).values()
        row(name, *map(duration, figures))
    shutil.rmtree(project / ".claude")
    bench.git(project, "checkout", "-q", "--", ".")
