"""Expand the grammar in texts/, whose notation texts/parts.txt describes."""

import random
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

Slot = Callable[[], str]
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
RANGE = re.compile(r"(\d+)-(\d+)(?:\*(\w+))?")


@cache
def choices(pattern: str) -> list[str]:
    """Split at the bars that lie outside braces."""
    parts, depth = [""], 0
    for piece in re.findall(r"\\.|.", pattern, re.DOTALL):
        depth += (piece == "{") - (piece == "}")
        if piece == "|" and depth == 0:
            parts.append("")
        else:
            parts[-1] += piece
    if depth:
        raise ValueError(f"unbalanced braces in: {pattern}")
    return parts


@cache
def pieces(pattern: str) -> list[tuple[bool, str]]:
    """Split into literal text (False) and the contents of outermost braces (True)."""
    parts, depth, current = [], 0, ""
    for piece in re.findall(r"\\.|.", pattern, re.DOTALL):
        depth += (piece == "{") - (piece == "}")
        if (piece, depth) in (("{", 1), ("}", 0)):
            parts.append((piece == "}", current))
            current = ""
        elif depth == 0:
            current += ESCAPES.get(piece[1], piece[1]) if len(piece) == 2 else {"⟦": "{", "⟧": "}"}.get(piece, piece)
        else:
            current += piece
    return [*parts, (False, current)]


class Grammar:
    def __init__(self, files: Iterable[Path], slots: dict[str, Slot]) -> None:
        self.slots = slots
        self.rules: dict[str, list[str]] = {}
        for file in files:
            current: list[str] = []
            for line in file.read_text().splitlines():
                if line.startswith("## "):
                    current = self.define(line[3:])
                elif line.startswith("@"):
                    name, _, body = line[1:].partition(" ")
                    self.define(name).extend(choices(body))
                elif line and not line.startswith("# "):
                    current.append(line)

    def define(self, name: str) -> list[str]:
        if name in self.rules or name in self.slots:
            raise ValueError(f"the rule {name} is defined twice")
        return self.rules.setdefault(name, [])

    def expand(self, pattern: str) -> str:
        return "".join(self.resolve(text) if braced else text for braced, text in pieces(pattern))

    def resolve(self, inside: str) -> str:
        if inside in self.rules:
            return self.expand(random.choice(self.rules[inside]))
        if inside in self.slots:
            return self.slots[inside]()
        if match := RANGE.fullmatch(inside):
            n = random.randint(int(match[1]), int(match[2]))
            return "".join(self.resolve(match[3]) for _ in range(n)) if match[3] else str(n)
        options = choices(inside)
        if len(options) == 1:
            raise ValueError(f"there is no rule {inside}")
        return self.expand(random.choice(options))
