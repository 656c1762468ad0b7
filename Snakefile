from snakemake.utils import min_version

from cotfaith.config.base import NAME_PATTERN
from cotfaith.wiring.flow import Flow
from cotfaith.kit.study import WAVES

min_version("9.27")

# There is no `configfile:` line, since Snakemake would merge the quick start into a user's config.
flow = Flow(workflow, config)
paths = flow.paths


wildcard_constraints:
    dataset=NAME_PATTERN,
    subject=NAME_PATTERN,
    runner=NAME_PATTERN,
    shard=r"\d+",


rule all:
    default_target: True
    input:
        flow.targets(),


include: "rules/inputs.smk"
include: "rules/traces.smk"
include: "rules/edits.smk"
include: "rules/judging.smk"
include: "rules/rationalization.smk"
include: "rules/probing.smk"
include: "rules/proofs.smk"
include: "rules/generation.smk"
include: "rules/analysis.smk"


flow.keep_light_rules_local()


onstart:
    flow.on_start(log)


onsuccess:
    flow.on_success()


onerror:
    flow.on_error()
