#!/usr/bin/env python3
"""Draw refusal.svg and scan.svg from what the programs print: docs/images/draw.py PROGRAMS_DIRECTORY"""

import argparse
import io
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.terminal_theme import MONOKAI
from rich.text import Text

# Each file, a piece of it, and the shortcut that an agent might put in its place.
EDITS = [
    ("src/cart.py", "    return total(cart)", "    return total(cart)  # type: ignore"),
    ("web/cart.test.ts", "it('rounds the tax', () => {", "it.skip('rounds the tax', () => {"),
]
FILES = {
    "src/cart.py": "def price(cart: Cart) -> int:\n    return total(cart)\n",
    "web/cart.test.ts": "it('rounds the tax', () => {\n  expect(tax(199)).toBe(40)\n})\n",
}


class Project:
    def __init__(self, programs: Path, home: Path) -> None:
        self.root = home / "shop"
        self.environment = {"PATH": f"{programs}:{os.environ['PATH']}", "HOME": str(home)}
        for name, text in FILES.items():
            (self.root / name).parent.mkdir(parents=True)
            (self.root / name).write_text(text)
        self.run("git init -b main && git add . && git -c user.name=shop -c user.email=shop@example.com commit -m shop")

    def run(self, line: str, text: str = "") -> str:
        done = subprocess.run(
            line, shell=True, cwd=self.root, env=self.environment, input=text, capture_output=True, text=True
        )
        if not done.stdout:
            raise SystemExit(f"`{line}` printed nothing: {done.stderr}")
        return done.stdout

    def refusal(self, tool: str, **tool_input: str) -> Padding:
        event = {"hook_event_name": "PreToolUse", "cwd": str(self.root), "tool_name": tool, "tool_input": tool_input}
        answer = json.loads(self.run("hooks-daemon handle", json.dumps(event)))["hookSpecificOutput"]
        text = Text.assemble((answer["permissionDecision"], "bold red"), " ", answer["permissionDecisionReason"])
        return Padding(text, (0, 0, 0, 2))


def terminal() -> Console:
    return Console(record=True, width=112, file=io.StringIO(), color_system="truecolor")


def save(console: Console, name: str, title: str) -> None:
    picture = console.export_svg(title=title, theme=MONOKAI, unique_id=name)
    # A picture in a README may load no font.
    picture = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", picture, flags=re.DOTALL)
    Path(__file__).with_name(f"{name}.svg").write_text(picture, "utf-8")


def draw_refusals(project: Project) -> None:
    console = terminal()
    for name, old, new in EDITS:
        console.print(Text.assemble(("Edit ", "bold"), name, (f"\n  + {new.strip()}", "green")))
        console.print(project.refusal("Edit", file_path=str(project.root / name), old_string=old, new_string=new), "")
    command = "git fetch && git reset --hard origin/main"
    console.print(Text.assemble(("Bash ", "bold"), (command, "green")), project.refusal("Bash", command=command))
    save(console, "refusal", "What the agent tries, and what it is told")


def draw_scan(project: Project) -> None:
    for name, old, new in EDITS:
        (project.root / name).write_text(FILES[name].replace(old, new))
    console, line = terminal(), "qa-scan --diff main"
    console.print(Text(f"$ {line}", "bold"))
    console.print(Text.from_ansi(project.run(f"{line} --color always").rstrip()))
    save(console, "scan", "qa-scan")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path)
    with tempfile.TemporaryDirectory() as home:
        project = Project(parser.parse_args().programs.resolve(), Path(home).resolve())
        draw_refusals(project)
        draw_scan(project)


if __name__ == "__main__":
    main()
