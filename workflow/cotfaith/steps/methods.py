"""What a run's manifest tells its methods.md."""

from dataclasses import replace
from pathlib import Path

from cotfaith.report.findings import Findings
from cotfaith.report.methods.facts import Facts
from cotfaith.runs.manifest import Manifest
from cotfaith.runs.portable import data_files
from cotfaith.runs.run import Run


def facts_of(run: Run, findings: Findings, manifest: Manifest) -> Facts:
    """Files go by their names alone, so that the text can be published and bundled as it is."""
    files = data_files(run.config)
    digests = {path: manifest.data.get(name, "") for name, path in files.items()}
    folders = sorted(
        {f"{it.parent}/" for it in files.values()} - {"./", "//"}, key=len, reverse=True
    )

    def without_folders(note: str) -> str:
        for folder in folders:
            note = note.replace(folder, "")
        return note

    recorded = (it.recorded for it in run.config.models.values() if it.recorded)
    return Facts(
        run.config,
        replace(findings, notes=list(map(without_folders, findings.notes))),
        manifest.code.version or "",
        manifest.code.commit or "",
        bool(manifest.code.modified),
        {name: it.identity for name, it in manifest.models.items()},
        manifest.hub_data,
        {it: digests.get(Path(it).expanduser(), "") for it in recorded},
    )
