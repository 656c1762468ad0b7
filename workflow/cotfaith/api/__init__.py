"""The Python interface. `cotfaith` itself gives its names."""
