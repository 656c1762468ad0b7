from snakemake.utils import min_version

from cotfaith.config.base import NAME_PATTERN
from cotfaith.kit.study import WAVES
from cotfaith.wiring.flow import Flow

min_version("9.27")

# There is no `configfile:` line, since Snakemake would merge the quick start into a user's config.
# Nor is there an `onstart:`, which a module cannot have. Flow adds cotfaith/wiring/hooks.py instead.
flow = Flow(workflow, config)
paths = flow.paths


wildcard_constraints:
    dataset=NAME_PATTERN,
    subject=NAME_PATTERN,
    runner=NAME_PATTERN,
    shard=r"\d+",


rule all:
    input:
        flow.targets,


include: "rules/inputs.smk"
include: "rules/traces.smk"
include: "rules/edits.smk"
include: "rules/rounds.smk"
include: "rules/generation.smk"
include: "rules/probing.smk"
include: "rules/resampling.smk"
include: "rules/analysis.smk"
