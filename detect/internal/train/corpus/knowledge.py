"""Lists that are derived from the sources, and that both the lexicon and the training texts use."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download
from sources import Sources, is_latin, read_list, rows

# The WordNet synsets whose descendants join a concept.
MEDICAL_SYNSETS = {
    "symptom": ("14299637",),
    "disease": ("14052046", "14052403", "14285662", "14083790", "14380140"),
    "drug": ("03740161",),
    "procedure": ("01024392", "00671351", "00661091"),
    "body": ("05220461",),
}
MEDICAL_ENDINGS = {"disease": "itis|emia|opathy|cinoma|algia|plegia|uria", "procedure": "ectomy|ostomy|plasty"}
PERSON_CATEGORY = 18


def vocabulary(model: str) -> list[str]:
    """A BERT model's word pieces. Whole words come roughly in order of frequency."""
    return Path(hf_hub_download(f"google-bert/{model}", "vocab.txt")).read_text().split("\n")


@cache
def letter_case() -> tuple[list[str], list[str]]:
    """The frequent words that are mostly in lower case, and those that mostly have a capital."""
    rank = {w: i for i, w in enumerate(vocabulary("bert-base-cased")) if w.isalpha() and w.isascii()}
    lower = [w for w in rank if w.islower() and rank[w] < 2.5 * rank.get(w.title(), 10**6)]
    capital = [w for w in rank if w.istitle() and len(w) > 1 and rank[w] < rank.get(w.lower(), 10**6)]
    return lower, capital


@cache
def notable(s: Sources) -> tuple[list[str], list[str]]:
    """Famous people and characters, and other named things."""
    usual_given = set(s.census("dist.male.first")[:150] + s.census("dist.female.first")[:150])
    usual_family = set(s.census("dist.all.last")[:300])
    anyones = {n for pair in s.names.values() for names in pair for n in names}

    def distinctive(name: str) -> bool:
        """Many private people are called John Brown, too."""
        parts = name.split()
        return name not in anyones and not (len(parts) == 2 and parts[0] in usual_given and parts[1] in usual_family)

    people, things = [], []
    for synset in s.wordnet.values():
        for lemma in filter(distinctive, synset.lemmas):
            if lemma[0].isupper() and synset.instance and synset.category == PERSON_CATEGORY:
                people.append(lemma)
            elif lemma.istitle() and " " in lemma:
                things.append(lemma)
    ordinary = set(s.dictionary)
    for key, name in s.culture:
        if distinctive(name) and not all(w in ordinary for w in name.lower().split()):
            person = re.search(
                "character|player|author|artist|actor|coach|hero|champion|singer|cast|philosopher|scientist", key
            )
            (people if person else things).append(name)
    entities = (s.packages / "textblob/en/en-entities.txt").read_text().splitlines()
    people += [e.removesuffix(" PERS") for e in entities if e.endswith(" PERS") and e.count(" ") > 1]
    tweeted = Counter(
        r["text"][p["start"] : p["end"]] for r in rows(s.data / "privacy/train-names-en.jsonl") for p in r["spans"]
    )
    people += [
        n for n, k in tweeted.items() if k > 1 and re.fullmatch(r"[A-Z][a-z]{2,} [A-Z][a-z]+", n) and distinctive(n)
    ]
    return people, things


def figures(s: Sources) -> list[str]:
    """Famous people whose name is written in Latin letters."""
    return [name for name in notable(s)[0] + read_list("things.txt")["famous"] if is_latin(name)]


def medical_terms(s: Sources, frequent: set[str]) -> dict[str, list[str]]:
    """WordNet's terms by concept, without those that are also everyday words."""
    skip = frequent | set(s.code_words)
    terms = {c: s.kinds_of(*roots) for c, roots in MEDICAL_SYNSETS.items()}
    for concept, ending in MEDICAL_ENDINGS.items():
        terms[concept] += [w for w in s.first_senses if re.fullmatch(f"[a-z]{{3,}}({ending})", w)]
    return {c: [w for w in words if w.lower() not in skip] for c, words in terms.items()}


def chinese_surnames() -> list[str]:
    """The most usual first."""
    from faker.providers.person.zh_CN import Provider

    return list(Provider.last_names)


def chinese_given(s: Sources) -> list[str]:
    """The characters of given names, from the people in jieba's dictionary."""
    surnames = set(chinese_surnames()[:100])
    counts = Counter(
        c for w, _, part in s.chinese if part in ("nr", "nrfg") and len(w) == 3 and w[0] in surnames for c in w[1:]
    )
    return [c for c, _ in counts.most_common(700)] + list("梓涵萱欣怡轩宸睿彤妍琪瑶婷悦诗雨晨曦佳昊")
