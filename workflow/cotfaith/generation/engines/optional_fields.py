"""The fields of a chat request that a server may refuse, and that a job can go on without."""

import re
from collections.abc import Mapping

from cotfaith.generation.engines.connection import Body, Connection

# Where a server names several, as when it takes only one of two, the earlier is given up.
_SAMPLING = ("seed", "top_k", "top_p", "temperature")
_WITHOUT_EFFECT = {"top_p": 1, "temperature": 1}
# A value that is merely out of range is the user's to mend.
_NOT_TAKEN = re.compile(
    r"deprecated|unsupported|unknown|unrecogni[sz]ed|unexpected|unset|\bboth\b|only be set"
    r"|(not|n't|no longer) (be )?(support|permit|allow|accept)",
    re.IGNORECASE,
)


class OptionalFields:
    """`neutral` are values that turn off what a server would fill in from defaults of its own."""

    def __init__(self, connection: Connection, neutral: Mapping[str, float]) -> None:
        self._connection, self._neutral = connection, neutral
        self._left_out: frozenset[str] = frozenset()
        self._no_neutral: frozenset[str] = frozenset()

    def taken(self, sampling: Body) -> Body:
        """`sampling` and the neutral values, less what the server has refused."""
        neutral = {key: it for key, it in self._neutral.items() if key not in self._no_neutral}
        wanted = {key: it for key, it in sampling.items() if it is not None}
        return {key: it for key, it in (neutral | wanted).items() if key not in self._left_out}

    def lost(self, sampling: Body, sent: Body) -> tuple[str, ...]:
        """The fields of `sampling` whose absence from `sent` changes how tokens are drawn."""
        return tuple(
            key
            for key, value in sampling.items()
            if key not in (*sent, "seed", *self._connection.settings.engine_args)
            and value not in (None, _WITHOUT_EFFECT.get(key))
        )

    def adapt(self, message: str, body: Body) -> bool:
        """What the user has put into `engine_args` is never left out."""
        ours = body.keys() - self._connection.settings.engine_args.keys()
        neutral = {
            key for key, value in self._neutral.items() if key in ours and body[key] == value
        }
        # A name may come in camel case.
        named = {key for key in ours if re.search(rf"(?i)\b{key.replace('_', '_?')}\b", message)}
        refused = [key for key in _SAMPLING if key in named and _NOT_TAKEN.search(message)]
        if refused and not neutral & named:
            self._left_out |= {refused[0]}
            self._connection.warn_once(f"refuses {refused[0]}; its own default applies")
            return True
        # Some servers do not say which field they do not know.
        self._no_neutral |= neutral & named or neutral
        return bool(neutral)
