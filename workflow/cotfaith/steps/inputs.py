"""The steps that fetch models: those that run, and the language identifier."""

import json
import logging
from pathlib import Path

from cotfaith.config.run import GLOTLID, GLOTLID_FILE
from cotfaith.errors import UserError
from cotfaith.files import replacing, write_text
from cotfaith.generation.checkpoints import download, pinned_commit
from cotfaith.generation.former_addresses import with_former_address
from cotfaith.generation.resolve import resolve_model
from cotfaith.hashing import file_digest
from cotfaith.runs.placing import settle_dtype
from cotfaith.runs.run import Run

_log = logging.getLogger(__name__)


def model(run: Run, name: str) -> None:
    settings = run.config.runners[name]
    try:
        resolved, tokenizer = resolve_model(name, settings, run.store)
        identity = resolved.identity
        if settings.is_local:
            dtype = settings.dtype or settle_dtype(run, resolved)
            identity = identity.model_copy(update={"dtype": dtype})
        identity = with_former_address(identity, settings, run.store)
        resolved = resolved.model_copy(update={"identity": identity})
    except UserError as error:
        raise UserError(f"{name}: {error}") from None
    switches = (f"thinking turned on by {name}" for name in resolved.template.switches)
    how = [f"trace format {resolved.format}", *switches, resolved.identity.dtype]
    _log.info("%s: %s, %s", name, settings.model, ", ".join(filter(None, how)))
    with replacing(run.paths.tokenizer(name)) as scratch:
        scratch.write_text(tokenizer.to_str() if tokenizer else "", encoding="utf-8")
    write_text(run.paths.model(name), resolved.model_dump_json(indent=1))


def glotlid(run: Run) -> None:
    if run.config.language_id == "glotlid":
        version = pinned_commit(run.store, "model", GLOTLID)
        file = download(GLOTLID, version, [GLOTLID_FILE]) / GLOTLID_FILE
    else:
        file = Path(run.config.language_id).expanduser()
        version = file_digest(file)
    write_text(run.paths.glotlid, json.dumps({"file": str(file), "version": version}))
