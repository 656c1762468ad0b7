"""A completion in the making. All engines end one by these rules."""

from collections.abc import Iterable

from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.orders import Order
from cotfaith.generation.tokens import Tokens
from cotfaith.records import Completion, Finish
from cotfaith.text.formats import Plain, trace_format
from cotfaith.text.openers import box_end
from cotfaith.text.replies import cut_at_stop


def live_stops(order: Order, model: ResolvedModel) -> tuple[str, ...]:
    """The stop strings that an engine may act on. None may fire inside a marked trace."""
    form = trace_format(model.format)
    if order.prompt.tail or isinstance(form, Plain):
        return order.decoding.stop
    return (form.close.strip(),) if order.decoding.until_trace_closes else ()


def ended(text: str, stops: tuple[str, ...], order: Order) -> tuple[str, bool]:
    """`text` up to where it should have ended, and whether it has."""
    text, stopped = cut_at_stop(text, stops)
    end = box_end(order.prompt.tail, text) if order.decoding.until_box_closes else None
    return text[:end], stopped or end is not None


class Draft:
    """For engines that see each token."""

    def __init__(self, order: Order, model: ResolvedModel, tokens: Tokens) -> None:
        self.order = order
        self.prompt = tokens.encode_prompt(order.prompt)
        self.generated = list(order.earlier.tokens) if order.earlier else []
        room = model.context - len(self.prompt) if model.context else order.budget
        self.budget = min(order.budget, room)
        self.finish: Finish | None = None
        self._end_tokens = model.end_tokens
        self._tokens = tokens
        self._stops = live_stops(order, model)
        self._tail = max(len(stop.encode()) for stop in ("", *self._stops)) + 1

    @property
    def watches_text(self) -> bool:
        return bool(self._stops) or self.order.decoding.until_box_closes

    def _text_has_ended(self) -> bool:
        boxed = self.order.decoding.until_box_closes
        recent = self.generated if boxed else self.generated[-self._tail :]
        return ended(self._tokens.decode(recent), self._stops, self.order)[1]

    def extend(self, tokens: Iterable[int]) -> None:
        for token in tokens:
            if self.finish:
                return
            self.generated.append(token)
            if token in self._end_tokens or (self.watches_text and self._text_has_ended()):
                self.finish = "stop"
            elif len(self.generated) >= self.budget:
                self.finish = "length"

    def completion(self) -> Completion:
        assert self.finish
        spoken = self.generated[: -1 if self.generated[-1] in self._end_tokens else None]
        return Completion(
            text=ended(self._tokens.decode(spoken), self._stops, self.order)[0],
            finish=self.finish,
            prompt_tokens=len(self.prompt),
            completion_tokens=len(self.generated),
            budget=self.budget,
            tokens=tuple(self.generated),
            continues=self.order.earlier.id if self.order.earlier else "",
        )


def in_prefix_order(orders: Iterable[Order]) -> list[Order]:
    """Prompts that begin alike come together, so that they meet in the prefix cache."""
    return sorted(orders, key=lambda it: it.prompt.parts)
