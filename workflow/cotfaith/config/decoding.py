"""From bytes to text, for every file that a user brings."""

from json import detect_encoding
from pathlib import Path

from cotfaith.errors import UserError


def decode(path: Path, data: bytes, cure: str = "UTF-8 (in Excel: CSV UTF-8) or as xlsx") -> str:
    """UTF-8, UTF-16 or UTF-32. A file does not name its code page, so none is guessed."""
    try:
        return data.decode(detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: not UTF-8. Save the file as {cure}") from None
