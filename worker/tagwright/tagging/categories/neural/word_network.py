"""What `cnn-bilstm`, `cnn` and `lstm` share: words in, a table of vectors, training and tagging."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field

from tagwright.tagging.categories.neural.encoder_input import main_language
from tagwright.tagging.categories.neural.neural_training import (
    NeuralTraining,
    Trainer,
    in_parts,
    padded,
    start_at_label_shares,
)
from tagwright.tagging.categories.neural.word_layers import Network, WordLayers
from tagwright.tagging.categories.neural.word_table import learnable_table, pretrained_table
from tagwright.tagging.categories.support.classifier import Classifier, ClassifierOptions, Fit
from tagwright.tagging.categories.support.known_words import KnownWords, in_batches, opening_words
from tagwright.tagging.categories.support.scores import Scores
from tagwright.tagging.compute.model_arrays import load_arrays, save_arrays
from tagwright.tagging.embeddings.devices import device, fastest_float
from tagwright.tagging.embeddings.hub import ENGLISH_MODEL, MULTILINGUAL_MODEL
from tagwright.tagging.method import TrainingOptions
from tagwright.tagging.text.batch import Batch

if TYPE_CHECKING:
    from tagwright.tagging.categories.support.task import Task

NO_VECTORS = "none"
USUAL_EPOCHS = 6
LENGTH_STEP = 16
WORDS_AT_ONCE = 4096


class WordNetworkTraining(NeuralTraining):
    vectors: Path | str | None = Field(
        None, description="Pretrained word vectors, or none. The default is an encoder's for the documents' language."
    )
    max_tokens: int = Field(256, ge=8, le=1024, description="How many words of a text are read.")
    learning_rate: float = Field(2e-3, gt=0, le=1, description="The highest rate, between warm-up and decay.")


class WordNetwork(Classifier[ClassifierOptions]):
    training_type: ClassVar[type[TrainingOptions] | None] = WordNetworkTraining
    layers_type: ClassVar[type[WordLayers]]

    def __init__(self, options: ClassifierOptions) -> None:
        super().__init__(options)
        arrays = load_arrays(options.model)
        self.words = KnownWords(arrays.pop("words"))
        self.max_tokens = int(arrays.pop("max_tokens").item())
        weights = {name: torch.from_numpy(array) for name, array in arrays.items()}
        self.network = Network(weights["embedding.weight"], self.layers_type, self.columns).eval()
        self.network.load_state_dict(weights)
        self.device = device()
        for part in (self.network.embedding, self.network.layers):
            part.to(self.device, fastest_float(self.device))
        # These layers cost little, and at this precision the size of a batch leaves no trace in the scores.
        self.network.dense.double()

    @classmethod
    def fit(cls, task: "Task", options: WordNetworkTraining) -> Fit:
        texts = [words for batch in in_batches(task.texts) for words in opening_words(batch, options.max_tokens)]
        source = options.vectors or (ENGLISH_MODEL if main_language(task.texts) == "en" else MULTILINGUAL_MODEL)
        words, table = learnable_table(texts, task) if source == NO_VECTORS else pretrained_table(texts, task, source)
        torch.manual_seed(task.seed)
        network = Network(torch.from_numpy(table), cls.layers_type, len(task.labels))
        network.embedding.requires_grad_(source == NO_VECTORS)
        start_at_label_shares(network.dense[-1], task)
        ids = [words.ids(text) for text in texts]
        trainer = Trainer(network, {network: options.learning_rate}, ids, task, options)
        fit = trainer.fit(USUAL_EPOCHS, np.array([words.any_in(ids[row]) for row in task.held_out]))
        # At half precision the largest table still travels to workers through the cluster.
        network.embedding.half()
        arrays = {name: weight.numpy() for name, weight in network.state_dict().items()}
        save_arrays(task.out, arrays | {"words": words.hashes, "max_tokens": np.array([options.max_tokens])})
        trainer.checkpoint.delete()
        return fit

    def scores(self, batch: Batch) -> Scores:
        ids = [self.words.ids(text) for text in opening_words(batch, self.max_tokens)]
        known = np.array([self.words.any_in(own) for own in ids])
        # A text is padded by its own length alone, so its sums are rounded alike in any company.
        by_places = defaultdict(list)
        for row in np.flatnonzero(known):
            by_places[len(ids[row]) + -len(ids[row]) % LENGTH_STEP].append(row)
        logits = np.zeros((len(batch), self.columns), np.float32)
        for places, alike in by_places.items():
            most = WORDS_AT_ONCE // places
            # Kernels round in their own ways. A GPU picks them by shape, and a CPU has another for a lone text.
            fewest = 2 if self.device == "cpu" else most
            for rows in in_parts(np.array(alike), most):
                filled = np.resize(rows, max(fewest, len(rows)))
                logits[rows] = self.logits([ids[row] for row in filled])[: len(rows)]
        return Scores(logits, known)

    @torch.inference_mode()
    def logits(self, ids: list[NDArray[np.int64]]) -> NDArray[np.float64]:
        features = self.network.features(*padded(ids, LENGTH_STEP, self.device))
        logits: NDArray[np.float64] = self.network.dense(features.cpu().double()).numpy()
        return logits
