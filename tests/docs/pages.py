"""The manual's pages, as prose and fenced blocks."""
import os
import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
FENCED = re.compile(r"^ *(`{3,})([^`\n]*)\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    info: str
    body: str


def pages() -> list[Path]:
    chosen = [ROOT / name for name in os.environ.get("PAGES", "").split()]
    return chosen or sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page: Path) -> list[Block]:
    found = FENCED.finditer(page.read_text(encoding="utf-8"))
    return [Block(match[2].strip(), textwrap.dedent(match[3])) for match in found]


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text(encoding="utf-8"))
