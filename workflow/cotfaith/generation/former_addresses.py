"""Finding a model's completions after a key or an idle setting was taken out of `engine_args`.

Those were part of its address, though they changed no text.
"""

import os
from collections.abc import Iterator
from contextlib import suppress

from cotfaith.config.engine_args import sampling_in, without
from cotfaith.config.keys import holds_a_key, keys_in, names_a_key
from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation.models import Identity
from cotfaith.generation.segments import SUFFIX, read_header
from cotfaith.generation.store import Store


def _stored_models(store: Store) -> Iterator[Identity]:
    for folder in store.root.glob("completions/*"):
        with suppress(OSError, ValueError, UserError):  # another user's, or a newer release's
            headers = filter(None, map(read_header, sorted(folder.glob(f"*{SUFFIX}"))))
            if header := next(headers, None):
                yield Identity.model_validate(header["model"])


def _sends_the_same(former: Identity, settings: ModelSettings) -> bool:
    """A header that is no key may choose the model, so it must still be sent as it was."""
    variables = {header.lower(): it for header, it in settings.headers_env.items()}
    groups = (it for name, it in former.engine_args.items() if name.lower().endswith("headers"))
    for header, value in (pair for it in groups if isinstance(it, dict) for pair in it.items()):
        if names_a_key(header) or holds_a_key(str(value)):
            continue
        variable = variables.get(header.lower())
        if not variable or os.environ.get(variable, str(value)).strip() != str(value):
            return False
    return True


def _as_given_today(former: Identity, is_local: bool) -> Identity:
    arguments = former.engine_args
    idle = [*keys_in(arguments), *(sampling_in(arguments, is_local) if is_local else ())]
    return former.model_copy(update={"engine_args": without(arguments, idle), "stored_as": ""})


def with_former_address(identity: Identity, settings: ModelSettings, store: Store) -> Identity:
    """Only if the model has no completions of its own, and one stored model alone can be it."""
    if store.segments(identity):
        return identity
    keys = {
        it.key
        for it in _stored_models(store)
        if _as_given_today(it, settings.is_local) == identity and _sends_the_same(it, settings)
    } - {identity.key}
    return identity.model_copy(update={"stored_as": keys.pop()}) if len(keys) == 1 else identity
