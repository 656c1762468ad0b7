"""YAML as a person means it: `no` is a language code, `007` is text, a repeated key is a slip."""

import re
from pathlib import Path
from typing import Any

import yaml

from cotfaith.config.decoding import decode
from cotfaith.errors import UserError

_TAG = "tag:yaml.org,2002:"

LARGEST_FILE = 4 << 20
DEEPEST = 50
MOST_VALUES = 200_000

_SCALARS = (
    ("null", r"~|null|Null|NULL|"),
    ("bool", r"true|True|TRUE|false|False|FALSE"),
    ("int", r"-?(?:0|[1-9][0-9]{0,19})"),
    ("float", r"-?(?:[0-9]*\.[0-9]+(?:[eE][-+][0-9]{1,2})?|[0-9]+[eE][-+][0-9]{1,2})"),
    ("yes_or_no", r"(?i:yes|no|on|off)"),
    ("merge", r"<<"),
)


class YesOrNo(str):
    """A word without quotes that other YAML readers take for true or false."""


class _Decimal(float):
    """A number that is spelled as it was written where text is wanted: 1.10 is not 1.1."""

    def __init__(self, text: str) -> None:
        self._text = str(text)

    def __str__(self) -> str:
        return self._text


class _Loader(yaml.CSafeLoader):
    """Leaves other plain scalars as text, for the schema to convert: a revision may be `12e3`."""

    yaml_implicit_resolvers = {
        None: [(_TAG + tag, re.compile(f"(?:{form})$")) for tag, form in _SCALARS]
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key '{key.value}' is given twice. Remove one"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                if key.value == "__use_yte__":
                    problem = "'__use_yte__' would run code in a config. Write the values out"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
                if key.tag != _TAG + "merge":
                    key.tag = _TAG + "str"
        return super().construct_mapping(node, deep)


_Loader.add_constructor(_TAG + "float", lambda _, node: _Decimal(node.value))
_Loader.add_constructor(_TAG + "yes_or_no", lambda _, node: YesOrNo(node.value))


def _check_shape(path: object, text: str) -> None:
    """Measure a document with its aliases written out, before anything is built from it."""
    measured: dict[str | None, tuple[int, int]] = {}
    # Of each collection that is open: its anchor, the count at its start, and its depth so far.
    anchors: list[tuple[str | None, int]] = []
    depths = [0]
    count = 0
    for event in yaml.parse(text, _Loader):
        size, depth, problem = 0, 0, ""
        if isinstance(event, yaml.CollectionStartEvent):
            anchors.append((event.anchor, count))
            depths.append(0)
            size = 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, start), depth = anchors.pop(), depths.pop() + 1
            measured[anchor] = count - start, depth
        elif isinstance(event, yaml.ScalarEvent):
            size = 1 + len(event.value) // 100
            measured[event.anchor] = size, 0
        elif isinstance(event, yaml.AliasEvent):
            size, depth = measured.get(event.anchor, (0, 0))
            if not size:
                problem = f"*{event.anchor} names no finished anchor. Quote text that starts with *"
        count, depths[-1] = count + size, max(depths[-1], depth)
        if (tag := getattr(event, "tag", None)) not in (None, _TAG + "str"):
            problem = f"the tag {tag} is not supported. Quote text that starts with !"
        elif len(anchors) + depth > DEEPEST:
            problem = f"nested more than {DEEPEST} levels deep"
        elif count > MOST_VALUES:
            problem = f"more than {MOST_VALUES:,} values, with aliases written out"
        if problem:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise UserError(f"{path}, line {line}: {problem}")


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except IsADirectoryError:
        raise UserError(f"{path} is a folder. Give the file, such as config/config.yaml") from None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    if len(data) > LARGEST_FILE:
        raise UserError(f"{path}: a file of settings may hold {LARGEST_FILE:,} bytes at most")
    return decode(path, data, "UTF-8")


def _hint(text: str, error: yaml.MarkedYAMLError) -> str:
    if isinstance(error, yaml.composer.ComposerError):
        return ". A file may hold one. Remove this ---"
    is_syntax = isinstance(error, yaml.scanner.ScannerError | yaml.parser.ParserError)
    if not (is_syntax and error.problem_mark):
        return ""
    number, lines = error.problem_mark.line, text.splitlines()
    line = "".join(lines[number:][:1])
    if line.startswith("```"):
        return ". Remove the lines with ```"
    if re.search(r"(?m)(?:^ *|:)\xa0", "\n".join(lines[max(0, number - 1) : number + 1])):
        return ". This line or the one above has a no-break space. Type a plain one"
    if line.lstrip(" ").startswith("\t"):
        return ". Indent with spaces, not tabs"
    if re.search(r"\{\w*\}|\\", line):
        return ". Put single quotes around text that holds { } or \\"
    return ""


def parse_yaml(path: object, text: str) -> Any:
    """`path` is what a message calls the text."""
    try:
        _check_shape(path, text)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = str(error.problem).removeprefix("but ")
        raise UserError(f"{path}{line}: {problem}{_hint(text, error)}") from None
    except yaml.YAMLError as error:
        raise UserError(f"{path}: not a YAML file: {str(error).splitlines()[0]}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    data = parse_yaml(path, read_text(path))
    if not isinstance(data, dict):
        raise UserError(f"{path}: expected lines of the form 'key: value'")
    return data
