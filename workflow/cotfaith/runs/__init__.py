"""One run on disk: its snapshot, schedule, paths, status and forecast."""
