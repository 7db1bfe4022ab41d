"""Small ways to draw text at random."""

import re
import string
from collections.abc import Sequence
from random import choice, randint, random, randrange

from grammar import Slot


def pick(items: Sequence[str]) -> Slot:
    return lambda: choice(items)


def pick_early(items: Sequence[str]) -> str:
    """Pick from a list in order of frequency, the early entries far more often."""
    return items[int(len(items) * random() ** 3)]


def fill(pattern: str) -> str:
    """# is a number, % a digit and ? a capital."""
    fills: dict[str, Slot] = {
        "#": lambda: str(randint(1, choice((9, 99, 99, 999)))),
        "%": lambda: str(randrange(10)),
        "?": lambda: choice(string.ascii_uppercase),
    }
    return re.sub(r"[#%?]", lambda m: fills[m[0]](), pattern)


def spliced(names: Sequence[str]) -> str:
    """The start of one name and the end of another: a name that looks real, but that no list has."""
    start, end = choice(names), choice(names)
    return start[: (len(start) + 1) // 2] + end[(len(end) + 1) // 2 :]
