"""Runs the examples of every page, as a reader would, in a folder that holds diabetes.csv.

A text block straight after a Python block is what that prints, with "..." for anything.
"""

import contextlib
import doctest
import html
import io
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import causalkit as ck

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)([^\n]*)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def steps(text):
    """Each thing to do: (line number, "file", "python", "output" or "sh", text, title)."""
    python_ends = None
    for fence in FENCE.finditer(text):
        line = text.count("\n", 0, fence.start(4))
        language, body = fence[2], textwrap.dedent(fence[4])
        if title := re.search(r'title="([^"]+)"', fence[3]):
            yield line, "file", body, title[1]
        elif language == "python":
            python_ends = fence.end()
            yield line, "python", body, None
        elif language == "text" and python_ends and text[python_ends : fence.start()].isspace():
            yield line, "output", body, None
        elif language == "sh":
            for command in body.replace("\\\n", " ").splitlines():
                if command.startswith("causalkit "):
                    yield line, "sh", command, None


def run_page(page):
    """Runs in a process of its own, so that what one page registers does not reach another."""
    reader = sys.modules["__main__"] = type(sys)("__main__")
    sys.path.insert(0, "")
    for line, kind, body, title in steps(page.read_text(encoding="utf-8")):
        if kind == "file":
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(body, encoding="utf-8")
        elif kind == "python":
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(compile("\n" * line + body, str(page), "exec"), vars(reader))
        elif kind == "output":
            same = doctest.OutputChecker().check_output(body, printed.getvalue(), doctest.ELLIPSIS)
            assert same, f"Line {line + 1} should show:\n{printed.getvalue()}"
        else:
            subprocess.run(["bash", "-o", "pipefail", "-c", body], check=True)


def run_in(folder, page):
    shutil.copy(ck.example(), folder / "diabetes.csv")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        [sys.executable, "-P", __file__, page],
        cwd=folder,
        env=os.environ | {"PATH": path, "MPLBACKEND": "agg"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


def edges_in(picture):
    titles = html.unescape(picture.read_text(encoding="utf-8"))
    edges = set(re.findall(r"<title>(\w+ --[->] \w+)", titles))
    assert edges
    return edges


def names(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@names([page for page in PAGES if any(steps(page.read_text(encoding="utf-8")))])
def test_the_examples_run(page, tmp_path):
    done = run_in(tmp_path, page)
    assert done.returncode == 0, done.stderr[-3000:]
    if page == ROOT / "README.md":
        assert edges_in(tmp_path / "penguins.svg") == edges_in(ROOT / "docs/images/penguins.svg")


@names(PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("python\nassert not kept", "line 9"),
        ("sh\ncausalkit nonsense | cat", "nonsense"),
        ("text\ngoodbye", "Line 9 should show"),
    ],
)
def test_a_broken_example_is_caught(block, complaint, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        '```text title="a.txt"\nhello\n```\n'
        f'```python\nkept = open("a.txt").read()\n```\n\n```{block}\n```\n'
    )
    done = run_in(tmp_path, page)
    assert done.returncode == 1 and complaint in done.stderr


if __name__ == "__main__":
    run_page(Path(sys.argv[1]))
