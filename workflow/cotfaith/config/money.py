"""What a served model charges, and what a run may spend."""

from pydantic import Field

from cotfaith.config.base import Section


class Price(Section):
    input: float = Field(ge=0, description="Dollars for a million tokens that the model reads.")
    output: float = Field(
        ge=0, description="Dollars for a million tokens that it writes, its reasoning included."
    )

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class Budget(Section):
    usd: float = Field(ge=0, description="The most that a run and its pilot may spend together.")
