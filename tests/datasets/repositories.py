"""The files of repositories for the stand-in hub."""

import io

import pyarrow as pa
import pyarrow.parquet as pq
import yaml


def parquet(**columns):
    data = io.BytesIO()
    pq.write_table(pa.table(columns), data)
    return data.getvalue()


def card(configs):
    listed = [
        {"config_name": name, "data_files": [{"split": s, "path": p} for s, p in splits.items()]}
        for name, splits in configs.items()
    ]
    return {"README.md": f"---\n{yaml.safe_dump({'configs': listed})}---\n".encode()}


def converted(configs, split, data):
    """A repository as the hub's conversion to Parquet leaves it."""
    splits = {"train", split}
    files = {f"{it}/{s}-00000-of-00001.parquet": data for it in configs for s in splits}
    return card({it: {s: f"{it}/{s}-*" for s in splits} for it in configs}) | files
