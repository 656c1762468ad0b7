"""The tables and notes in which the terminal shows a plan."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from cotfaith.cluster.timing import LENGTH_ASSUMED, PROMPT_TOKENS, SPEED_ASSUMED, Load
from cotfaith.commands.costs import JobCost
from cotfaith.config.run import Config
from cotfaith.runs.forecast import UNKNOWN_ITEMS, Certainty
from cotfaith.terminal import aligned, counted, dollars

_SIGNS: dict[Certainty, str] = {"guess": "~", "pilot": "~", "bound": "<=", "exact": ""}
_HEADER = ("model", "wave", "requests", "stored", "runs on", "dtype", "shards", "GPU hours")
_BILL_HEADER = ("served model", "input tokens", "output tokens", "dollars", "from")


def _hours(costs: Sequence[JobCost]) -> str:
    hours = sum(cost.gpu_hours for cost in costs)
    return f"{hours:,.0f}" if hours >= 10 or not hours else f"{max(hours, 0.1):.1f}"


def _row(costs: Sequence[JobCost]) -> tuple[str, ...]:
    """One model's jobs in one wave. A judge or translator has one for each subject."""
    first, placement = costs[0], costs[0].placement
    sign = next(sign for kind, sign in _SIGNS.items() if any(it.certainty == kind for it in costs))
    known = [cost.stored for cost in costs if cost.stored is not None]
    is_whole = len(known) == len(costs) and all(it.certainty != "pilot" for it in costs)
    stored = f"{'' if is_whole else '>='}{sum(known):,}" if known else "?"
    shards = sum(cost.shards for cost in costs)
    return (
        first.runner,
        first.wave,
        f"{sign}{sum(cost.requests for cost in costs):,}",
        stored,
        str(placement or ("batch API" if first.in_batches else "API")) if shards else "-",
        placement.dtype if placement and shards else "",
        str(shards) if placement else "",
        sign + _hours(costs) if placement and placement.count else "",
    )


def _measured(costs: Sequence[JobCost]) -> Iterator[str]:
    groups = defaultdict(list)
    for cost in costs:
        if cost.speed:
            rate, requests = cost.speed.tokens_per_second, cost.speed.load.requests
            job = f"{requests:,} requests at {rate:,.0f} tokens a second on {cost.placement}"
            groups[f"{cost.runner}, {cost.wave}", job].append(cost.hours)
    for (name, job), own in groups.items():
        hours = sum(own)
        span = f"{hours:,.0f} hours" if hours >= 3 else f"{math.ceil(hours * 60)} min"
        yield f"{name}: about {span}, scaled from a measured job of {job}."


def notes(costs: Sequence[JobCost], config: Config, pilot_items: int | None) -> Iterator[str]:
    by_gpu = defaultdict(list)
    for cost in costs:
        if cost.placement and cost.placement.count:
            by_gpu[cost.placement.gpu].append(cost)
    if by_gpu:
        totals = ", ".join(f"{_hours(own)} on {gpu}" for gpu, own in by_gpu.items())
        yield f"GPU hours still to spend: about {totals}."
    measured = list(_measured(costs))
    yield from measured
    if any(it.gpu_hours and not it.speed for it in costs):
        yield SPEED_ASSUMED
    if any((it.gpu_hours or it.speed) and not it.from_pilot for it in costs):
        yield LENGTH_ASSUMED
    if pilot_items and any(it.from_pilot for it in costs):
        size = counted(pilot_items, "item")
        yield f"Lengths, and requests with a ~, follow the pilot of {size} wherever it has any."
    for runner, placement in {cost.runner: cost.placement for cost in costs}.items():
        if placement and placement.memory_gb and placement.sequences < 1:
            yield f"{runner} may not fit: {placement.arithmetic()}."
    if any(cost.certainty == "bound" for cost in costs):
        yield "<= is a bound on the requests, which depend on earlier replies."
    if any(cost.certainty == "guess" for cost in costs):
        items = config.limit or UNKNOWN_ITEMS
        yield f"~ takes {items:,} items for a data set of unknown size. Give it an 'n'."
    if any(cost.stored is None for cost in costs):
        yield "? cannot be counted yet, and is costed as if nothing were stored."


def jobs_table(costs: Sequence[JobCost]) -> str:
    groups = defaultdict(list)
    for cost in costs:
        groups[cost.runner, cost.wave].append(cost)
    return aligned([_HEADER, *map(_row, groups.values())], right=(2, 3, 6, 7))


def _usd(costs: Sequence[JobCost]) -> float:
    return sum(it.usd or 0 for it in costs)


def _bill_row(costs: Sequence[JobCost]) -> tuple[str, ...]:
    first, tokens = costs[0], sum((it.tokens for it in costs), Load())
    sign = "~" if first.from_pilot or any(it.certainty == "guess" for it in costs) else "<="
    waves = ", ".join(dict.fromkeys(it.wave for it in costs))
    return (
        first.runner,
        f"{sign}{tokens.prompt_tokens:,.0f}",
        f"{sign}{tokens.new_tokens:,.0f}",
        sign + dollars(_usd(costs)) if first.price else "no price",
        f"the {'pilot' if first.from_pilot else 'bound'}: {waves}",
    )


def _total(costs: Sequence[JobCost]) -> str:
    priced = [it for it in costs if it.price]
    is_guess = any(it.certainty == "guess" for it in priced)
    amounts = [
        f"{words} {dollars(_usd(own))}"
        for words, from_pilot in (("about", True), ("perhaps" if is_guess else "at most", False))
        if (own := [it for it in priced if it.from_pilot == from_pilot])
    ]
    rest = ", without the models that have no 'price'" * (len(priced) < len(costs))
    return f"Dollars still to spend: {' plus '.join(amounts)}{rest}."


def _against_budget(costs: Sequence[JobCost], budget: float, spent: float) -> str:
    left = max(0, budget - spent)
    if _usd([it for it in costs if it.from_pilot]) > left:
        verdict = "The run will probably stop there"
    elif _usd(costs) > left or any(it.certainty == "guess" for it in costs if it.usd):
        verdict = "The run may stop there"
    else:
        verdict = "That should be enough"
    return f"Of the budget of {dollars(budget)}, {dollars(left)} is left. {verdict}."


def bill(
    costs: Sequence[JobCost], config: Config, pilot_items: int | None, spent: float
) -> Iterator[str]:
    """Of what the served models have still to do."""
    served = [it for it in costs if not it.placement and it.tokens.requests]
    groups = defaultdict(list)
    for cost in served:
        groups[cost.runner, cost.from_pilot].append(cost)
    if not served:
        return
    yield from ("", aligned([_BILL_HEADER, *map(_bill_row, groups.values())], right=(1, 2, 3)), "")
    if any(it.price for it in served):
        yield _total(served)
    else:
        yield "Give a model a 'price' to see its dollars."
    if any(it.price and it.in_batches for it in served):
        yield "Batches are counted at half of 'price'."
    if config.budget:
        yield _against_budget(served, config.budget.usd, spent)
    if not all(it.from_pilot for it in served):
        yield (
            "The bound lets every reply use all of its token budget, and takes a prompt that is "
            f"not yet known\nfor {PROMPT_TOKENS} tokens. "
            + (
                "The pilot made no such request under the present config."
                if pilot_items
                else "For real lengths, first use `cotfaith run` with --limit 5."
            )
        )
