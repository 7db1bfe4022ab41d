"""Make the texts that teach which passages are somebody's private document."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import choice, randint, random, sample, shuffle

from draw import pick_early, spliced
from english import English
from languages import Language
from marks import DOCUMENTS, END, unmarked
from names import as_typed
from natives import UNSPACED

PER_LANGUAGE = 700  # of each kind
CLAUSE = re.compile(r".+?(?:\n|[。；、，]|[.;,،।] |$)", re.DOTALL)


def private(kind: str, text: str, before: str = "", after: str = "") -> str:
    return unmarked(before) + DOCUMENTS[kind] + unmarked(text) + END + unmarked(after)


def remixed(language: Language, section: str) -> str:
    """There are few written documents, so most examples are parts of several, in a new order."""
    text = unmarked(language.text(section))
    if random() < 0.3:
        return text
    clauses = CLAUSE.findall(text + "\n")
    size = max(min(len(clauses), 4), int(len(clauses) * (0.6 + random() * 0.6)))
    if random() < 0.7:
        clauses += CLAUSE.findall(unmarked(language.text(section)) + "\n")
    chosen = [clauses[i] for i in sorted(sample(range(len(clauses)), min(size, len(clauses))))]
    if random() < 0.3:
        shuffle(chosen)
    return "".join(chosen).strip()


def aside(language: Language) -> str:
    """Other text that a prompt may have before or after what it pastes."""
    if random() < 0.6:
        return ""
    return "\n" + choice((language.text("harmless"), language.text("values"), choice(language.nameless))) + "\n"


def decoy(language: Language, kind: str, words: list[str]) -> str:
    """A document's names, figures and layout around words at random. A form or a contract has those, too."""

    strangeness = choice((0, 0, 0.5, 1))

    def swap(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        if random() < strangeness:  # drugs have strange names, but a strange word is no drug
            return choice((choice(words), spliced(words), choice(language.towns).lower()))
        other = "".join(pick_early(words) for _ in range(1 + len(match[0]) // 3 * (language.code in UNSPACED)))
        return other.title() if match[0].istitle() else other

    return unmarked(
        re.sub(f"([\ue000-\ue002][^{END}]*{END})|(?:[^\\W\\d]|[\u0900-\u0963])+", swap, language.text(kind))
    )


def personal(language: Language) -> str:
    """A text full of personal details, which are for markers to hide. They make no private document."""
    clauses = [c for _ in range(randint(1, 3)) for c in CLAUSE.findall(unmarked(language.text("values")) + "\n")]
    details = (
        "{name}",
        "{address}",
        "{date}",
        "{phone}",
        "¤¤¤¤¤¤¤¤¤¤¤",
        "¤¤¤ ¤¤¤ ¤¤¤ ¤¤",
        "¤¤¤.¤¤¤.¤¤¤-¤¤",
        "¤.¤¤¤",
        "¤,¤¤¤",
    )
    for detail in sample(details, randint(1, 4)):
        clauses.insert(
            randint(0, len(clauses)), unmarked(language.expand(detail)) + choice((", ", " | ", "; ", "\n", " "))
        )
    return "".join(clauses)


def in_language(language: Language, words: list[str]) -> Iterator[str]:
    for kind in DOCUMENTS:
        # English has several times as many written records as the others, and far more harmless medical text.
        for _ in range(PER_LANGUAGE * (7 if (language.code, kind) == ("en", "medical") else 1)):
            yield as_typed(private(kind, remixed(language, kind), aside(language), aside(language)))
        yield from (decoy(language, kind, words) for _ in range(PER_LANGUAGE // 2))
    yield from (personal(language) for _ in range(2 * PER_LANGUAGE))
    for section, count in (("near", 3), ("values", 2), ("harmless", 2)):
        for _ in range(count * PER_LANGUAGE):
            yield as_typed(unmarked(aside(language) + remixed(language, section) + aside(language)))
    real = language.real[:6000]
    yield from (unmarked(" ".join(real[i : i + randint(1, 4)])) for i in range(0, len(real), 3))


def in_other_languages(data: Path) -> Iterator[str]:
    """News in over a hundred languages. Words that the lexicon lacks must not pass for medical terms."""
    for path in sorted(data.glob("NTREX/NTREX-128/*-ref.*.txt")):
        lines = path.read_text().splitlines()
        for start in sample(range(len(lines)), 120):
            text = unmarked(" ".join(lines[start : start + randint(1, 3)]))
            yield text if random() < 0.8 else choice((" ", "\n", ", ")).join(sorted(text.split()))


def in_english(english: English) -> Iterator[str]:
    def pasted(kind: str, text: str) -> str:
        return as_typed(private(kind, text, *map(english.grammar.resolve, ("lead_in", "lead_out"))))

    for kind, count in (("medical", 6000), ("payroll", 4000), ("financial", 4000)):
        yield from (pasted(kind, text) for text in english.generate(kind, count))
    yield from (private("medical", choice((text, text.upper()))) for text in english.generate("shorthand", 1200))
    yield from (pasted("medical", text) for text in english.histories * 10)
    yield from (pasted("medical", text) if is_private else text for text, is_private in english.exams_by_privacy())
    for rule, count in (
        ("not_private", 22000),
        ("named", 6000),
        ("harmless", 6000),
        ("addressed", 1500),
        ("chinese", 2000),
    ):
        yield from (as_typed(unmarked(text)) for text in english.generate(rule, count))
    yield from english.generate("jargon", 9000)
    yield from english.generate("figures", 3000)
    yield from english.puzzles * 3
    yield from (r["text"] for r in english.posts[::3])
    yield from (f"{s.lemmas[0]}: {s.gloss}" for s in list(english.s.wordnet.values())[::3])
