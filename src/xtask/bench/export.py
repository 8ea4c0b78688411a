"""Exports a model's folder to ONNX, in the layout that transformers.js reads.

    python export.py SOURCE OUT PHOTOS

To spare the peer work, the graphs are cut to what scoring one token needs: they keep no key-value
cache, and return as `logits` the log-probabilities at the last position only. Each model is
written twice, in float32 and with 8-bit weights. PHOTOS is a folder of PNG files, which set the
ranges of a ResNet's 8-bit activations. A Llama model is also written as a GGUF file.
"""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import numpy
import timm
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic, quantize_static
from PIL import Image
from to_gguf import write_gguf
from torch import Tensor

SEQUENCE = {0: "batch", 1: "length"}


class Graph(torch.nn.Module):  # type: ignore[misc]
    """One function of a model's weights."""

    def __init__(self, model: torch.nn.Module, run: Callable[..., Tensor]) -> None:
        super().__init__()
        self.model = model
        self.run = run

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.run(*inputs)


def write(graph: Graph, inputs: dict[str, Tensor], output: str, path: Path) -> None:
    axes = {
        name: SEQUENCE if value.shape[1] > 1 and value.ndim < 4 else {0: "batch"}
        for name, value in inputs.items()
    }
    torch.onnx.export(
        graph.eval(),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        output_names=[output],
        dynamic_axes=axes,
        opset_version=18,
        dynamo=False,
    )


def export_t5(source: Path, out: Path, ids: Tensor, mask: Tensor) -> None:
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(source, dtype=torch.float32)

    def encode(ids: Tensor, mask: Tensor) -> Tensor:
        return model.encoder(input_ids=ids, attention_mask=mask).last_hidden_state

    def decode(start: Tensor, encoded: Tensor, mask: Tensor) -> Tensor:
        return model(
            decoder_input_ids=start,
            encoder_outputs=(encoded,),
            attention_mask=mask,
            use_cache=False,
        ).logits.log_softmax(-1)

    inputs = {"input_ids": ids, "attention_mask": mask}
    write(Graph(model, encode), inputs, "last_hidden_state", out / "encoder_model.onnx")
    inputs = {
        "input_ids": ids[:, :1],
        "encoder_hidden_states": encode(ids, mask),
        "encoder_attention_mask": mask,
    }
    write(Graph(model, decode), inputs, "logits", out / "decoder_model_merged.onnx")


def export_decoder(source: Path, out: Path, ids: Tensor, mask: Tensor) -> None:
    model = transformers.AutoModelForCausalLM.from_pretrained(
        source, dtype=torch.float32, attn_implementation="eager"
    )

    def last_logits(ids: Tensor, mask: Tensor, positions: Tensor) -> Tensor:
        # The causal mask is made here, because the way transformers makes it cannot be traced.
        order = torch.arange(ids.shape[1])
        visible = (order[None, :] <= order[:, None]) & mask[:, None, None, :].bool()
        bias = torch.where(visible, 0.0, -1e9)
        return model(ids, bias, positions, use_cache=False, logits_to_keep=1).logits.log_softmax(-1)

    inputs = {"input_ids": ids, "attention_mask": mask, "position_ids": mask.cumsum(1) - 1}
    write(Graph(model, last_logits), inputs, "logits", out / "model.onnx")


def export_resnet(source: Path, out: Path) -> None:
    model = timm.create_model(f"local-dir:{source}", pretrained=True)
    mean, std = (255 * torch.tensor(model.pretrained_cfg[key]) for key in ["mean", "std"])

    def classify(levels: Tensor) -> Tensor:
        return model(((levels - mean) / std).permute(0, 3, 1, 2)).log_softmax(-1)

    inputs = {"levels": torch.zeros(2, 224, 224, 3)}
    write(Graph(model, classify), inputs, "logits", out / "model.onnx")


def add_quantized(folder: Path) -> None:
    for graph in list(folder.glob("*.onnx")):
        if not graph.stem.endswith("_quantized"):
            quantized = graph.with_stem(f"{graph.stem}_quantized")
            quantize_dynamic(graph, quantized, per_channel=True, reduce_range=True)


class Calibration:
    """Gives onnxruntime one photo at a time."""

    def __init__(self, folder: Path) -> None:
        self.paths = sorted(folder.glob("*.png"))

    def get_next(self) -> dict[str, object] | None:
        if not self.paths:
            return None
        photo = Image.open(self.paths.pop()).convert("RGB").resize((224, 224))
        return {"levels": numpy.asarray(photo, dtype=numpy.float32)[None]}


def add_quantized_resnet(folder: Path, photos: Path) -> None:
    """onnxruntime's fast convolution in integers needs ranges that are fixed beforehand."""
    quantize_static(
        folder / "model.onnx",
        folder / "model_quantized.onnx",
        Calibration(photos),
        per_channel=True,
        activation_type=QuantType.QUInt8,
        op_types_to_quantize=["Conv", "Relu", "Add", "MaxPool"],
    )


def main() -> None:
    source, out, photos = map(Path, sys.argv[1:])
    (out / "onnx").mkdir(parents=True, exist_ok=True)
    config = json.loads((source / "config.json").read_text())
    ids = torch.arange(2, 16).reshape(2, 7)
    with torch.no_grad():
        if "pretrained_cfg" in config:
            export_resnet(source, out / "onnx")
            add_quantized_resnet(out / "onnx", photos)
        else:
            export = export_t5 if config.get("is_encoder_decoder") else export_decoder
            export(source, out / "onnx", ids, torch.ones_like(ids))
            add_quantized(out / "onnx")
            if config["model_type"] == "llama":
                write_gguf(source, out / "q8_0.gguf")
            for name in ["tokenizer.json", "tokenizer_config.json"]:
                shutil.copy(source / name, out / name)
    # config.json comes last: the benchmark takes it to mean that the export is whole.
    shutil.copy(source / "config.json", out / "config.json")


if __name__ == "__main__":
    main()
