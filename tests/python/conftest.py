import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.getenv("RIDGELINE_BUILD", SOURCE / "build")).resolve()
KERNELS = Path(__file__).parent / "kernels"

# The build's copy of the package, which finds the build's program.
sys.path.insert(0, str(BUILD / "share" / "python"))
sys.dont_write_bytecode = True


class Finished:
    """A command that has ended, and the rows of the run that it stored."""

    def __init__(self, process, database):
        self.status = process.returncode
        self.text = process.stdout + process.stderr
        self.rows = []
        if database.exists():
            with closing(sqlite3.connect(database)) as connection:
                connection.row_factory = sqlite3.Row
                latest = "SELECT * FROM latest GROUP BY entry, position ORDER BY entry, position"
                self.rows = [dict(row) for row in connection.execute(latest)]

    def of(self, kernel):
        return [row for row in self.rows if row["kernel"] == kernel]

    def statuses(self, kernel):
        return [row["status"] for row in self.of(kernel)]

    def only(self, kernel):
        (row,) = self.of(kernel)
        return row


class Command:
    def __init__(self, folder):
        self.database = folder / "results.db"

    def __call__(self, *words):
        process = subprocess.run([BUILD / "ridgeline", *words], capture_output=True, text=True, timeout=600)
        print(process.stdout, process.stderr)
        return Finished(process, self.database)

    def run(self, cases, *plugins, options=("--validate-only", "--verdict-only")):
        """A plug-in is a file of kernels/, unless it is in the current folder.

        Without --verdict-only, each failing kernel is tried again in three new interpreters.
        """
        Path("cases.suite").write_text(
            "\n".join(["kernels none", *([cases] if isinstance(cases, str) else cases)])
        )
        words = ["run", "cases.suite", *options]
        for plugin in plugins:
            is_here = Path(plugin.partition(":")[0]).exists()
            words += ["--plugin", plugin if is_here else KERNELS / plugin]
        return self(*words, "--device", "host", "--db", self.database, "--no-report", "--time-cap", "0.05")


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RIDGELINE_LOCK_DIR", str(tmp_path))
    monkeypatch.setenv("RIDGELINE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("RIDGELINE_PYTHON", sys.executable)
    # Test files share the cores, and a BLAS that waits for its threads has times that can pass for memoising.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    return Command(tmp_path)


def pytest_terminal_summary(terminalreporter):
    """In TAP, for tests/run to count."""
    forms = {
        "passed": "ok {} {}",
        "skipped": "ok {} {} # skip",
        "failed": "not ok {} {}",
        "error": "not ok {} {}",
    }
    reports = [
        (form, report) for kind, form in forms.items() for report in terminalreporter.stats.get(kind, ())
    ]
    for number, (form, report) in enumerate(reports, 1):
        terminalreporter.write_line(form.format(number, report.nodeid))
