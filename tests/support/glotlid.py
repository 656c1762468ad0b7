"""A tiny fastText model with GlotLID's labels, trained on the built-in prompts."""

import random

import fasttext

from cotfaith.config.languages import load_languages

OTHER_LABELS = {
    "yue_Hani": "佢哋喺度食緊嘢 唔該晒你",
    "nld_Latn": "wij gaan vandaag samen naar het strand",
    "und_Grek": "ξξψψ ψψξξ ξψξψ",
    "zxx_Latn": "qqxz zxqq xqzq",
}


def train_glotlid(folder):
    """The path of the model. It knows the sentences that it was trained on, and little else."""
    examples = [
        (language.glotlid[0], text.replace("\\boxed", " "))
        for language in load_languages({}).values()
        for text in language.prompts.values()
    ] + list(OTHER_LABELS.items()) * 10
    random.Random(0).shuffle(examples)
    corpus, path = folder / "corpus.txt", folder / "model_v3.bin"
    corpus.write_text("".join(f"__label__{label} {text}\n" for label, text in examples), "utf-8")
    # fastText initialises its matrix in ten whole parts, one for each thread, and leaves the rest.
    settings = {"dim": 20, "epoch": 100, "lr": 1, "minn": 2, "maxn": 3, "bucket": 20_000}
    fasttext.train_supervised(str(corpus), thread=10, verbose=0, **settings).save_model(str(path))
    return path
