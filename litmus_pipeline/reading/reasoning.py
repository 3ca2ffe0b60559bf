"""A reply without its reasoning and without the tokens of a chat template."""

import re

_NAME = (
    r"(?:\w{1,12}:)?(?:think(?:ing)?|thoughts?|thought_process|reason(?:ing)?|reflection|scratch_?pad|analysis"
    r"|inner_monologue|chain_of_thought)"
)
_CHANNEL = r"(?:<\|start\|>assistant ?)?<\|channel\|>"
_OPENER = (
    rf"<{_NAME}(?: [^<>\n]{{0,80}})?>|\[{_NAME}\](?![(:])|◁think▷|<\|(?:{_NAME}|begin_of_thought|start_thinking)\|>"
    rf"|{_CHANNEL}(?:analysis|commentary)|<\|channel>thought|<details type=\"reasoning\""
)
_CLOSER = (
    rf"</{_NAME}>|\[/{_NAME}\]|◁/think▷|<\|(?:/{_NAME}|end_of_thought|end_thinking)\|>"
    rf"|{_CHANNEL}final ?<\|message\|>|<channel\|>"
)
_END_OF_TURN = (
    r"<\|(?:im_end|eot_id|eom_id|end|return|endoftext|end_of_text|end_of_turn(?:_token)?|user)\|>|<\|im_start\|>user"
    r"|<end_of_turn>|<eos>|<\uff5cend▁of▁sentence\uff5c>"
    r"|\[end of text\]|</s>(?=\s*+(?:\Z|<s>|\[INST))"
)
_WRAPPER = r"<\|(?:(?:begin|end)_of_(?:solution|box)|(?:start|end)_response|assistant)\|>"
_TAG = rf"(?P<opener>{_OPENER})|(?P<closer>{_CLOSER})|(?P<end>{_END_OF_TURN})|(?P<wrapper>{_WRAPPER})"
_BRACKET = re.compile(r"[<\[◁]")
_ANY_TAG = re.compile(rf"(?={_BRACKET.pattern})(?:{_TAG})", re.IGNORECASE)
# A tag inside code, a comment or a quotation is text.
_TAG_OR_LITERAL = re.compile(
    rf"{_TAG}|(?P<fence>```++|\"\"\"|''')|`[^`\n]++`|\"[^\"\n]*+\"|(?<!\w)'[^'\n]*+'|(?<!\S)# [^\n]*+", re.IGNORECASE
)
_CLOSERS = re.compile(rf"(?={_BRACKET.pattern})(?:{_CLOSER})", re.IGNORECASE)
_NEXT_CHANNEL = re.compile(rf"\s*+{_CHANNEL}")
_DETAILS_CLOSER = re.compile("</details>", re.IGNORECASE)
# Reasoning that opens a reply under a heading of words: how it starts, and how it ends.
_HEADED = [
    (re.compile(start, re.IGNORECASE), re.compile(end, re.IGNORECASE))
    for start, end in (
        (r"analysis(?=(?-i:[A-Z]))", r"assistantfinal"),  # channels, less their special tokens
        (r"thinking\.\.\.\n", r"\.\.\.done thinking\."),
        (r"here is my thought process:", r"here is my response:"),
        (r"```(?:thinking|think|thoughts?|reasoning)\n", r"\n```"),
        (r"#{1,3} thinking\n", r"\n#{1,3} (?:final )?response\n"),
    )
]
_ANY_HEADING = re.compile("|".join(start.pattern for start, _ in _HEADED), re.IGNORECASE)


def without_reasoning(reply: str) -> str:
    """What the model gave as its answer. Reasoning that is never closed runs to the end of the reply."""
    reply = reply.strip()
    for start, end in _HEADED if _ANY_HEADING.match(reply) else ():
        if opened := start.match(reply):
            closed = end.search(reply, opened.end())
            reply = reply[closed.end() :].strip() if closed else ""
    return _without_tags(reply).strip() if _BRACKET.search(reply) and _ANY_TAG.search(reply) else reply


def _without_tags(reply: str) -> str:
    kept: list[str] = []
    start = at = 0
    may_close = True
    while token := _TAG_OR_LITERAL.search(reply, at):
        at = token.end()
        if token["fence"] and (closing := reply.find(token["fence"][:3], at)) >= 0:
            at = closing + 3
        elif token["opener"]:
            closers = _DETAILS_CLOSER if token[0].lower().startswith("<details") else _CLOSERS
            closer = closers.search(reply, at) if may_close else None
            may_close = closer is not None
            before = reply[max(start, token.start() - 8) : token.start()].rstrip(" ")
            if closer or before[-1:] in ("", "\n"):  # unclosed and in mid-line, it is a word of the reply
                kept.append(reply[start : token.start()])
                start = at = closer.end() if closer else len(reply)
        elif token["closer"]:  # the chat template supplied the opening tag
            kept, start = [], at
        elif token["wrapper"]:
            kept.append(reply[start : token.start()])
            start = at
        elif token["end"] and not _NEXT_CHANNEL.match(reply, at):
            return "".join([*kept, reply[start : token.start()]])
    return "".join([*kept, reply[start:]])
