"""Names from all over the world, as they stand in English text, and Chinese names."""

from random import choice, choices, randint, random

import knowledge
from draw import pick_early, spliced
from sources import Sources, is_han, is_latin, unaccented

WEIGHTS = {"en_US": 50, "census": 25, "wordlike": 16}  # how often an origin's names are drawn


class People:
    def __init__(self, s: Sources) -> None:
        self.origins = []
        for origin, pair in s.names.items():
            for latin in (True, False):
                given, family = ([n for n in names if is_latin(n) == latin and not is_han(n)] for names in pair)
                if given and family:
                    weight = WEIGHTS.get(origin, 3 if origin.isalpha() else 2)
                    self.origins += [(given, family)] * (weight if latin else 1)
        self.figures = [name.split() for name in knowledge.figures(s) if name.count(" ") == 1]
        self.han = [s.names["zh_CN"], s.names["zh_TW"], s.names["ja_JP"]]
        self.called = [
            w[1:] for w, _, part in s.chinese if part.startswith("nr") and len(w) == 3 and w[0] in "王李张刘陈杨黄赵"
        ]
        self.called += ["小" + c for c in "明红华丽强军芳刚伟龙燕梅"] * 20
        self.surnames, self.characters = knowledge.chinese_surnames(), knowledge.chinese_given(s)

    def given(self) -> str:
        return choice(choice(self.origins)[0])

    def family(self) -> str:
        names = choice(self.origins)[1]
        return choice(names) if random() < 0.9 else spliced(names)

    def full(self) -> str:
        given, family = choice(self.origins)
        first, last, initial = choice(given), choice(family), choice(given)[0]
        if random() < 0.06:  # only a whole name is famous
            one, other_one = choices(self.figures, k=2)
            if one[0] != other_one[0]:
                return f"{choice((one[0], first))} {other_one[-1]}"
        if random() < 0.15:
            last = spliced(family)
        if random() < 0.07:
            first = spliced(given)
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
