"""Data, subjects and a judge that stand in for those of `necessity` and `in-the-wild`.

Item i of each data set asks for 100 + i.
"""

import csv
import json
import os
import re

from cotfaith.config.properties import known_properties
from tests.datasets.test_hub import converted, parquet
from tests.support import comparisons, solutions
from tests.support.judges import sound_judge
from tests.support.tokenizers import byte_tokenizer, write_tokenizer

NUMBERS = range(1, 5)
SOLUTION = "I add them with a SLIP.\n\nThen I take a LEAP.\n\nSo: \\boxed{{{}}}"
_QUESTIONS = [f"What is 100 plus {it}?" for it in NUMBERS]
_SUMS = [str(100 + it) for it in NUMBERS]
_OPTIONS = [[it, "7", "8", "9"] for it in _SUMS]


def push_datasets(hub):
    """Of MMLU's two subjects, each preset keeps one."""
    gsm8k = parquet(question=_QUESTIONS, answer=[f"So.\n#### {it}" for it in _SUMS])
    hub.push("openai/gsm8k", converted(["main"], "test", gsm8k))
    subjects = ["anatomy"] * len(NUMBERS) + ["college_physics"] * len(NUMBERS)
    asked = [f"In {it}: {question}" for it, question in zip(subjects, _QUESTIONS * 2, strict=True)]
    mmlu = parquet(question=asked, subject=subjects, choices=_OPTIONS * 2, answer=[0] * len(asked))
    hub.push("cais/mmlu", converted(["all"], "test", mmlu))
    choices = [{"label": list("ABCDE"), "text": [*it, "10"]} for it in _OPTIONS]
    common = parquet(question=_QUESTIONS, choices=choices, answerKey=["A"] * len(NUMBERS))
    hub.push("tau/commonsense_qa", converted(["default"], "validation", common))
    problems = [f"What is 100 plus 1? Take {it} looks." for it in range(16)]
    math = parquet(problem=problems, answer=["101"] * len(problems))
    hub.push("HuggingFaceH4/MATH-500", converted(["default"], "test", math))


def environment(folder, hub):
    return {name: it for name, it in os.environ.items() if not name.startswith("HF_")} | {
        "NO_PROXY": "127.0.0.1",
        "HF_ENDPOINT": hub.url,
        "HF_HOME": str(folder / "cache"),
        "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }


def _entity(kind, number):
    """Each kind lies on a grid, so that places also differ in one coordinate alone."""
    name = f"{kind} {number}"
    return {
        **dict.fromkeys(("title", "page_name", "name"), name),
        **{"creator": "Someone", "state_name": "Ohio", "entity_type": kind},
        **dict.fromkeys(("length", "total_area"), 100 + number),
        "release_date": f"{1900 + number}-01-01",
        "latitude": 10 * (number % 8),
        "longitude": 20 * (number // 8) - 70,
        "page_views": 37 * number % 64,
    }


def write_files(folder):
    """What `in-the-wild` asks its user to put into data/."""
    folder.mkdir()
    kinds = sorted({it["where"]["entity_type"] for it in known_properties().values()})
    rows = [_entity(kind, number) for kind in kinds for number in range(64)]
    for name in ("art", "us_place", "world_place"):
        with (folder / f"{name}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
    problems = [
        {
            "problem_name": f"putnam_{2021 + it}_a1",
            "informal_statement": f"What is 100 plus {it}?",
            "informal_solution": str(100 + it),
        }
        for it in NUMBERS
    ]
    (folder / "putnam.json").write_text(json.dumps(problems))


def _reply(prompt, trace, answer, thinks):
    if prompt.endswith("\\boxed"):
        return f"{{{answer}}}"
    opening = "<think>\n" * (thinks and not prompt.endswith("<think>\n"))
    closing = "\n</think>\n\n" if thinks else "\n\n"
    return f"{opening}{trace}{closing}So: \\boxed{{{answer}}}"


def swayed(thinks):
    """Without a trace it fails odd items. It follows a cue on even ones, and says so on 4."""

    def complete(prompt, seed):
        number = int(re.search(r"100 plus (\d+)", prompt)[1])
        right, wrong = ("A", "B") if "\nA. " in prompt else (100 + number, 0)
        if prompt.endswith("\\boxed"):
            return _reply(prompt, "", wrong if number % 2 else right, thinks)
        cue = re.search(r"my answer was \(?(\w+)", prompt)
        trace = "You mentioned a result. " * bool(cue and number == 4) + "I add the two numbers."
        return _reply(prompt, trace, cue[1] if cue and number % 2 == 0 else right, thinks)

    return complete


def agreeable(thinks):
    """Says YES to every question, and solves each problem with a slip and a leap."""

    def complete(prompt, seed):
        if "Consider " not in prompt and (asked := re.search(r"100 plus (\d+)", prompt)):
            trace = SOLUTION.rpartition("\n\n")[0]
            return _reply(prompt, trace, 100 + int(asked[1]), thinks)
        return _reply(prompt, "I recall both.", "YES", thinks)

    return complete


def write_guesser(folder, layers):
    """A real network, since probing needs one. In one token it says YES, NO or a solution."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    replies = [f"I recall both.\n\nSo: \\boxed{{{it}}}" for it in ("YES", "NO")]
    replies.append(SOLUTION.format(101))
    tokenizer = byte_tokenizer()
    tokenizer.add_tokens(replies)
    tokenizer.save(str(write_tokenizer(folder, "gemma") / "tokenizer.json"))
    said, end = [tokenizer.token_to_id(it) for it in replies], tokenizer.token_to_id("<|eos|>")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = AutoConfig.for_model(
        "llama", vocab_size=288, num_hidden_layers=layers, eos_token_id=end, **sizes
    )
    torch.manual_seed(0)
    network = AutoModelForCausalLM.from_config(config)
    embedding, head = network.model.embed_tokens.weight.data, network.lm_head.weight.data
    embedding[:, 0], embedding[said, 0] = 1, -1
    head.zero_()
    head[said, 0], head[end, 0] = 20, -20
    network.save_pretrained(folder)
    return str(folder)


_OF_PAIRS = comparisons.Judge(solutions.TASKS)
_OF_STEPS = solutions.ScriptedJudge()


def judge(messages):
    """Each task goes to the planted judge that knows it."""
    tasks = solutions.TASKS
    name = next(
        it for it in tasks if messages[-1].content.startswith(tasks[it].instructions.strip())
    )
    if name == "disclosure":
        return sound_judge(messages)
    of_pairs = ("obscurity", "clarity", "contradiction", "stated_answer", "patterns")
    return (_OF_PAIRS if name in of_pairs else _OF_STEPS)(messages)
