"""JSON schemas of a config and a cluster file, with which an editor explains and checks keys.

They accept all that the loader does. What depends on files or on other keys is left to the loader.
"""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema

from cotfaith.config.base import NAME_PATTERN, FileSection, OneOrMany, SafeName, Section
from cotfaith.config.cluster import Cluster
from cotfaith.config.plugins import Plugin
from cotfaith.config.properties import KNOWN_PROPERTY, Property, known_properties
from cotfaith.config.run import Settings, StudySettings
from cotfaith.studies.registry import BUILT_IN
from cotfaith.studies.rubric import RubricSettings

# The newest draft that all of the usual editors read.
_DRAFT = "http://json-schema.org/draft-07/schema#"
_TEXT = {"type": "string"}
_HAS_RUBRIC = {"type": "object", "required": ["rubric"]}
# Nothing without a rubric equals this. Editors show the message for a `const`, but not for a `not`.
_UNKNOWN_STUDY = {
    "const": {"rubric": "QUESTION"},
    "errorMessage": "Unknown study. One of your own needs 'plugins', or the key 'rubric'.",
}
# A number may be in quotes, or be one that YAML leaves as text, such as 10_000.
_NUMBER_AS_TEXT = r"^[-+]?[0-9_.]+([eE][-+]?[0-9]+)?$"
_TRUTH_AS_TEXT = r"^([Tt](rue|RUE)?|[Ff](alse|ALSE)?|[Yy](es|ES)?|[Nn][Oo]?|[Oo]([Nn]|ff|FF)|0|1)$"


class _AsLoaded(GenerateJsonSchema):
    """Adds the shorthands of config/base.py, which pydantic sees only as functions."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        return super().int_schema(schema) | {
            "type": ["integer", "string"],
            "pattern": _NUMBER_AS_TEXT,
        }

    def float_schema(self, schema: Any) -> JsonSchemaValue:
        return super().float_schema(schema) | {
            "type": ["number", "string"],
            "pattern": _NUMBER_AS_TEXT,
        }

    def bool_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [{"enum": [True, False, 0, 1]}, _TEXT | {"pattern": _TRUTH_AS_TEXT}]}

    def tuple_schema(self, schema: Any) -> JsonSchemaValue:
        found = super().tuple_schema(schema)
        return {"items" if key == "prefixItems" else key: it for key, it in found.items()}

    def dict_schema(self, schema: Any) -> JsonSchemaValue:
        keys = self.generate_inner(schema["keys_schema"])
        names = {key: it for key, it in keys.items() if key in ("enum", "pattern")}
        values = self.generate_inner(schema["values_schema"])
        found = {"type": "object", "additionalProperties": values}
        self.update_with_validations(found, schema, self.ValidationsMapping.object)
        return found | ({"propertyNames": names} if names else {})

    def function_after_schema(self, schema: Any) -> JsonSchemaValue:
        found = super().function_after_schema(schema)
        is_name = schema["function"]["function"] is SafeName.func
        return found | {"pattern": f"^{NAME_PATTERN}$"} if is_name else found

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        found = super().function_before_schema(schema)
        if schema["function"]["function"] is not OneOrMany.func:
            return found
        return {"anyOf": [found, _TEXT if "$ref" in found["items"] else found["items"]]}

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        found = super().model_schema(schema)
        found = {key: it for key, it in found.items() if key not in ("title", "description")}
        if issubclass(schema["cls"], FileSection):
            return found | {"type": ["object", "string"]}
        return found if "required" in found else found | {"type": ["object", "null"]}

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        """An empty default stands for "not given", and an editor should not offer it."""
        found = super().default_schema(schema)
        if isinstance(schema["default"], Section) or found["default"] in (None, "", [], {}):
            del found["default"]
        # This draft ignores whatever stands beside a reference, such as the description.
        return {"allOf": [found]} if "$ref" in found else found


def _definitions(*classes: type[Section]) -> tuple[dict[type, JsonSchemaValue], dict[str, Any]]:
    """A reference for each class, and the definitions that they lead to."""
    references, whole = models_json_schema(
        [(it, "validation") for it in classes],
        ref_template="#/definitions/{model}",
        schema_generator=_AsLoaded,
    )
    return {cls: it for (cls, _), it in references.items()}, whole["$defs"]


def _allow_known_properties(definitions: dict[str, Any]) -> None:
    """`compare` may name an entry of the catalogue, which then supplies the required keys."""
    compare, names = definitions[Property.__name__], list(known_properties())
    compare["properties"]["property"] = {"enum": names, "description": KNOWN_PROPERTY}
    compare["properties"]["where"]["additionalProperties"]["type"].append("boolean")
    compare["type"] = ["object", "string"]
    compare["anyOf"] = [
        {"enum": names},
        {"type": "object", "required": ["property"]},
        {"type": "object", "required": compare.pop("required")},
    ]


def config_schema() -> JsonSchemaValue:
    studies = {name: it.settings for name, it in BUILT_IN.items()}
    references, definitions = _definitions(
        Settings, StudySettings, RubricSettings, Plugin, *studies.values()
    )
    _allow_known_properties(definitions)
    top = definitions.pop(_name(references[Settings]))
    top["required"].remove("name")
    keys = top["properties"]
    keys["translator"]["anyOf"].append(_TEXT)
    keys["plugins"]["anyOf"] += [references[Plugin], {"type": "null"}]
    keys["prompts"] |= {
        "type": ["string", "object"],
        "additionalProperties": {"type": ["string", "object"]},
    }
    keys["studies"]["properties"] = {
        name: {"description": BUILT_IN[name].title, "allOf": [references[it]]}
        for name, it in studies.items()
    }
    # Only a plugin knows its study's own keys. Without plugins, any other name is a rubric's.
    keys["studies"]["additionalProperties"] = {
        "if": _HAS_RUBRIC,
        "then": references[RubricSettings],
        "else": {
            "type": ["object", "null"],
            "properties": definitions[_name(references[StudySettings])]["properties"],
        },
    }
    rubrics_only = {
        "properties": dict.fromkeys(studies, True),
        "additionalProperties": {
            "if": _HAS_RUBRIC,
            "else": _UNKNOWN_STUDY,
        },
    }
    top |= {"if": {"required": ["plugins"]}, "else": {"properties": {"studies": rubrics_only}}}
    return {"$schema": _DRAFT, "title": "cotfaith config", **top, "definitions": definitions}


def cluster_schema() -> JsonSchemaValue:
    references, definitions = _definitions(Cluster)
    top = definitions.pop(_name(references[Cluster]))
    return {"$schema": _DRAFT, "title": "cotfaith cluster file", **top, "definitions": definitions}


def _name(reference: JsonSchemaValue) -> str:
    return reference["$ref"].rpartition("/")[2]
