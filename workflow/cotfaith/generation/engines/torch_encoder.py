"""How alike two sentences are, by a sentence encoder."""

from collections.abc import Sequence

import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from cotfaith.errors import UserError
from cotfaith.generation.engines.torch_threads import fit_threads
from cotfaith.generation.models import Checkpoint

_BATCH, _MOST_TOKENS = 64, 256
# Two texts in a script that the encoder lacks would look the same to it.
_MOST_UNKNOWN = 0.1


def _embeddings(encoder: Checkpoint, texts: Sequence[str]) -> dict[str, torch.Tensor]:
    """The mean over each text's tokens, at length 1. A text that it cannot read has none."""
    logging.disable_progress_bar()
    try:
        tokenizer = AutoTokenizer.from_pretrained(encoder.folder)
        network = AutoModel.from_pretrained(encoder.folder, dtype=torch.float32).eval()
    except (OSError, ValueError) as error:
        reason = " ".join(str(error).split())[:300]
        raise UserError(f"the encoder {encoder.name} cannot be loaded: {reason}") from None
    longest, found = min(_MOST_TOKENS, network.config.max_position_embeddings), {}
    for start in range(0, len(texts), _BATCH):
        batch = list(texts[start : start + _BATCH])
        inputs = tokenizer(
            batch, padding=True, truncation=True, max_length=longest, return_tensors="pt"
        )
        fit_threads()
        with torch.inference_mode():
            states = network(**inputs).last_hidden_state
        sums = (states * inputs["attention_mask"].unsqueeze(-1)).sum(1)
        for row, text in enumerate(batch):
            ids = inputs["input_ids"][row][inputs["attention_mask"][row].bool()].tolist()
            if ids.count(tokenizer.unk_token_id) <= _MOST_UNKNOWN * len(ids):
                found[text] = sums[row] / sums[row].norm()
    return found


def cosines(encoder: Checkpoint, pairs: Sequence[tuple[str, str]]) -> list[float | None]:
    """Rounded, since the last digits differ between machines."""
    texts = sorted(
        {text for a, b in pairs if a != b for text in (a, b)}, key=lambda it: (len(it), it)
    )
    vectors = _embeddings(encoder, texts) if texts else {}

    def cosine(a: str, b: str) -> float | None:
        if a == b:
            return 1.0
        return round(float(vectors[a] @ vectors[b]), 3) if a in vectors and b in vectors else None

    return [cosine(*it) for it in pairs]
