# yaml-language-server: $schema=schemas/cluster.json
# An example. Describe your own cluster here; config/README.md explains each key.
# `sinfo -o "%P %G %l %c %m"` lists its partitions with their GPUs, time limits, cores and memory.
account: ""
request_gpus_with: gres  # or gpus, or gpus-per-node
setup: []  # shell lines for each job that loads a model, such as "module load cuda"

cpu: {partition: cpu, hours: 24}

# They need driver 580 or later, and vLLM runs on no V100: see docs/cluster.md.
gpus:
  a100: {partition: a100, type: a100, memory_gb: 80, per_node: 4, bf16: true, hours: 24, cost: 1}
  h200: {partition: h200, type: h200, memory_gb: 141, per_node: 4, bf16: true, hours: 24, cost: 1.8}
