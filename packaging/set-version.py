#!/usr/bin/env python3
"""Set the version everywhere: packaging/set-version.py 1.2.3

The wheel, the npm packages and the Action take theirs from Cargo.toml.
"""

import argparse
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NUMBER = r"\d+\.\d+\.\d+"
# For each glob, the text that comes just before a version of ours.
PLACES = {
    "Cargo.toml": r'^version = "|^hooks-\w+ = .* version = "',
    "Cargo.lock": r'^name = "hooks-\w+"\nversion = "',
    "plugin/.claude-plugin/plugin.json": r'"version": "',
    "docs/*.md": r"hooks-daemon@v|rev: v|/download/v|--tag v",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    version: str = parser.parse_args().version.removeprefix("v")
    if not re.fullmatch(NUMBER, version):
        parser.error("the version must be like 1.2.3")

    texts: dict[Path, str] = {}
    for glob, before in PLACES.items():
        pattern = re.compile(f"({before}){NUMBER}", re.MULTILINE)
        found = {path: text for path in ROOT.glob(glob) if pattern.search(text := path.read_text("utf-8"))}
        if not found:
            parser.error(f"{glob} holds no version, so nothing was changed")
        texts |= {path: pattern.sub(rf"\g<1>{version}", text) for path, text in found.items()}
    changelog = ROOT / "CHANGELOG.md"
    texts[changelog] = changelog.read_text("utf-8").replace("## Unreleased", f"## {version}", 1)

    for path, text in texts.items():
        path.write_text(text, "utf-8")
    print(f"Set {version}. Commit, then tag v{version} and push the tag.")


if __name__ == "__main__":
    main()
