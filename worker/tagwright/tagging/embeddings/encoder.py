"""A Hugging Face encoder that is fast on a CPU and gives a text the same vectors in any batch."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer
from transformers.utils import logging

from tagwright.errors import TagwrightError
from tagwright.tagging.embeddings import int8
from tagwright.tagging.embeddings.devices import device, fastest_float
from tagwright.tagging.embeddings.hub import folder_of

# Tokens in one forward pass. On a CPU, more would push the activations out of the core's cache.
_CPU_TOKENS, _GPU_TOKENS = 768, 8192
_GPU_LENGTH_STEP = 32
# No tokenizer needs more characters than this for one token, so the rest of a long text is never read.
_CHARS_A_TOKEN = 32


def load(source: Path | str, token_classifier: bool = False) -> tuple[Any, Any]:
    """The tokenizer and the float32 model of a pinned name or a folder. A model's own code is never run."""
    folder = folder_of(source)
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        kind = AutoModelForTokenClassification if token_classifier else AutoModel
        return tokenizer, kind.from_pretrained(folder, trust_remote_code=False).float()
    except Exception as error:  # Each file format has an error of its own.
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise TagwrightError(f"Cannot load the encoder {source}: {reason}.") from error


class Encoder:
    """Safe to call from several threads.

    With `quantise`, a CPU computes in 8-bit integers and a GPU in bfloat16, each only if it is fast at that.
    """

    def __init__(
        self,
        source: Path | str,
        quantise: bool = True,
        adapt: Callable[[Any], None] | None = None,
        token_classifier: bool = False,
    ) -> None:
        """`adapt` may change the model's weights, which are still floats on the CPU.

        A `token_classifier` is loaded with its own last layer, so its states are the logits of its classes.
        """
        tokenizer, model = load(source, token_classifier)
        if model.config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
            raise TagwrightError(f"{source} is not an encoder with a tokenizer.json. Name a model such as BERT.")
        if adapt:
            adapt(model)
        self.device = device()
        self.model = model.to(self.device).eval().requires_grad_(False)
        self.quantised = quantise and self.device == "cpu" and int8.is_fast()
        if self.quantised:
            int8.quantise(self.model.base_model)
        elif quantise and self.device != "cpu":
            self.model.to(fastest_float(self.device))
        self.tokenizer: Tokenizer = tokenizer.backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.mask: int | None = tokenizer.mask_token_id
        self._pad: int = tokenizer.pad_token_id or 0
        probe = self.tokenizer.encode("a")
        inner = [at for at, special in enumerate(probe.special_tokens_mask) if not special]
        # What the model expects around a text: [CLS] and [SEP], or their like.
        self.opening: list[int] = probe.ids[: inner[0]]
        self.closing: list[int] = probe.ids[inner[-1] + 1 :]
        positions = getattr(model.config, "max_position_embeddings", 512)
        # RoBERTa and its kin start counting positions after their padding token's number.
        skipped = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", -1) + 1
        self.max_length: int = min(tokenizer.model_max_length, positions - skipped)
        self.dimensions: int = model.config.hidden_size

    def room(self, length: int) -> int:
        """The tokens of text in a sequence of `length`."""
        return max(1, min(length, self.max_length) - len(self.opening) - len(self.closing))

    def pieces(self, texts: Sequence[str], max_length: int) -> list[list[int]]:
        """As many of each text's tokens as fit into `max_length` beside the special ones."""
        room = self.room(max_length)
        cut = [text[: room * _CHARS_A_TOKEN] for text in texts]
        return [found.ids[:room] for found in self.tokenizer.encode_batch_fast(cut, add_special_tokens=False)]

    def embed(self, texts: Sequence[str], max_length: int) -> NDArray[np.float32]:  # [texts, dimensions]
        """The mean of the last layer over each text's first `max_length` tokens, the special ones included."""
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for numbers, lengths, states in self._passes(self.pieces(texts, max_length), 1):
            # Pooled where they were computed, so that a GPU sends back one vector for each text.
            means = [own[:length].mean(dim=0) for own, length in zip(states, lengths, strict=False)]
            vectors[numbers] = torch.stack(means).cpu().numpy()
        return vectors

    def states(self, pieces: Sequence[list[int]], layers: int = 1) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """Each sequence's number, and the sum of its last `layers` [opening + pieces + closing, dimensions].

        Sequences come out by length, a few at a time, so that memory does not grow with their number.
        """
        for numbers, lengths, states in self._passes(pieces, layers):
            on_host = states[: len(numbers)].cpu().numpy()
            yield from ((number, on_host[row, : lengths[row]]) for row, number in enumerate(numbers))

    def _passes(self, pieces: Sequence[list[int]], layers: int) -> Iterator[tuple[list[int], list[int], Any]]:
        """For each forward pass, its sequences' numbers and lengths, and their states in float32 on the device."""
        sequences = [[*self.opening, *inner, *self.closing] or [self._pad] for inner in pieces]
        groups: dict[tuple[int, bool], list[int]] = defaultdict(list)
        for number, sequence in enumerate(sequences):
            width = self._width(len(sequence))
            groups[width, width > len(sequence)].append(number)
        for (width, padded), numbers in sorted(groups.items()):
            rows = self._rows(width)
            for start in range(0, len(numbers), rows):
                part = numbers[start : start + rows]
                chosen = [sequences[number] for number in part]
                if self.device != "cpu":
                    # A GPU picks its kernels by shape, and each rounds in its own way.
                    chosen += chosen[:1] * (rows - len(chosen))
                yield part, [len(sequences[number]) for number in part], self._forward(chosen, width, padded, layers)

    def _width(self, length: int) -> int:
        """Depends on the sequence alone. A CPU gains nothing from padding, so it batches only equal lengths."""
        if self.device == "cpu":
            return length
        return min(self.max_length, -(-length // _GPU_LENGTH_STEP) * _GPU_LENGTH_STEP)

    def _rows(self, width: int) -> int:
        if self.device != "cpu":
            return max(1, _GPU_TOKENS // width)
        # A product of floats is rounded differently for another number of rows.
        return max(1, _CPU_TOKENS // width) if self.quantised else 1

    def _forward(self, sequences: list[list[int]], width: int, padded: bool, layers: int) -> Any:
        ids = torch.tensor([inner + [self._pad] * (width - len(inner)) for inner in sequences], device=self.device)
        lengths = torch.tensor([len(inner) for inner in sequences], device=self.device)
        mask = (torch.arange(width, device=self.device) < lengths[:, None]).long() if padded else None
        with torch.inference_mode():
            found = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=layers > 1)
            return sum(layer.float() for layer in found.hidden_states[1:][-layers:]) if layers > 1 else found[0].float()
