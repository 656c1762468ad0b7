"""What the two engines that speak OpenAI's protocol share."""

from typing import Any

import httpx2
import openai

from cotfaith.generation.engines import served
from cotfaith.generation.engines.answers import field
from cotfaith.generation.engines.connection import Body, Connection

NATURAL_ENDS = ("stop", "eos", "eos_token")


class OpenAiClient:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.official = openai.OpenAI(
            base_url=connection.url,
            api_key="set by the connection",
            http_client=connection.http,
            timeout=connection.timeout,
            max_retries=0,
        )

    def post(self, path: str, body: Body) -> Any:
        url = self._connection.url
        with self._connection.calling(openai):
            response = self.official.post(path, body=body, cast_to=httpx2.Response)
        try:
            return response.json()
        except ValueError:
            raise served.EmptyReply(f"{url} sent no valid JSON") from None

    def no_completion(self, answer: object) -> served.EmptyReply:
        """Some gateways put an error into a reply with status 200."""
        reason, error = field(answer, "choices", 0, "finish_reason"), field(answer, "error")
        detail = self._connection.shown(error or f"finish_reason {reason}")
        is_well_formed = not error and reason in NATURAL_ENDS
        message = f"{self._connection.url} sent no completion ({detail})"
        return served.EmptyReply(message, is_well_formed)

    def context(self) -> int | None:
        """vLLM and SGLang list it. Without it, a request that does not fit is refused whole."""
        try:
            client = self.official.with_options(timeout=30)
            listed = field(client.get("/models", cast_to=httpx2.Response).json(), "data")
        except (openai.OpenAIError, ValueError):
            return None
        entries = listed if isinstance(listed, list) else []
        # An adapter has the context of the model that it is loaded on.
        name = self._connection.settings.model
        for entry in entries:
            if field(entry, "id") == name:
                name = field(entry, "parent") or name
        sizes = [field(it, "max_model_len") for it in entries if field(it, "id") == name]
        return sizes[0] if sizes and isinstance(sizes[0], int) else None


def response_format(schema: Body | None) -> Body | None:
    if schema is None:
        return None
    described = {"name": "reply", "schema": schema, "strict": True}
    return {"type": "json_schema", "json_schema": described}
