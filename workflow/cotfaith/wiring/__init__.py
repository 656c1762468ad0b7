"""What the Snakefile asks of the package, and all that touches Snakemake's objects."""
