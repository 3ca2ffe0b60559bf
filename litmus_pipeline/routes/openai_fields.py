"""What may be published of OpenAI's protocol, in the forms that its many servers give it."""

from litmus_pipeline.redaction import allow
from litmus_pipeline.routes import chat_fields as chat
from litmus_pipeline.routes import gemini

# OpenRouter's hosts. Any other name may be a gateway's word for a private deployment.
_HOSTS = """
    AI21|AionLabs|AkashML|Alibaba|Amazon Bedrock|Amazon Nova|Ambient|Ant Digital|Anthropic|AnyScale|Arcee AI|
    AssemblyAI|AtlasCloud|Avian|Azure|Baidu|BaseTen|Black Forest Labs|BytePlus|Celeris|Cerebras|Chutes|Cirrascale|
    Clarifai|Claude Platform on AWS|Cloudflare|Cohere|Confidential AI|CoreWeave|Cosine|Crucible|Crusoe|Darkbloom|
    Databricks|Decart|Deepgram|DeepInfra|DeepSeek|DekaLLM|DigitalOcean|Doubleword|ElevenLabs|FakeProvider|Fal|
    Featherless|Fireworks|Fish Audio|Friendli|GMICloud|Google|Google AI Studio|Google Vertex|Groq|HeyGen|Hyperbolic|
    Inception|Inceptron|Inferact vLLM|InferenceNet|Infermatic|Inflection|Io Net|Ionstream|Krea|KT|Lambda|LangChain|
    Liquid|Makora|Mancer 2|Mara|Meta|Minimax|Mistral|Modal|ModelRun|Modular|Moonshot AI|Morph|Near AI|Nebius|Nex AGI|
    NextBit|Novita|Nscale|Nvidia|Ollama|OpenAI|OpenInference|Parallel|Parasail|Pareto Inference|ParetoAlpha|
    Particle AI|Pearl Research|Perceptron|Perplexity|Phala|Poolside|PrimaLabs|PrimeIntellect|Quiver|Recraft|Recursive|
    Reka|Relace|Respan|River|Runway|Sail Research|Sakana AI|SambaNova|ScaleDown|Seed|SiliconFlow|Sourceful|Speechify|
    Stealth|StepFun|StreamLake|Switchpoint|Tencent|Tenstorrent|Thinking Machines|Together|TypeSafe|Unbiased|Upstage|
    Venice|VoyageAI by MongoDB|Wafer|WandB|xAI|Xiaomi|Z.AI
"""
# The reasons for which a model's reply ends, in lower case. Gateways pass on their hosts' own words.
CUT_OFF = ("length", "model_length", "model_context_window_exceeded", *map(str.lower, gemini.CUT_OFF))
BLOCKED = (
    *("content_filter", "content_filtered", "sensitive", "guardrail_intervened", "refusal", "error_toxic"),
    *(reason.lower() for reason in gemini.BLOCKED if reason != "OTHER"),
)
FINISHES = (
    *("stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete", "completed"),
    *("tool_calls", "tool_use", "function_call", *CUT_OFF, *BLOCKED),
)
_FINISH = allow.matching(f"(?i){'|'.join(FINISHES)}|other|error|network_error|insufficient_system_resource")
_SAMPLING = ("seed", "min_p", "top_a", "frequency_penalty", "presence_penalty", "repetition_penalty", "repeat_penalty")
_SLUGS = allow.list_of(allow.matching(r"(?!.*[ /]/)[A-Za-z0-9][\w ./-]{0,39}"))

_REQUEST = allow.fields(
    **chat.REQUEST,
    **dict.fromkeys((*_SAMPLING, "max_completion_tokens", "random_seed", "top_logprobs"), allow.number),
    **dict.fromkeys(("logprobs", "enable_thinking", "include_reasoning", "think", "safe_prompt"), allow.flag),
    **dict.fromkeys(("reasoning_effort", "reasoning_format", "verbosity", "service_tier"), chat.WORD),
    stop=chat.STOP_SEQUENCES,
    thinking=chat.THINKING,
    reasoning=allow.fields(effort=chat.WORD, max_tokens=allow.count, exclude=allow.flag, enabled=allow.flag),
    chat_template_kwargs=allow.fields(enable_thinking=allow.flag, thinking=allow.flag),
    response_format=allow.fields(
        type=chat.WORD, json_schema=allow.fields(name=chat.WORD, strict=allow.flag, schema=allow.prompt_structure)
    ),
    provider=allow.fields(
        **dict.fromkeys(("only", "order", "ignore", "quantizations"), _SLUGS),
        allow_fallbacks=allow.flag,
        require_parameters=allow.flag,
        sort=chat.WORD,
    ),
)
_MESSAGE = allow.fields(
    role=chat.ROLE,
    content=allow.either(allow.text, chat.BLOCKS),
    refusal=allow.text,
    reasoning=allow.text,
    reasoning_content=allow.text,
    annotations=allow.citations(allow.fields(type=chat.WORD, url_citation=chat.CITATION)),
)


def _message(value: object, place: str, redaction: allow.Redaction) -> object:
    """Some servers give the same reasoning under both of its names. One is enough."""
    kept = _MESSAGE(value, place, redaction)
    if kept and kept.get("reasoning") and kept["reasoning"] == kept.get("reasoning_content"):
        del kept["reasoning_content"]
        redaction.remove(f"{place}.reasoning_content")
    return kept


_BODY = allow.fields(
    object=allow.one_of("chat.completion"),
    model=allow.served_model,
    provider=allow.one_of(*(host.strip() for host in _HOSTS.split("|"))),
    system_fingerprint=allow.matching(r"fp_([0-9a-f]{10}|ollama)|b\d{1,6}-[0-9a-f]{7,9}"),
    choices=allow.list_of(
        allow.fields(
            index=allow.count,
            finish_reason=_FINISH,
            native_finish_reason=_FINISH,
            message=_message,
        )
    ),
    usage=allow.counts(
        "prompt_tokens",
        "completion_tokens",
        "total_tokens",
        "prompt_cache_hit_tokens",
        "prompt_cache_miss_tokens",
        "num_cached_tokens",
        prompt_tokens_details=allow.counts("cached_tokens", "cache_write_tokens", "audio_tokens"),
        completion_tokens_details=allow.counts("reasoning_tokens", "audio_tokens"),
        server_tool_use_details=allow.counts("web_search_requests"),
        cost=allow.cost,
    ),
)
SAFE = allow.SafeFields(_REQUEST, _BODY)
