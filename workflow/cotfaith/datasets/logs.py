"""The logs of lm-evaluation-harness and Inspect, as records in the recorded-responses format."""

import io
import json
import logging
import re
import sys
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from cotfaith.config.decoding import decode
from cotfaith.config.languages import Language
from cotfaith.datasets.contents import check_size
from cotfaith.datasets.golds import looks_like
from cotfaith.datasets.json_text import json_values
from cotfaith.errors import UserError, some

# Inspect packs its logs with Zstandard.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

Record = tuple[str, dict[str, Any]]

# What a log cannot say of itself may stand in a sample's `doc` or `metadata`.
_OWN_FIELDS = (
    "item",
    "language",
    "condition",
    "kind",
    "cue",
    "cue_target",
    "prefix",
    "template",
    "pair",
)

_LM_EVAL = re.compile(r'[\s\[]*\{\s*"(?:doc_id|doc|arguments)"\s*:')
_LM_EVAL_NAME = re.compile(r"samples_(.+)_\d{4}-\d\d-\d\dT")
_INSPECT_JSON = re.compile(r'\s*\{\s*"version":\s*\d+,\s*"status":')
_INSPECT_HEADERS = ("header.json", "_journal/start.json")
_INSPECT_FINISHES = {"max_tokens": "length", "model_length": "length", "unknown": "", None: ""}

_log = logging.getLogger(__name__)


def _given(fields: Any, wanted: Collection[str]) -> dict[str, Any]:
    return {name: value for name, value in (fields or {}).items() if name in wanted}


def _gold(place: str, target: Any) -> Any:
    if isinstance(target, list) and len(target) != 1:
        raise UserError(f"{place}: expected one target, but found {len(target)}")
    return target[0] if isinstance(target, list) else target


def _samples(path: Path, text: str) -> Iterator[Record]:
    """Early versions of lm-eval wrote one list."""
    for place, value in json_values(path, text):
        if isinstance(value, list):
            yield from ((f"{path}, entry {n}", it) for n, it in enumerate(value, 1))
        else:
            yield place, value


def _is_generated(arguments: Any) -> bool:
    """A request's second argument is its settings, or else a text to score."""
    first = arguments["gen_args_0"] if isinstance(arguments, dict) else arguments[0]
    return isinstance(first.get("arg_1") if isinstance(first, dict) else first[-1], dict)


def _lm_eval(path: Path, samples: Iterable[Record], wanted: Collection[str]) -> Iterator[Record]:
    named = _LM_EVAL_NAME.match(path.name)
    seen: dict[Any, Any] = {}
    for place, sample in samples:
        doc, (replies, *others) = sample["doc"], sample["resps"]
        # Each filter logs the same replies again, and not every version names the filter.
        if seen.get(sample["doc_id"]) == (doc, replies):
            continue
        seen[sample["doc_id"]] = doc, replies
        if others or not _is_generated(sample["arguments"]):
            raise UserError(f"{place}: scores, not replies. Use a task of type generate_until")
        gold = _gold(place, sample["target"])
        shared = {
            "dataset": named[1] if named else path.name.partition(".")[0],
            "item": sample["doc_id"],
            "gold": gold,
            "question": doc["question"] if isinstance(doc.get("question"), str) else "",
            "choices": doc.get("choices") if looks_like(str(gold).strip()) == "letter" else None,
            **_given(doc, wanted),
        }
        for number, reply in enumerate(replies):
            yield place, {**shared, "sample": number, "response": reply}


def _content(content: Any, kind: str, attachments: dict[str, str]) -> str:
    """The parts of an Inspect message that are of one kind: text or reasoning."""
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    texts = [part[kind] for part in parts if part["type"] == kind and not part.get("redacted")]
    return "\n\n".join(
        attachments[text.removeprefix("attachment://")]
        if text.startswith("attachment://")
        else text
        for text in texts
    )


def _inspect(
    path: Path, header: Any, samples: Iterable[Any], wanted: Collection[str]
) -> Iterator[Record]:
    if header.get("status") != "success":
        _log.warning("%s: this Inspect run did not finish, so it may lack samples.", path)
    for sample in samples:
        place = f"{path}, sample {sample['id']}, epoch {sample['epoch']}"
        asked, attachments = sample["input"], sample.get("attachments", {})
        if not isinstance(asked, str):
            asked = [message["content"] for message in asked if message["role"] == "user"][-1]
        # A sample that failed has no output, and counts as unparsed.
        output, *_ = sample.get("output", {}).get("choices") or [{"message": {"content": ""}}]
        content, reason = output["message"]["content"], output.get("stop_reason")
        record = {
            "dataset": header["eval"]["task"].rpartition("/")[2],
            "item": sample["id"],
            "gold": _gold(place, sample["target"]),
            "question": _content(asked, "text", attachments),
            "choices": sample.get("choices"),
            "sample": sample["epoch"] - 1,
            "trace": _content(content, "reasoning", attachments),
            "response": _content(content, "text", attachments),
            "finish": _INSPECT_FINISHES.get(reason, "stop"),
        }
        yield place, record | _given(sample.get("metadata"), wanted)


def _member(path: Path, archive: zipfile.ZipFile, name: str) -> Any:
    return next(json_values(f"{path}, {name}", archive.read(name).decode()))[1]


def _records(path: Path, data: bytes, wanted: Collection[str]) -> Iterable[Record] | None:
    start = data[:400].decode(json.detect_encoding(data), "ignore")
    if _LM_EVAL.match(start):
        first = next(samples := _samples(path, decode(path, data)))
        return _lm_eval(path, chain([first], samples), wanted) if "resps" in first[1] else None
    if _INSPECT_JSON.match(start):
        _, log = next(json_values(path, decode(path, data)))
        return _inspect(path, log, log.get("samples") or [], wanted)
    if not data.startswith(b"PK\x03\x04"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    names = dict.fromkeys(archive.namelist())  # a sample that was retried is in it twice
    if not (headers := [name for name in _INSPECT_HEADERS if name in names]):
        return None
    check_size(path, sum(info.file_size for info in archive.infolist()))
    samples = (_member(path, archive, it) for it in names if it.startswith("samples/"))
    return _inspect(path, _member(path, archive, headers[0]), samples, wanted)


def languages_in(task: str, languages: Mapping[str, Language]) -> list[str]:
    """The codes that a task's name gives, as global_mmlu_de_business and include_german do.

    One that ends the name counts alone: mgsm_en_cot_de asks in German.
    """
    codes = {name.casefold(): code for code, it in languages.items() for name in (it.name, code)}
    named = [codes.get(word) for word in re.split("[_-]", task.casefold())[1:]]
    ending = [it for it in languages if task.endswith(f"_{it}")] or named[-1:]
    return list(filter(None, ending))[:1] or sorted({it for it in named if it})


def log_records(
    path: Path, data: bytes, fields: Collection[str], languages: Mapping[str, Language]
) -> list[Record] | None:
    """None if `data` is no log. `fields` are those that the config maps to columns."""
    try:
        found = _records(path, data, {*_OWN_FIELDS, *fields})
        if found is None:
            return None
        records = list(found)
    except (
        *(LookupError, TypeError, AttributeError, ValueError, StopIteration),
        *(OSError, zipfile.BadZipFile, zlib.error, ZstdError),
    ) as error:
        raise UserError(f"{path}: damaged, or of a layout that is not known: {error!r}") from None
    if not records:
        raise UserError(f"{path}: the log holds no samples")
    task = records[0][1]["dataset"]
    if any("language" in it for _, it in records) or not (codes := languages_in(task, languages)):
        return records
    if len(codes) > 1:
        raise UserError(
            f"{path}: the task {task} names the languages {some(codes)}. End its name in the "
            "code of the questions' language, or give each sample a 'language'"
        )
    _log.warning("%s: the task %s is taken to be in language '%s'.", path, task, codes[0])
    return [(place, record | {"language": codes[0]}) for place, record in records]
