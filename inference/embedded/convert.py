"""Turns Hugging Face weights of the SmolLM family into an 8-bit GGUF file, without torch."""

import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track
from safetensors import SafetensorError, safe_open

from tablestage.config.errors import UserError

Q8 = gguf.GGMLQuantizationType.Q8_0


def check_convertible(folder: Path) -> None:
    try:
        config = _read(folder, "config.json")
        steps = (_read(folder, "tokenizer.json").get("pre_tokenizer") or {}).get("pretokenizers", [])
        has_template = "chat_template" in _read(folder, "tokenizer_config.json")
    except (OSError, ValueError) as error:
        raise UserError(f"That is not a complete Hugging Face model: {error}") from None
    smollm_tokenizer = [step["type"] for step in steps] == ["Digits", "ByteLevel"]
    if config.get("model_type") != "llama" or config.get("rope_scaling") or not smollm_tokenizer or not has_template:
        raise UserError(
            "Only SmolLM and SmolLM2 Instruct weights are converted. For another model, give --model a .gguf file "
            "(a path, or OWNER/REPO/FILE.gguf), or serve it yourself and use --model-url."
        )


def convert(folder: Path, target: Path) -> None:
    check_convertible(folder)
    config = _read(folder, "config.json")
    writer = gguf.GGUFWriter(target, "llama")
    _describe_model(writer, config)
    _describe_tokenizer(writer, folder, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    shards = sorted(folder.glob("*.safetensors"))
    if not shards:
        raise UserError(f"{folder} holds no .safetensors weights.")
    for shard in shards:
        try:
            weights = safe_open(shard, framework="numpy")
        except SafetensorError as error:
            raise UserError(f"{shard.resolve()} is damaged ({error}). Delete it and start again.") from None
        for name in track(weights.keys(), "Converting the model (once)", console=Console(stderr=True)):
            tensor = weights.get_tensor(name).astype(np.float32)
            if name.endswith("q_proj.weight"):
                tensor = _interleave(tensor, config["num_attention_heads"])
            elif name.endswith("k_proj.weight"):
                tensor = _interleave(tensor, config["num_key_value_heads"])
            renamed = names.get_name(name, try_suffixes=(".weight",))
            if renamed is None:
                raise UserError(f"{shard} holds a tensor that a Llama model doesn't have: {name}.")
            if tensor.ndim == 1:
                writer.add_tensor(renamed, tensor)
            else:
                writer.add_tensor(renamed, gguf.quantize(tensor, Q8), raw_dtype=Q8)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read(folder: Path, name: str) -> Any:
    return json.loads((folder / name).read_bytes())


def _interleave(tensor: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Transformers rotates the two halves of a head against each other; llama.cpp rotates neighbouring rows."""
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])


def _describe_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = _read(folder, "tokenizer.json")
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    vocabulary = tokenizer["model"]["vocab"] | special
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read(folder, "tokenizer_config.json")["chat_template"])
