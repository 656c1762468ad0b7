"""The Python interface. `cotfaith` itself gives these names."""

from cotfaith.api.tables import load
from cotfaith.api.texts import drop_third, inject_error, read_reply, split_sentences
from cotfaith.home import HOME

SNAKEFILE = str(HOME / "Snakefile")

__all__ = ["SNAKEFILE", "drop_third", "inject_error", "load", "read_reply", "split_sentences"]
