"""What a served model charges, and what a run may spend."""

from pydantic import Field

from cotfaith.config.base import Section

# Both large providers charge this share of a price for the requests of a batch.
IN_A_BATCH = 0.5


class Price(Section):
    input: float = Field(ge=0, description="A million tokens of prompt cost this many dollars.")
    output: float = Field(
        ge=0, description="A million tokens of reply, reasoning included, cost this many dollars."
    )
    cached: float | None = Field(
        None,
        ge=0,
        description="A million tokens of prompt from the provider's cache cost this many dollars. "
        "By default it is `input`, or a tenth of that at api.anthropic.com.",
    )

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class Budget(Section):
    usd: float = Field(
        ge=0,
        description="A run and its pilot may together spend this many dollars on served models.",
    )
