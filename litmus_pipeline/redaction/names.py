"""Names that a stranger chose, made fit to publish: those of removed fields, and those of models."""

import re
from functools import lru_cache

from litmus_pipeline.common.files import sha256

# A field's name can itself be a secret, as in a table keyed by account, so only these words are repeated.
_VOCABULARY = """
    accepted access account accounts address after age agent agents alive allow alt amount amz amzn annotations
    anthropic api apim args at audio auth authenticate authorization avg azure balance bearer billing blocked body
    breakdown budget by byok cache cached call calls candidates card category cf choices citation citations claude
    client cloud code command commands completion completions config connection content context control conversation
    cookie cookies cors cost count country created creation credential credentials credit credits current customer cwd
    data date debug denials detail details dir directory domain duration email encoding encrypted endpoint env envoy
    ephemeral error errors etag event events expires expose extra failure fast feedback field file filter fingerprint
    finish first flagged for format forwarded frame function future gateway generation geo goog google groq grounding
    guardrail header headers hit home hook host hostname id ids image in index inference info input instance internal
    ip is item iterations keep key keys label labels last latency left length level limit limits link location log
    login logprobs machine management max mcp memory message messages meta metadata method methods miss modality mode
    model models ms name native new node note num number object of openai openrouter options org organisation
    organization other origin original output owner param parent password path paths payment per permission permissions
    pid plan plugins policy powered prediction previous price private probability process processing project prompt
    protection provider proxy query queue quota rate ratelimit ratings raw ray reason reasoning ref referrer refusal
    region rejected remaining report request requests reset response result results retry role route routing safety
    scope search second secret security seed sequence server servers service session set settings should signature
    skills slash socket source sources speed state status stderr stop store strict style subscription subtype summary
    svc system team tenant terminal text thinking thought ticks tier time timing timings to token tokens tool tools
    total trace transfer transport turns type unknown upstream url usage usd use used user username uuid value vary
    verdict version via video wait web workspace www x xss zone
"""
_WORDS = frozenset(_VOCABULARY.split())
_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[^_-]")
_LONGEST_FIELD = 64

# A name that is a path, or that holds one after a gateway's prefix, as in `vllm:/srv/model`.
_PATH = re.compile(r"^(/|~/|\.\.?/|[A-Za-z]:/)|\\|\.gguf$|file:/|[\s:=(@,]~?/(?!/)|(?<!:)//")
_MODEL = re.compile(r"[\w~@][\w.:/@+=,() \[\]-]{0,159}")
_PRIVATE = re.compile(
    r"""(?<![A-Za-z0-9])(sk|xai|gsk|hf|org|proj|user|wrkspc|req|acct|team|sess)[-_][\w-]*[A-Za-z0-9]{16}
    | AIza[\w-]{20} | [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12} | \w@[\w-]+\.[A-Za-z]{2} | :// | [ :=(]/
    | (^|/)(home|Users)/ | arn:aws | projects/ | \b\d{1,3}(\.\d{1,3}){3}\b
    | ^ft: | ^accounts/(?!fireworks/)""",
    re.VERBOSE,
)


@lru_cache(maxsize=4096)
def field_name(name: str) -> str:
    """The name, with `*` for each run of words that are not known."""
    if len(name) > _LONGEST_FIELD:
        return "*"
    shown = _WORD.sub(lambda word: word[0] if word[0].lower() in _WORDS else "*", name)
    return re.sub(r"\*[*_-]*\*", "*", shown) or "*"


@lru_cache(maxsize=1024)
def without_folders(name: str) -> str:
    """A model that is named by its path keeps only the last part."""
    return re.split(r"[/\\]", name.rstrip("/\\"))[-1] if _PATH.search(name) else name


def public_id(model_id: str) -> str:
    """A model's id as published. A path's folders give way to a fingerprint, so two paths stay two models."""
    short = without_folders(model_id)
    return model_id if short == model_id else f"{short}@{sha256(model_id.encode())[:6]}"


@lru_cache(maxsize=1024)
def served_name(name: str) -> str:
    """What does not look like a model's name gives way to a fingerprint, so a change of version still shows."""
    short = without_folders(name)
    if _MODEL.fullmatch(short) and not _PRIVATE.search(short):
        return short
    return f"withheld-{sha256(name.encode())[:8]}"
