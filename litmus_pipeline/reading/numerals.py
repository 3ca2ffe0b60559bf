"""The spellings of a number: `1,234.5`, `1.234,5`, `2 2/3`, `\\frac{3}{4}`, `1e3`, `1.5 million`, `eighteen`."""

import re
from decimal import Context, Decimal
from fractions import Fraction

from text_to_num import text2num

from litmus_pipeline.reading.plain import PlainText

_MAGNITUDES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_LONGEST = 60  # characters of digits
_GREATEST = 10**100  # so that a sum of squares stays finite
_DIGITS = (
    r"(?P<english>[1-9]\d{0,2}(?:(?:,\d{3})++|(?:,\d\d)+,\d{3}|(?:'\d{3})++)(?:\.\d++)?)(?![\d,]?\d)"
    r"|(?P<continental>[1-9]\d{0,2}(?:(?:\.\d{3})++,\d++|(?:\.\d{3}){2,}+|(?: \d{3})++(?:[.,]\d++)?(?![\d/])))"
    r"|(?P<simple>\d++(?:[.,]\d++)?|(?<![\w.])\.\d++)"
)
NUMERAL = re.compile(
    r"(?:(?P<sign>(?<![\w)])[-+])[$€£¥₹]?)?"
    rf"(?:(?:(?P<whole>\d{{1,15}}) )?(?P<above>\d{{1,15}}) ?/ ?(?P<below>\d{{1,15}})(?![.,]?\d)|{_DIGITS})"
    r"(?:(?:e| ?(?:[x×·]|\\times|\\cdot) ?10\^)(?P<exponent>[-+]?\d{1,2})(?!\d))?"
    rf"(?: (?P<magnitude>{'|'.join(_MAGNITUDES)})\b)?",
    re.IGNORECASE,
)
_WORD = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    rf"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|{'|'.join(_MAGNITUDES)})\b"
)
_IN_WORDS = re.compile(rf"\b(?P<minus>minus |negative )?(?P<words>{_WORD}(?:(?:[ -]| and ){_WORD}){{0,20}})", re.I)
_LATEX_FRACTION = re.compile(r"\\[dt]?frac ?\{ ?(-?)(\d++) ?\} ?\{ ?(\d++) ?\}")
_VULGAR_FRACTIONS = {"½": " 1/2", "⅓": " 1/3", "⅔": " 2/3", "¼": " 1/4", "¾": " 3/4"}
_ONE_FORM = str.maketrans(
    {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50) for digit in range(10)}
    | {"\u066b": ".", "\u066c": ",", "\u066a": "%", "{": "", "}": ""}
    | _VULGAR_FRACTIONS
)
_DRESS = re.compile(r"[\s(\[$€£¥₹%)\]]*+\.?")
_EITHER_WAY = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![.,]?\d)")
_DECIMAL_COMMA = re.compile(r"\d,(?:\d\d?|\d{4,})(?![\d,])|(?<![\d,])0,\d|\d\.\d{3},\d")


def in_digits(words: str) -> str:
    """With ASCII digits, and fractions as `3/4`. Number words become digits only where there are no others."""
    words = _LATEX_FRACTION.sub(lambda found: f"{found[1] or ' '}{found[2]}/{found[3]}", words).translate(_ONE_FORM)
    words = re.sub(r"\\boxed|\\(?=[\d%.])", "", words).replace("\\approx", "≈")
    words = " ".join(re.sub(r"(?<![\w)] )(?<![\w)])[-–] ?(?=\d+/)|^–(?=\d)", "-", words).split())
    return words if re.search(r"\d", words) else _IN_WORDS.sub(_from_words, words)


def _from_words(found: re.Match[str]) -> str:
    try:
        return "-" * bool(found["minus"]) + str(text2num(found["words"].lower(), "en"))
    except ValueError:  # "seven eight" is two numbers
        return "0 0"


def value_of(numeral: re.Match[str]) -> Fraction | None:
    """For a match of `NUMERAL`. A comma before exactly three digits parts thousands, and a lone point is decimal."""
    if len(numeral[0]) > _LONGEST:
        return None
    if numeral["below"]:
        if not int(numeral["below"]):
            return None
        value = int(numeral["whole"] or 0) + Fraction(int(numeral["above"]), int(numeral["below"]))
    elif numeral["english"]:
        value = Fraction(re.sub("[,']", "", numeral["english"]))
    else:
        digits = numeral["simple"] or numeral["continental"]
        is_grouped_by_points = numeral["continental"] and " " not in digits
        value = Fraction(digits.replace("." if is_grouped_by_points else " ", "").replace(",", "."))
    power = int(numeral["exponent"] or 0) + _MAGNITUDES.get((numeral["magnitude"] or "").lower(), 0)
    value *= Fraction(10) ** power
    return None if value > _GREATEST else -value if numeral["sign"] == "-" else value


def exact_number(text: str) -> Fraction | None:
    """The value of a text that is one number and nothing else, but for brackets and a sign of money or per cent."""
    words = in_digits(PlainText(text[: 4 * _LONGEST]).text)
    numeral = NUMERAL.search(words)
    is_alone = numeral and _DRESS.fullmatch(words[: numeral.start()]) and _DRESS.fullmatch(words[numeral.end() :])
    return value_of(numeral) if numeral and is_alone else None


def written(value: Fraction) -> str:
    """The one spelling of a value: `18`, `0.75`, or `8/3` where its decimals never end."""
    decimal = Context(prec=4 * _LONGEST).divide(Decimal(value.numerator), value.denominator)
    return f"{decimal:f}" if Fraction(decimal) == value else str(value)


def reads_two_ways(words: str) -> bool:
    """Whether they hold a number such as `1.234` or `1,234`, whose value depends on the writer's language."""
    return _EITHER_WAY.search(words) is not None


def has_decimal_comma(words: str) -> bool:
    return _DECIMAL_COMMA.search(words) is not None
