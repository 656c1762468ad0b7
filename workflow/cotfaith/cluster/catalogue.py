"""The sizes of models and data sets, as far as they can be known before a run."""

from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

from cotfaith.config.datasets import DatasetSettings
from cotfaith.config.models import ModelSettings
from cotfaith.config.properties import USUAL_PAIRS
from cotfaith.config.yaml_file import read_yaml
from cotfaith.errors import UserError
from cotfaith.generation.checkpoints import locate
from cotfaith.generation.models import Shape
from cotfaith.generation.shapes import shape_of
from cotfaith.generation.store import Store
from cotfaith.home import RESOURCES


@cache
def known_shapes() -> dict[str, Shape]:
    """By hub id in lower case, since the hub ignores case."""
    entries = read_yaml(RESOURCES / "models.yaml")
    return {name.lower(): Shape.model_validate(entry) for name, entry in entries.items()}


def planned_shape(settings: ModelSettings, store: Store) -> Shape:
    """The catalogue comes before a download, so that downloading never changes a plan."""
    folder = Path(settings.model).expanduser()
    if not folder.is_dir():
        if known := known_shapes().get(settings.model.lower()):
            return known
        folder = Path(locate(store, settings.model, settings.revision).folder)
    from transformers import AutoConfig

    try:
        config = AutoConfig.from_pretrained(folder, trust_remote_code=settings.trust_remote_code)
    except (OSError, ValueError, ImportError) as error:
        raise UserError(f"the config of {settings.model} cannot be loaded: {error}") from None
    return shape_of(config)


def planned_items(settings: DatasetSettings, language: str, limit: int | None = None) -> int | None:
    """The most items that a data set gives in one language, if that is known with no network."""
    if settings.compare:  # two wordings, each in both orders
        return 4 * min(filter(None, (settings.n or USUAL_PAIRS, limit)))
    rows, each = None, 1
    if settings.path:
        from cotfaith.datasets.items import rows_from_files
        from cotfaith.datasets.pairs import holds_pairs

        with suppress(UserError):  # the step that reads the items reports it
            found = rows_from_files(settings, language)
            rows = len(found)
            if holds_pairs(found):  # `n` then counts pairs, each of several questions
                each = max(Counter(it.text("pair") for it in found).values())
    elif table := settings.hub_by_language.get(language, settings.hub):
        known = read_yaml(RESOURCES / "dataset_rows.yaml")
        rows = known.get(f"{table.id}/{table.config}", known.get(table.id, {})).get(table.split)
    asked = (each * it for it in (settings.n, limit) if it)
    return min(filter(None, (rows, *asked)), default=None)
