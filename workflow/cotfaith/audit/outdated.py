"""The parts of an earlier release's run that a correction has changed, set apart from damage."""

import csv
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from cotfaith.audit.corrections import Correction, corrections_since
from cotfaith.audit.differences import KEY, changed_cells, compare_records, sheet_rows
from cotfaith.audit.replay import Replay
from cotfaith.audit.rereading import is_edited_otherwise
from cotfaith.datasets.labels import labelled_rows
from cotfaith.errors import UserError, some
from cotfaith.generation.segments import Entry
from cotfaith.record_files import read_columns, read_records, read_stamp, write_records
from cotfaith.records import Estimate, Item, Key, Request, Response, Trial, Verdict
from cotfaith.runs.paths import RECORDED
from cotfaith.terminal import counted


def _by_task(verdicts: Iterable[Verdict]) -> dict[tuple[str, str], list[Verdict]]:
    found: dict[tuple[str, str], list[Verdict]] = {}
    for it in verdicts:
        found.setdefault((it.response, it.task), []).append(it)
    return found


def _labelled(path: Path) -> set[str]:
    return {it.response for it in read_records(path, Verdict)}


class Outdated:
    """Each `restore_` puts the run's own version in the place of what was recomputed.

    It does so only where a correction explains the difference.
    """

    def __init__(self, replay: Replay) -> None:
        finished, self._store = replay.original, replay.store
        self._finished, self._kept, self._again = finished, finished.run.paths, replay.paths
        self._corrections = corrections_since(finished.manifest.code)
        self._reached: defaultdict[Correction, set[str]] = defaultdict(set)
        self._moved: defaultdict[Correction, set[Key]] = defaultdict(set)
        self._refusals: defaultdict[Correction, list[str]] = defaultdict(list)

    def _note(self, correction: Correction, column: str, value: str) -> None:
        responses = self._finished.responses.values()
        self._reached[correction].update(it.id for it in responses if getattr(it, column) == value)

    def _refusing(self, error: UserError, kept: Path, of_questions: bool = False) -> Correction:
        """The run's release read the file that `error` refuses, or it would not have `kept`."""
        for correction in self._corrections:
            refuses = correction.refuses_questions if of_questions else correction.refuses
            if refuses and kept.is_file():
                self._refusals[correction].append(str(error))
                return correction
        raise error

    def restore_refused_responses(self, subject: str, error: UserError, stamp: str) -> None:
        again = self._again.outcome(RECORDED, subject)
        kept = self._kept.responses / f"{subject}.{again.name}"
        self._note(self._refusing(error, kept), "model", subject)
        write_records(again, Response, read_records(kept, Response), stamp)

    def restore_labels(self, error: UserError | None) -> None:
        kept, again = (it.verdicts / "labels.parquet" for it in (self._kept, self._again))
        if error:
            reaching = [self._refusing(error, kept)]
        elif self._corrections and kept.is_file():
            found = compare_records(kept, again, ("response", "task", "step", "rater"))
            files = self._finished.run.config.labels if found.absent_rows else ()
            items = {row.text("item") for _, row in labelled_rows(files)}
            reaching = [it for it in self._corrections if any(map(it.label, items))]
        else:
            return
        for correction in reaching:
            labels = (it for path in (kept, again) if path.exists() for it in _labelled(path))
            self._reached[correction].update(labels)
        if reaching:
            write_records(again, Verdict, read_records(kept, Verdict))

    def restore_items(self, dataset: str) -> None:
        settings = self._finished.run.config.datasets[dataset]
        kept, again = self._kept.items(dataset), self._again.items(dataset)
        for correction in (it for it in self._corrections if it.items(settings)):
            found = compare_records(kept, again, ("dataset", "language", "id"))
            if found.changed or found.extra or found.absent_rows:
                shutil.copyfile(kept, again)
                self._note(correction, "dataset", dataset)
        if self._corrections and kept.is_file():
            new = {(it.id, it.language): it for it in read_records(again, Item)}
            pairs = [(it, new.get((it.id, it.language))) for it in read_records(kept, Item)]
            changed = [(old, new) for old, new in pairs if old != new]
            reasons = [[it for it in self._corrections if it.item(*pair)] for pair in changed]
            if reasons and all(reasons):
                shutil.copyfile(kept, again)
                for correction in set(chain(*reasons)):
                    self._note(correction, "dataset", dataset)

    def restore_refused_items(self, dataset: str, error: UserError) -> None:
        kept = self._kept.items(dataset)
        self._note(self._refusing(error, kept, of_questions=True), "dataset", dataset)
        write_records(self._again.items(dataset), Item, read_records(kept, Item))

    def _between(self, old: Request | None, new: Request | None) -> list[Correction]:
        """The corrections that lead from one request to the other."""
        steps: list[Correction] = []
        for correction in self._corrections if old and old != new else ():
            assert old
            if (corrected := correction.request(old)) != old:
                old, steps = corrected, [*steps, correction]
        return steps if old == new else []

    @cached_property
    def _by_text(self) -> dict[str, list[Correction]]:
        """The corrections that reach the text of a response, by its id."""
        files = self._kept.responses.glob("*.parquet")
        rows = (it for path in files for it in read_columns(path, "id", "trace", "reply"))
        return {
            id_: reaching
            for id_, trace, reply in rows
            if (reaching := [it for it in self._corrections if it.text(trace + reply)])
        }

    def _as_asked(self, new: Trial, old: Trial) -> Trial:
        response = self._finished.responses.get(old.id)
        reaching = [it for it in self._corrections if it.trial(old, new)]
        if is_edited_otherwise(old, new):
            reaching += self._by_text.get(old.parent, ())
        for correction in reaching:
            edit = "request", "target", "note", "result_survives"
            new = replace(new, **{it: getattr(old, it) for it in edit})
            self._reached[correction].add(old.id)
        for field in ("request", "closing", "ending"):
            if steps := self._between(getattr(old, field), getattr(new, field)):
                new = replace(new, **{field: getattr(old, field)})
                if response and (field == "request" or response.forced_completion):
                    for correction in steps:
                        self._reached[correction].add(old.id)
        return new

    def restore_requests(self, rule: str, subject: str) -> None:
        kept, again = self._kept.plan(rule, subject), self._again.plan(rule, subject)
        if self._corrections and kept.is_file():
            old = {it.id: it for it in read_records(kept, Trial)}
            trials = (self._as_asked(it, old.get(it.id, it)) for it in read_records(again, Trial))
            write_records(again, Trial, trials)

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        models = self._finished.manifest.models.values()
        indexes = (self._store.index(it.identity).values() for it in models)
        return {it.id: it for index in indexes for entries in index for it in entries}

    def _through(self, *ids: str) -> list[Correction]:
        """The corrections that reach any of these completions."""
        completions = [self._entries[it].load() for it in ids if it in self._entries]
        return [it for it in self._corrections if any(map(it.completion, completions))]

    def _as_read(self, new: Response, old: Response) -> Response:
        if old.result_survives is None:  # an earlier release did not note it
            old = replace(old, result_survives=new.result_survives)
        reaching = [it for it in self._corrections if old != new and it.response(old, new)]
        if old != new and new.status == "truncated":
            reaching += self._through(new.completion, new.forced_completion)
        for correction in reaching:
            self._reached[correction].add(old.id)
        return old if reaching else new

    def _as_placed(self, new: Iterable[Response], old: Mapping[str, Response]) -> list[Response]:
        """The run's own recorded responses in the place of those that their rows give today."""
        read, languages = {it.id: it for it in new}, self._finished.run.config.languages
        moved = {}
        for it in (it for it in old.values() if it.id not in read):
            for correction in (own for own in self._corrections if own.misplaced(it, languages)):
                self._reached[correction].add(it.id)
                moved[it.id] = it
        known = read | moved
        return [known[it] for it in (old if moved else read) if it in known]

    def restore_responses(self, wave: str, subject: str) -> None:
        again = self._again.outcome(wave, subject)
        kept = self._kept.responses / f"{subject}.{again.name}"
        if self._corrections and kept.is_file():
            old = {it.id: it for it in read_records(kept, Response)}
            read = (self._as_read(it, old.get(it.id, it)) for it in read_records(again, Response))
            placed = self._as_placed(read, old) if wave == RECORDED else read
            write_records(again, Response, placed, read_stamp(again))

    def restore_verdicts(self, wave: str, subject: str) -> None:
        """All that raters said on one task about one response are put back together."""
        again = self._again.outcome(wave, subject)
        kept = self._kept.verdicts / f"{subject}.{again.name}"
        if not (self._corrections and kept.is_file()):
            return
        old, new = (_by_task(read_records(it, Verdict)) for it in (kept, again))
        for id_, task in [it for it in old | new if old.get(it) != new.get(it)]:
            response = self._finished.responses.get(id_)
            reaching = [it for it in self._corrections if response and it.verdict(task, response)]
            reaching += [it for it, ids in self._reached.items() if task in it.tasks and id_ in ids]
            reaching += self._by_text.get(id_, ())
            reaching += self._through(*(it.completion for it in new.get((id_, task), ())))
            for correction in reaching:
                new[id_, task] = old.get((id_, task), [])
                self._reached[correction].add(id_)
        write_records(again, Verdict, chain(*new.values()), read_stamp(again))

    @cached_property
    def _compared(self) -> set[tuple[Correction, str]]:
        """Each correction with the studies that compare answers which it reaches."""
        responses = self._finished.responses.values()
        own = ((it, response) for it in self._corrections for response in responses)
        return {(it, name) for it, one in own if it.compared(one) for name in one.studies}

    def _may_move(self, correction: Correction, key: Key) -> bool:
        compares = not key.metric.startswith(("accuracy", "relative_drop"))
        compares &= key.metric.startswith(correction.compared_in)
        return correction.estimate(key) or (compares and (correction, key.study) in self._compared)

    def _restore_sheet(self, name: str, columns: Sequence[str]) -> set[Key]:
        """Returns the keys of the rows that it has put back."""
        kept, again = self._kept.root / name, self._again.root / name
        if not (self._corrections and kept.is_file()):
            return set()
        (_, old), (header, rows) = (sheet_rows(it, columns) for it in (kept, again))
        restored = set()
        for place, row in old.items():
            key = Key(*place[: len(KEY)])
            for it in self._corrections if place in rows and name == "tests.csv" else ():
                cells = {column: row[column] for column in it.test_columns if column in row}
                if changed_cells(cells, rows[place]):
                    rows[place] = {**rows[place], **cells}
                    restored.add(key)
                    self._moved[it].add(key)
            if place not in rows or changed_cells(row, rows[place]):
                for correction in (it for it in self._corrections if self._may_move(it, key)):
                    rows[place] = {**rows.get(place, {}), **row}
                    restored.add(key)
                    self._moved[correction].add(key)
        if restored:
            with again.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, header, extrasaction="ignore")
                writer.writeheader()
                writer.writerows(rows.values())
        return restored

    def restore_estimates(self) -> None:
        self._restore_sheet("tests.csv", (*KEY, "a", "b", "method"))
        restored = self._restore_sheet("estimates.csv", KEY)
        kept, again = (it.findings / "estimates.parquet" for it in (self._kept, self._again))
        if restored and kept.is_file():
            old = (it for it in read_records(kept, Estimate) if it.key in restored)
            new = (it for it in read_records(again, Estimate) if it.key not in restored)
            write_records(again, Estimate, chain(old, new))

    def lines(self) -> Iterator[str]:
        """One for each correction that reaches this run."""
        finished, manifest = self._finished, self._finished.manifest
        for correction in self._corrections:
            for name in manifest.models.keys() & finished.run.config.models.keys():
                if correction.model(finished.run.model(name)):
                    self._note(correction, "model", name)
            ids, keys = self._reached[correction], self._moved[correction]
            if ids and manifest.complete:
                estimates = finished.estimates(("terms", "weights"))
                keys |= {it.key for it in estimates if not ids.isdisjoint(it.responses)}
            if ids or keys:
                reach = [counted(len(ids), "response")] * bool(ids)
                reach.append(counted(len(keys), "estimate"))
                studies = some(sorted({it.study for it in keys})) or "of no study"
                yield (
                    f"Since {correction.release}, {correction.what}. That reaches "
                    f"{' and '.join(reach)} ({studies}). What it changes was taken as the run "
                    f"wrote it; cotfaith {manifest.code.version} can check that."
                ) + "".join(f"\n    {it}" for it in self._refusals[correction])
