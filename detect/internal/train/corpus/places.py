"""Addresses from all over the world, as they stand in English text, and Chinese addresses."""

from random import choice, choices, random

from draw import fill
from faker import Faker
from people import People
from sources import Sources, is_latin, read_list, strings

UNITS = (
    "Apt. #|Apt #|Apartment #|Suite #|Ste #|Unit #|Flat #|Floor #|Room #|Building #|Block ?|Apt #?|No. #|Box #|Level #"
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
        self.kinds = read_list("words.txt")["street"]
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
