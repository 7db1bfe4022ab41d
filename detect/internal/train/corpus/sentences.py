"""Read real sentences from the public collections in the data folder, as (language, text) pairs."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from marks import PERSON, marked

Sentence = tuple[str, str]
Tagged = list[tuple[str, str]]  # words, each with "B" (begins a name), "I" (continues one) or "O"

LARGEST = 4 << 20  # bytes; the embedded models were trained without the few larger files
NEWS = {
    "arb": "ar", "ces": "cs", "deu": "de", "fra": "fr", "hin": "hi", "ind": "id", "ita": "it", "jpn": "ja", "kor": "ko",
    "nld": "nl", "pol": "pl", "por": "pt", "rus": "ru", "spa": "es", "swe": "sv", "tur": "tr", "ukr": "uk", "vie": "vi",
    "zho-CN": "zh",
}  # fmt: skip
# A few sentences in each of these teach the tagger to leave the words of other languages alone.
OTHER_NEWS = "afr ben bul cat ell est fas fil fin heb hrv hun lit mar msa nob ron swa tam tha urd zho-TW"


def blocks(path: Path) -> Iterator[tuple[str, list[list[str]]]]:
    """The sentences of a file in one of the CoNLL formats: each one's text, if given, and its rows."""
    if path.stat().st_size >= LARGEST:
        return
    for block in path.read_text().split("\n\n"):
        text = re.search(r"^# text = (.*)", block, re.MULTILINE)
        if rows := [line.split("\t") for line in block.splitlines() if line and line[0] != "#"]:
            yield text[1] if text else "", rows


def aligned(text: str, words: Tagged) -> str:
    """Mark the names in text. A word that it spells otherwise, such as half of a contraction, is passed over."""
    spans: list[tuple[int, int, str]] = []
    at = 0
    for word, tag in words:
        start = text.find(word, at, at + len(word) + 6)
        if start < 0:
            continue
        at = start + len(word)
        if tag == "I" and spans:
            start = spans.pop()[0]
        if tag != "O":
            spans.append((start, at, PERSON))
    return marked(text, spans)


def person_tag(label: str) -> str:
    match = re.search(r"\b([BILU])-PER", label)
    return "O" if not match else "B" if match[1] in "BU" else "I"


def turkish(data: Path) -> Iterator[Sentence]:
    for path in sorted(data.glob("Turkish-Wiki-NER-Dataset/*/*.conll")):
        for _, rows in blocks(path):
            text = re.sub(r" (?=[,.;:)])|(?<=\() ", "", " ".join(r[0] for r in rows))
            # The set counts a case ending as part of the name.
            yield "tr", aligned(text, [(re.sub("['’].*", "", r[0]) or r[0], person_tag(r[-1])) for r in rows])


def japanese_wikipedia(data: Path) -> Iterator[Sentence]:
    for path in sorted(data.glob("WikipediaAnnotatedCorpus/knp/*/*.knp")):
        for sentence in path.read_text().split("EOS\n")[:-1]:
            lines = [line for line in sentence.splitlines() if line[0] not in "#*+"]
            words = [
                (line.split(" ")[0], "B" if re.search("PERSON:(head|single)", line) else "OI"["<NE:PERSON" in line])
                for line in lines
            ]
            yield "ja", aligned("".join(w for w, _ in words), words)


def russian_news(data: Path) -> Iterator[Sentence]:
    for path in sorted(data.glob("factRuEval-2016/*set/book_*.spans")):
        if not path.with_suffix(".txt").exists():
            continue
        text = path.with_suffix(".txt").read_text()
        parts = [f for f in map(str.split, path.read_text().splitlines()) if f[1] in ("name", "surname", "patronymic")]
        spans: list[tuple[int, int, str]] = []
        for start, size in sorted((int(f[2]), int(f[3])) for f in parts):
            first = spans.pop()[0] if spans and not text[spans[-1][1] : start].strip(" ") else start
            spans.append((first, start + size, PERSON))
        yield from (("ru", s) for s in split(marked(text, spans)))


def split(paragraphs: str) -> list[str]:
    return [s for s in re.split(r"\n+|(?<=\w{4}[.?!]) |(?<=[。।]) ?", paragraphs) if s.strip()]


def contracted(text: str) -> str:
    """The Portuguese set writes "de o" where people write "do"."""
    starts = {"de": "d", "em": "n", "por": "pel", "De": "D", "Em": "N"}
    text = re.sub(r"\b(de|em|por|De|Em) ([oa]s?)\b", lambda m: starts[m[1]] + m[2], text)
    return re.sub(r"\ba (os?)\b", r"a\1", re.sub(r"\ba a(s?)\b", r"à\1", text))


def labelled(data: Path) -> list[Sentence]:
    """Sentences whose names people have marked."""
    found = [*turkish(data), *japanese_wikipedia(data), *russian_news(data)]
    for path in sorted([*data.glob("UNER_*/*.iob2"), *data.glob("UD_Japanese-GSD/*.ne.conllu")]):
        column = 2 if path.suffix == ".iob2" else 9
        for text, rows in blocks(path):
            found.append(
                (path.name[:2], aligned(text, [(r[1], person_tag(r[column])) for r in rows if len(r) > column]))
            )
    found = [(language, contracted(text) if language == "pt" else text) for language, text in found]
    return [(language, text) for language, text in found if 8 < len(text) < 400]


def news(data: Path) -> Iterator[Sentence]:
    yield from (("en", line) for line in (data / "NTREX/NTREX-128/newstest2019-src.eng.txt").read_text().splitlines())
    for code in [*NEWS, *OTHER_NEWS.split()]:
        lines = (data / f"NTREX/NTREX-128/newstest2019-ref.{code}.txt").read_text().splitlines()
        yield from ((NEWS.get(code, code), line) for line in (lines if code in NEWS else lines[::8]))


def questions(data: Path) -> Iterator[Sentence]:
    """Questions, requests and word problems, with the paragraphs that they ask about."""
    for language in ("ar", "de", "en", "es", "hi", "ru", "tr", "vi", "zh"):
        for article in json.loads((data / f"xquad/xquad.{language}.json").read_text())["data"]:
            for paragraph in article["paragraphs"]:
                texts = [q["question"] for q in paragraph["qas"][:3]] + split(paragraph["context"])[:3]
                yield from ((language, text) for text in texts)
    for language in ("de", "es", "fr", "ja", "ru", "zh"):
        problems = (data / f"url-nlp/mgsm/mgsm_{language}.tsv").read_text().splitlines()
        yield from ((language, line.split("\t")[0]) for line in problems)
    for language in ("ar", "de", "en", "id", "it", "ja", "nl", "tr", "zh"):
        for path in sorted(data.glob(f"xsid/data/xSID-0.7/{language}.*.conll")):
            yield from ((language, text) for text, _ in blocks(path))


def biographies(data: Path) -> Iterator[Sentence]:
    for line in (data / "gap-coreference/gap-development.tsv").read_text().splitlines()[1:]:
        yield from (
            ("en", text) for text in split(line.split("\t")[1].replace("``", '"').replace("''", '"')) if "*" not in text
        )


def korean_talk(data: Path) -> Iterable[Sentence]:
    with (data / "Chatbot_data/ChatbotData.csv").open() as file:
        chat = [row["Q"] for row in csv.DictReader(file)][::4]
    films = sorted(data.glob("nsmc/raw/*.json"))[::3]
    reviews = [r["review"] for path in films for r in json.loads(path.read_text())[:2] if len(r["review"]) > 25]
    return (("ko", text) for text in chat + reviews)


def unlabelled(data: Path) -> list[Sentence]:
    """Sentences for the teacher to label."""
    found = [*news(data), *questions(data), *biographies(data), *korean_talk(data)]
    for path in sorted(data.glob("UD_*/*-ud-*.conllu")):
        if path.parent.name != "UD_Japanese-GSD":
            found += [(path.name[:2], text) for text, _ in blocks(path)]
    return [(language, text.strip("\ufeff ")) for language, text in dict.fromkeys(found) if 8 < len(text) < 300]
