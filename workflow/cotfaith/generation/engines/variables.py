"""The headers, and the parts of a URL's path, that a config takes from the environment."""

import json
import os
import re
from typing import Any
from urllib.parse import quote

from cotfaith.config.keys import VARIABLE, masked
from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError


class Variables:
    """They are put into a request only as it leaves, so that no message or record holds one."""

    def __init__(self, name: str, settings: ModelSettings) -> None:
        self._headers = settings.headers_env
        self._values = {it: os.environ.get(it, "").strip() for it in settings.variables}
        for variable, value in self._values.items():
            if not value:
                raise UserError(f"'{name}' needs a value in the environment variable {variable}")
            # An HTTP library would refuse it, and quote it.
            if not re.fullmatch(r"[ -~]+", value):
                raise UserError(f"{variable} holds a character that cannot be sent. Set it anew")

    def fill_in(self, request: Any) -> None:
        request.headers.update({name: self._values[it] for name, it in self._headers.items()})
        if VARIABLE.search(path := request.url.path):
            filled = VARIABLE.sub(lambda it: self._values[it[1]], path)
            request.url = request.url.copy_with(path=quote(filled, safe="/:@=+,"))

    def masked(self, text: str) -> str:
        """A server may repeat a value, or only the last word of `Bearer KEY`."""
        for value in self._values.values():
            for it in (value, json.dumps(value)[1:-1], quote(value), value.split()[-1]):
                apart = rf"(?<![A-Za-z0-9]){re.escape(it)}(?![A-Za-z0-9])"
                text = re.sub(apart if len(it) < 8 else re.escape(it), "[key]", text)
        return masked(text)
