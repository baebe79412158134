"""The events to time, made from real repositories where that is possible."""

from __future__ import annotations

import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import count, cycle
from pathlib import Path
from typing import Any

from harness import Bench, Json

# By extension: a suppression, and a skipped test with N for its number.
LANGUAGES = {
    ".py": ("# noqa", '@pytest.mark.skip(reason="slow")\ndef test_N():\n    assert load(N) == N\n\n\n'),
    ".js": ("// eslint-disable-next-line", "it.skip('loads N', () => {\n  expect(load(N)).toBe(N);\n});\n"),
    ".ts": ("// @ts-ignore", "it.skip('loads N', () => {\n  expect(load(N)).toBe(N);\n});\n"),
    ".tsx": ("// @ts-ignore", "it.skip('shows N', () => {\n  expect(render(<Row id={N} />)).toBeTruthy();\n});\n"),
    ".php": (
        "// phpcs:ignore",
        "  function testN() {\n    $this->markTestSkipped();\n    $this->assertSame(N, load(N));\n  }\n",
    ),
    ".go": ("//nolint", "func TestN(t *testing.T) {\n\tt.Skip()\n\tif Load(N) != N {\n\t\tt.Fail()\n\t}\n}\n"),
    ".rs": ("#[allow(dead_code)]", "#[test]\n#[ignore]\nfn loads_N() {\n    assert_eq!(load(N), N);\n}\n"),
    ".java": ('@SuppressWarnings("all")', "  @Test @Disabled\n  void loadsN() {\n    assertEquals(N, load(N));\n  }\n"),
    ".rb": ("# rubocop:disable all", "  xit 'loads N' do\n    expect(load(N)).to eq(N)\n  end\n"),
    ".kt": ('@Suppress("unused")', "  @Test @Ignore\n  fun loadsN() {\n    assertEquals(N, load(N))\n  }\n"),
    ".swift": (
        "// swiftlint:disable all",
        "  func testN() throws {\n    throw XCTSkip()\n    XCTAssertEqual(load(N), N)\n  }\n",
    ),
    ".cs": (
        "#pragma warning disable",
        '  [Fact(Skip = "slow")]\n  public void LoadsN() {\n    Assert.Equal(N, Load(N));\n  }\n',
    ),
    ".dart": ("// ignore: dead_code", "  test('loads N', () {\n    expect(load(N), N);\n  }, skip: true);\n"),
}
# A test file's path, and the text before and after its cases.
TEST_FILES = {
    ".py": ("tests/test_many.py", "import pytest\n\n\n", ""),
    ".php": ("tests/ManyTest.php", "<?php\nclass ManyTest extends TestCase {\n", "}\n"),
    ".go": ("many_test.go", 'package many\n\nimport "testing"\n\n', ""),
    ".rs": ("tests/many.rs", "", ""),
    ".java": ("src/test/java/ManyTest.java", "import org.junit.jupiter.api.*;\nclass ManyTest {\n", "}\n"),
    ".rb": ("spec/many_spec.rb", "describe Many do\n", "end\n"),
    ".kt": ("src/test/kotlin/ManyTest.kt", "import kotlin.test.*\nclass ManyTest {\n", "}\n"),
    ".swift": ("Tests/ManyTests.swift", "import XCTest\nclass ManyTests: XCTestCase {\n", "}\n"),
    ".cs": ("tests/ManyTests.cs", "using Xunit;\npublic class ManyTests {\n", "}\n"),
    ".dart": ("test/many_test.dart", "import 'package:test/test.dart';\nvoid main() {\n", "}\n"),
}
IS_TEST = re.compile(r"(?i)test|spec")


def event(project: Path, kind: str, **fields: Any) -> Json:
    return {"hook_event_name": kind, "session_id": "timing", "cwd": str(project), **fields}


def tool_call(project: Path, tool: str, **tool_input: Any) -> Json:
    return event(project, "PreToolUse", tool_name=tool, tool_input=tool_input)


def functions(size: int) -> str:
    """Python of about so many bytes, with a marker in each 5 KB."""
    body = "".join(f'    total = combine(total, rows[{n}], "column {n}")  # running sum\n' for n in range(74))
    return "".join(f"def part{n}(total, rows):  # noqa: C{n}\n{body}\n\n" for n in range(size // 5000))


def skipped_tests(extension: str, cases: int) -> tuple[str, str]:
    path, start, end = TEST_FILES.get(extension, (f"many.test{extension}", "", ""))
    return path, start + "".join(LANGUAGES[extension][1].replace("N", str(n)) for n in range(cases)) + end


def sources(bench: Bench, repository: Path) -> list[Path]:
    """The files of up to 100 KB in the repository's main language."""
    paths = (repository / name for name in bench.git(repository, "ls-files", "-z").split("\0"))
    files = [path for path in paths if path.suffix in LANGUAGES and path.is_file() and path.stat().st_size <= 100_000]
    [(extension, _)] = Counter(path.suffix for path in files).most_common(1)
    return [path for path in files if path.suffix == extension]


def is_test(repository: Path, path: Path | str) -> bool:
    return bool(IS_TEST.search(str(Path(path).relative_to(repository))))


def joined(files: list[Path], size: int) -> str:
    """Whole files, one after another, up to about so many bytes. Only the first keeps its header."""
    parts: list[str] = []
    for path in cycle(path for path in files if path.stat().st_size <= size // 2):
        text = path.read_text(errors="replace")
        parts.append(re.sub(r"(?m)^(<\?php|package |#!).*\n", "", text) if parts else text)
        size -= len(parts[-1])
        if size <= 0:
            break
    return "\n".join(parts)


def edits(bench: Bench, repository: Path) -> Iterator[Json]:
    """One-line edits without end: half of them near a marker, and half of them adding one."""
    files = sources(bench, repository)
    usable = set(files)
    findings = json.loads(bench.output(bench.program("qa-scan", "--all", "--format", "json"), repository))["findings"]
    marked = [(path, finding["line"]) for finding in findings if (path := repository / finding["path"]) in usable]
    chance = random.Random(1)
    for turn in count():
        path, near = chance.choice(marked) if marked and turn % 2 else (chance.choice(files), None)
        text = path.read_text(errors="replace")
        lines = text.split("\n")
        index = chance.randrange(len(lines)) if near is None else min(near - 1 + chance.randint(0, 2), len(lines) - 1)
        line = lines[index]
        if not line.strip() or text.count(line) != 1:
            continue
        if turn % 4 < 2:
            edited = f"{line[: len(line) - len(line.lstrip())]}{LANGUAGES[path.suffix][0]}\n{line}"
        else:
            word = re.search(r"\b[a-z]\w{3,}\b(?= ?[,)])", re.split("#|//|@", line)[0])
            edited = f"{line[: word.end()]}2{line[word.end() :]}" if word else f"{line}\n"
        yield tool_call(repository, "Edit", file_path=str(path), old_string=line, new_string=edited)
