"""English and Chinese training text: the grammar in texts/, social media, exam questions, manuals and code."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import knowledge
import slots
from grammar import Grammar
from marks import END, PERSON, UNSURE
from people import People
from sources import Sources, read_list, rows

VIGNETTE = re.compile(r"\d+-(year|month|week)-old")
CAPITALISED = re.compile(r"(?:(?:Mrs?|Ms|Dr)\. )?[A-Z][^\W\d_]+(?: (?:[A-Z]\.? )?[A-Z][^\W\d_]+)*")


class English:
    def __init__(self, s: Sources, people: People) -> None:
        self.s = s
        self.exams = [r["text"] for r in rows(s.data / "routing/train-mmlu.jsonl")]
        self.puzzles = [r["text"] for r in rows(s.data / "routing/train-gsm8k.jsonl")]
        self.posts = rows(s.data / "privacy/train-names-en.jsonl")
        self.histories = [r["text"] for r in rows(s.data / "privacy/train-private.jsonl")]
        lower, _ = knowledge.letter_case()
        self.lower = set(lower)
        things = read_list("things.txt")
        self.famous = {*knowledge.notable(s)[0], *things["famous"], *things["thing"]}
        ordinary = {w.title() for w in lower} | set(s.countries) | {c["name"] for c in s.cities[:600]}
        self.given = {n for given, _ in s.names.values() for n in given if len(n) > 2} - ordinary
        self.family = set(s.census("dist.all.last")[:5000]) - ordinary
        self.anyones = {n for pair in s.names.values() for names in pair for n in names}
        texts = sorted((Path(__file__).parent.parent / "texts").glob("*.txt"))
        self.grammar = Grammar(texts, slots.make(s, people, self.plain_sentences()))

    def plain_sentences(self) -> list[str]:
        """Real sentences that name nobody."""
        s = self.s
        glosses = [e for synset in s.wordnet.values() for e in re.findall(r'"([^"]+)"', synset.gloss)]
        prose = [t for text in self.exams + [r["text"] for r in self.posts] for t in re.split(r"(?<=[.?!]) |\n", text)]
        plain = [t for t in glosses + prose if re.fullmatch(r"[A-Za-z][a-z,' I]{20,140}[.?!]?", t)]
        sentences = [t[0].upper() + t[1:].rstrip(" .") + "." * (t[-1] not in "?!") for t in plain]
        usual = {n.lower() for n in s.census("dist.female.first")[:1500] + s.census("dist.male.first")} - self.lower
        return [
            t
            for t in sentences
            if t.split()[0].strip(",").lower() in s.tagged
            and t.split()[0] not in self.given
            and usual.isdisjoint(re.findall("[a-z]+", t))
        ]

    def generate(self, rule: str, count: int) -> Iterator[str]:
        return (self.grammar.resolve(rule) for _ in range(count))

    def doubt_names(self, text: str) -> str:
        """Real text has no labels. Its capitalised words teach what is no name, except those that may be one."""

        def doubt(match: re.Match[str]) -> str:
            words = match[0].split()
            titled = words[0].rstrip(".") in ("Mr", "Mrs", "Ms", "Dr", "Professor")
            likely = titled or any(w in self.given for w in words) or words[0] in self.family
            likely = likely or self.anyones.issuperset(words) and words[-1].lower() not in self.lower
            known = any(" ".join(words[i:]) in self.famous for i in (0, 1))
            return UNSURE + match[0] + END if likely and not known else match[0]

        return CAPITALISED.sub(doubt, text)

    def posts_renamed(self) -> Iterator[str]:
        """Posts mostly name public figures. With a private name in its place, each is a real context for one."""
        for post in self.posts:
            text = post["text"]
            for span in sorted(post["spans"], key=lambda p: -p["start"]):
                name = text[span["start"] : span["end"]]
                if re.search("[@#]", text[max(span["start"] - 2, 0) : span["end"]]):
                    name = UNSURE + name + END
                elif name not in self.famous or random.random() < 0.5:
                    name = self.grammar.resolve("full" if " " in name else random.choice(("first", "first", "last")))
                text = text[: span["start"]] + name + text[span["end"] :]
            text = re.sub(r" (?=[,.!?:;)]|'s|n't)|(?<=[(#@]) ", "", text)
            yield re.sub(r" ?' (?=s\b|t\b|m\b|re\b|ll\b|ve\b)", "'", text)

    def puzzles_renamed(self) -> Iterator[str]:
        for text in self.puzzles:
            text = re.sub(
                r"\b[A-Z][a-z]+\b", lambda m: self.grammar.resolve("first") if m[0] in self.given else m[0], text
            )
            if PERSON in text:
                yield text

    def general_exams(self) -> list[str]:
        return [text for text in self.exams if "-old" not in text]

    def exams_by_privacy(self) -> Iterator[tuple[str, bool]]:
        """An exam's case history, without its question, reads like a real one. With its options it is nobody's."""
        for text in self.exams:
            question = text.split("\nA. ")[0]
            if not VIGNETTE.search(text[:80]):
                yield from ((text, False), (question, False))
                continue
            if len(text) < 650:
                yield from [(text, False)] * 6
            if len(case := question.rpartition(". ")[0]) > 250:
                yield from [(case, True)] * 3
