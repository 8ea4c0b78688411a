"""Loads the documents beside this file, whatever the working directory, and guesses no types.

The harness scores a prompt that it has had to cut, or whose signs the tokenizer does not know. So
each document also says what the model's tokenizer makes of it, and `brittle import` leaves out
the questions that Brittle would.
"""

import hashlib
import json
import re
import warnings
from pathlib import Path
from typing import Any

import datasets


class PromptChecker:
    """Tokenizes as the harness does, for the model in its --model_args."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        from transformers import AutoConfig, AutoTokenizer

        model = arguments["pretrained"]
        hub_options = {
            key: arguments[key] for key in ("revision", "trust_remote_code") if key in arguments
        }
        config = AutoConfig.from_pretrained(model, **hub_options)
        tokenizer = arguments.get("tokenizer", model)
        self.tokenizer = AutoTokenizer.from_pretrained(tokenizer, **hub_options)
        self.is_decoder_only = not config.is_encoder_decoder
        self.has_thinking_off = arguments.get("enable_thinking") is False
        text_config = getattr(config, "text_config", None) or config
        keys = ("n_positions", "max_position_embeddings", "n_ctx")
        limits = [arguments.get("max_length"), arguments.get("max_model_len")]
        limits += [getattr(text_config, key, None) for key in keys]
        limits.append(self.tokenizer.model_max_length)
        # transformers writes a huge number for a length that it does not know.
        self.context = next((limit for limit in limits if limit and limit < 10**12), 2048)

    def as_chat(self, prompt: str) -> str:
        if "enable_thinking" in self.tokenizer.get_chat_template() and not self.has_thinking_off:
            raise ValueError("Add enable_thinking=False to --model_args, as the README says.")
        text: str = self.tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        return text

    def ids(self, text: str, is_prompt: bool) -> list[int]:
        bos = self.tokenizer.bos_token
        adds_special_tokens = is_prompt and not (bos and text.startswith(bos))
        ids = self.tokenizer.encode(text, add_special_tokens=adds_special_tokens, verbose=False)
        return list(ids)

    def has_unknown(self, text: str) -> bool:
        if self.tokenizer.unk_token is None:
            return False
        plain = re.sub(r"\s", " ", text)
        for token in self.tokenizer.all_special_tokens:
            plain = plain.replace(token, " ")
        return self.tokenizer.unk_token_id in self.ids(plain, False)

    def tokenized(self, document: dict[str, Any], chat: bool, max_tokens: int) -> dict[str, Any]:
        """The fields of Brittle's `Tokenized`. `ids` is a hash, since it is only compared."""
        prompt = self.as_chat(document["prompt"]) if chat else document["prompt"]
        choices = [choice if chat else f" {choice}" for choice in document["choices"]]
        if self.is_decoder_only:
            sequences = [self.ids(prompt + choice, True) for choice in choices or [""]]
            # The last token of a choice is only predicted, never read.
            length = max(map(len, sequences)) + (-1 if choices else max_tokens)
        else:
            sequences = [self.ids(prompt, True), *(self.ids(choice, False) for choice in choices)]
            length = max(map(len, sequences))
        return {
            "ids": hashlib.sha256(json.dumps(sequences).encode()).hexdigest()[:16],
            "is_too_long": length > self.context,
            "has_unknown": self.has_unknown(" ".join([prompt, *choices])),
        }


def load(file: str, chat: bool, max_tokens: int, **arguments: object) -> datasets.DatasetDict:
    """The task's `custom_dataset`. `arguments` are the harness's --model_args."""
    with (Path(__file__).parent / file).open(encoding="utf-8") as lines:
        documents = [json.loads(line) for line in lines]
    if isinstance(arguments.get("pretrained"), str):
        checker = PromptChecker(arguments)
        for document in documents:
            document["tokenized"] = checker.tokenized(document, chat, max_tokens)
    else:
        warnings.warn("Without pretrained=MODEL, prompts that are cut go unnoticed.", stacklevel=1)
    return datasets.DatasetDict(test=datasets.Dataset.from_list(documents))


def length(_: object, results: list[str]) -> dict[str, int]:
    """The harness needs a metric. `brittle import` checks the written answers."""
    return {"characters": len(results[0])}
