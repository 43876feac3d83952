"""Reads the runs of benchmarks/record, and refuses any whose figures could flatter."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
OURS = "best of ours"
Row = dict[str, Any]


@dataclass
class Run:
    """A suite's run, with all of its shards."""

    suite: str
    mode: str
    ids: list[int]


def among(*runs: Run) -> str:
    """The SQL condition for rows of these runs."""
    return f"run_id IN ({', '.join(str(run_id) for run in runs for run_id in run.ids)})"


class Record:
    """Where a suite was run more than once, the run that started last counts."""

    def __init__(self, database: Path) -> None:
        self.database = database
        self.scores = self.query("SELECT * FROM case_scores ORDER BY entry")
        stored = self.query("SELECT * FROM runs ORDER BY started_at")
        if not stored:
            sys.exit(f"{database} holds no runs.")
        latest = {(row["suite"], row["mode"]): row for row in stored}
        self.runs = [self.whole_run(row) for row in stored if row is latest[row["suite"], row["mode"]]]

    def query(self, sql: str) -> list[Row]:
        program = os.environ.get("RIDGELINE", str(ROOT / "build/ridgeline"))
        command = [program, "query", "--db", str(self.database), "--format", "json", sql]
        answer = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        if answer.returncode:
            sys.exit(answer.returncode)
        return json.loads(answer.stdout)

    def whole_run(self, row: Row) -> Run:
        members = f"SELECT member_id FROM coverage WHERE run_id = {row['run_id']}"
        shards = self.query(f"SELECT * FROM runs WHERE run_id IN ({members})")
        run = Run(row["suite"], row["mode"], [shard["run_id"] for shard in shards])
        name = f"The run of {run.suite}"
        if row["effort"] != "full":
            sys.exit(f"{name} was not made with --effort full, so it could flatter us.")
        if any(shard["git_dirty"] for shard in shards):
            sys.exit(f"{name} was built with uncommitted changes, so no commit can be named for it.")
        absent = sorted(set(range(1, row["shard_count"] + 1)) - {shard["shard"] for shard in shards})
        if absent:
            listed = ", ".join(f"{shard}/{row['shard_count']}" for shard in absent)
            sys.exit(f"{name} lacks the shards {listed}. All need the same build and options.")
        found, planned = len(self.cases(run)), sum(shard["planned_entries"] for shard in shards)
        if found < planned:
            sys.exit(f"{name} has {found} of its {planned} cases.")
        if not any(case["outcome"] == "scored" for case in self.cases(run)):
            sys.exit(f"{name} has no speed-ups. Was it timed on a GPU, beside a baseline?")
        return run

    def run_of(self, suite: str) -> Run | None:
        return next((run for run in self.runs if (run.suite, run.mode) == (suite, "cold")), None)

    def cases(self, run: Run, tags: Sequence[str] = (), contender: str = OURS) -> list[Row]:
        """In the order of the suite."""
        return [
            score
            for score in self.scores
            if score["run_id"] in run.ids
            and score["contender"] == contender
            and (not tags or score["tag"] in tags)
        ]
