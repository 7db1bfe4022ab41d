"""The grammar's rules that draw on word lists. They wrap what they label in marks, which build.py turns into spans."""

import re
import string
from collections.abc import Sequence
from random import choice, choices, randint, random, randrange

import lexicon
from faker import Faker
from grammar import Slot
from sources import Sources, is_han, is_latin, read_list, strings, unaccented

UNSURE, PERSON, ADDRESS, END = "\ue000", "\ue001", "\ue002", "\ue00f"
WEIGHTS = {"en_US": 50, "census": 25, "wordlike": 16}  # how often an origin's names are drawn
UNITS = (
    "Apt. #|Apt #|Apartment #|Suite #|Ste #|Unit #|Flat #|Floor #|Room #|Building #|Block ?|Apt #?|No. #|Box #|Level #"
)


def pick(items: Sequence[str]) -> Slot:
    return lambda: choice(items)


def pick_early(items: Sequence[str]) -> str:
    """Pick from a list in order of frequency, the early entries far more often."""
    return items[int(len(items) * random() ** 3)]


def fill(pattern: str) -> str:
    """# is a number, % a digit and ? a capital."""
    fills: dict[str, Slot] = {
        "#": lambda: str(randint(1, choice((9, 99, 99, 999)))),
        "%": lambda: str(randrange(10)),
        "?": lambda: choice(string.ascii_uppercase),
    }
    return re.sub(r"[#%?]", lambda m: fills[m[0]](), pattern)


class People:
    def __init__(self, s: Sources) -> None:
        self.origins = []
        for origin, pair in s.names.items():
            for latin in (True, False):
                given, family = ([n for n in names if is_latin(n) == latin and not is_han(n)] for names in pair)
                if given and family:
                    weight = WEIGHTS.get(origin, 3 if origin.isalpha() else 2)
                    self.origins += [(given, family)] * (weight if latin else 1)
        self.han = [s.names["zh_CN"], s.names["zh_TW"], s.names["ja_JP"]]
        self.called = [
            w[1:] for w, _, part in s.chinese if part.startswith("nr") and len(w) == 3 and w[0] in "王李张刘陈杨黄赵"
        ]
        self.called += ["小" + c for c in "明红华丽强军芳刚伟龙燕梅"] * 20
        self.surnames, self.characters = lexicon.chinese_surnames(), lexicon.chinese_given(s)

    def given(self) -> str:
        return choice(choice(self.origins)[0])

    def family(self) -> str:
        return choice(choice(self.origins)[1])

    def full(self) -> str:
        given, family = choice(self.origins)
        first, last, initial = choice(given), choice(family), choice(given)[0]
        if is_latin(first) and random() < 0.15 and is_latin(other := self.family()):
            last = other
        forms = {
            f"{first} {last}": 70,
            f"{first} {initial}. {last}": 6,
            f"{first} {initial} {last}": 3,
            f"{first} {choice(given)} {last}": 5,
            f"{first} {choice(family)} {last}": 3,
            f"{first} {choice(family)}-{last}": 2,
            f"{first[0]}. {last}": 2,
            f"{first} {last[0]}": 1,
            f"{initial}. {first[0]}. {last}": 1,
            f"{last} {first}": 3,
            f"{first} {last.upper()}": 1,
            f"{first} {last}".upper(): 3,
            f"{first} {choice(('van', 'de', 'van der', 'von', 'da', 'de la', 'bin', 'al', 'di', 'dos'))} {last}": 2,
            f"{first} " + choice(("O'", "Mc", "Mac", "D'")) + last: 1,
        }
        name = choices(list(forms), list(forms.values()))[0]
        return unaccented(name) if is_latin(name) and random() < 0.2 else name

    def chinese(self) -> str:
        if random() < 0.3:
            given, family = choices(self.han, (6, 2, 1))[0]
            return choice([n for n in family if is_han(n)]) + choice([n for n in given if is_han(n)])
        return pick_early(self.surnames) + choice(
            (choice(self.called), "".join(choices(self.characters, k=randint(1, 2))))
        )


class Places:
    def __init__(self, s: Sources, people: People, nouns: list[str]) -> None:
        self.people, self.nouns, self.countries = people, nouns, s.countries
        self.towns = [c["name"] for c in s.cities]
        self.regions = [r for _, a in s.mimesis("address") for r in strings(a.get("state")) if is_latin(r)]
        self.states = [state[key] for state in s.geonames("us_states") for key in ("code", "code", "name")]
        self.whole: list[str] = []
        self.streets: list[str] = []
        for locale in s.locales("address"):
            if "_" in locale and not locale.startswith("zh"):
                fake = Faker(locale)
                count = 2500 if locale in ("en_US", "en_GB") else 400 if is_latin(fake.address()) else 100
                self.whole += [fake.address().strip() for _ in range(count)]
                self.streets += [fake.street_address().replace("\n", " ").strip() for _ in range(count)]
        self.real = [
            (a["address_fmt"], strings(a["street"].get("name")), strings(a["street"].get("suffix")) or [""])
            for locale, a in s.mimesis("address")
            if "address_fmt" in a and "name" in a.get("street", {}) and "st_num" in a["address_fmt"] and locale != "zh"
        ]
        self.real += [r for r in self.real if is_latin(r[1][0])] * 3
        self.kinds = [w for w in read_list("roles.txt")["role=street"] if is_latin(w)]
        self.chinese_places = [w for w, _, part in s.chinese[:60000] if part == "ns" and len(w) == 2]
        self.chinese_nouns = [w for w, _, part in s.chinese[:6000] if part == "n" and len(w) == 2]
        self.chinese_cities = self.chinese_places[:300]

    def word(self) -> str:
        word = choice((self.people.family(), self.people.family(), choice(self.nouns).title(), choice(self.towns)))
        return word if is_latin(word) else self.word()

    def road(self) -> str:
        name = choice((self.word(), self.word(), self.word(), f"{self.word()} {self.word()}", fill("#th"), "Main"))
        kind = choice(
            ("Street", "St", "St.", "Road", "Rd", "Avenue", "Ave", "Drive", "Dr", choice(self.kinds[:60]).title())
        )
        return choice(("",) * 12 + ("North ", "W ", "E. ", "S ", "Old ", "St. ")) + f"{name} {kind}".removesuffix(".")

    def street(self) -> str:
        number = fill(choice(("#", "#", "#", "#%", "#%%", "#?", "#-#", "#/#")))
        style = random()
        if style < 0.25:
            return choice(self.streets)
        if style < 0.5:
            form, names, suffixes = choice(self.real)
            return " ".join(form.format(st_num=number, st_name=choice(names), st_sfx=choice(suffixes)).split())
        if style < 0.75:
            return f"{number}{choice(('', '', '', '', ','))} {self.road()}{choice(('',) * 12 + (' NW', ' East', ' S'))}"
        word, kind = self.word(), choice(self.kinds[60:])
        kind = choice((kind, kind.title(), kind.title(), kind.title() + "." * (len(kind) < 5)))
        link = choice(("", "", "", "de ", "de la ", "du ", "des ", "San ", "da ", f"{self.word()} "))
        joined = choice(
            (
                "straße",
                "strasse",
                "str.",
                "weg",
                "gasse",
                "straat",
                "laan",
                "vej",
                "veien",
                "gatan",
                "vägen",
                "katu",
                "tie",
            )
        )
        return choice(
            (
                f"{kind} {link}{word}{choice(('', ','))} {number}",
                f"{number}{choice(('', ','))} {kind} {link}{word}",
                f"{word} {kind} {number}",
                f"{word}{joined} {number}",
                f"{word} {number}",
                f"{number} {word} {self.word()}",
                fill(choice(("P.O. Box #%", "PO Box #", "Postfach #%", "Plot #, Sector #", "House No. #, Street #"))),
            )
        )

    def unit(self) -> str:
        return fill(choice(UNITS.split("|"))) if random() < 0.85 else choice(("#" + fill("#"), fill("#th Floor")))

    def postcode(self) -> str:
        return fill(
            choice(
                ["%%%%%"] * 6
                + [
                    "%%%%",
                    "%%%%",
                    "%%%%%%",
                    "%%%%%-%%%%",
                    "%%% %%",
                    "%%-%%%",
                    "%%%% ??",
                    "?%? %?%",
                    "??% %??",
                    "?%% %??",
                    "%%%%-%%%",
                ]
            )
        )

    def lines(self) -> list[str]:
        if random() < 0.3:
            lines = choice(self.whole).split("\n")
            return lines + [choice(self.countries)] * (random() < 0.15)
        street, town, code = self.street(), choice(self.towns), self.postcode()
        if random() < 0.1:  # a building's name or number comes first
            street = (
                choice((fill("#% "), f"{self.word()} {choice(('House', 'Tower', 'Apartments', 'Residency'))}, "))
                + street
            )
        town = town.upper() if random() < 0.12 else town
        region, state, country = choice(self.regions), choice(self.states), choice(self.countries)
        first = choice(
            [[street]] * 5
            + [[f"{street} {self.unit()}"], [street, self.unit()], [street, self.unit()], [self.unit(), street]]
        )
        return first + choice(
            (
                [f"{town}, {state} {code}"],
                [town, f"{state} {code}", choice(("USA", "United States", country))],
                [f"{code} {town}"],
                [f"{code} {town}", country],
                [town, code],
                [f"{town} {code}", country],
                [town, region, code],
                [town, region, f"{country} {code}"],
                [town, f"{country} {code}"],
                [town, choice((region, state, country, fill("??")))],
                [self.word(), f"{town} - {code}", region],
                [town],
            )
        )

    def address(self) -> str:
        if random() < 0.05:
            first, second = (choice((self.street, self.road))() for _ in range(2))
            return (
                choice(("the corner of ", "the corner of ", "corner of ", "the intersection of ", ""))
                + first
                + choice((" and ", " and ", " & "))
                + second
            )
        return choice((", ", ", ", ", ", " ")).join(self.lines())

    def block(self) -> str:
        first, *rest = self.lines()
        newline = choice(("\n",) * 6 + (",\n", "\r\n", "\n  ", "\n\n"))
        return first + "".join(choice((newline,) * 5 + (", ",)) + line for line in rest)

    def chinese(self) -> str:
        def part(share: float, *endings: str) -> str:
            name = choice(self.chinese_places) if random() < 0.5 else "".join(choices(self.people.characters, k=2))
            name += choice(("", "", "", "", choice("一二三四五六"), choice(self.chinese_nouns)))
            return name + choice(endings) if random() < share else ""

        city = part(0.3, "省") + (choice(self.chinese_cities) + choice(("市", "市", "市", ""))) * (random() < 0.8)
        area = part(0.75, "区", "区", "县", "新区", "區") + part(0.15, "街道", "镇")
        road = part(1, "路", "路", "街", "大道", "大街", "东路", "南路", "西路", "北路", "巷", "胡同", "村")
        road += fill(choice(("#号", "#号", "#号", "#弄#号", "#號", "#号院", "一段#號")))
        home = part(0.4, "小区", "花园", "大厦", "公寓", "苑", "广场", "家园", "中心", "国际大厦", "科技园", "新村")
        return (
            city
            + area
            + road
            + home
            + fill(
                choice(("", "", "#栋#室", "#号楼#单元%0%", "?座#层", "?座#%%", "#-#-%0%", "#楼", "#幢%0%室", "%0%室"))
            )
        )


def labelled(mark: str, slot: Slot) -> Slot:
    return lambda: mark + slot() + END


def term_slots(s: Sources, frequent: set[str]) -> dict[str, Slot]:
    """Terms of private documents, in English and (zh_) in Chinese."""
    wordnet = lexicon.medical_terms(s, frequent)
    renamed = {"record": "record_word", "clinical": "clinical_word", "body": "body_part"}
    slots: dict[str, Slot] = {}
    english: dict[str, list[str]] = {}
    for heading, terms in read_list("concepts.txt").items():
        concept = heading.removeprefix("concept=")
        english[concept] = [t for t in terms if not is_han(t)]
        if concept in ("record", "chart", "clinical", "lab", "procedure", "disease", "symptom", "drug", "body"):
            more = wordnet.get(concept, [])
            slots[renamed.get(concept, concept)] = pick(english[concept] * (1 + 2 * len(more) // len(terms)) + more)
        elif concept in (
            "payslip",
            "paytotal",
            "deduction",
            "statement",
            "balance",
            "transaction",
            "taxform",
            "debt",
            "wage",
            "pay",
            "employee",
            "period",
        ):
            slots[concept] = pick(
                [case(t) for t in english[concept] for case in (str.lower, str.title, str.capitalize, str.upper)]
            )
        else:
            continue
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


def make(s: Sources, sentences: list[str]) -> dict[str, Slot]:
    """sentences are real ones that name nobody."""
    Faker.seed(1)
    lower, _ = lexicon.letter_case()
    frequent = [w for w in lower if len(w) > 2 and w in s.tagged]
    nouns, adjectives, verbed = ([w for w in frequent if s.tagged[w] in p] for p in (("NN",), ("JJ",), ("VBD", "VBN")))
    people = People(s)
    places = Places(s, people, nouns)
    listed = read_list("things.txt")
    figures, landmarks = lexicon.notable(s)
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
