"""Write the training corpus: words.tsv, names.jsonl and documents.jsonl.

usage: build.py PYTHON_PACKAGES DEBIAN_SHARE GO_SOURCE DATA OUT
"""

import json
import random
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import lexicon
import slots
from grammar import Grammar
from slots import END, PERSON, UNSURE
from sources import Sources, read_list, rows

MARKS = re.compile("([\ue000-\ue00f])")
DOCUMENT_MARKS = {"medical": "\ue001", "payroll": "\ue002", "financial": "\ue003"}
VIGNETTE = re.compile(r"\d+-(year|month|week)-old")


def write(path: Path, texts: Iterable[str]) -> None:
    """Turn the marks into spans that count bytes."""
    with path.open("w") as out:
        for marked in texts:
            data, spans, start, label = b"", [], 0, 0
            for piece in MARKS.split(marked):
                if piece == END:
                    spans.append({"Class": label, "Start": start, "End": len(data)})
                elif MARKS.fullmatch(piece):
                    start, label = len(data), ord(piece) - ord(UNSURE) or -1
                else:
                    data += piece.encode(errors="replace")
            print(json.dumps({"Text": data.decode(), "Spans": spans}), file=out)


def as_typed(text: str) -> str:
    """People skip capitals and punctuation, and transcripts space it out."""
    style = random.random()
    if style < 0.1:
        return text.lower()
    if style < 0.14:
        return re.sub(r"[,.!?](?=\s|$)", "", text.lower())
    if style < 0.155:
        return text.upper()
    if style < 0.19:
        return re.sub(r"\s*\n\s*", " ", text)
    if style < 0.2:
        return re.sub(r"([,.?])(?=\s|$)", r" \1", text.lower())
    return text


def excerpts(texts: list[str], size: int) -> Iterator[str]:
    return (text[at : at + size] for text in texts for at in range(0, len(text), size))


class Corpus:
    def __init__(self, s: Sources) -> None:
        self.s = s
        self.exams = [r["text"] for r in rows(s.data / "routing/train-mmlu.jsonl")]
        self.puzzles = [r["text"] for r in rows(s.data / "routing/train-gsm8k.jsonl")]
        self.posts = rows(s.data / "privacy/train-names-en.jsonl")
        lower, _ = lexicon.letter_case()
        things = read_list("things.txt")
        self.famous = {*lexicon.notable(s)[0], *things["famous"], *things["thing"]}
        ordinary = {w.title() for w in lower} | set(s.countries) | {c["name"] for c in s.cities[:600]}
        self.given = {n for given, _ in s.names.values() for n in given if len(n) > 2} - ordinary
        self.family = set(s.census("dist.all.last")[:5000]) - ordinary
        glosses = [e for synset in s.wordnet.values() for e in re.findall(r'"([^"]+)"', synset.gloss)]
        prose = [t for text in self.exams + [r["text"] for r in self.posts] for t in re.split(r"(?<=[.?!]) |\n", text)]
        plain = re.compile(r"[A-Za-z][a-z,' I]{20,140}[.?!]?")
        sentences = [
            t[0].upper() + t[1:].rstrip(" .") + "." * (t[-1] not in "?!") for t in glosses + prose if plain.fullmatch(t)
        ]
        sentences = [
            t for t in sentences if t.split()[0].strip(",").lower() in s.tagged and t.split()[0] not in self.given
        ]
        usual = {n.lower() for n in s.census("dist.female.first")[:1500] + s.census("dist.male.first")} - set(lower)
        sentences = [t for t in sentences if usual.isdisjoint(re.findall("[a-z]+", t))]
        self.grammar = Grammar(sorted((Path(__file__).parent.parent / "texts").glob("*.txt")), slots.make(s, sentences))

    def generate(self, rule: str, count: int) -> Iterator[str]:
        return (as_typed(self.grammar.resolve(rule)) for _ in range(count))

    def doubt_names(self, text: str) -> str:
        """Real text has no labels. Its capitalised words teach what is no name, except those that may be one."""

        def doubt(match: re.Match[str]) -> str:
            words = match[0].split()
            titled = words[0].rstrip(".") in ("Mr", "Mrs", "Ms", "Dr", "Professor")
            likely = titled or any(w in self.given for w in words) or words[0] in self.family
            known = any(" ".join(words[i:]) in self.famous for i in (0, 1))
            return UNSURE + match[0] + END if likely and not known else match[0]

        return re.sub(r"(?:(?:Mrs?|Ms|Dr)\. )?[A-Z][^\W\d_]+(?: (?:[A-Z]\.? )?[A-Z][^\W\d_]+)*", doubt, text)

    def posts_renamed(self) -> Iterator[str]:
        """Posts mostly name public figures. With a private name in its place, each is a real context for one."""
        for post in self.posts:
            text = post["text"]
            for span in sorted(post["spans"], key=lambda p: -p["start"]):
                name = text[span["start"] : span["end"]]
                if (
                    "@" in text[max(span["start"] - 2, 0) : span["end"]]
                    or "#" in text[max(span["start"] - 2, 0) : span["end"]]
                ):
                    name = UNSURE + name + END
                elif name not in self.famous or random.random() < 0.5:
                    name = self.grammar.resolve("full" if " " in name else random.choice(("first", "first", "last")))
                text = text[: span["start"]] + name + text[span["end"] :]
            yield re.sub(
                r" ?' (?=s\b|t\b|m\b|re\b|ll\b|ve\b)", "'", re.sub(r" (?=[,.!?:;)]|'s|n't)|(?<=[(#@]) ", "", text)
            )

    def puzzles_renamed(self) -> Iterator[str]:
        for text in self.puzzles:
            yield re.sub(
                r"\b[A-Z][a-z]+\b", lambda m: self.grammar.resolve("first") if m[0] in self.given else m[0], text
            )

    def names(self) -> Iterator[str]:
        for rule, count in (("named", 150000), ("addressed", 45000), ("harmless", 220000), ("chinese", 40000)):
            yield from self.generate(rule, count)
        for rule in ("not_private", "medical", "payroll", "financial"):
            yield from self.generate(rule, 3000)
        for _ in range(2):
            yield from self.posts_renamed()
            yield from (t for t in self.puzzles_renamed() if PERSON in t)
        yield from map(self.doubt_names, self.exams)
        yield from (self.doubt_names(t).lower() for t in self.exams[::3])
        yield from (self.doubt_names(s.gloss) for s in self.s.wordnet.values() if not s.gloss.islower())
        yield from map(self.doubt_names, excerpts(self.s.code + self.s.manuals, 4000))

    def private(self, kind: str, text: str) -> str:
        before, after = (MARKS.sub("", self.grammar.resolve(rule)) for rule in ("lead_in", "lead_out"))
        return before + DOCUMENT_MARKS[kind] + MARKS.sub("", text) + END + after

    def documents(self) -> Iterator[str]:
        for kind, count in (("medical", 20000), ("payroll", 12000), ("financial", 12000)):
            yield from (self.private(kind, text) for text in self.generate(kind, count))
        for _ in range(12):
            yield from (self.private("medical", r["text"]) for r in rows(self.s.data / "privacy/train-private.jsonl"))
        for text in self.exams:
            if not VIGNETTE.search(text[:80]):
                yield from [text, text.split("\nA. ")[0]] * 2
            elif len(text) < 450:
                yield from [text] * 8
            elif len(case := text.split("\nA. ")[0].rpartition(". ")[0]) > 250:
                # An exam's case history, without its question, reads like a real one.
                yield from [self.private("medical", case)] * 3
        for rule, count in (("not_private", 70000), ("named", 10000), ("harmless", 10000), ("chinese", 10000)):
            yield from (MARKS.sub("", text) for text in self.generate(rule, count))
        yield from self.puzzles * 5
        yield from (r["text"] for r in self.posts)
        yield from (f"{s.lemmas[0]}: {s.gloss}" for s in self.s.wordnet.values())
        yield from (MARKS.sub("", text) for text in self.s.code + self.s.manuals)


def main() -> None:
    *folders, out = map(Path, sys.argv[1:])
    random.seed(1)
    sources = Sources(*folders)
    (out / "words.tsv").write_text(
        "".join(f"{phrase}\t{attributes}\n" for phrase, attributes in lexicon.listings(sources))
    )
    corpus = Corpus(sources)
    write(out / "names.jsonl", corpus.names())
    write(out / "documents.jsonl", corpus.documents())


if __name__ == "__main__":
    main()
