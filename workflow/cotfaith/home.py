"""Where the workflow's own files are, in a clone or in an installed package."""

from functools import cache
from pathlib import Path

from cotfaith.hashing import digest, file_digest

PACKAGE = Path(__file__).resolve().parent
HOME = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
RESOURCES = HOME / "resources"
SNAKEFILE = str(HOME / "Snakefile")


@cache
def code_digest() -> str:
    """Changes with any source or resource file. Snakemake does not watch imported code."""
    files = {
        f"{root.name}/{path.relative_to(root).as_posix()}": file_digest(path)
        for root in (PACKAGE, RESOURCES)
        for path in root.rglob("*")
        if path.suffix in {".py", ".yaml", ".html", ".css", ".js"}
        and "bundled" not in path.relative_to(root).parts
    }
    return digest(files, length=16)
