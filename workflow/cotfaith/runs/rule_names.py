"""The names of the rules that plan no round. A round's rule is named for it, so none may clash."""

from cotfaith.kit.study import WAVES

FIXED_RULES = frozenset(
    {
        *("all", "items", "model", "glotlid", "recorded", "responses", "statistics", "report"),
        *("queue_activations", "generate_activations", "fit_probes"),
        *("encoders", "compare_sentences"),
        *(f"{step}_{wave}" for step in ("queue", "generate", "read") for wave in WAVES),
        *(f"generate_{wave}_by_api" for wave in WAVES),
    }
)


def is_fixed_rule(name: str) -> bool:
    """False for a round such as `clean`, which studies share."""
    return name in FIXED_RULES
