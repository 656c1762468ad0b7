"""Telling a key from other text, so that none is written or printed."""

import os
import re
from collections.abc import Iterator
from typing import Any

# How a URL's path takes a part from the environment.
VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
SHORTEST = 12

_NAME = re.compile(
    r"(^|[_-]|api)(key|token|secret|password|passwd|auth|authorization|cookie|credentials?)$"
)
_HARMLESS_NAME = re.compile(r"cache_key$|(bos|eos|pad|unk|sep|cls|mask|start|end|stop)_token$")
_PREFIXED = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:sk|pk|xai|nvapi|pplx|glpat)-|(?:sk|hf|gsk|ghp|r8|fw)_)([\w-]{12,})"
)
_FORM = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"AIza[\w-]{20,}|AKIA[A-Z0-9]{16}|eyJ[\w-]{10,}\.[\w.-]+|Bearer [\w.~+/=-]{8,})"
    r"|(?<=://)[^\s/:@]+:[^\s/@$]+(?=@)"
)
_CHANGE = re.compile(r"[A-Za-z](?=[0-9])|[0-9](?=[A-Za-z])|[a-z](?=[A-Z])")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def names_a_key(name: str) -> bool:
    """Of a field, a header, an option or a variable."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return bool(_NAME.search(words)) and not _HARMLESS_NAME.search(words)


def _masked_unless_words(prefixed: re.Match[str]) -> str:
    """Names of folders and environments begin like keys too, as `xai-faithfulness` does."""
    stretches = re.findall(r"[A-Za-z0-9]{8,}", prefixed[1])
    is_random = sum(len(_CHANGE.findall(it)) for it in stretches) >= 4 or _UUID.search(prefixed[1])
    return "[key]" if is_random or any(len(it) >= 22 for it in stretches) else prefixed[0]


def masked(text: str) -> str:
    """Without the keys of this environment, and those in a form that providers use."""
    for name, value in os.environ.items():
        if len(key := value.strip()) >= SHORTEST and names_a_key(name) and key[0] not in "/~":
            text = text.replace(key, "[key]")
    return _PREFIXED.sub(_masked_unless_words, _FORM.sub("[key]", text))


def holds_a_key(text: str) -> bool:
    return masked(text) != text


def looks_random(text: str) -> bool:
    """Whether it has a long stretch that changes its kind of character more than words do."""
    stretches = re.findall(r"[A-Za-z0-9]{16,}", text)
    return any(len(_CHANGE.findall(it)) >= 5 for it in stretches) or bool(_UUID.search(text))


def _is_key(name: str, value: Any) -> bool:
    if name.lower().endswith("headers"):  # any header may carry one
        return bool(value)
    if not isinstance(value, str):
        return False
    return holds_a_key(value) or (names_a_key(name) and bool(re.match(r"[^<\[]", value)))


def keys_in(value: Any, place: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """The places in nested settings that hold a key, or headers."""
    if place and _is_key(place[-1], value):
        yield place
    elif isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from keys_in(inner, (*place, str(name)))


def in_command(line: str) -> bool:
    """Whether a line for the shell spells out a key. One that it reads from elsewhere is fine."""
    given = re.findall(r"(?:--([\w-]+)[= ]+|(\w+)=)[\"']?(?=[^\s\"'$`/~.-][^\s\"']{5})", line)
    return holds_a_key(line) or any(names_a_key(option or name) for option, name in given)
