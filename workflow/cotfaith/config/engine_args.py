"""What a config may not put into `engine_args`: keys, and what `sampling` and `seed` decide."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from cotfaith.config.base import KeyProblem
from cotfaith.config.keys import keys_in
from cotfaith.config.models import ModelSettings

Place = tuple[str, ...]

# The keys on the right tell a study whether replies vary, and so whether it has a noise floor.
_DECIDED_BY = {
    **{name: f"sampling.{name}" for name in ("temperature", "top_p", "top_k", "stop")},
    **{"topP": "sampling.top_p", "topK": "sampling.top_k"},
    **dict.fromkeys(("do_sample", "use_beam_search", "num_beams"), "sampling.temperature"),
    **dict.fromkeys(("n", "best_of", "num_return_sequences"), "sampling.samples"),
    **dict.fromkeys(("seed", "random_seed", "sampling_seed"), "seed"),
    **dict.fromkeys(
        ("max_tokens", "max_new_tokens", "max_output_tokens", "n_predict", "num_predict"),
        "sampling.max_tokens",
    ),
}
_SERVERS_ONLY = (
    *("min_p", "typical_p", "no_repeat_ngram_size"),
    *("repetition_penalty", "presence_penalty", "frequency_penalty"),
)
_HOLD_SAMPLING = (
    *("extra_body", "options", "parameters", "sampling_params"),
    *("generation_config", "generationConfig", "override_generation_config"),
)


def sampling_in(arguments: Mapping[str, Any], is_local: bool) -> Iterator[Place]:
    """With a server, `null` only leaves a field out, and a penalty overrides nothing."""
    for name, value in arguments.items():
        if name in _HOLD_SAMPLING and isinstance(value, Mapping):
            yield from ((name, *it) for it in sampling_in(value, is_local))
        elif value is not None and (name in _DECIDED_BY or (is_local and name in _SERVERS_ONLY)):
            yield (name,)


def without(arguments: Mapping[str, Any], places: Collection[Place]) -> dict[str, Any]:
    """A mapping that is left empty goes too."""
    kept = {}
    for name, value in arguments.items():
        inner = [it[1:] for it in places if it[0] == name]
        if not inner:
            kept[name] = value
        elif all(inner) and isinstance(value, Mapping) and (rest := without(value, inner)):
            kept[name] = rest
    return kept


def check_no_keys(model: ModelSettings) -> None:
    for place in keys_in(model.engine_args, ("engine_args",)):
        if model.is_local:
            cure = "The hub's token is read from HF_TOKEN"
        else:
            cure = "Name its variable in 'api_key_env', or as headers_env: {HEADER: VARIABLE}"
        raise KeyProblem(".".join(place), f"a key here would be written into the results. {cure}")


def check_no_sampling(model: ModelSettings) -> None:
    for place in sampling_in(model.engine_args, model.is_local):
        fault = f"has no effect with engine {model.engine}"
        if not model.is_local:
            fault = "would override what the studies ask for"
        other = _DECIDED_BY.get(place[-1])
        cure = f"Set '{other}' instead" if other else "Remove it, or serve the model"
        raise KeyProblem(".".join(("engine_args", *place)), f"{fault}. {cure}")
