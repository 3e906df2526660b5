"""A Hugging Face encoder that is fast on a CPU and gives a text the same vectors in any batch."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer
from transformers.utils import logging

from tagwright.batching import batches
from tagwright.errors import TagwrightError
from tagwright.tagging.embeddings.devices import device, fastest_float
from tagwright.tagging.embeddings.hub import folder_of

# Tokens in one forward pass. A CPU reads one sequence at a time.
_GPU_TOKENS = 8192
# Passes whose results are held at once, for each thread.
_PASSES_AHEAD = 8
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


class States(torch.nn.Module):
    """From the vectors of tokens to the sum of a model's last `layers`, in float32."""

    def __init__(self, model: Any, layers: int) -> None:
        super().__init__()
        self.model, self.layers = model, layers

    def forward(self, vectors: Any, mask: Any = None) -> Any:
        found = self.model(inputs_embeds=vectors, attention_mask=mask, output_hidden_states=self.layers > 1)
        if self.layers == 1:
            return found[0].float()
        return sum(layer.float() for layer in found.hidden_states[1:][-self.layers :])


class Encoder:
    """Safe to call from several threads.

    With `quantise`, a CPU computes in 8-bit integers, and a GPU in bfloat16 if it is fast at that.
    """

    def __init__(
        self,
        source: Path | str,
        quantise: bool = True,
        adapt: Callable[[Any], None] | None = None,
        token_classifier: bool = False,
        layers: int = 1,
    ) -> None:
        """`adapt` may change the model's weights, which are still floats on the CPU.

        A token's state is the sum of the last `layers`. A `token_classifier` is loaded with its own last layer, so its
        states are the logits of its classes.
        """
        tokenizer, model = load(source, token_classifier)
        if model.config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
            raise TagwrightError(f"{source} is not an encoder with a tokenizer.json. Name a model such as BERT.")
        if adapt:
            adapt(model)
        self.device = device()
        self.config = model.config
        network = States(model, layers).to(self.device).eval().requires_grad_(False)
        self._integers = None
        if quantise and self.device == "cpu":
            from tagwright.tagging.embeddings import int8

            self._integers = int8.quantised(network)
        elif quantise:
            network.to(fastest_float(self.device))
        # Beside integers, the floats would only take memory.
        self.network: Any = None if self._integers else network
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
        for numbers, lengths, states in self._passes(self.pieces(texts, max_length)):
            # Pooled where they were computed, so that a GPU sends back one vector for each text.
            means = [own[:length].mean(dim=0) for own, length in zip(states, lengths, strict=False)]
            vectors[numbers] = torch.stack(means).cpu().numpy()
        return vectors

    def states(self, pieces: Sequence[list[int]]) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """Each sequence's number, and its states [opening + pieces + closing, dimensions].

        Sequences come out by length, a few at a time, so that memory does not grow with their number.
        """
        for numbers, lengths, states in self._passes(pieces):
            on_host = states[: len(numbers)].cpu().numpy()
            yield from ((number, on_host[row, : lengths[row]]) for row, number in enumerate(numbers))

    def _passes(self, pieces: Sequence[list[int]]) -> Iterator[tuple[list[int], list[int], Any]]:
        """For each forward pass, its sequences' numbers and lengths, and their states in float32 on the device."""
        sequences = [[*self.opening, *inner, *self.closing] or [self._pad] for inner in pieces]
        groups: dict[tuple[int, bool], list[int]] = defaultdict(list)
        for number, sequence in enumerate(sequences):
            width = self._width(len(sequence))
            groups[width, width > len(sequence)].append(number)
        parts = [part for (width, _), own in sorted(groups.items()) for part in batches(own, self._rows(width))]

        def read(part: list[int]) -> tuple[list[int], list[int], Any]:
            chosen = [sequences[number] for number in part]
            return part, list(map(len, chosen)), self._forward(chosen)

        # PyTorch spreads one pass over its threads. In integers, each thread takes whole passes.
        if (threads := min(torch.get_num_threads(), len(parts)) if self._integers else 1) <= 1:
            yield from map(read, parts)
            return
        with ThreadPoolExecutor(threads) as pool:
            for some in batches(parts, threads * _PASSES_AHEAD):
                yield from pool.map(read, some)

    def _width(self, length: int) -> int:
        """Depends on the sequence alone. A CPU gains nothing from padding."""
        if self.device == "cpu":
            return length
        return min(self.max_length, -(-length // _GPU_LENGTH_STEP) * _GPU_LENGTH_STEP)

    def _rows(self, width: int) -> int:
        return 1 if self.device == "cpu" else max(1, _GPU_TOKENS // width)

    @torch.inference_mode()
    def _forward(self, sequences: list[list[int]]) -> Any:
        """The sequences have one width, and either all of them fill it or none."""
        if self._integers:
            return self._integers(torch.tensor(sequences))
        width = self._width(len(sequences[0]))
        # A GPU picks its kernels by shape, and each rounds in its own way.
        sequences = sequences + sequences[:1] * (self._rows(width) - len(sequences))
        ids = torch.tensor([inner + [self._pad] * (width - len(inner)) for inner in sequences], device=self.device)
        lengths = torch.tensor([len(inner) for inner in sequences], device=self.device)
        mask = (
            (torch.arange(width, device=self.device) < lengths[:, None]).long() if width > len(sequences[0]) else None
        )
        return self.network(self.network.model.get_input_embeddings()(ids), mask)
