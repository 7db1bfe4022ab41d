"""Make the word list from which the lexicon is built."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from sources import Sources, is_han, is_latin, read_list, rows, strings, unaccented

Listing = tuple[str, str]
PARTS = ["NN", "NNS", "VB", "VBD", "VBZ", "VBG", "VBN", "JJ", "RB", "IN", "DT", "PRP", "PRP$", "MD", "CC", "WP", "UH"]
CHINESE_PARTS = ["n", "v", "a", "d", "p", "c", "u", "r", "m", "q", "ns", "nr", "t", "f"]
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


def clusters() -> Iterator[Listing]:
    """Group words by BERT's embeddings, so that what is learnt of "sister" holds for "niece"."""
    with safe_open(hf_hub_download("google-bert/bert-base-uncased", "model.safetensors"), "np") as weights:
        vectors = weights.get_tensor("bert.embeddings.word_embeddings.weight")
    words = {i: w for i, w in enumerate(vocabulary("bert-base-uncased")) if w.isalpha() and w.isascii()}
    points = vectors[list(words)] - vectors[list(words)].mean(0)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    centres = points[np.random.default_rng(1).choice(len(points), 255, replace=False)]
    for _ in range(15):
        nearest = (points @ centres.T).argmax(1)
        centres = np.stack([points[nearest == c].sum(0) for c in range(255)])
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9
    return ((w, f"cluster={c + 1}") for w, c in zip(words.values(), nearest, strict=True))


def letter_case() -> tuple[list[str], list[str]]:
    """The frequent words that are mostly in lower case, and those that mostly have a capital."""
    rank = {w: i for i, w in enumerate(vocabulary("bert-base-cased")) if w.isalpha() and w.isascii()}
    lower = [w for w in rank if w.islower() and rank[w] < 2.5 * rank.get(w.title(), 10**6)]
    capital = [w for w in rank if w.istitle() and len(w) > 1 and rank[w] < rank.get(w.lower(), 10**6)]
    return lower, capital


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


def medical_terms(s: Sources, frequent: set[str]) -> dict[str, list[str]]:
    """WordNet's terms by concept, without those that are also everyday words."""
    skip = frequent | set(s.code_words)
    terms = {c: s.kinds_of(*roots) for c, roots in MEDICAL_SYNSETS.items()}
    for concept, ending in MEDICAL_ENDINGS.items():
        terms[concept] += [w for w in s.first_senses if re.fullmatch(f"[a-z]{{3,}}({ending})", w)]
    return {c: [w for w in words if w.lower() not in skip] for c, words in terms.items()}


def flagged(phrases: Iterable[str], attributes: str) -> Iterator[Listing]:
    return ((p, attributes) for p in phrases)


def concepts(s: Sources, frequent: set[str]) -> Iterator[Listing]:
    sections = list(read_list("concepts.txt").items())
    listed = [(term, heading) for heading, terms in sections for term in terms]
    listed += [(term, f"concept={c}") for c, terms in medical_terms(s, frequent).items() for term in terms]
    yield from listed
    for term, heading in listed:
        if len(term) > 3 and term.isascii() and term[-1] not in "sy" and not term.endswith(("ed", "ing")):
            yield term + "s", heading
    for heading, terms in takewhile(lambda section: section[0] != "concept=me", sections):  # the topical ones
        yield from flagged((t.replace(" ", "") for t in terms if t.count(" ") == 1 and len(t) > 6), heading)


def names(s: Sources, everyday: set[str]) -> Iterator[Listing]:
    """Some list holds nearly every short word as a name. The most everyday words count only if many lists do."""
    for index, flag in enumerate(("given", "surname")):
        origins = Counter(n for pair in s.names.values() for n in pair[index] if " " not in n and "-" not in n)
        for name, count in origins.items():
            if len(name) > 1 and not is_han(name):
                spellings = sorted({name, unaccented(name) if is_latin(name) else name})
                yield from flagged((n for n in spellings if count >= 8 or n.lower() not in everyday), flag)
                if count >= 8:
                    yield name, f"top{flag}"
    yield from flagged(s.census("dist.female.first")[:500] + s.census("dist.male.first")[:500], "topgiven")
    yield from flagged(s.census("dist.all.last")[:1000], "topsurname")
    yield from flagged((n for n in s.census("dist.all.last")[40000:] if n.lower() not in s.tagged), "surname")
    for heading, entries in read_list("names.txt").items():
        yield from flagged((n for n in entries if n.isalpha()), "top" + heading.split()[0])
    for locale in ("zh_CN", "zh_TW", "ja_JP"):
        given, family = s.names[locale]
        yield from flagged((n[0] for n in family if is_han(n)), "surname")
        yield from flagged((c for n in given if is_han(n) for c in n), "given")
    yield from flagged(chinese_surnames()[:100], "topsurname")
    yield from flagged(chinese_given(s), "given")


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


def chinese_words(s: Sources) -> Iterator[Listing]:
    surnames = set(chinese_surnames())
    for word, count, part in s.chinese[:70000]:
        if len(word) > 4 or (part.startswith("nr") and len(word) > 1 and word[0] in surnames and count < 700):
            continue
        number = len(PARTS) + 1 + (CHINESE_PARTS.index(part) if part in CHINESE_PARTS else len(CHINESE_PARTS))
        frequent = count > (20000 if len(word) == 1 else 300)
        yield word, f"part={number} {'place' if part == 'ns' else 'common'}{' frequent' * frequent}"


def foreign_words(s: Sources) -> Iterator[str]:
    yield from (
        w
        for w in vocabulary("bert-base-multilingual-cased")
        if w.isalpha() and w == w.lower() and len(w) > (3 if w.isascii() else 1)
    )
    yield from (w for words in s.languages for w in words[:1500] if w == w.lower())
    for locale, text in s.mimesis("text"):
        for sentence in strings(text.get("text")) + strings(text.get("questions")):
            yield from (
                w for w in re.findall(r"[^\W\d_]+", sentence) if not w[0].isupper() and not is_han(w) and len(w) < 16
            )
        if locale == "de":
            yield from strings(text.get("words"))


def listings(s: Sources) -> Iterator[Listing]:
    """The words that texts use most come first, as the lexicon then finds them soonest."""
    lower, capital = letter_case()
    english = {w for w in s.dictionary if w.islower()}
    frequent = [w for w in lower if w in english]
    yield from flagged(frequent, "frequent")
    usual_names = set(s.census("dist.female.first")[:500] + s.census("dist.male.first")[:500])
    yield from flagged((w for w in s.code_words if w.title() not in usual_names or w in lower), "code")
    yield from flagged(capital, "capitalised")
    yield from clusters()
    for file in ("roles.txt", "things.txt"):
        for heading, entries in read_list(file).items():
            yield from flagged(entries, heading)
    yield from flagged(s.countries + [state["name"] for state in s.geonames("us_states")], "role=region")
    yield from concepts(s, set(frequent))
    yield from ((w, "common" if w.islower() else "proper") for w in s.dictionary)
    yield from flagged(
        (w for w in s.first_senses if w.isalpha() and w in s.wordnet[s.first_senses[w]].lemmas), "common"
    )
    yield from ((w, f"part={PARTS.index(p) + 1}") for w, p in s.tagged.items() if w in english and p in PARTS)
    yield from names(s, set(frequent[:1200]))
    people, things = notable(s)
    yield from flagged(people + [unaccented(p) for p in people + read_list("things.txt")["famous"]], "famous")
    yield from flagged((t for t in things if not t.startswith("The ")), "thing")
    yield from flagged((c["name"] for c in s.cities[:25000] if c["name"].count(" ") < 2), "place")
    yield from chinese_words(s)
    yield from flagged((w for w in foreign_words(s) if w.title() not in usual_names), "foreign")
