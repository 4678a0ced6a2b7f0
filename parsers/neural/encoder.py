"""A frozen pretrained encoder, which gives each word a vector.

A sentence's vectors must not depend on what is encoded beside it, or results would depend on
the history of the cache. Padded batches round differently by their shape. So sentences are packed
into rows of one fixed length, and attention is computed for each by itself.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from rehang.parsers.neural.encoder_files import EncoderFiles
from rehang.parsers.neural.hardware import Hardware
from rehang.parsers.neural.subwords import Splitter, windows
from rehang.parsers.neural.vector_cache import Forms, Vectors

ROW = 1024
LONGEST_WINDOW = 512
_LARGEST = float(np.finfo(np.float16).max)
_PACKED = "rehang_packed"
_FROM_ZERO = ("bert", "distilbert", "electra")
_AFTER_PADDING = ("roberta", "xlm-roberta", "camembert")
"""The kinds of encoder that can be packed, by where their positions start."""


def _packed_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: None, **given: Any
) -> tuple[Tensor, None]:
    result = torch.zeros_like(query.transpose(1, 2))
    for start, stop in pairwise(given["bounds"]):
        parts = query[:, :, start:stop], key[:, :, start:stop], value[:, :, start:stop]
        attended = scaled_dot_product_attention(*parts, scale=given["scaling"])
        result[:, start:stop] = attended.transpose(1, 2)
    return result, None


transformers.AttentionInterface.register(_PACKED, _packed_attention)


class Encoder:
    """A word's vector is the mean of `layers` over its subwords."""

    def __init__(self, files: EncoderFiles, layers: Sequence[int], hardware: Hardware) -> None:
        self._layers, self._device = layers, hardware.device
        kind = files.config.get("model_type")
        self._packs = kind in _FROM_ZERO + _AFTER_PADDING
        cut = {"num_hidden_layers": max(layers), "attn_implementation": _PACKED}
        local: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        try:
            with _quietly():
                tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder, **local)
                model, report = transformers.AutoModel.from_pretrained(
                    files.folder,
                    dtype=hardware.dtype,
                    output_loading_info=True,
                    **local | (cut if self._packs else {}),
                )
            self._splitter = Splitter(tokenizer)
        except Exception as error:  # Each library below has errors of its own.
            raise files.unusable(error) from None
        if lacking := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise files.unusable(f"its weights lack {lacking[0]}.")
        if model.config.is_encoder_decoder:
            model = model.get_encoder()
        self._model = model.to(hardware.device).eval()
        self._first_position = model.config.pad_token_id + 1 if kind in _AFTER_PADDING else 0
        positions = getattr(model.config, "max_position_embeddings", LONGEST_WINDOW + 2)
        # Some encoders keep two positions for padding.
        longest = min(LONGEST_WINDOW, tokenizer.model_max_length, positions - 2)
        self._window = longest - len(self._splitter.framed([]))

    def encode(self, sentences: Sequence[Forms]) -> list[Vectors]:
        words = [list(map(self._splitter.split, forms)) for forms in sentences]
        subwords = [list(chain.from_iterable(pieces)) for pieces in words]
        views = [list(windows(len(ids), self._window)) for ids in subwords]
        inputs = [
            self._splitter.framed(ids[seen.start : seen.stop])
            for ids, own in zip(subwords, views, strict=True)
            for seen, _ in own
        ]
        states = iter(self._read(inputs))
        result = []
        for pieces, own in zip(words, views, strict=True):
            parts = [
                next(states)[len(self._splitter.opening) + kept.start - seen.start :][: len(kept)]
                for seen, kept in own
            ]
            counts = np.array(list(map(len, pieces)))
            sums = np.add.reduceat(np.concatenate(parts), counts.cumsum() - counts)
            means = sums / counts[:, None].astype(np.float32)
            result.append(means.clip(-_LARGEST, _LARGEST).astype(np.float16))
        return result

    def _read(self, inputs: list[list[int]]) -> list[Any]:
        if not self._packs:
            return [self._states(ids) for ids in inputs]
        states: dict[int, Any] = {}
        for row in _rows(list(map(len, inputs))):
            bounds = [0, *accumulate(len(inputs[number]) for number in row)]
            padding = [0] * (ROW - bounds[-1])
            places = [place for number in row for place in range(len(inputs[number]))] + padding
            read = self._states(
                [piece for number in row for piece in inputs[number]] + padding,
                position_ids=torch.tensor([places], device=self._device) + self._first_position,
                bounds=bounds,
            )
            states.update(zip(row, np.split(read, bounds[1:]), strict=False))
        return [states[number] for number in range(len(inputs))]

    @torch.inference_mode()
    def _states(self, ids: list[int], **more: Any) -> Any:
        given = torch.tensor([ids], device=self._device)
        layers = self._model(input_ids=given, output_hidden_states=True, **more).hidden_states
        return torch.cat([layers[n] for n in self._layers]).float().mean(0).cpu().numpy()


def _rows(lengths: Sequence[int]) -> list[list[int]]:
    """The longest first, each into the first row that has room."""
    rows: list[list[int]] = []
    room: list[int] = []
    for number in sorted(range(len(lengths)), key=lambda number: -lengths[number]):
        row = next((row for row, left in enumerate(room) if left >= lengths[number]), len(rows))
        if row == len(rows):
            rows.append([])
            room.append(ROW)
        rows[row].append(number)
        room[row] -= lengths[number]
    return rows


@contextmanager
def _quietly() -> Iterator[None]:
    """transformers would list the weights of all the layers that are left out."""
    settings: Any = transformers.logging
    verbosity, bars = settings.get_verbosity(), settings.is_progress_bar_enabled()
    settings.set_verbosity_error()
    settings.disable_progress_bar()
    try:
        yield
    finally:
        settings.set_verbosity(verbosity)
        if bars:
            settings.enable_progress_bar()
