"""A Snakefile as Snakemake has read it, before any job is known."""

from contextlib import chdir, contextmanager

from snakemake.api import SnakemakeApi
from snakemake.settings.types import ConfigSettings, ResourceSettings
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry


@contextmanager
def loaded(folder, snakefile, *config_files):
    with chdir(folder), SnakemakeApi() as api:
        config = ConfigSettings(configfiles=list(config_files))
        yield api.workflow(ResourceSettings(cores=1), config, snakefile=snakefile)._workflow


def submitted(workflow):
    """The names of the rules whose jobs would be sent to Slurm."""
    workflow._executor_plugin = ExecutorPluginRegistry().get_plugin("slurm")
    return {rule.name for rule in workflow.rules if not workflow.is_local(rule)}
