"""Writes names.txt and taken.txt, from Faker 40.83.0, Mimesis 22.2.0 and wordfreq 3.1.1.

Users' search indexes hold stand-ins, and both files decide which stand-in a name gets. This program is therefore
a record of how they were made. Running it with other versions of its sources would change released stand-ins.
"""

import importlib
import itertools
import pkgutil
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import faker.providers.person
import mimesis
import wordfreq

HERE = Path(__file__).parent
LISTS = {"first_names_female": "female", "first_names_male": "male", "last_names": "family"}
CYRILLIC_TAILS = ["ов", "ев", "ин", "ан", "ик", "и", "е", "ь", "ск", "енк", "ович", "овн"]
ENDINGS = ["", "s", "a", "e", "u", "а", "я", "й", "ий", "о", "ы", "е", "у"]
ENDINGS += ["es", "em", "ie", "om", "in", "lle", "lla", "lta", "lar", "ler"]
ENDINGS += ["nak", "nek", "nal", "nel", "tol", "rol", "val", "vel", "ne"]


def fold(word: str) -> str:
    """Agrees with fold in letters.go, for the letters of the pools."""
    plain = word.replace("İ", "i").lower().translate(str.maketrans("ıłøđё", "ilodе"))
    return "".join(unicodedata.normalize("NFD", c)[0] if "LATIN" in unicodedata.name(c, "") else c for c in plain)


def script(word: str) -> str:
    return unicodedata.name(word[0]).split()[0]


def votes() -> dict[str, Counter[str]]:
    """Counts the locales that list each name as a woman's, a man's or a family's."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = importlib.import_module(f"faker.providers.person.{locale.name}").Provider
        for attribute, role in LISTS.items():
            listed = getattr(provider, attribute, ())
            for name in {fold(name) for name in (() if isinstance(listed, property) else listed)}:
                if name and all(unicodedata.category(c)[0] in "LM" for c in name):
                    counts[name][role] += 1
    # In Chinese, Japanese and Korean a given name's last character tells the gender.
    for name, count in list(counts.items()):
        if script(name) in ("CJK", "HANGUL") and len(name) > 1:
            counts[name[-1]].update({role: count[role] for role in ("female", "male")})
    return counts


def roles() -> dict[str, str]:
    counts, found = votes(), {}
    for name, count in counts.items():
        if script(name) not in ("LATIN", "ARABIC", "DEVANAGARI", "CJK", "HANGUL"):
            continue
        for role, other in (("female", "male"), ("male", "female")):
            if count[role] >= max(1, 3 * count[other]) and (2 * count[role] > count["family"] or len(name) == 1):
                found[name] = role
        # Williams must not be taken for a form of William.
        if name not in found and count["family"] and script(name) == "LATIN" and name[:-1] in counts:
            found[name] = "family"
    japanese = mimesis.Person(mimesis.Locale.JA, seed=1)
    common = importlib.import_module("faker.providers.person.ja_JP").Provider.last_names
    for name in {japanese.surname() for _ in range(50_000)} | set(common):
        if len(name) > 1 and all(script(c) == "CJK" for c in name):
            found[name] = "family"
    return found


def made_up() -> Iterator[str]:
    for block in (HERE / "pools.txt").read_text().split("\n\n"):
        lines = [line for line in block.splitlines() if not line.startswith("#")]
        parts = [{part.strip("-") for part in line.split()} for line in lines[1:]]
        if len(parts) > 1:
            yield from ("".join(word) for word in itertools.product(*parts))


def taken() -> set[str]:
    """The made-up words that are, with or without an ending, a word or a known name in some language."""
    words = {fold(word) for language in wordfreq.available_languages() for word in wordfreq.iter_wordlist(language)}
    # Nothing shows where a Chinese or Japanese word ends, and a Korean one runs into its particle.
    # So a stand-in would be restored within these words too: 유람 in 유람선.
    words |= {word[:2] for word in words if word and "가" <= word[0] <= "힣"}
    words |= {word[i : i + 2] for word in words if word and "一" <= word[0] <= "鿿" for i in range(len(word) - 1)}
    # An Arabic family name loses its article, and is then restored at the end of any word.
    words |= {"ال" + word[-7:] for word in words if word and "ء" <= word[0] <= "ي"}
    found = set()
    for word in made_up():
        tails = CYRILLIC_TAILS if script(word) == "CYRILLIC" else ["", "sk", "ov"]
        if any(word + tail + ending in words for tail in tails for ending in ENDINGS):
            found.add(word)
    return found


if __name__ == "__main__":
    by_role = sorted((role, name) for name, role in roles().items())
    with (HERE / "names.txt").open("w") as out:
        for role, group in itertools.groupby(by_role, key=lambda pair: pair[0]):
            print(f"[{role}]", *(name for _, name in group), sep="\n", file=out)
    (HERE / "taken.txt").write_text("".join(word + "\n" for word in sorted(taken())))
