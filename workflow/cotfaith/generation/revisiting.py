"""A job that has run before needs its server only for requests that it has not yet made."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from cotfaith.errors import UserError
from cotfaith.generation.desk import Desk
from cotfaith.generation.job import unsettled
from cotfaith.generation.orders import Refusal
from cotfaith.generation.recognition import adding_to
from cotfaith.generation.store import Store

T = TypeVar("T")

_log = logging.getLogger(__name__)


@contextmanager
def server_if_needed(
    store: Store,
    desk: Desk,
    work: Sequence[T],
    settle: Callable[[T], object],
    lost: Mapping[str, Refusal],
) -> Iterator[None]:
    """Around the job. If only `lost` requests remain and cannot be asked for, they stay missing."""
    model, refused = desk.model, desk.refusals

    def is_done_without(refusals: Mapping[str, Refusal]) -> bool:
        desk.refusals = dict(refusals)
        is_done = bool(refusals) and not unsettled(work, settle)
        desk.take_orders()
        desk.refusals = refused
        return is_done

    with ExitStack() as stack:
        if is_done_without(refused):
            pass
        elif lost and is_done_without({**lost, **refused}):
            from cotfaith.generation.engines.greeting import greet

            try:
                greet(model.name, model.settings, may_be_slow=False)
                stack.enter_context(adding_to(store, model))
            except UserError as error:
                _log.warning("%s. The requests that got no reply before stay missing.", error)
                desk.refusals.update(lost)
        else:
            stack.enter_context(adding_to(store, model))
        yield
