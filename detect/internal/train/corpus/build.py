"""Write the training corpus: words.tsv, names.jsonl, documents.jsonl and technical.jsonl.

usage: build.py PYTHON_PACKAGES DEBIAN_SHARE GO_SOURCE DATA WORK
"""

import json
import random
import sys
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import documents
import languages
import lexicon
import names
from english import English
from marks import UNSURE, parse, unmarked
from people import People
from sources import Sources, rows


def write(path: Path, texts: Iterable[str]) -> None:
    """Turn the marks into spans that count bytes. A span's class is its mark's number, or -1 for UNSURE."""
    with path.open("w") as out:
        for text, spans in map(parse, texts):
            text = text.encode(errors="replace").decode()
            labels = [
                {
                    "Class": ord(mark) - ord(UNSURE) or -1,
                    "Start": len(text[:start].encode()),
                    "End": len(text[:end].encode()),
                }
                for start, end, mark in spans
            ]
            print(json.dumps({"Text": text, "Spans": labels}, ensure_ascii=False), file=out)


def real_sentences(work: Path) -> dict[str, list[str]]:
    real = defaultdict(list)
    for row in rows(work / "sentences.jsonl"):
        real[row["language"]].append(row["text"])
    return real


def main() -> None:
    *folders, work = map(Path, sys.argv[1:])
    random.seed(1)
    s = Sources(*folders)
    world, real = People(s), real_sentences(work)
    english = English(s, world)
    covered = [languages.Language(s, code, world, real.pop(code)) for code in languages.codes()]

    listings = lexicon.listings(s, covered, work)
    (work / "words.tsv").write_text("".join(f"{phrase}\t{attribute}\n" for phrase, attribute in listings))
    famous = {phrase for phrase, attribute in listings if attribute == "famous"}
    proper = {p.lower() for p, attribute in listings if attribute.endswith(("given", "surname", "famous", "place"))}
    proper |= lexicon.mostly_capitalised()
    words = {language: language.ordinary_words(proper) for language in covered}

    write(
        work / "names.jsonl",
        chain(
            names.in_english(english),
            *(names.in_language(language, words[language], famous) for language in covered),
            *(names.doubt_parts_of_words(texts[:4000]) for texts in real.values()),
        ),
    )
    write(
        work / "documents.jsonl",
        chain(
            documents.in_english(english),
            *(documents.in_language(language, words[language]) for language in covered),
            documents.in_other_languages(s.data),
        ),
    )
    # There is far more of this than of the rest, so each network picks from it what it finds hard.
    excerpts = (unmarked(text[at : at + 4000]) for text in s.code + s.manuals for at in range(0, len(text), 4000))
    prose = map(english.doubt_names, english.general_exams() + [synset.gloss for synset in s.wordnet.values()][::4])
    write(work / "technical.jsonl", chain(map(english.doubt_names, excerpts), map(names.with_capitals, prose)))


if __name__ == "__main__":
    main()
