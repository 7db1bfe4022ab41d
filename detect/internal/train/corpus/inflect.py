"""Put a name into a grammatical case, by the usual endings. A rare wrong form does a tagger no harm."""

import re

CASES = ("gen", "dat", "acc", "ins", "loc", "voc")

# For each language and kind of name: an ending, and what replaces it in each case. The first that fits counts.
# "=" leaves the name as it is.
ENDINGS = {
    "ru": {
        "f family": {"(?<=[оеё]в|[иы]н)а$": "ой ой у ой ой =", "ая$": "ой ой ую ой ой ="},
        "m family": {"(?<=[оеё]в|[иы]н)$": "а у а ым е =", "(?<=к)ий$": "ого ому ого им ом =", "[оы]й$": "ого ому ого ым ом ="},
        "any": {"ия$": "ии ии ию ией ии =", "(?<=[гкхжшч])а$": "и е у ой е =", "а$": "ы е у ой е =", "я$": "и е ю ей е ="},
        "m": {"[йь]$": "я ю я ем е =", "(?<=[чшжц])$": "а у а ем е =", "(?<=[бвгдзклмнпрстфх])$": "а у а ом е ="},
    },
    "uk": {
        "f family": {"(?<=[оеє]в|[іи]н|ьк)а$": "ої ій у ою ій ="},
        "m family": {"ий$": "ого ому ого им ому =", "о$": "а у а ом ові ="},
        "any": {"ія$": "ії ії ію ією ії іє", "ка$": "ки ці ку кою ці ко", "а$": "и і у ою і о", "я$": "і і ю ею і ю"},
        "m": {"й$": "я єві я єм єві ю", "ь$": "я еві я ем еві ю", "о$": "а ові а ом ові е", "(?<=[^аеиіоуюяє])$": "а ові а ом у е"},
    },
    "pl": {
        "f family": {"(?<=[scz]k)a$": "iej iej ą ą iej ="},
        "m family": {"(?<=k)i$": "iego iemu iego im im =", "y$": "ego emu ego ym ym ="},
        "any": {
            "ka$": "ki ce kę ką ce ko", "ta$": "ty cie tę tą cie to", "ra$": "ry rze rę rą rze ro",
            "ia$": "i i ię ią i iu", "(?<=[jlg])a$": "i i ę ą i o", "a$": "y ie ę ą ie o",
        },
        "m": {
            "ek$": "ka kowi ka kiem ku ku", "eł$": "ła łowi ła łem le le", "(?<=[kg])$": "a owi a iem u u",
            "r$": "ra rowi ra rem rze rze", "(?<=[zjlch])$": "a owi a em u u", "(?<=[^aeiouy])$": "a owi a em ie ie",
        },
    },
    "cs": {
        "any": {"á$": "é é ou ou é =", "ý$": "ého ému ého ým ém =", "í$": "ího ímu ího ím ím ="},
        "f": {"ka$": "ky ce ku kou ce ko", "(?<=[ndtvm])a$": "y ě u ou ě o", "a$": "y e u ou e o", "e$": "e i i í i ="},
        "m": {
            "ek$": "ka kovi ka kem kovi ku", "el$": "la lovi la lem lovi le", "a$": "y ovi u ou ovi o",
            "(?<=[šřčžjc])$": "e ovi e em ovi i", "(?<=[khg])$": "a ovi a em ovi u", "(?<=[^aeiouyé])$": "a ovi a em ovi e",
        },
    },
}  # fmt: skip

FEMININE = {
    "ru": {"(?<=[оеё]в|[иы]н)$": "а", "[иоы]й$": "ая"},
    "uk": {"(?<=[оеє]в|[іи]н)$": "а", "ий$": "а"},
    "pl": {"(?<=[scz]k)i$": "a"},
    "cs": {"ý$": "á", "ek$": "ková", "[aeo]$": "ová", "(?<=[^áíů])$": "ová"},
}


def feminine(language: str, family: str) -> str:
    for ending, replacement in FEMININE.get(language, {}).items():
        if re.search(ending, family):
            return re.sub(ending, replacement, family, count=1)
    return family


def inflect(language: str, name: str, gender: str, case: str, is_family: bool = False) -> str:
    if language not in ENDINGS or case not in CASES:
        return name
    for kind in (f"{gender} family" * is_family, "any", gender):
        for ending, forms in ENDINGS[language].get(kind, {}).items():
            if re.search(ending, name):
                form = forms.split()[CASES.index(case)]
                return name if form == "=" else re.sub(ending, form, name, count=1)
    return name


def inflect_full(language: str, name: str, case: str) -> str:
    """Inflect a whole name whose gender is not known."""
    *given, family = name.split()
    gender = "f" if (given or [family])[0][-1] in "aаяeá" else "m"
    return " ".join(
        [*(inflect(language, n, gender, case) for n in given), inflect(language, family, gender, case, True)]
    )


def forms(language: str, name: str) -> list[str]:
    """The name, and each way in which the language writes it as one word with an ending or a prefix."""
    if language == "ar":
        return [name, *(prefix + name for prefix in "ولب")]
    if language in ("de", "sv", "nl"):
        return [name, name + "s"]
    return list(dict.fromkeys([name, *(inflect_full(language, name, case) for case in CASES if language in ENDINGS)]))
