import pytest

from cotfaith.config.yaml_file import LARGEST_FILE, read_yaml
from cotfaith.errors import UserError

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(60))


def read(folder, content):
    path = folder / "c.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_yaml(path)


def test_scalars_mean_what_a_person_means(tmp_path):
    text = "no: [no, 007, 12e3, 2026-01-02, 1:30, 5, 0.9, 1e-5, true, ~]\n2024: x"
    values = ["no", "007", "12e3", "2026-01-02", "1:30", 5, 0.9, 1e-5, True, None]
    assert read(tmp_path, text) == {"no": values, "2024": "x"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_file_from_windows_reads_the_same(tmp_path, encoding):
    assert read(tmp_path, "a: |\r\n  ü\r\nb: 1\r\n".encode(encoding)) == {"a": "ü\n", "b": 1}


def test_a_merged_key_may_be_overridden(tmp_path):
    assert read(tmp_path, "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")["b"] == {"x": 1, "y": 3}


REFUSED = {
    "line 3: the key 'n' is given twice": "a:\n  n: 1\n  n: 2",
    "line 1: '__use_yte__'": "__use_yte__: true\na: ?1 + 1",
    "line 2: not UTF-8": "a: 1\nb: год".encode("cp1251"),
    "line 1: .*Remove the lines with ```": "```yaml\na: 1\n```",
    "line 2: .*no-break space": "a:\xa01\nb: 2",
    "line 2: found another document": "a: 1\n---\nb: 2",
    "line 2: .*spaces, not tabs": "a:\n\tb: 1",
    "line 1: the tag .*python": "a: !!python/name:math.pi",
    "line 1: the tag .*int": "a: !!int x",
    "line 1: nested more than 50": "a: " + "[" * 60 + "]" * 60,
    "line 1: .*nest": "a: " + "[" * 100_000,
    "line 1: .*around text that holds": "d: {path: q_{language}.csv}",
    "line 50: nested more than 50": CHAIN,
    "more than 200,000 values": LAUGHS,
    "names no finished anchor": "a: &a [*a]",
    "4,194,304 bytes at most": "#" * (LARGEST_FILE + 1),
    "unhashable key": "{language}: x",
    "expected lines of the form": "- a",
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_faulty_file_is_refused_with_its_line(tmp_path, message):
    with pytest.raises(UserError, match=rf"c\.yaml.*{message}"):
        read(tmp_path, REFUSED[message])
