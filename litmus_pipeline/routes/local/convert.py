"""Repacks a SmolLM2-style checkpoint as a GGUF file for llama.cpp, with 8-bit weights."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from litmus_pipeline.record.types import Json

_STORED = {"BF16": gguf.GGMLQuantizationType.BF16, "F16": gguf.GGMLQuantizationType.F16}
_Q8_0 = gguf.GGMLQuantizationType.Q8_0
_ROWS_AT_ONCE = 1024


def convert(folder: Path, target: Path) -> None:
    """Raises ValueError for a checkpoint of another family."""
    config = json.loads((folder / "config.json").read_bytes())
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    steps = [step["type"] for step in (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])]
    if config.get("model_type") != "llama" or config.get("rope_scaling") or steps != ["Digits", "ByteLevel"]:
        raise ValueError("only the SmolLM2 family is converted")
    shards = sorted(folder.glob("*.safetensors"))
    if not shards:
        raise ValueError("it has no safetensors weights")
    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_vocabulary(writer, tokenizer, config["vocab_size"])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for shard in shards:
        for name, tensor in SafetensorsLocal(shard).tensors.items():
            if renamed := names.get_name(name, try_suffixes=(".weight", ".bias")):
                _add_tensor(writer, renamed, tensor, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: Any, config: Json) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_vocabulary(writer: Any, tokenizer: Json, size: int) -> None:
    special = {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()} | special
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([tokens[number] for number in range(size)])
    writer.add_token_types([gguf.TokenType.CONTROL if n in special else gguf.TokenType.NORMAL for n in range(size)])
    writer.add_add_bos_token(False)


def _add_tensor(writer: Any, name: str, tensor: LocalTensor, config: Json) -> None:
    stored = _STORED.get(tensor.dtype, gguf.GGMLQuantizationType.F32)
    data = np.asarray(tensor.mmap_bytes())
    if len(tensor.shape) == 1:
        writer.add_tensor(name, gguf.dequantize(data, stored))
        return
    rows = data.reshape(tensor.shape[0], -1)
    if ".attn_q." in name:
        rows = _interleaved(rows, config["num_attention_heads"])
    elif ".attn_k." in name:
        rows = _interleaved(rows, config["num_key_value_heads"])
    parts = (gguf.dequantize(rows[at : at + _ROWS_AT_ONCE], stored) for at in range(0, len(rows), _ROWS_AT_ONCE))
    writer.add_tensor(name, np.concatenate([gguf.quantize(part, _Q8_0) for part in parts]), raw_dtype=_Q8_0)


def _interleaved(rows: NDArray[Any], heads: int) -> NDArray[Any]:
    """The checkpoint keeps each head's rotary pairs in two halves, and llama.cpp wants them side by side."""
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
