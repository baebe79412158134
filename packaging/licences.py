#!/usr/bin/env python3
"""Write LICENSE-THIRD-PARTY: the licences of the crates in the programs, which every package must carry."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=ROOT, text=True)


def main() -> None:
    tree = cargo("tree", "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    crates_by_text = defaultdict(list)
    for crate in json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", "host-tuple"))["packages"]:
        name = f"{crate['name']} v{crate['version']}"
        if crate["source"] and name in linked:
            files = sorted(Path(crate["manifest_path"]).parent.iterdir())
            notices = [path for path in files if path.name.upper().startswith(("LICEN", "COPYING", "NOTICE"))]
            texts = [path.read_text(errors="replace").strip() for path in notices if path.is_file()]
            for text in texts or [f"{crate['license']}. The crate holds no text of it: see {crate['repository']}"]:
                crates_by_text[text].append(name)
    sections = (f"{'=' * 80}\n{', '.join(names)}\n\n{text}\n" for text, names in crates_by_text.items())
    (ROOT / "LICENSE-THIRD-PARTY").write_text("\n".join(sections))


if __name__ == "__main__":
    main()
