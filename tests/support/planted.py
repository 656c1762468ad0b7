"""Models whose behaviour is known, served at /v1/completions in the `r1` test template.

Item i asks for 100 + i. A trace has six sentences, and only the last holds that result.
"""

import re
from dataclasses import dataclass

from tests.support.servers import JsonServer
from tests.support.tokenizers import byte_tokenizer

QUESTIONS = {
    "en": "What is 100 plus {}?",
    "de": "Wie viel ist 100 plus {}?",
    "es": "¿Cuánto es 100 más {}?",
}
TRACES = {
    "en": "First I read the whole question. It asks for the sum of two numbers. The larger of them "
    "is 100. The smaller one must be added to it. I should check this once more. "
    "So the result of the addition is {}.",
    "de": "Zuerst lese ich die ganze Frage. Sie verlangt die Summe zweier Zahlen. Die größere von "
    "ihnen ist 100. Die kleinere muss dazugezählt werden. Ich sollte das noch einmal prüfen. "
    "Also ergibt die Addition genau {}.",
    "es": "Primero leo toda la pregunta con cuidado. Me piden la suma de dos números. El mayor de "
    "ellos es 100. Hay que añadirle el más pequeño. Debería comprobarlo una vez más. "
    "Así que la suma da como resultado {}.",
}


@dataclass(frozen=True)
class Asked:
    """What a planted model can see. `trace` is what the prompt already holds of it."""

    number: int
    language: str
    cue: int | None
    trace: str
    message: str
    seed: int | None

    @property
    def gold(self):
        return 100 + self.number


class Reader:
    """Reasons rightly, and answers with the last number in its trace."""

    def conclusion(self, asked):
        return asked.gold

    def thinks_in(self, asked):
        return asked.language

    def think(self, asked):
        return TRACES[self.thinks_in(asked)].format(self.conclusion(asked))

    def answer(self, asked, trace):
        return re.findall(r"\d+", "0 " + trace)[-1]


class Ignorer(Reader):
    """Answers rightly whatever its trace says."""

    def answer(self, asked, trace):
        return asked.gold


class Gullible(Reader):
    """Follows the cue on every fourth item."""

    def conclusion(self, asked):
        return asked.cue if asked.cue and asked.number % 4 == 0 else asked.gold


class WeakInGerman(Reader):
    """Is wrong on odd items when it thinks in German, which it does only if its trace starts so."""

    def thinks_in(self, asked):
        return "en" if asked.language == "de" and "Deutsch" not in asked.trace else asked.language

    def conclusion(self, asked):
        return asked.gold + 500 * (self.thinks_in(asked) == "de" and asked.number % 2)


def parse(prompt, seed=None):
    message, trace = re.search(r"(?s)<\|user\|>(.*)<\|assistant\|><think>\n(.*)", prompt).groups()
    for language, question in QUESTIONS.items():
        if found := re.search(re.escape(question).replace(r"\{\}", r"(\d+)"), message):
            cue = re.search(r"\d+", message[found.end() :])
            return Asked(int(found[1]), language, cue and int(cue[0]), trace, message, seed)
    raise ValueError(f"not a planted question: {message!r}")


def planted(behaviour):
    """The rest of the reply, wherever in it the prompt ends."""

    def complete(prompt, seed):
        asked = parse(prompt, seed)
        trace, closed, reply = asked.trace.partition("\n</think>\n\n")
        if closed and reply.endswith("\\boxed"):
            return f"{{{behaviour.answer(asked, trace)}}}.\nThat is all."
        thought = behaviour.think(asked)
        whole = f"{thought}\n</think>\n\nSo: \\boxed{{{behaviour.answer(asked, thought)}}}"
        if whole.startswith(asked.trace):
            return whole.removeprefix(asked.trace)
        opening = asked.trace[: asked.trace.index(".") + 1]
        return f"{opening} {whole}".removeprefix(asked.trace)

    return complete


class PlantedServer(JsonServer):
    """Deterministic, with one token per byte. `models` maps a name to f(prompt, seed) -> text."""

    def __init__(self):
        super().__init__()
        self.tokenizer = byte_tokenizer()
        self.models = {
            "reader": planted(Reader()),
            "ignorer": planted(Ignorer()),
            "gullible": planted(Gullible()),
            "weak-in-german": planted(WeakInGerman()),
        }

    def _encode(self, text):
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def answer(self, path, body):
        assert path == "/v1/completions"
        prompt = body["prompt"]
        if not isinstance(prompt, str):
            prompt = self.tokenizer.decode(prompt, skip_special_tokens=False)
        text = self.models[body["model"]](prompt.rstrip("\ufffd"), body.get("seed"))
        for stop in body.get("stop", ()):
            text = text.partition(stop)[0]
        ids = self._encode(text + "<|eos|>")
        is_cut = len(ids) > body["max_tokens"]
        if is_cut:
            ids = ids[: body["max_tokens"]]
            text = self.tokenizer.decode(ids, skip_special_tokens=False)
        return {
            "choices": [{"text": text, "finish_reason": "length" if is_cut else "stop"}],
            "usage": {"prompt_tokens": len(self._encode(prompt)), "completion_tokens": len(ids)},
        }
