"""The rules of the grammar in texts/ that draw on word lists."""

import re
import string
from random import choice, choices, randint, randrange

import knowledge
from draw import fill, pick, pick_early
from faker import Faker
from grammar import Slot
from marks import ADDRESS, END, PERSON, UNSURE
from people import People
from places import Places
from sources import Sources, is_han, is_latin, read_list, strings


def labelled(mark: str, slot: Slot) -> Slot:
    return lambda: mark + slot() + END


def term_slots(s: Sources, frequent: set[str]) -> dict[str, Slot]:
    """Terms of private documents, in English and (zh_) in Chinese."""
    wordnet = knowledge.medical_terms(s, frequent)
    renamed = {"record": "record_word", "clinical": "clinical_word", "body": "body_part"}
    slots: dict[str, Slot] = {}
    english: dict[str, list[str]] = {}
    for concept, terms in read_list("terms.txt").items():
        english[concept] = [t for t in terms if not is_han(t)]
        if concept in ("record", "chart", "clinical", "lab", "procedure", "disease", "symptom", "drug", "body"):
            more = wordnet.get(concept, [])
            slots[renamed.get(concept, concept)] = pick(english[concept] * (1 + 2 * len(more) // len(terms)) + more)
        else:
            slots[concept] = pick(
                [case(t) for t in english[concept] for case in (str.lower, str.title, str.capitalize, str.upper)]
            )
        slots[f"zh_{concept}"] = pick([t for t in terms if is_han(t)])
    for name, concepts in (
        ("money", ("paytotal", "deduction", "balance", "wage", "pay", "period", "account")),
        ("medical", ("record", "chart", "lab")),
    ):
        parts = [re.findall("[a-z]+", t) for c in concepts for t in english[c]]
        slots[f"{name}_field"] = pick(
            ["_".join(p) for p in parts] + [p[0] + "".join(w.title() for w in p[1:]) for p in parts if p]
        )
    slots["zh_money"] = lambda: slots[
        "zh_" + choice(("paytotal", "deduction", "balance", "statement", "taxform", "debt"))
    ]()
    return slots


def make(s: Sources, people: People, sentences: list[str]) -> dict[str, Slot]:
    """sentences are real ones that name nobody."""
    Faker.seed(1)
    lower, _ = knowledge.letter_case()
    frequent = [w for w in lower if len(w) > 2 and w in s.tagged]
    nouns, adjectives, verbed = ([w for w in frequent if s.tagged[w] in p] for p in (("NN",), ("JJ",), ("VBD", "VBN")))
    places = Places(s, people, nouns)
    listed = read_list("things.txt")
    figures, landmarks = knowledge.notable(s)
    anyones = {n.lower() for pair in s.names.values() for names in pair for n in names}
    rare = [w for w in s.first_senses if w.isalpha() and w not in anyones]
    foreign = [
        t
        for locale, text in s.mimesis("text")
        if not locale.startswith("en")
        for t in strings(text.get("text")) + strings(text.get("questions"))
    ]
    chinese = [(w, n) for w, n, part in s.chinese[:90000] if not part.startswith("nr")]
    chinese += [(w, 300) for w, _, _ in s.chinese[:60000] if len(w) == 1]  # verse and slang form no listed words
    chinese_words = choices([w for w, _ in chinese], [n**0.8 for _, n in chinese], k=400000)
    unlisted = [c["name"] for c in s.cities[25000:]] + [
        w for _, text in s.mimesis("text") for w in strings(text.get("words"))
    ]
    exotic = [w.lower() for w in unlisted if w.isalpha() and is_latin(w) and len(w) > 3 and w.lower() not in anyones]
    english = Faker("en_US")

    def coined() -> str:
        return choice(nouns)[: randint(3, 6)] + choice(
            (choice(nouns), choice(rare)[-4:], "ify", "ly", "io", "ex", "js", "db", "ium", "gen")
        )

    def fragment() -> str:
        words = choice(sentences).rstrip(".?!").split()
        start = randrange(len(words))
        return " ".join(words[start : start + randint(2, 7)])

    def salad() -> str:
        """Words of one language other than English. Some get another ending, as no list holds every form."""
        words = choice(s.languages)
        text = " ".join(choice(words) + choice(("", "", "", choice(words)[-2:])) for _ in range(randint(2, 8)))
        return text.capitalize()

    def typo() -> str:
        word = pick_early(frequent)
        at = randrange(len(word))
        return word[:at] + choice(("", word[at] * 2, choice(string.ascii_lowercase))) + word[at + 1 :]

    return term_slots(s, set(frequent)) | {
        "full": labelled(PERSON, people.full),
        "first": labelled(PERSON, people.given),
        "chatty": labelled(
            PERSON, lambda: choice(choice([s.names["en_US"], s.names["en_GB"], s.names["census"]])[0]).lower()
        ),
        "last": labelled(PERSON, people.family),
        "cyrillic": labelled(PERSON, lambda: " ".join(map(choice, s.names["ru_RU"][: randint(1, 2)]))),
        "inverted": labelled(PERSON, lambda: f"{people.family()}, {people.given()}".upper()),
        "namesake": labelled(
            PERSON,
            pick([n for n in figures + listed["famous"] if n.count(" ") == 1 and set(n.lower().split()) <= anyones]),
        ),
        "korean": labelled(PERSON, lambda: "".join(map(choice, reversed(s.names["ko_KR"])))),
        "arabic": labelled(PERSON, lambda: " ".join(map(choice, s.names["ar_AA"]))),
        "hindi": labelled(PERSON, lambda: " ".join(map(choice, s.names["hi_IN"]))),
        "zh_name": labelled(PERSON, people.chinese),
        "zh_surname": labelled(PERSON, lambda: pick_early(people.surnames)),
        "address": labelled(ADDRESS, places.address),
        "address_lines": labelled(ADDRESS, places.block),
        "street": labelled(ADDRESS, places.street),
        "road": labelled(ADDRESS, places.road),
        "unit": labelled(ADDRESS, places.unit),
        "postcode": labelled(ADDRESS, places.postcode),
        "town": labelled(ADDRESS, pick(places.towns)),
        "zh_address": labelled(ADDRESS, places.chinese),
        # Capitalised slots are the same kinds of word with a capital. These two name no private person.
        "Forename": lambda: choice(choice(figures).split()[:1]),
        "Surname": lambda: choice(figures).split()[-1],
        "famous": pick([n for n in listed["famous"] if not is_han(n)]),
        "zh_famous": pick([n for n in listed["famous"] if is_han(n)]),
        "figure": pick(figures),
        "thing": pick([n for n in listed["thing"] if not is_han(n)]),
        "landmark": pick(landmarks),
        "brand": pick([name for key, name in s.culture if key == "brand"]),
        "dish": pick([name for key, name in s.culture if key.startswith((".food", ".dessert", ".tea", ".beer"))]),
        "city": lambda: pick_early(places.towns),
        "big_city": pick(places.towns[:1200]),
        "zh_city": pick(places.chinese_cities),
        "country": pick(s.countries),
        "job": pick(
            [english.job().split(",")[0].title() for _ in range(600)] + ["Software Engineer", "Manager", "CEO"] * 40
        ),
        "handle": lambda: english.user_name(),
        "noun": lambda: pick_early(nouns),
        "Noun": lambda: choice(nouns).title(),
        "adjective": pick(adjectives),
        "Adjective": lambda: choice(adjectives).title(),
        "verbed": lambda: pick_early(verbed),
        "rare": pick(rare),
        "Rare": lambda: choice(rare).title(),
        "exotic": pick(exotic),
        "Exotic": lambda: choice(exotic).title(),
        "coined": coined,
        "Coined": lambda: coined().title(),
        "ACRONYM": lambda: fill("?" * randint(2, 4)),
        "typo": typo,
        "salad": salad,
        "sentence": pick(sentences),
        "fragment": fragment,
        "Headline": lambda: string.capwords(fragment()),
        "foreign": pick(
            [re.sub(r"(?<=[^.] )[A-ZÀ-ÞА-Я]\w+(?: [A-ZÀ-ÞА-Я]\w+)+", UNSURE + r"\g<0>" + END, t) for t in foreign]
        ),
        "zh": lambda: "".join(choices(chinese_words, k=randint(1, 4))),
    }
