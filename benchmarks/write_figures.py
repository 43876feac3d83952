#!/usr/bin/env python3
"""Fills the tables of README.md and docs/performance.md from the runs of benchmarks/record.

A table stands between the lines `<!-- figures: NAME -->` and `<!-- end of figures -->`.
NAME is a key of TABLES.
"""

import argparse
import math
import re
import statistics
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from recorded_runs import ROOT, Record, Row, among


def markdown(header: Sequence[str], rows: Sequence[Sequence[object]], text_columns: int = 1) -> str:
    rule = "|" + "---|" * text_columns + "--:|" * (len(header) - text_columns)
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], rule, *lines[1:]])


def mean(cases: Sequence[Row], column: str = "speedup") -> str:
    """Blank unless every case has a figure: a mean of the others would flatter."""
    if not cases or any(case["outcome"] != "scored" or case[column] is None for case in cases):
        return ""
    return f"{statistics.geometric_mean(case[column] for case in cases):.2f}"


def summary(cases: Sequence[Row]) -> list[object]:
    if not mean(cases):
        return [len(cases), "not all scored", "", ""]
    speedups = [case["speedup"] for case in cases]
    # As in reports, the middle two meet in their geometric mean.
    median = math.exp(statistics.median(map(math.log, speedups)))
    return [len(cases), mean(cases), f"{median:.2f}", f"{min(speedups):.2f}"]


SUMMARY = ["Cases", "Mean", "Median", "Worst"]


def missing(suite: str) -> str:
    return f"The record has no run of `{suite}`."


def by_tag(suite: str, *families: str) -> Callable[[Record], str]:
    def table(record: Record) -> str:
        run = record.run_of(suite)
        if not run:
            return missing(suite)
        rows = []
        for tag in dict.fromkeys(case["tag"] for case in record.cases(run)):
            cases = record.cases(run, [tag])
            others = [mean(record.cases(run, [tag], family)) for family in families]
            rows.append([tag, *summary(cases), mean(cases, "default_speedup"), *others])
        header = ["Tag", *SUMMARY, "Untuned", *(f"`{family}`" for family in families)]
        return f"{markdown(header, rows)}\n\nSuite: `{suite}`."

    return table


def selections(heading: str, *parts: tuple[str, str, str]) -> Callable[[Record], str]:
    """A row for each part that was recorded: its label, its suite, and its tags or "" for all."""

    def table(record: Record) -> str:
        runs = [(label, record.run_of(suite), tags.split()) for label, suite, tags in parts]
        rows = [[label, *summary(record.cases(run, tags))] for label, run, tags in runs if run]
        return markdown([heading, *SUMMARY], rows)

    return table


def gemm_times(record: Record) -> str:
    run = record.run_of("targets/gemm")
    if not run:
        return missing("targets/gemm")
    kernels = ["sm90", "cublaslt", "padded", "cutlass"]
    times: dict[str, dict[str, str]] = {}
    for row in record.query(f"""
            SELECT case_key, kernel, time_us FROM results
            WHERE {among(run)} AND pick = 'tuned' AND time_us > 0
            AND (tag = 'ragged' OR case_key = printf('gemm m=%d n=%d k=%d', m, m, m))
            ORDER BY tag = 'ragged', flops"""):
        times.setdefault(row["case_key"], {})[row["kernel"]] = f"{row['time_us']:.1f}"
    rows = [[f"`{case}`", *(time.get(kernel, "") for kernel in kernels)] for case, time in times.items()]
    return markdown(["Time in us", *(f"`{kernel}`" for kernel in kernels)], rows)


def low_precision_peers(record: Record) -> str:
    """A mean is blank unless that baseline has a right, tuned time on every case of the tag."""
    run = record.run_of("targets/low-precision")
    if not run:
        return missing("targets/low-precision")
    kernels = ["cublaslt", "deepgemm", "humming"]
    times: dict[str, dict[int, dict[str, float]]] = {}
    for row in record.query(f"""
            SELECT tag, entry, kernel, time_us FROM results
            WHERE {among(run)} AND pick = 'tuned' AND time_us > 0 ORDER BY entry"""):
        times.setdefault(row["tag"], {}).setdefault(row["entry"], {})[row["kernel"]] = row["time_us"]

    def speedup(cases: Sequence[dict[str, float]], kernel: str) -> str:
        if any(kernel not in case or "sm90" not in case for case in cases):
            return ""
        return f"{statistics.geometric_mean(case[kernel] / case['sm90'] for case in cases):.2f}"

    rows = [[tag, *(speedup(list(cases.values()), k) for k in kernels)] for tag, cases in times.items()]
    return markdown(["Mean speed-up over", *(f"`{kernel}`" for kernel in kernels)], rows)


def sustained(record: Record) -> str:
    runs = [run for run in record.runs if run.mode == "sustained"]
    rows = [[cases[0]["tag"], *summary(cases)] for cases in map(record.cases, runs)]
    return markdown(["Sustained", *SUMMARY], rows)


def losses(record: Record) -> str:
    rows = []
    for run in record.runs:
        scored = [case for case in record.cases(run) if case["outcome"] == "scored"]
        worst = min(scored, key=lambda case: case["speedup"])
        if run.mode == "cold" and worst["speedup"] < 1:
            rows.append([f"`{run.suite}`", f"`{worst['case_key']}`", f"{worst['speedup']:.2f}"])
    rows.sort(key=lambda row: row[2])
    return markdown(["Suite", "Its worst case", "Speed-up"], rows, 2)


def roofs(record: Record) -> str:
    """Those of the last run, since each run measures its own."""
    rates = record.query(f"""
        SELECT name, mul, rate FROM roofs WHERE run_id = {record.runs[-1].ids[0]}
        AND name IN ('dram', 'ffma', 'mma.m16n8k16', 'wgmma') AND acc IS NOT 'f16'""")
    rows = [
        [f"`{r['name']}`", r["mul"] or "", f"{r['rate']:.0f} {'TFLOP/s' if r['mul'] else 'GB/s'}"]
        for r in rates
    ]
    return markdown(["Roof", "Operands", "Measured"], rows, 2)


def provenance(record: Record) -> str:
    rows = record.query(f"""
        SELECT r.device, r.driver, substr(r.git_commit, 1, 7), count(*),
               sum(speedup_hi - speedup_lo > 0.01 * speedup), sum(speedup_hi - speedup_lo > 0.04 * speedup)
        FROM (SELECT run_id, max(speedup) AS speedup, speedup_lo, speedup_hi FROM results
              WHERE {among(*record.runs)} AND is_ours AND pick = 'tuned' AND speedup > 0
              GROUP BY run_id, entry)
        JOIN runs r USING (run_id) GROUP BY 1, 2, 3 ORDER BY min(r.started_at)""")
    header = ["Card", "Driver", "Commit", "Speed-ups", "Wider than ±0.5%", "Wider than ±2%"]
    return markdown(header, [list(row.values()) for row in rows], 3)


TABLES: dict[str, Callable[[Record], str]] = {
    "headline": selections(
        "Speed-up on an H200",
        ("Large and medium GEMMs", "targets/gemm", "large medium"),
        ("Skinny, deep and batched GEMMs", "targets/gemm", "skinny deep batched"),
        ("GEMMs of random shapes, some with epilogues", "targets/unseen", "random fused"),
        ("fp8 GEMMs", "targets/low-precision", "fp8 fp8-row fp8-block fp8-decode"),
        ("GEMMs with int4 weights", "targets/low-precision", "int4-decode int4-batch"),
        ("Mixture-of-experts layers", "targets/moe", ""),
        ("ResNet-50's convolutions", "targets/conv", "fprop dgrad wgrad"),
        ("Depthwise and grouped convolutions", "targets/unseen", "depthwise grouped"),
        ("A video VAE's 3-D convolutions", "video-vae", ""),
        ("Pairs of GEMMs that suit fusing", "targets/b2b", ""),
    ),
    "gemm": by_tag("targets/gemm", "sm80", "sm75"),
    "gemm times": gemm_times,
    "sustained": sustained,
    "unseen": by_tag("targets/unseen"),
    "low precision": by_tag("targets/low-precision"),
    "low precision peers": low_precision_peers,
    "moe": by_tag("targets/moe"),
    "conv": by_tag("targets/conv"),
    "video": by_tag("video-vae"),
    "b2b": by_tag("targets/b2b", "sm80", "sm75"),
    "losses": losses,
    "roofs": roofs,
    "provenance": provenance,
}
BLOCK = re.compile(r"(<!-- figures: (.+?) -->\n).*?(<!-- end of figures -->)", re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", type=Path, default=ROOT / "results/h200.db")
    parser.add_argument(
        "pages", type=Path, nargs="*", default=[ROOT / "README.md", ROOT / "docs/performance.md"]
    )
    arguments = parser.parse_args()
    record = Record(arguments.db)

    def fill(block: re.Match[str]) -> str:
        if block[2] not in TABLES:
            sys.exit(f"There is no table '{block[2]}'. The tables are: {', '.join(TABLES)}.")
        return f"{block[1]}\n{TABLES[block[2]](record)}\n\n{block[3]}"

    for page in arguments.pages:
        page.write_text(BLOCK.sub(fill, page.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
