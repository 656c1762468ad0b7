# One set of rules for each wave. A single set for all would make the rule graph cyclic.
for wave in WAVES:
    job = paths.job(wave, "{subject}", "{runner}")

    rule:
        """List the wave's planned requests that the store cannot answer."""
        name:
            f"queue_{wave}"
        input:
            plans=flow.plans(wave),
            model=paths.model("{runner}"),
        output:
            queue=job.queue,
            workload=job.workload,
        log:
            paths.log(f"queue_{wave}", "{subject}", "{runner}"),
        priority: flow.priority(wave)
        localrule: True
        conda:
            "../envs/analysis.yaml"
        threads: flow.light_cores(wave)
        params:
            step=flow.step,
            stamp=flow.wave_stamp(wave),
            shards=flow.shards(wave),
            wave=wave,
        shell:
            "{params.step} {log:q} queue {params.wave} {wildcards.subject} {wildcards.runner}"

    rule:
        """Load the model once, and generate a shard of the queue into the store."""
        name:
            f"generate_{wave}"
        input:
            queue=job.queue,
            workload=job.workload,
        output:
            receipt=job.receipt("{shard}"),
        log:
            paths.log(f"generate_{wave}", "{subject}", "{runner}", "{shard}"),
        benchmark:
            paths.benchmark(f"generate_{wave}", "{subject}", "{runner}", "{shard}")
        wildcard_constraints:
            runner=flow.jobs.runners(by_api=False),
        priority: flow.priority(wave)
        conda:
            flow.jobs.environment
        threads: flow.jobs.threads(wave)
        resources:
            **flow.jobs.resources(wave),
        params:
            setup=flow.jobs.setup(wave),
            step=flow.generating_step(wave),
            wave=wave,
        shell:
            "{params.setup}{params.step} {log:q} generate {params.wave} "
            "{wildcards.subject} {wildcards.runner} {wildcards.shard} {resources.attempt}"

    rule:
        """Ask a served model from the controller, since compute nodes have no internet."""
        name:
            f"generate_{wave}_by_api"
        input:
            queue=job.queue,
            workload=job.workload,
        output:
            receipt=job.receipt("{shard}"),
        log:
            paths.log(f"generate_{wave}", "{subject}", "{runner}", "{shard}"),
        benchmark:
            paths.benchmark(f"generate_{wave}", "{subject}", "{runner}", "{shard}")
        wildcard_constraints:
            runner=flow.jobs.runners(by_api=True),
        priority: flow.priority(wave)
        localrule: True
        conda:
            "../envs/analysis.yaml"
        params:
            step=flow.generating_step(wave),
            wave=wave,
        shell:
            "{params.step} {log:q} generate {params.wave} "
            "{wildcards.subject} {wildcards.runner} {wildcards.shard}"

    rule:
        """Read the wave's completions as responses or verdicts."""
        name:
            f"read_{wave}"
        input:
            receipts=flow.receipts(wave),
            identifier=flow.identifier(wave),
        output:
            outcome=paths.outcome(wave, "{subject}"),
        log:
            paths.log(f"read_{wave}", "{subject}"),
        priority: flow.priority(wave)
        localrule: True
        conda:
            "../envs/analysis.yaml"
        threads: flow.light_cores(wave)
        resources:
            glotlid=flow.copies_of_glotlid(wave),
        params:
            step=flow.step,
            stamp=flow.wave_stamp(wave),
            wave=wave,
        shell:
            "{params.step} {log:q} read {params.wave} {wildcards.subject}"
