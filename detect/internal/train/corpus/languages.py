"""Fill in the texts of languages/, which has a folder of files for each language.

A file has sections that start with "## name". A list's entries are comma-separated; any other section has a text on
each line, with \\n and \\t for a line break and a tab. Sections of the same name add up.

| In a text | Becomes |
|---|---|
| {name} {given} {family} {nick} | a private person; may have a gender and a case, as in {name:f:dat} |
| {famous} | an entry of that list, which gives a short form after a slash |
| {address} {street_address} | one of that section's patterns |
| {org} {place} or any other list's name | an entry of that list |
| {phone} {email} {date} ¤ | a made-up one; ¤ is a digit |
| [P:text] [A:text] | that text, labelled as a person or an address |
"""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from random import choice, choices, randint, random, randrange

import knowledge
import wordfreq
from draw import fill, pick_early, spliced
from faker import Faker
from inflect import CASES, inflect_full
from marks import ADDRESS, END, NAME, PERSON, UNSURE, unmarked
from natives import FOREIGN_JOINS, UNSPACED, Natives
from people import People
from sources import Sources, is_latin, strings

FOLDER = Path(__file__).parent.parent / "languages"
TEXTS = ("address", "street_address", "values", "harmless", "medical", "payroll", "financial", "near")
LOCALES = {
    "en": "en_GB", "zh": "zh_CN", "cs": "cs_CZ", "sv": "sv_SE", "uk": "uk_UA", "ar": "ar_AA", "hi": "hi_IN",
    "vi": "vi_VN", "ja": "ja_JP", "ko": "ko_KR", "pt": "pt_BR",
}  # fmt: skip
SCRIPTS = {
    "ru": "А-яё-",
    "uk": "А-яіїєІЇЄ-",
    "ar": "ء-ي",
    "hi": "\u0900-\u0963",
    "ja": "ァ-ー",
    "ko": "가-힣",
    "zh": "一-龥",
}
# A word in the middle of a sentence that is written like a proper noun; or else a marked span, to be passed over.
PROPER = re.compile(
    f"([\ue000-\ue002][^{END}]*{END})|(?<=[\\w,][ '’])[A-ZÀ-ÞĀ-ŽА-ЯІЇЄ][^\\W\\dA-Z_]{{3,}}|[ァ-ー]{{4,}}"
)
SALAD_SLOTS = {
    "name": 4,
    "given": 2,
    "place": 2,
    "product": 2,
    "org": 2,
    "address": 1,
    "phone": 1,
    "date": 1,
    "number": 3,
}
SLOT = re.compile(r"\{(\w+)((?::\w+)*)\}")


def codes() -> list[str]:
    return sorted(path.name for path in FOLDER.iterdir())


def read(code: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = defaultdict(list)
    name = ""
    for line in (line for path in sorted((FOLDER / code).iterdir()) for line in path.read_text().splitlines()):
        if line.startswith("## "):
            name = line[3:].strip()
        elif not line.strip() or line.startswith("# Model-written"):
            continue
        elif name in TEXTS:
            line = re.sub(r"\[([PA]):(.*?)\]", lambda m: (PERSON if m[1] == "P" else ADDRESS) + m[2] + END, line)
            sections[name].append(line.replace("\\n", "\n").replace("\\t", "\t"))
        else:
            sections[name] += [entry.strip() for entry in line.split(",") if entry.strip()]
    return sections


class Language:
    def __init__(self, s: Sources, code: str, world: People, real: list[str]) -> None:
        """real are the language's real sentences, with their names marked."""
        self.s, self.code, self.sections, self.real = s, code, read(code), real
        self.space = "" if code in ("zh", "ja") else " "
        self.natives = Natives(s, code, self.sections, world, (n for text in real for n in NAME.findall(text)))
        self.famous = [form for entry in self.sections["famous"] for form in entry.split("/") if form.strip()]
        world_famous = knowledge.figures(s) if code not in SCRIPTS else []
        self.figures = [parts for name in self.famous * 8 + world_famous if len(parts := re.split("[ ・·]", name)) > 1]
        self.nameless = [text for text in real if text == unmarked(text)]
        fake = Faker(LOCALES.get(code, f"{code}_{code.upper()}"))
        self.addresses = [
            a for _ in range(1500) if is_latin(a := fake.address()) == is_latin(self.sections["place"][0])
        ]
        self.made_up = {
            "phone": fake.phone_number if code not in ("ar", "hi") else lambda: fill("0%%% %%% %%%%"),
            "number": lambda: fill(
                choice(("#", "#", "#%%", "#,%%", "#-#", "#:%0", "?-#%%", "%%%% %%%% %%%% %%%%", "%" * 11))
            ),
            "email": fake.ascii_email,
            "date": lambda: fake.date(choice(("%d.%m.%Y", "%d/%m/%Y", "%Y-%m-%d", "%d.%m."))),
        }
        local = [address for locale, address in s.mimesis("address") if locale[:2] == code]
        self.towns = s.towns_in(SCRIPTS[code]) if code in SCRIPTS else [c["name"] for c in s.cities]
        self.more = {
            "place": [town for a in local for town in strings(a.get("city"))] + self.towns[:1500],
            "street": [fake.street_name() for _ in range(1500) if self.addresses and code not in UNSPACED],
            "product": [name for key, name in s.culture if key == "brand"],
        }

    def expand(self, pattern: str) -> str:
        text = SLOT.sub(lambda m: self.slot(m[1], m[2].split(":")) or m[0], pattern)
        return re.sub("¤+", lambda m: str(randint(1, 9)) + fill("%" * (len(m[0]) - 1)), text)

    def text(self, section: str) -> str:
        return self.expand(choice(self.sections[section]))

    def slot(self, name: str, options: list[str]) -> str:
        gender = next((o for o in options if o in ("m", "f")), choice("mf"))
        case = next((o for o in options if o in CASES), "")
        if name in ("name", "given", "family", "nick"):
            return PERSON + self.person(name, gender, case) + END
        if name in ("address", "street_address"):
            whole = name == "address" and self.addresses and random() < 0.25
            return ADDRESS + (choice(self.addresses).replace("\n", ", ") if whole else unmarked(self.text(name))) + END
        if name == "famous":
            return inflect_full(self.code, choice(self.famous), case)
        if name in self.made_up:
            return str(self.made_up[name]())
        if not self.sections.get(name):
            return ""
        if name in ("product", "org") and random() < 0.25:  # most brands are on no list
            coined = spliced(choice((self.towns, self.sections["product"], self.sections["org"]))).split()[0]
            return coined + choice(("", "", " " + spliced(self.sections["product"]).split()[-1]))
        if name in ("place", "street") and random() < 0.15:
            return self.expand(spliced(self.sections[name]))
        return self.expand(choice(self.more[name] if self.more.get(name) and random() < 0.35 else self.sections[name]))

    def person(self, form: str, gender: str, case: str) -> str:
        n = self.natives
        if random() < 0.1:
            return n.foreigner(2 if form == "name" else 1, case)
        if form == "name" and random() < 0.04:
            return self.half_famous(case)
        if random() < 0.2:  # a text that fits one form of name mostly fits the others
            form = choice(("name", "given") if self.code in UNSPACED else ("name", "given", "given", "nick", "family"))
        draw = {"name": n.full_name, "given": n.given_name, "family": n.family_name, "nick": n.nickname}
        return draw[form](gender, case)

    def half_famous(self, case: str) -> str:
        """Only a whole name is famous: Max Orwell is a private person."""
        first, second = choices(self.figures, k=2)
        given = first[0] if random() < 0.6 or self.code in UNSPACED else self.natives.given_name(choice("mf"), "")
        if first == second or given == second[0]:
            return self.natives.full_name("m", case)
        return inflect_full(self.code, given + FOREIGN_JOINS.get(self.code, " ") + second[-1], case)

    def some_case(self) -> str:
        return choice(CASES[:5]) if self.natives.inflects and random() < 0.5 else ""

    def renamed(self, text: str, famous: set[str]) -> str:
        """Real sentences mostly name public figures. With another name in its place, each is a context for anyone."""

        def rename(match: re.Match[str]) -> str:
            name, style, case = match[1], random(), self.some_case()
            is_full = bool(re.search("[ ・·]", name)) or self.code in UNSPACED and len(name) > 2
            if style < 0.25:
                return UNSURE + name + END if name in famous else match[0]
            if style < 0.29:
                return inflect_full(self.code, choice(self.famous), case)
            if style < 0.42 and is_full:
                return PERSON + self.half_famous(case) + END
            if style < 0.65:
                return PERSON + self.natives.foreigner(1 + (is_full or random() < 0.3), case) + END
            forms = (
                ("name",) if is_full or random() < 0.3 else ("given", "family")[: 1 + (self.code not in ("zh", "ko"))]
            )
            return PERSON + self.person(choice(forms), choice("mmf"), case) + END

        return NAME.sub(rename, text)

    def relocated(self, text: str, words: set[str]) -> str:
        """Swap the proper nouns that are no person's for unknown ones, or an unknown word would always mean a person."""

        def swap(match: re.Match[str]) -> str:
            if match[1] or match[0].lower() in words or is_latin(match[0]) == (self.code in SCRIPTS) or random() < 0.3:
                return match[0]
            town = choice(self.towns)
            other = choice((town, town, spliced(self.towns), town[:-2] + match[0][-2:], self.slot("product", [])))
            return other if is_latin(other) == is_latin(town) else town

        return PROPER.sub(swap, text)

    def ordinary_words(self, proper: set[str]) -> list[str]:
        """The language's words, the most frequent first, without those that may be a name."""
        latin = is_latin(self.sections["place"][0])
        words = wordfreq.top_n_list(self.code, 40000)
        return [w for w in words if w not in proper and is_latin(w) == latin and not re.search(r"[\d.]", w)]

    def salad(self, words: list[str]) -> str:
        """Words at random. They teach the tagger far more of the language's vocabulary than the texts hold."""
        drawn = [pick_early(words) for _ in range(randint(3, 12))]
        drawn = [w.title() if random() < (0.35 if self.code == "de" else 0.02) else w for w in drawn]
        drawn[0] = drawn[0][0].upper() + drawn[0][1:]
        for slot in choices(list(SALAD_SLOTS), list(SALAD_SLOTS.values()), k=randrange(4)):
            value = self.slot(slot, [self.some_case()])
            if len(unmarked(value)) > 2:  # without a context, nothing tells a shorter name from a word
                drawn.insert(randrange(len(drawn) + 1), value)
        gaps = (self.space,) * 9 + ("",) * 6 * (self.code == "ko") + ("," + self.space,)
        return "".join(word + choice(gaps) for word in drawn).rstrip(", ") + choice(self.stops)

    @cached_property
    def stops(self) -> tuple[str, ...]:
        return ("。", "。", "？", "") if not self.space else (".", ".", "?", "", ":")
