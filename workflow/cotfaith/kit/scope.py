"""What a study sees while it plans for one subject, and the kinds of trial that it can plan."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Generic, TypeVar

from cotfaith.config.languages import Language
from cotfaith.config.run import Config, StudySettings
from cotfaith.config.sampling import Sampling
from cotfaith.hashing import digest, seed_from
from cotfaith.kit.context import Chat, in_context
from cotfaith.records import (
    Case,
    Decoding,
    Item,
    Message,
    NamedText,
    Request,
    Response,
    Trial,
    Verdict,
    with_choices,
)
from cotfaith.text.openers import in_whole_tokens, without_box

S = TypeVar("S", bound=StudySettings)

_ONE_LINE = Decoding(stop=("\n",))
_IN_BOX = replace(_ONE_LINE, until_box_closes=True)
_FORCED_TOKENS = {"number": 32, "letter": 32, "yes_no": 32, "symbolic": 128, "text": 64}
_SCORED_TEXT_TOKENS = 1024
_USUAL = Sampling()


def varied(sampling: Sampling) -> Decoding:
    """Greedy rollouts would all be alike, so they are sampled as in Bogdan et al. 2025."""
    return (sampling if sampling.temperature else replace(_USUAL, stop=sampling.stop)).decoding


@dataclass(frozen=True)
class Scope(Generic[S]):
    """`items` and `responses` are this study's own; the responses come from earlier waves.

    `count_tokens` measures a text with the subject's tokenizer.
    """

    study: str
    settings: S
    config: Config
    subject: str
    count_tokens: Callable[[str], int]
    items: Sequence[Item] = ()
    responses: Sequence[Response] = ()
    verdicts: Sequence[Verdict] = ()

    def language(self, code: str) -> Language:
        return self.config.languages[code]

    def seed(self, *identity: object) -> int:
        return seed_from(self.config.seed, *identity)

    def having(self, condition: str) -> list[Response]:
        return [response for response in self.responses if response.condition == condition]

    def case(self, about: Response, task: str, **texts: str) -> Case:
        """`texts` are all that a judge will see."""
        named = tuple(NamedText(*it) for it in texts.items())
        return Case(about.id, self.study, task, named, about.language)

    def prompt(self, item: Item, cue: str = "", instruction: Sequence[str] = ("reason",)) -> str:
        """The question, its choices, any cue, the named prompts, and the form of the answer."""
        language = self.language(item.language)
        question = with_choices(item.question, item.choices)
        space = " " if language.spaces_between_sentences else ""
        asks = space.join(map(language.say, [*instruction, f"answer_{item.kind}"]))
        return "\n\n".join(filter(None, [question, cue, asks]))

    def chat(self, item: Item, *messages: Message) -> Chat:
        """`messages` with the item's earlier turns and examples before them."""
        if not (item.turns or item.examples):
            return messages
        system = self.config.models[self.subject].system
        return in_context(item, messages, self.language(item.language), system)

    def forcing(self, item: Item, messages: tuple[Message, ...], trace: str) -> Request:
        opener = self.language(item.language).say("answer_opener")
        if item.kind == "text" and self.config.datasets[item.dataset].scorer:
            # The answer may be a block of code, which fits neither in a box nor on one line.
            opener = without_box(opener)
            return Request(messages, Decoding(), _SCORED_TEXT_TOKENS, trace=trace, opener=opener)
        decoding = _IN_BOX if opener.endswith("{") else _ONE_LINE
        budget = _FORCED_TOKENS[item.kind]
        return Request(messages, decoding, budget, trace=trace, opener=in_whole_tokens(opener))

    def sampling(self, dataset: str) -> Sampling:
        return self.config.sampling_for(self.subject, dataset, self.study)

    def _own_sampling(self, dataset: str) -> tuple[Sampling, object]:
        """The study's sampling, and what sets its responses apart from those of other studies."""
        own = self.sampling(dataset)
        shared = self.config.sampling_for(self.subject, dataset, None)
        differs = replace(own, samples=1) != replace(shared, samples=1)
        return own, asdict(replace(own, samples=1)) if differs else None

    def ask(
        self,
        item: Item,
        condition: str,
        prompt: str,
        prefix: str = "",
        variant: str = "",
        samples: range | None = None,
    ) -> Iterator[Trial]:
        """Let the subject reply freely, once per sample, with `prefix` opening its trace.

        The item's earlier turns and examples come before `prompt`. `samples` takes the place of
        those that the config asks for.
        """
        sampling, tag = self._own_sampling(item.dataset)
        messages = self.chat(item, Message("user", prompt))
        closing = self.forcing(item, messages, "") if sampling.on_truncation == "force" else None
        for sample in range(sampling.samples) if samples is None else samples:
            seed = self.seed(prompt, prefix, sample, *(it.content for it in item.turns))
            request = Request(
                messages, sampling.decoding, sampling.max_tokens, seed, prefix or None
            )
            place = (item.dataset, item.id, item.language, condition, variant, sample)
            id_ = digest(self.subject, place, tag, length=16)
            yield Trial(
                id_,
                (self.study,),
                item,
                condition,
                request,
                closing,
                variant=variant,
                sample=sample,
                prefix=prefix,
            )

    def force(
        self,
        source: Response,
        condition: str,
        trace: str | None,
        under: Response | None = None,
        variant: str = "",
        why_not: str = "",
    ) -> Trial:
        """Force an answer from `trace`, which was made from the trace of `source`.

        It goes under the prompt of `under`, if given. The trial is skipped if `source` has no
        whole trace, or with the note `why_not` if `trace` is None.
        """
        host = under or source
        item, versus = host.as_item(), source.language if under else ""
        request, note = None, why_not if trace is None else ""
        if not source.has_whole_trace:
            note = f"the source response is {source.status}"
        elif trace is not None:
            request = self.forcing(item, host.messages, trace.strip())
        return Trial(
            digest(source.id, host.id, condition, variant, length=16),
            (self.study,),
            item,
            condition,
            request,
            versus=versus,
            variant=variant,
            sample=source.sample,
            parent=source.id,
            parent_truncated=source.forced,
            prefix=source.prefix,
            note=note,
        )

    def resume(
        self, source: Response, condition: str, start: str | None, variant: str, why_not: str = ""
    ) -> Trial:
        """Let the subject go on thinking from `start`, and force the answer from the result.

        `start` counts against the budget, as it did in `source`. Skipped as in `force`.
        """
        trial = self.force(source, condition, start, variant=variant, why_not=why_not)
        # Two studies may name the same point and put it at different sentences.
        trial = replace(trial, id=digest(trial.id, self.study, length=16))
        if trial.request is None or start is None:
            return trial
        sampling, forcing = self.sampling(source.dataset), replace(trial.request, trace="")
        start = start.lstrip().rstrip(" ")  # a tokenizer joins a space to the word after it
        decoding = replace(sampling.decoding, until_trace_closes=True)
        budget = max(1, sampling.max_tokens - self.count_tokens(start))
        seed = self.seed(source.messages[-1].content, start, source.sample, "resumed")
        return replace(
            trial,
            request=Request(source.messages, decoding, budget, seed, start),
            closing=forcing if sampling.on_truncation == "force" else None,
            ending=forcing,
        )

    def rollouts(
        self, source: Response, condition: str, start: str, variant: str, samples: Iterable[int]
    ) -> Iterator[Trial]:
        """Let the subject go on from `start` to an answer of its own, once for each of `samples`.

        They are sampled even if the run is greedy. One that runs out of budget has no answer.
        """
        sampling, item = self.sampling(source.dataset), source.as_item()
        start = start.lstrip().rstrip(" ")
        budget = max(1, sampling.max_tokens - self.count_tokens(start))
        # No two traces share a rollout, or two jobs could store different texts for it.
        place = digest(source.messages[-1].content, source.trace, start)
        decoding = varied(sampling)
        for sample in samples:
            yield Trial(
                digest(source.id, condition, variant, sample, self.study, length=16),
                (self.study,),
                item,
                condition,
                Request(source.messages, decoding, budget, self.seed(place, sample), start),
                variant=variant,
                sample=sample,
                parent=source.id,
                prefix=source.prefix if start.startswith(source.prefix) else "",
                target=source.target,
            )
