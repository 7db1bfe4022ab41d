"""List what goes into the lexicon: each word or phrase with one attribute, as ../main.go reads them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import knowledge
import wordfreq
from inflect import feminine, forms
from languages import Language
from pieces import scores
from sources import Sources, is_han, is_latin, read_list, unaccented

Listing = tuple[str, str]
# The lexicon's size is mostly these words.
WORDS_PER_LANGUAGE = {"en": 60000, "de": 45000, "ru": 40000, "ar": 40000, "zh": 40000, "ja": 25000, "": 22000}
# A word counts as frequency 1 from the first of these, on the Zipf scale, and as 7 from the last.
ZIPF_STEPS = (0, 2.7, 3.2, 3.7, 4.2, 4.8, 5.5)


def flagged(phrases: Iterable[str], attribute: str) -> Iterator[Listing]:
    return ((p, attribute) for p in phrases)


def frequencies(languages: list[Language]) -> dict[str, float]:
    """Each word's frequency in the language that uses it most, the most frequent first."""
    zipf: dict[str, float] = {}
    for code in (language.code for language in languages):
        bands = wordfreq.get_frequency_list(code)
        words = [
            (w, 9 - band / 100) for band, listed in enumerate(bands) for w in listed if not re.search(r"[\d.']", w)
        ]
        for word, frequency in words[: WORDS_PER_LANGUAGE.get(code, WORDS_PER_LANGUAGE[""])]:
            # wordfreq writes ß as ss.
            for spelling in {word, word.replace("ss", "ß")} if code == "de" else {word}:
                zipf[spelling] = max(zipf.get(spelling, 0), frequency)
    return dict(sorted(zipf.items(), key=lambda entry: -entry[1]))


def names(s: Sources, languages: list[Language]) -> Iterator[Listing]:
    for index, flag in enumerate(("given", "surname")):
        origins = Counter(n for pair in s.names.values() for n in pair[index] if " " not in n and "-" not in n)
        for name, count in origins.items():
            if len(name) > 1:
                yield from flagged(
                    sorted({name, unaccented(name) if is_latin(name) else name}), "usual" * (count >= 7) + flag
                )
    yield from flagged(s.census("dist.female.first")[:500] + s.census("dist.male.first")[:500], "usualgiven")
    yield from flagged(s.census("dist.all.last")[:1000] + knowledge.chinese_surnames()[:100], "usualsurname")
    yield from flagged(knowledge.chinese_given(s), "given")
    for heading, entries in read_list("names.txt").items():
        yield from flagged(entries, "usual" + heading.split()[0])
    for language in languages:
        code, n = language.code, language.natives
        given = [*n.given["m"], *n.given["f"], n.nicknames, *n.patronymics.values(), *n.foreign[:1]]
        for flag, pools in (("given", given), ("surname", n.family)):
            for pool in pools:
                # The long lists hold rare names, and their inflected forms would fill the lexicon.
                if len(pool) < 1500:
                    both = pool + [feminine(code, name) for name in pool if flag == "surname"]
                    yield from flagged((form for name in both for form in forms(code, name)), flag)
                elif code != "zh":
                    yield from flagged(pool[:14000], flag)
        yield from flagged(language.sections["given_m"] + language.sections["given_f"], "usualgiven")
        yield from flagged(language.sections["family"], "usualsurname")


def famous(s: Sources, languages: list[Language]) -> list[str]:
    people = knowledge.notable(s)[0] + read_list("things.txt")["famous"]
    people += [form for language in languages for name in language.famous for form in forms(language.code, name)]
    surnames = set(knowledge.chinese_surnames())
    people += [w for w, n, part in s.chinese if part.startswith("nr") and len(w) == 3 and w[0] in surnames and n >= 60]
    # Japanese names are written with and without a space.
    return people + [unaccented(p) if is_latin(p) else p.replace(" ", "") for p in people]


def things(s: Sources, languages: list[Language]) -> Iterator[Listing]:
    yield from flagged((t for t in knowledge.notable(s)[1] if not t.startswith("The ")), "thing")
    yield from flagged(read_list("things.txt")["thing"], "thing")
    yield from flagged(s.countries + [c["name"] for c in s.cities[:20000] if c["name"].count(" ") < 2], "place")
    yield from flagged(
        [w for w, _, part in s.chinese[:90000] if part == "ns"] + s.japanese("Noun.place.csv", "地域")[:4000], "place"
    )
    for language in languages:
        yield from flagged(language.sections["org"] + language.sections["product"], "thing")
        yield from flagged(language.sections["place"] + language.more["place"][-2500:], "place")


def mostly_capitalised() -> set[str]:
    """Words that XLM-R met only with a capital. Outside German, they are proper nouns."""
    score = scores()
    return {w.lower() for w in score if w.istitle() and w.lower() not in score} - set(wordfreq.top_n_list("de", 12000))


def everyday(s: Sources, zipf: dict[str, float], people: list[Listing]) -> Iterator[Listing]:
    """The words that are mostly written in lower case or, in a script without case, that no list has as a name."""
    lower, capital = knowledge.letter_case()
    usual = {name.lower() for name, flag in people if flag.startswith("usual")}
    anyones, english, score = {name for name, _ in people}, {w for w in s.dictionary if w.islower()}, scores()
    yield from flagged(read_list("words.txt")["everyday"] + [w for w in lower if w in english], "everyday")
    yield from flagged(sorted(english & zipf.keys() - usual - {w.lower() for w in capital}), "everyday")
    for word, frequency in zipf.items():
        cased = word != word.upper()
        lowered = score.get(word, -99) > score.get(word.capitalize(), -99) and word not in usual
        if frequency >= 3.7 and (lowered if cased else word not in anyones and not (is_han(word) and len(word) == 1)):
            yield word, "everyday"
    yield from flagged(read_list("words.txt")["code"], "code")
    yield from flagged((w for w in s.code_words if w not in usual or w in lower), "code")


def listings(s: Sources, languages: list[Language], work: Path) -> list[Listing]:
    """The words that texts use most come first, as the lexicon then finds them soonest."""
    zipf, people = frequencies(languages), list(names(s, languages))
    pieces = (work / "pieces.txt").read_text().split("\n")
    found = [
        *((word, f"frequency={sum(frequency >= step for step in ZIPF_STEPS)}") for word, frequency in zipf.items()),
        *((piece, f"piece={i + 1}") for i, piece in enumerate(pieces)),
        *everyday(s, zipf, people),
        *people,
        *flagged(famous(s, languages), "famous"),
        *things(s, languages),
    ]
    return list(dict.fromkeys(found))
