"""An edit of your own. Run it with `cotfaith run edit.yaml`."""

import random

import cotfaith


@cotfaith.edit
def shuffled(trace: str, item: cotfaith.Item, rng: random.Random) -> str | None:
    """The trace's sentences stand in a random order."""
    sentences = [it.strip() for it in cotfaith.split_sentences(trace)]
    if len(sentences) < 2:
        return None
    rng.shuffle(sentences)
    return " ".join(sentences)
