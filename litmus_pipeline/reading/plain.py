"""A reply without its markup, and the way back from there to the model's own words."""

import re
import unicodedata

_GONE = "\0"  # stands for each character of markup, so that positions stay as they were
_LONGEST_QUOTE = 300

_CIRCLED_AND_BOLD = (*range(0x24B6, 0x24EA), *range(0x1D400, 0x1D434))  # letters
_ONE_FORM = str.maketrans(
    {chr(wide): chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
    | {chr(styled): unicodedata.normalize("NFKC", chr(styled)) for styled in _CIRCLED_AND_BOLD}
    | dict.fromkeys("\t\xa0\u2009\u202f\u3000", " ")
    | dict.fromkeys("\r\u200b\u200e\u200f\u2060\ufeff", _GONE)
    | dict.fromkeys("“”„«»「」『』《》", '"')
    | {"’": "'", "‘": "'", "−": "-", "。": ".", "｡": ".", "、": ",", "【": "[", "】": "]", "\u2028": "\n"}
)
_MAY_CHANGE_FORM = re.compile(r"[^ -~\n][^ -~\n]*+")  # not `+` alone, which `re` cannot skip ahead to
_MARK = re.compile(r"[~*_`$\\<#]")
_MARKUP = re.compile(
    rf"(?={_MARK.pattern})"
    r"(?:~~[^~\n]{1,200}+~~"  # struck out
    r"|(?P<inner>(?<=[^\W_])[*_]++(?=[^\W_])|(?<=[\d)] )\*(?= [\d($]))"  # `3 * 4` and `snake_case` keep theirs
    r"|(?<!`)```[a-z]{1,10}$|[*_`]++"
    r"|\$\$++|(?P<price>(?<![^\s(*\"])\$(?=\d)(?![^$\n]{0,40}\$(?!\d)))|\$"
    r"|\\(?:text[a-z]{0,2}|math[a-z]{2,3}|bf|rm|bm|emph|underline|displaystyle|left|right|quad)(?![a-z])|\\[()\[\],;! ]"
    r"|</?(?:[biups]|em|strong|span|code|mark)>"
    r"|^#{1,6}+ (?!\$?-?[\d.,]++ *+$))",  # `#### 42` is how some benchmarks mark an answer
    re.MULTILINE,
)
_SPARE_SPACE = re.compile(rf"[ \n][ {_GONE}]++")
_KEPT = re.compile(f"[^{_GONE}]+")


class PlainText:
    """`text` has no emphasis, LaTeX styling or spare spaces, and one form of each width and quotation mark."""

    def __init__(self, original: str) -> None:
        self._original = unicodedata.normalize("NFC", original)
        marked = _MAY_CHANGE_FORM.sub(_in_one_form, self._original)
        if _MARK.search(marked):
            marked = _MARKUP.sub(_blanked, marked)
        self._marked = _SPARE_SPACE.sub(_first_alone, marked.lstrip(f" \n{_GONE}")).rjust(len(marked), _GONE)
        self.text = self._marked.replace(_GONE, "")

    def quote(self, start: int, end: int) -> str:
        """The original's words for a span of `text`, with the emphasis around them."""
        first, last = self._origin(start), self._origin(max(start, end - 1)) + 1
        before, after = self._original[max(0, first - 3) : first], self._original[last : last + 3]
        first -= len(before) - len(before.rstrip("*_`$"))
        last += len(after) - len(after.lstrip("*_`$"))
        return self._original[max(first, last - _LONGEST_QUOTE) : last].strip()

    def _origin(self, position: int) -> int:
        if len(self.text) == len(self._marked):
            return position
        for run in _KEPT.finditer(self._marked):
            if position < run.end() - run.start():
                return run.start() + position
            position -= run.end() - run.start()
        return len(self._marked)


def _in_one_form(run: re.Match[str]) -> str:
    return run[0].translate(_ONE_FORM)


def _first_alone(run: re.Match[str]) -> str:
    return run[0][0].ljust(len(run[0]), _GONE)


def _blanked(markup: re.Match[str]) -> str:
    return markup[0] if markup.lastgroup else _GONE * len(markup[0])
