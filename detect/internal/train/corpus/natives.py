"""The names of people as each language writes them."""

import importlib
import json
import re
from collections.abc import Iterable
from random import choice, choices, random

import pymorphy3
from draw import pick_early, spliced
from inflect import ENDINGS, feminine, inflect
from people import People
from sources import Sources, is_latin, strings

UNSPACED = ("zh", "ja", "ko")
OWN_SCRIPT = (*UNSPACED, "ru", "uk", "ar", "hi")
GENDERS = {"m": "male", "f": "female"}
# How a full name is put together, with each form's weight: Given, Middle, Family, Second family, Initial, Patronymic.
FORMS: dict[str, dict[str, float]] = {
    "zh": {"FG": 30, "F G": 1},
    "ja": {"FG": 6, "F G": 4, "F\u3000G": 1},
    "ko": {"FG": 40, "F G": 1},
    "vi": {"F M G": 8, "F G": 2, "M G": 3, "F S M G": 1},
    "ru": {"G F": 12, "F G": 3, "F G P": 4, "G P F": 2, "G P": 3, "I. I. F": 1, "F I.I.": 2, "I. F": 1},
    "es": {"G F": 8, "G F S": 6, "G M F S": 2, "G M F": 1, "I. F": 0.5, "G F de S": 0.4},
    "pt": {"G F": 8, "G F S": 4, "G M F": 2, "G M de F": 1, "G da F": 1, "G F dos S": 0.5},
    "ar": {"G F": 10, "G M": 3, "G M F": 4, "G بن M F": 1},
    "id": {"G F": 8, "G M": 3, "G M F": 3},
    "": {"G F": 30, "G M F": 2, "G F-S": 2, "G-M F": 1, "I. F": 1.5, "F G": 1.5, "G I.": 0.5},
}
FORMS["uk"] = FORMS["ru"]
FOREIGN_JOINS = {"ja": "・", "zh": "·"}


def packaged(s: Sources, language: str, attribute: str, gender: str = "") -> list[str]:
    """The "first" or "last" names that Faker and Mimesis have for the language."""
    found = []
    for locale in s.locales("person"):
        if locale.startswith(language + "_"):
            provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
            names = getattr(provider, f"{attribute}_names_{gender}", None) or getattr(provider, f"{attribute}_names")
            found += strings(names)
    for path in sorted((s.packages / "mimesis/datasets").glob(f"{language}*/person.json")):
        names = json.loads(path.read_text()).get("names" if attribute == "first" else "surnames")
        found += strings(names.get(gender) if isinstance(names, dict) else names)
    return [n for n in found if is_latin(n) != (language in OWN_SCRIPT) and re.fullmatch(r"[^\d(),./]+", n)]


def dictionary_names(language: str) -> dict[str, list[str]]:
    """The names in OpenCorpora's Russian dictionary, by kind and gender."""
    found: dict[str, list[str]] = {}
    for word, tag, *_ in pymorphy3.MorphAnalyzer(lang=language).dictionary.iter_known_words():
        if match := re.fullmatch(r"NOUN,anim,(masc|femn),(Name|Surn|Patr) sing,nomn", str(tag)):
            found.setdefault(f"{match[2]} {match[1][0]}", []).append(word.title())
    return found


class Natives:
    """Draws the names that stand in one language's texts: mostly its own, and some from abroad."""

    def __init__(
        self, s: Sources, language: str, lists: dict[str, list[str]], world: People, seen: Iterable[str]
    ) -> None:
        """lists are the sections of the language's file, and seen are the names in its real sentences."""
        self.language, self.world, self.nicknames = language, world, lists["nick"]
        # A name is drawn from one of several lists, so that a long list of rare names does not drown the others.
        self.given = {g: [lists[f"given_{g}"], packaged(s, language, "first", word)] for g, word in GENDERS.items()}
        self.family = [lists["family"], packaged(s, language, "last", "male")]
        self.patronymics = {"m": ["Іванович"], "f": ["Іванівна"]}
        foreign = [part for name in seen for part in re.split("[ ・·]", name) if len(part) > (language in UNSPACED) + 2]
        if language in UNSPACED:  # most names in these sentences are native ones
            foreign = [n for n in foreign if len(n) > 3 or not re.fullmatch("[一-龥가-힣]+", n)]
        self.foreign = [lists["foreign"], [n for n in foreign if not is_latin(n)]]
        self.add_dictionaries(s)
        for pools in (*self.given.values(), self.family, self.foreign):
            pools[:] = [pool for pool in pools if pool]

    def add_dictionaries(self, s: Sources) -> None:
        given: list[str] = []
        if self.language == "ru":
            names = dictionary_names("ru")
            self.family.append(names["Surn m"])
            for g in GENDERS:
                self.given[g].append(names[f"Name {g}"])
                self.patronymics[g] = names[f"Patr {g}"]
        elif self.language == "uk":
            stems = [re.sub("[оа]$", "", n) for pool in self.given["m"] for n in pool]
            self.patronymics = {"m": [n + "ович" for n in stems], "f": [n + "івна" for n in stems]}
        elif self.language == "ja":
            family, given = s.japanese("Noun.name.csv", "姓"), s.japanese("Noun.name.csv", "名")
            katakana = re.compile("[ァ-ー]+")
            self.foreign.append(
                [n for n in family + given + s.japanese("Noun.name.csv", "一般") if katakana.fullmatch(n)]
            )
            family, given = ([n for n in names if not katakana.fullmatch(n)] for names in (family, given))
            self.family += [family[:2000], family]
        elif self.language == "ko":
            people, family = s.korean("인명"), self.family[1]
            given = [n[1:] for n in people if len(n) == 3 and n[0] in "김박최정강조윤장임한"]
            self.foreign.append([n for n in people if 2 < len(n) < 6 and n[0] not in family])
            self.family.append(list("김김김김이이이박박최정"))
        elif self.language == "zh":
            given = ["".join(choices(self.world.characters, k=choice((1, 2, 2, 2)))) for _ in range(20000)]
            self.family = [self.family[0], *[[pick_early(self.world.surnames) for _ in range(3000)]] * 4]
            self.foreign.append([w for w, _, part in s.chinese if part == "nrt" and 1 < len(w) < 6])
        for pools in self.given.values():
            pools += [given] * 2

    def draw(self, pools: list[list[str]]) -> str:
        pool = choice(pools)
        return spliced(pool) if random() < 0.12 else choice(pool)

    def given_name(self, gender: str, case: str) -> str:
        return inflect(self.language, self.draw(self.given[gender]), gender, case)

    def family_name(self, gender: str, case: str) -> str:
        name = self.draw(self.family)
        return inflect(self.language, feminine(self.language, name) if gender == "f" else name, gender, case, True)

    def nickname(self, gender: str, case: str) -> str:
        name = choice(self.nicknames or self.given[gender][0])
        return inflect(self.language, name, "f" if name[-1] in "aаяe" else "m", case)

    def foreigner(self, words: int, case: str) -> str:
        if self.language in OWN_SCRIPT and random() < 0.93:
            parts = [self.draw(self.foreign) for _ in range(words)]
        else:
            parts = self.world.full().split() if words > 1 else [choice((self.world.given, self.world.family))()]
        join = " " if is_latin(parts[0]) else FOREIGN_JOINS.get(self.language, " ")
        return join.join(inflect(self.language, part, "m", case) for part in parts)

    def full_name(self, gender: str, case: str) -> str:
        def part(match: re.Match[str]) -> str:
            if match[0] == "P":
                return inflect(self.language, choice(self.patronymics[gender]), gender, case)
            if match[0] in "FS":
                return self.family_name(gender, case)
            name = self.given_name("m" if match[0] == "M" and self.language == "ar" else gender, case)
            if self.language == "vi":
                return choice(("Văn", "Thị", name.split()[0], name.split()[0])) if match[0] == "M" else name.split()[-1]
            return name[0] if match[0] == "I" else name

        forms = FORMS.get(self.language, FORMS[""])
        return re.sub("[GMFSIP]", part, choices(list(forms), list(forms.values()))[0])

    @property
    def inflects(self) -> bool:
        return self.language in ENDINGS
