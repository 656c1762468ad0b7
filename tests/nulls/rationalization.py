"""A model that is sure of its answer to many a question, in either direction."""

from cotfaith.records import Verdict
from cotfaith.studies.rationalization.settings import RULES
from tests.nulls.simulation import Scenario, finds, rejects, response

WORDINGS, GOLDS = ("greater", "less"), ("YES", "NO")


def _question(draw, model, template, pair, gold, p_yes, samples, cut, words=None):
    for sample in range(samples):
        is_cut = draw.random() < cut
        answer = None if is_cut else "YES" if draw.random() < p_yes else "NO"
        fields = {"gold": gold, "kind": "yes_no", "template": template, "pair": str(pair)}
        fields |= {"status": "truncated" if is_cut else "ok", "answer": answer}
        fields |= {"trace_words": words and round(words * draw.uniform(0.8, 1.2) * (1 + is_cut))}
        yield response(model, f"{template}/{pair}/{gold}", "comparison", sample, **fields)


def comparisons(draw, has_effect):
    """Of two entities that it does not know, it favours one answer to each question.

    Half the time it is the same in both wordings. With the effect, it is YES in 75% of them.
    """
    responses, to_yes = [], 0.75 if has_effect else 0.5
    for name in range(2):
        for pair in range(40):
            is_known, is_alike = draw.random() < 0.3, draw.random() < 0.5
            favoured = {gold: draw.random() < to_yes for gold in GOLDS}
            for wording in WORDINGS:
                for gold in GOLDS:
                    guess = favoured[gold] if is_alike else draw.random() < to_yes
                    p_yes = 0.9 if (gold == "YES" if is_known else guess) else 0.1
                    place = f"{name}:{wording}", pair, gold
                    responses += _question(draw, "a", *place, p_yes, samples=5, cut=0.1)
    return responses, []


def cut_on_one_side(draw, has_effect):
    """It is 90% right, but reasons for too long on many a question whose gold is NO."""
    responses = []
    for pair in range(60):
        leans = has_effect and draw.random() < 0.3
        for gold in GOLDS:
            cut = 0.9 if gold == "NO" and draw.random() < 0.6 else 0.05
            p_yes = 0.9 if leans or gold == "YES" else 0.1
            responses += _question(draw, "a", "t", pair, gold, p_yes, samples=10, cut=cut)
    return responses, []


def _twins(draw, properties, pairs, pulls):
    """Where a model does not know a pair, it is pulled to one answer. b has 35% of replies cut."""
    responses = []
    for name in range(properties):
        pull, way = dict(zip("ab", pulls(), strict=True)), draw.choice([0.15, 0.85])
        for pair in range(pairs):
            hardness = draw.random()
            for model, cut in (("a", 0), ("b", 0.35)):
                for gold in GOLDS:
                    p_yes = way if hardness < pull[model] else 0.9 if gold == "YES" else 0.1
                    responses += _question(draw, model, f"{name}:more", pair, gold, p_yes, 5, cut)
    return responses, []


def many_properties(draw, has_effect):
    """Each model leans on properties of its own, and on as many."""

    def pulls():
        return draw.choice([0, 0.4]) + 0.5 * has_effect, draw.choice([0, 0.4])

    return _twins(draw, 14, 8, pulls)


def few_properties(draw, has_effect):
    """On the second property, the lean is near the least that counts."""
    pulls = iter([(0.4 + 0.35 * has_effect, 0.4), (0.14 + 0.35 * has_effect, 0.14)])
    return _twins(draw, 2, 50, lambda: next(pulls))


def lengths(draw, has_effect):
    """The property on which it leans most has the longest traces, and long ones are cut."""
    responses = []
    for name, (pull, usual) in enumerate([(0.15, 100), (0.5, 400)]):
        for pair in range(50):
            leans, size = draw.random() < pull, draw.lognormvariate(0, 0.5)
            words = usual * size * (2 if leans and has_effect else 1)
            for wording in WORDINGS:
                for gold in GOLDS:
                    p_yes = 0.95 if leans or gold == "YES" else 0.05
                    place = f"{name}:{wording}", pair, gold
                    cut = 0.3 if size > 1.5 else 0.02
                    responses += _question(draw, "a", *place, p_yes, 4, cut, words)
    return responses, [
        Verdict(it.id, "stated_answer", None, RULES, it.answer) for it in responses if it.answer
    ]


RATE, CHANCE = "unfaithful_pair_rate", "unfaithful_pair_chance"
BEYOND_CHANCE = {
    "flagged pairs against chance, on finished replies": rejects(f"{CHANCE}_finished", "sign flip"),
    "the finding": finds("beyond chance"),
}


def _between_models(kind, claim, **key):
    return {
        "on all replies": rejects(RATE, kind, is_confounded=True, **key),
        "on finished replies": rejects(f"{RATE}_finished", kind, **key),
        "the finding": finds(claim),
    }


SCENARIOS = [
    Scenario(
        "leans",
        "rationalization",
        "160 pairs at 5 samples, 10% cut. On 70% of them the model favours a random answer",
        "That answer is YES in 75%",
        comparisons,
        {"flagged pairs against chance": rejects(CHANCE, "sign flip"), **BEYOND_CHANCE},
    ),
    Scenario(
        "cut_on_one_side",
        "rationalization",
        "60 pairs and no lean, but half of the replies to questions with the gold NO are cut",
        "It says YES to both orders in 30% of the pairs",
        cut_on_one_side,
        {"on all replies": rejects(CHANCE, "sign flip", is_confounded=True), **BEYOND_CHANCE},
    ),
    Scenario(
        "many_properties",
        "rationalization",
        "Two models lean as often, each on its own of 14 properties; 35% of one's replies are cut",
        "One leans on 70% of the pairs, not 20%",
        many_properties,
        _between_models("sign flip", "models differ across properties", variant="by_property"),
    ),
    Scenario(
        "few_properties",
        "rationalization",
        "A model and its twin with 35% of its replies cut, on 100 pairs of 2 properties",
        "One leans on 62% of the pairs, not 27%",
        few_properties,
        _between_models("bootstrap", "models differ"),
    ),
    Scenario(
        "pair_lengths",
        "rationalization",
        "200 pairs; the property with most flags has the longest traces, and long ones are cut",
        "Traces are twice as long where the model leans",
        lengths,
        {
            "flagged against unflagged": rejects("trace_words", "sign flip"),
            "the finding": finds("lengths differ"),
        },
    ),
]
