"""Make the texts that teach the tagger."""

import re
from collections.abc import Iterator
from random import choice, choices, random, sample

from english import English
from languages import PROPER, Language
from marks import END, MARKS, PERSON, UNSURE
from natives import UNSPACED
from sources import is_latin, unaccented

PER_LANGUAGE = 1000  # the counts below are multiples of this
LETTER = "[^\\W\\d_\u3040-\ud7ff]|[\u0900-\u0963]"
# The teacher reads word pieces, and now and then marks only some of a word's.
PART_OF_WORD = re.compile(f"(?<={LETTER})(?<![ولب]){PERSON}|{PERSON}(?=[^{END}]*{END}(?:{LETTER}))")


def as_typed(text: str) -> str:
    """People skip capitals, accents and punctuation, and transcripts space it out."""
    style = random()
    if style < 0.09:
        return text.lower()
    if style < 0.13:
        return chatty(text)
    if style < 0.145:
        return text.upper()
    if style < 0.17:
        return re.sub(r"\s*\n\s*", " ", text)
    if style < 0.18:
        return re.sub(r"([,.?])(?=\s|$)", r" \1", text.lower())
    if style < 0.195:
        return with_capitals(text)
    if style < 0.215 and is_latin(text[:1]):
        return "".join(unaccented(c) if is_latin(c) else c for c in text)
    return text


def chatty(text: str) -> str:
    return re.sub(r"[,.!?:](?=\s|$)", lambda m: choice(("", "", m[0])), text.lower())


def with_capitals(text: str) -> str:
    """As in a heading, or in the English of earlier centuries."""
    return re.sub(r"(?<= )[a-z]{3,}", lambda m: m[0].title() if random() < 0.3 else m[0], text)


def varied(language: Language, text: str, words: list[str]) -> str:
    """Swap a few of a written text's words for others, so that the tagger cannot learn the text by heart."""
    if language.code in UNSPACED or random() < 0.5:
        return text

    def swap(match: re.Match[str]) -> str:
        if match[1] or random() > 0.15:
            return match[0]
        word = words[int(len(words) * random() ** 2)]
        return word.title() if match[0].istitle() else word

    return re.sub(f"([\ue000-\ue002][^{END}]*{END}\\w*)|[\\w\u0900-\u0963]{{4,}}", swap, text)


def surrounded(language: Language, text: str) -> str:
    """A value may stand anywhere in a longer prompt."""
    for _ in range(choice((0, 0, 0, 1, 1, 2))):
        other = language.text(choice(("harmless", "values"))) if random() < 0.5 else choice(language.nameless)
        gap = (
            choice((language.space, language.space, "\n", "\n\n")) if text[-1] in ".?!。？" else choice(("\n", "\n\n"))
        )
        text = text + gap + other if random() < 0.5 else other + choice(("\n", "\n\n", language.space)) + text
    return text


def doubt_korean_names(language: Language, real: list[str], ordinary: set[str]) -> list[str]:
    """The teacher had no Korean lessons and misses many names. What looks like one must not be taught as ordinary."""
    given = {name for pools in language.natives.given.values() for pool in pools for name in pool}

    def doubt(match: re.Match[str]) -> str:
        is_name = match[0][1:] in given and not {match[0], match[0][:2]} & ordinary
        return UNSURE + match[0] + END if is_name else match[0]

    start = f"(?<![가-힣{UNSURE}{PERSON}])[김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남]"
    return [text if MARKS.search(text) else re.sub(start + "[가-힣]{2}", doubt, text) for text in real]


def in_language(language: Language, words: list[str], famous: set[str]) -> Iterator[str]:
    ordinary = set(words)
    for section, count in (
        ("values", 14),
        ("harmless", 7),
        ("near", 0.7),
        ("medical", 0.2),
        ("payroll", 0.2),
        ("financial", 0.2),
    ):
        for _ in range(int(count * PER_LANGUAGE)):
            text = language.text(section)
            text = language.relocated(text, ordinary) if random() < 0.3 else text
            text = surrounded(language, varied(language, text, words))
            yield chatty(text) if random() < 0.1 else as_typed(text)
    for _ in range(8 * PER_LANGUAGE):
        yield as_typed(language.salad(words))
    real = doubt_parts_of_words(language.real)
    if language.code == "ko":
        real = doubt_korean_names(language, real, ordinary)
    named = [text for text in real if PERSON in text]
    others = [text for text in real if PERSON not in text]
    with_nouns = [text for text in others if any(not m[1] for m in PROPER.finditer(text))]
    texts = [language.renamed(text, famous) for text in choices(named, k=8 * PER_LANGUAGE)]
    texts += choices(with_nouns or others, k=(7 if len(with_nouns) > 400 else 3) * PER_LANGUAGE)
    for text in [language.relocated(text, ordinary) if random() < 0.8 else text for text in texts] + others:
        yield as_typed(text) if random() < 0.3 else text


def doubt_parts_of_words(real: list[str]) -> list[str]:
    return [PART_OF_WORD.sub(UNSURE, text) for text in real]


def in_english(english: English) -> Iterator[str]:
    counts = {
        "named": 85,
        "addressed": 28,
        "harmless": 80,
        "chinese": 8,
        "not_private": 2,
        "medical": 1,
        "payroll": 1,
        "financial": 1,
    }
    for rule, count in counts.items():
        yield from map(as_typed, english.generate(rule, count * PER_LANGUAGE))
    yield from english.posts_renamed()
    yield from english.puzzles_renamed()
    yield from map(english.doubt_names, english.exams)
    yield from (english.doubt_names(text).lower() for text in english.exams[::5])
    glosses = [s.gloss for s in english.s.wordnet.values() if not s.gloss.islower()]
    yield from map(english.doubt_names, sample(glosses, len(glosses) // 2))
