"""Turn T5 and BERT safetensors into CTranslate2's int8 format. Its own converter needs torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.common_spec import EmbeddingsMerge
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer


def convert(source: Path, destination: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    # The embedding matrix has spare rows, and CTranslate2 wants a token for each.
    vocabulary = [tokenizer.id_to_token(row) or f"<spare_{row}>" for row in range(config["vocab_size"])]
    build = {"t5": _t5, "bert": _bert}[config["model_type"]]
    spec = build(config, _Weights(source / "model.safetensors"), vocabulary)
    spec.validate()
    spec.save(str(destination))
    shutil.copy(source / "tokenizer.json", destination)


class _Weights:
    """Reads and quantises one matrix at a time, so that the float model is never in memory as a whole."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        with safe_open(self._path, framework="numpy") as tensors:
            return np.asarray(tensors.get_tensor(name), dtype=np.float32)

    def matrix(self, spec: Any, *names: str, bias: bool = False) -> None:
        """Several names are stacked into one matrix. Each row gets its own scale."""
        weight = np.concatenate([self[f"{name}.weight"] for name in names])
        spec.weight_scale = 127 / np.maximum(np.abs(weight).max(axis=1), np.float32(1e-12))
        weight *= spec.weight_scale[:, None]
        spec.weight = np.rint(weight, out=weight).astype(np.int8)
        if bias:
            spec.bias = np.concatenate([self[f"{name}.bias"] for name in names])

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma = self[f"{name}.weight"]
        if hasattr(spec, "beta"):
            spec.beta = self[f"{name}.bias"]


def _t5(config: dict[str, Any], weights: _Weights, vocabulary: list[str]) -> Any:
    spec = specs.TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        activation=specs.Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    weights.matrix(spec.encoder.embeddings[0], "shared")
    weights.matrix(spec.decoder.embeddings, "shared")
    weights.matrix(spec.decoder.projection, "lm_head")
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings = False
        weights.norm(stack.layer_norm, f"{side}.final_layer_norm")
        position_bias = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for index, layer in enumerate(stack.layer):
            layer.self_attention.relative_attention_bias = position_bias
            layer.self_attention.relative_attention_max_distance = np.int32(config["relative_attention_max_distance"])
            block = f"{side}.block.{index}.layer"
            _t5_attention(layer.self_attention, weights, f"{block}.0", "SelfAttention", ("qkv", "o"))
            if side == "decoder":
                _t5_attention(layer.attention, weights, f"{block}.1", "EncDecAttention", ("q", "kv", "o"))
            last = f"{block}.{2 if side == 'decoder' else 1}"
            weights.norm(layer.ffn.layer_norm, f"{last}.layer_norm")
            weights.matrix(layer.ffn.linear_0, f"{last}.DenseReluDense.wi_0")
            weights.matrix(layer.ffn.linear_0_noact, f"{last}.DenseReluDense.wi_1")
            weights.matrix(layer.ffn.linear_1, f"{last}.DenseReluDense.wo")
    spec.register_source_vocabulary(vocabulary)
    spec.register_target_vocabulary(vocabulary)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    return spec


def _t5_attention(spec: Any, weights: _Weights, layer: str, kind: str, stacked: tuple[str, ...]) -> None:
    spec.queries_scale = 1.0
    weights.norm(spec.layer_norm, f"{layer}.layer_norm")
    for linear, parts in zip(spec.linear, stacked, strict=True):
        weights.matrix(linear, *(f"{layer}.{kind}.{part}" for part in parts))


def _bert(config: dict[str, Any], weights: _Weights, vocabulary: list[str]) -> Any:
    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    weights.matrix(encoder.embeddings[0], "embeddings.word_embeddings")
    weights.matrix(encoder.embeddings[1], "embeddings.token_type_embeddings")
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    weights.norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for index, layer in enumerate(encoder.layer):
        block = f"encoder.layer.{index}"
        projections = (f"{block}.attention.self.{part}" for part in ("query", "key", "value"))
        weights.matrix(layer.self_attention.linear[0], *projections, bias=True)
        weights.matrix(layer.self_attention.linear[1], f"{block}.attention.output.dense", bias=True)
        weights.norm(layer.self_attention.layer_norm, f"{block}.attention.output.LayerNorm")
        weights.matrix(layer.ffn.linear_0, f"{block}.intermediate.dense", bias=True)
        weights.matrix(layer.ffn.linear_1, f"{block}.output.dense", bias=True)
        weights.norm(layer.ffn.layer_norm, f"{block}.output.LayerNorm")
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.register_vocabulary(vocabulary)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    return spec
