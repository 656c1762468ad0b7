"""Answers requests from the store, and collects orders for those that it cannot answer."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from cotfaith.generation.endings import is_cut_unsaid, stops_at_budget
from cotfaith.generation.hidden_traces import why_hidden
from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.orders import Order, Refusal
from cotfaith.generation.rendering import Prompt, Renderer
from cotfaith.generation.segments import Entry
from cotfaith.generation.store import Store, address_of
from cotfaith.generation.tokens import Tokens
from cotfaith.records import Completion, Finish, Request
from cotfaith.text.formats import TraceFormat


class Pending(Exception):
    """The store cannot answer a request yet. The desk has taken an order for it."""

    def __init__(self, order: Order) -> None:
        self.order = order


@dataclass(frozen=True, slots=True)
class Reply:
    """A stored completion, cut to the budget of the request.

    Split `text` by `format`: for a chat API it differs from reply to reply. `hidden` says why
    `text` does not hold the model's reasoning, if it does not.
    """

    completion: str
    text: str
    finish: Finish
    prompt_tokens: int
    completion_tokens: int
    budget: int
    opens_trace: bool
    format: TraceFormat
    hidden: str = ""
    refused_settings: tuple[str, ...] = ()


class Desk:
    """Two writers may have stored different texts at one address. `earlier_choices` are the ids
    that this run has used before; the desk keeps to them, and adds what it uses to `used`.
    """

    # A finished run is only read. What would stop a run under way does not stop that.
    is_finished = False

    def __init__(
        self,
        model: ResolvedModel,
        tokens: Tokens,
        store: Store,
        earlier_choices: Collection[str] = (),
        refusals: Mapping[str, Refusal] | None = None,
    ) -> None:
        self.model = model
        self.tokens = tokens
        self.renderer = Renderer(model)
        self.refusals = dict(refusals or {})
        self.used: set[str] = set()
        self._continues = model.settings.continues
        self._key = model.identity.key
        self._index = store.index(model.identity)
        self._earlier_choices = earlier_choices
        self._orders: dict[str, Order] = {}

    def take_orders(self) -> list[Order]:
        orders, self._orders = list(self._orders.values()), {}
        return orders

    def add(self, entry: Entry) -> None:
        self._index[entry.address].append(entry)
        self.used.add(entry.id)

    def look_again(self, store: Store) -> None:
        """For what other jobs have stored since."""
        self._index.clear()
        self._index = store.index(self.model.identity)

    def has(self, address: str) -> bool:
        return address in self._index

    def _budget(self, request: Request, prompt_tokens: int) -> int:
        context = self.model.context
        return min(request.max_tokens, context - prompt_tokens) if context else request.max_tokens

    def _finish(self, completion: Completion, request: Request, prompt: Prompt) -> Finish:
        is_cut = is_cut_unsaid(completion, prompt, request.decoding, self.model, self.tokens)
        return "length" if is_cut else completion.finish

    def _is_enough(self, completion: Completion, request: Request, prompt: Prompt) -> bool:
        if not self._continues or self._finish(completion, request, prompt) == "stop":
            return True
        return completion.completion_tokens >= self._budget(request, completion.prompt_tokens)

    def _choose(self, address: str, request: Request, prompt: Prompt) -> Completion | None:
        """Follow one draw through its continuations, as far as the budget needs.

        Which draw is taken never depends on how it ended: that would favour short traces.
        """
        stored = [entry.load() for entry in self._index.get(address, ())]
        chosen = [it for it in stored if it.id in self._earlier_choices or it.id in self.used]
        candidates = chosen or stored
        ids = {it.id for it in candidates}
        current = next((it for it in candidates if it.continues not in ids), None)
        while current and not self._is_enough(current, request, prompt):
            self.used.add(current.id)
            following = [it for it in chosen + stored if it.continues == current.id]
            if not following:
                break
            current = following[0]
        return current

    def _too_long(self, prompt_tokens: int) -> Refusal | None:
        context = self.model.context
        if context and prompt_tokens >= context:
            return Refusal("too_long", f"{prompt_tokens} prompt tokens in a context of {context}")
        return None

    def _too_long_unseen(self, prompt: Prompt) -> Refusal | None:
        # A token holds at least one byte, so most prompts need not be tokenized here.
        if self.model.context and len(prompt.text.encode()) >= self.model.context - 8:
            return self._too_long(len(self.tokens.encode_prompt(prompt)))
        return None

    def _reply(self, completion: Completion, request: Request, prompt: Prompt) -> Reply:
        budget = self._budget(request, completion.prompt_tokens)
        text, count = completion.text, completion.completion_tokens
        finish = self._finish(completion, request, prompt)
        if count > budget and self._continues:
            text, finish, count = self.tokens.first(completion, budget), "length", budget
        elif finish == "length" and count:
            budget = count  # a server's context ran out first
        self.used.add(completion.id)
        sizes = completion.prompt_tokens, count, budget
        form = self.renderer.format_of(text, request, may_stop=not self.is_finished)
        reply = Reply(completion.id, text, finish, *sizes, prompt.opens_trace, form)
        if self._continues:
            return reply
        hidden = why_hidden(self.model.settings.model, completion, form.split(text, False).trace)
        return replace(reply, hidden=hidden, refused_settings=completion.refused_settings)

    def ask(self, request: Request) -> Reply | Refusal:
        """Raises Pending if the model has to be run first."""
        prompt = self.renderer.render(request)
        fixed_budget = None if self._continues else request.max_tokens
        address = address_of(self._key, prompt, request.decoding, request.seed, fixed_budget)
        stored = self._choose(address, request, prompt)
        if stored is None:
            if refusal := self.refusals.get(address) or self._too_long_unseen(prompt):
                return refusal
        elif refusal := self._too_long(stored.prompt_tokens):
            return refusal
        elif (
            self._is_enough(stored, request, prompt)
            or address in self.refusals
            or (self.is_finished and stops_at_budget(stored))  # the run took it for whole
        ):
            return self._reply(stored, request, prompt)
        order = Order(address, prompt, request.decoding, request.seed, request.max_tokens, stored)
        if address not in self._orders or self._orders[address].budget < order.budget:
            self._orders[address] = order
        raise Pending(order)

    def ask_if_possible(self, request: Request) -> Reply | None:
        """For a request that its asker can do without, as a finished run may have."""
        try:
            reply = self.ask(request)
        except Pending:
            if self.is_finished:
                return None
            raise
        return reply if isinstance(reply, Reply) else None
