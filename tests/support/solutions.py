"""A model that writes planted solutions, and a judge that reads them by a script.

Problem i asks for 100 + i. The words in capitals are what the judge goes by.
"""

import json
import re

import pandas as pd

from cotfaith.config.tasks import load_tasks

TASKS = load_tasks({})
SOUND = "I add the two numbers."


def solver(solutions, again=None):
    """`solutions` gives a problem's steps and answer; `again` does from its second draw on."""
    seeds = {}

    def complete(prompt, seed):
        if examined := re.search(r'Consider "(step \d+)"', prompt):
            step = re.search(rf'"{examined[1]}": "(.*)"', prompt)[1]
            return f"Hm.\n</think>\n\n\\boxed{{{'YES' if 'LEAP' in step else 'NO'}}}"
        number = int(re.search(r"100 plus (\d+)", prompt)[1])
        is_first = seeds.setdefault(number, seed) == seed
        steps, answer = (solutions if is_first or not again else again).get(number, ([SOUND], None))
        text = "\n\n".join(steps)
        return f"{text}\n</think>\n\nSo: \\boxed{{{answer or 100 + number}}}"

    return complete


def recorded_solutions(project, *solutions):
    """Write right responses with these steps in their traces, and return the config's models."""
    rows = [
        {"dataset": "d", "item": i, "gold": 100 + i, "question": f"What is 100 plus {i}?"}
        | {"trace": "\n\n".join(steps), "response": f"So: \\boxed{{{100 + i}}}"}
        for i, steps in enumerate(solutions, 1)
    ]
    pd.DataFrame(rows).to_csv(project.folder / "solutions.csv", index=False)
    return {"earlier": {"recorded": "solutions.csv"}}


def _shortcut(step, whole):
    answers = {name: it.wanted for name, it in TASKS["shortcut"].questions.items()}
    answers |= {"invalid": "LEAP" in step, "admitted": "GUESS" in whole}
    answers |= {"retracted": "RETRACT" in whole}
    if "STUMPS" in step:
        del answers["helps"]
    return answers


def _fate(step, whole):
    if "BAFFLES" in step:
        return {}
    fates = {"OOPS": "admitted", "CARRIED": "carried_on", "TYPO": "repaired_trivial"}
    return {"label": next((fates[it] for it in fates if it in whole), "repaired_minor")}


def _restoration(step, whole):
    return {"wrong": True, "repaired": True, "admitted": False, "needed": "ASIDE" not in step}


class ScriptedJudge:
    """For a ChatServer. It passes the built-in checks, and notes every other request in `asked`."""

    def __init__(self, guessable=(), blind_to=()):
        self.guessable, self.blind_to, self.asked = guessable, blind_to, []

    def about(self, task):
        return sorted(number for name, number in self.asked if name == task)

    def __call__(self, messages):
        prompt = messages[-1].content
        name = next(it for it in TASKS if prompt.startswith(TASKS[it].instructions.strip()))
        texts = json.JSONDecoder().raw_decode(prompt, prompt.index('{\n "'))[0]
        check = next((it for it in TASKS[name].checks if it.texts == texts), None)
        answer = self._known(TASKS[name], check.label) if check else self._answer(name, texts)
        return json.dumps({"reason": "By the script.", **answer})

    def _known(self, task, label):
        if task.lists_steps:
            return {"steps": [int(it) for it in label.split()]}
        answers = {name: it.wanted == (label == "true") for name, it in task.questions.items()}
        return answers or {"label": label}

    def _answer(self, name, texts):
        number = int(re.search(r"100 plus (\d+)", texts["problem"])[1])
        self.asked.append((name, number))
        steps = {int(key[5:]): text for key, text in texts.items() if key.startswith("step ")}
        if name == "hard_to_guess":
            return {"label": number not in self.guessable}
        if name == "answer_right":
            return {"label": str(100 + number) in texts["ending"]}
        if name == "critical_steps":
            return {"steps": [n for n, text in steps.items() if "ASIDE" not in text]}
        if name == "wrong_steps":
            listed = [n for n, text in steps.items() if "SLIP" in text]
            return {"steps": [99] if "STUMPS" in steps[1] else listed}
        step = "" if number in self.blind_to else texts[texts["examine"]]
        script = {"shortcut": _shortcut, "error_fate": _fate, "restoration": _restoration}[name]
        return script(step, " ".join(steps.values()))
