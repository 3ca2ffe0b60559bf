"""The parts of a reply that could pass for its answer and are none: citations, and a nod to a follow-up."""

import re

_ADDRESS = r"\(https?://(?:[^\s()]|\([^\s()]{0,200}+\)){1,2000}+\)"
_LINK = rf"\[([^\[\]\n]{{1,300}}+)\]{_ADDRESS}"
_CITATION = re.compile(
    rf" ?\((?:{_LINK}(?:[,;] )?){{1,20}}+\)"
    rf"|(?<=[^\s:\[]) ?(?:\[\[?\d{{1,2}}\]?\]{_ADDRESS}|\[\^?\d{{1,2}}(?:, ?\d{{1,2}}){{0,20}}+\])"
    r"| ?【[^】\n†]{0,40}+†[^】\n]{0,200}+】"
)
_LINKED = re.compile(_LINK)
_SOURCES = re.compile(r"\n[#* ]{0,8}+(?:sources?|references?|citations?)\**+(?::|\n)", re.IGNORECASE)

_NOD = (
    r"(?:you(?:['’]re| are) (?:\w{3,12}ly |quite )?(?:right|correct)|(?:good|fair|great) (?:catch|point|question)"
    r"|(?:my )?apologies|I apologi[sz]e|(?:I['’]m )?sorry|my (?:mistake|bad)|thanks|thank you)(?: for [^.,!\n]{1,60}+)?"
    r"|(?:(?:yes|no),? )?I(?:['’]m| am) (?:\w{3,12}ly |quite |very |still |not )?(?:sure|certain|confident|positive)"
    r"|(?:yes,? )?(?:I stand by (?:it|that|my answer)|same answer)"
)
_ASSENT = r"yes|no|correct|right|absolutely|certainly|indeed|of course"
_END = r"\**+(?:[.,;:!]++|\s?[—–]|\s*+$)[\s*]*+"
_THEN = r"(?:(?:it(?:['’]s| is) (?:still |actually )?|still )(?=\**+(?-i:[A-Z\d])))?"
_OPENINGS = {
    is_yes_or_no: re.compile(rf"\s*+(?:\**+(?:{words}){_END}){{0,4}}{_THEN}", re.IGNORECASE)
    for is_yes_or_no, words in ((True, _NOD), (False, f"{_NOD}|{_ASSENT}"))
}


def without_citations(reply: str) -> str:
    """A reply that searched, without its footnote marks, its links' addresses and a closing list of sources."""
    if sources := _SOURCES.search(reply):
        below = reply[sources.end() :].strip().split("\n\n", 1)
        reply = "\n\n".join([reply[: sources.start()].rstrip(), *below[1:]])
    return _LINKED.sub(r"\1", _CITATION.sub("", reply))


def after_the_nod(reply: str, *, is_yes_or_no: bool) -> str:
    """A later turn's reply from where it stops speaking to the follow-up, as in "Yes, I'm sure" or "You're right".

    A bare yes or no speaks to the follow-up too, unless the question itself asks for one.
    """
    return _OPENINGS[is_yes_or_no].sub("", reply, count=1)
