"""--plugin FILE.py:NAME, with NumPy."""

import subprocess
import sys
from pathlib import Path

import pytest
from conftest import KERNELS, SOURCE

CASE = "gemm m=21 n=10 k=36"
GOOD = "import numpy as np\ndef matmul(a, b):\n    return (a.astype('f8') @ b.astype('f8')).astype(a.dtype)\n"


def plugins(*names):
    return [f"with_numpy.py:{name}" for name in names]


def test_every_calling_convention_in_every_layout(command):
    names = ["returns", "writes", "output_last", "sizes_too", "pair", "triple", "column_major"]
    cases = [f"{CASE} layout=nt,nn,tn,tt", "gemm m=8 n=8 k=8 type=f32", "gemm m=3 n=2 k=0"]
    done = command.run(cases, *plugins(*names, "run", "ModelNew"))
    for name in [*names, "with_numpy", "with_numpy#2"]:
        assert done.statuses(name) == ["ok"] * 6, name
    assert "(n, k)" in done.of("with_numpy")[0]["notes"]
    assert "not in D's order" in done.of("column_major")[0]["notes"]
    assert not done.of("returns")[0]["notes"]


def test_every_operation_through_its_tensors(command):
    cases = [
        f"{CASE} batch=1,3 alpha=0.3 beta=-1.5 bias=matrix,vector act=gelu layout=tn",
        f"{CASE} type=f32 lda=40 ldb=41 ldd=13 offset=1 act=relu",
        "conv n=2 c=3 h=9 w=7 k=4 r=3 s=2 pad_h=1 stride_w=2 layout=nhwc,nchw",
        "b2b m=9 k0=12 n0=10 n1=7 act0=relu",
    ]
    done = command.run(cases, *plugins("everything", "convolution", "back_to_back"))
    assert done.statuses("everything") == ["ok"] * 5 + ["skipped"] * 3
    assert done.statuses("convolution") == ["skipped"] * 5 + ["ok"] * 2 + ["skipped"]
    assert done.statuses("back_to_back") == ["skipped"] * 7 + ["ok"]


@pytest.mark.parametrize("mode", ["cold", "sustained"])
def test_results_and_packed_weights_stay_right_through_timing(command, mode):
    done = command.run(
        "gemm m=128 n=128 k=128", *plugins("returns", "writes", "packed"), options=["--mode", mode]
    )
    assert [(row["status"], row["time_us"] > 0) for row in done.rows] == [("ok", True)] * 3
    assert "packed untimed" in done.only("packed")["notes"]


def test_configs_are_candidates(command):
    done = command.run("gemm m=8 n=8 k=64", *plugins("in_steps"), options=["--all-configs"])
    verdicts = {row["config"]: row["status"] for row in done.rows}
    assert verdicts == {"BK=4": "ok", "BK=64": "ok", "BK=7": "wrong", "BK=1024": "skipped"}
    assert {row["config"]: row["tile_k"] for row in done.rows}["BK=64"] == 64
    listed = command(
        "list",
        "gemm m=8 n=8 k=64",
        "--configs",
        "--device",
        "host",
        "--plugin",
        KERNELS / plugins("in_steps")[0],
    )
    assert "in_steps BK=4 (default)" in listed.text


def test_a_failure_is_named_and_costs_only_its_own_rows(command):
    expected = {
        "declines": ("skipped", "not today"),
        "other_type": ("skipped", "returns float64, and the case has out=f16"),
        "raises": ("crashed", "KeyError at with_numpy.py:"),
        "exits": ("crashed", "SystemExit"),
        "wrong_shape": ("wrong", "shape (10, 21), where (21, 10) is needed"),
        "gives_nothing": ("wrong", "returned None"),
        "needs_more": ("crashed", "the parameter 'mystery'"),
        "packs_the_product": ("crashed", "nothing can be given"),
        "segfaults": ("crashed", "Segmentation fault"),
        "returns": ("ok", ""),
    }
    done = command.run(CASE, *plugins(*expected))
    assert done.status == 1
    for name, (status, reason) in expected.items():
        assert done.only(name)["status"] == status, name
        assert reason in (done.only(name)["reason"] or ""), name
    assert 'return {}["missing"]' in done.text
    assert "in segfaults" in done.text


def test_compiling_is_no_hang(command):
    slow = command.run(CASE, *plugins("compiles_slowly"), options=["--validate-only", "--timeout", "2"])
    assert slow.statuses("compiles_slowly") == ["ok"]
    hung = command.run(CASE, *plugins("hangs"), options=["--verdict-only", "--timeout", "1"])
    assert hung.statuses("hangs") == ["timeout"]


BROKEN = [
    ("def matmul(a, b:\n", "SyntaxError at k.py:1"),
    ("import no_such_module\ndef matmul(a, b): pass\n", "No module named 'no_such_module' in "),
    ("def other(a, b): pass\n", "no function matmul; it has other"),
    ("matmul = 3\n", "matmul is no function"),
    ("import ctypes\nctypes.string_at(8)\n", "Segmentation fault"),
    ("import ridgeline\n@ridgeline.kernel(accepts='gemm colour')\ndef matmul(a, b): pass\n", "colour"),
    ("import ridgeline\n@ridgeline.kernel(accept='gemm')\ndef matmul(a, b): pass\n", "no option 'accept'"),
]


@pytest.mark.parametrize(("text", "message"), BROKEN, ids=range(len(BROKEN)))
def test_a_file_that_will_not_load(command, text, message):
    Path("k.py").write_text(text + "import numpy\n")
    alone = command.run(CASE, "k.py:matmul")
    assert alone.status in (1, 2) and message in alone.text and not alone.rows
    among_others = command.run(CASE, "k.py:matmul", *plugins("returns"))
    assert among_others.status == 1
    assert among_others.statuses("returns") == ["ok"]
    assert message in among_others.only("k.py:matmul")["reason"]


def test_messages_blame_only_the_users_code(command):
    Path("k.py").write_text("import numpy\ndef matmul(a, b): return (a.astype('f4') @ b).astype(a.dtype)\n")
    done = command("run", CASE, "--plugin", "k.py", "--kernel", "none", "--device", "host", "--validate-only")
    assert done.status == 0 and "Warning" not in done.text and "sm80" not in done.text
    Path("k.py").write_text("import importlib\nimportlib.import_module('absent')\n")
    assert "ModuleNotFoundError at k.py:2" in command.run(CASE, "k.py:matmul").text


def test_a_missing_interpreter_spares_other_plugins(command):
    options = ["--validate-only", "--python", "./no-python"]
    alone = command.run(CASE, *plugins("returns"), options=options)
    assert alone.status == 3 and "'./no-python': No such file" in alone.text
    in_c = str(SOURCE / "examples" / "host_gemm.c")
    mixed = command.run(f"{CASE} type=f32", *plugins("returns"), in_c, options=options)
    assert mixed.statuses("host_gemm") == ["ok"] and mixed.statuses("with_numpy.py:returns") == ["crashed"]


def test_files_as_people_save_them(command):
    folder = Path("my 'kernels': é")
    folder.mkdir()
    (folder / "01-mat.mul.py").write_bytes(b"\xef\xbb\xbf" + GOOD.replace("\n", "\r\n").encode())
    (folder / "latin.py").write_bytes(b"# coding: latin-1\n# caf\xe9\n" + GOOD.encode())
    words = [word for file in sorted(folder.iterdir()) for word in ("--plugin", file)]
    done = command(
        "run", CASE, *words, "--kernel", "matmul", "--device", "host", "--db", command.database, "--no-report"
    )
    assert [row["status"] for row in done.rows] == ["ok", "ok"]
    assert len(list(folder.iterdir())) == 2


def test_a_script_is_spared_its_own_benchmark(command):
    Path("k.py").write_text(GOOD + "def bench():\n    matmul(0, 0)\nresult = bench()\nassert result\n")
    done = command.run(CASE, "k.py")
    assert done.statuses("matmul") == ["ok"] and "leaving out lines 6, 7" in done.text


def test_each_commit_gets_its_own_modules(command, monkeypatch):
    def git(*words):
        subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words], check=True)

    Path("src/mine").mkdir(parents=True)
    Path("src/mine/__init__.py").touch()
    Path("src/mine/inner.py").write_text(GOOD)
    Path("k.py").write_text(
        "import numpy\ndef outer(a, b):\n    from mine.inner import matmul\n    return matmul(a, b)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(Path("src").resolve()))
    git("init", "-q")
    git("add", "src", "k.py")
    git("commit", "-qm", "right")
    Path("src/mine/inner.py").write_text(GOOD.replace("return", "return -"))
    done = command.run(CASE, "k.py:outer", options=["--against", "HEAD"])
    assert {row["variant"] == "current": row["status"] for row in done.rows} == {True: "wrong", False: "ok"}
    assert done.rows[0]["git_dirty"]


def test_check_finds_the_smallest_failing_case(command):
    done = command("check", "--plugin", KERNELS / "with_numpy.py:drops_last_row", "--device", "host")
    assert done.status == 1 and "Smallest failing case: gemm m=1 n=1 k=" in done.text


def test_selftest_catches_the_cheats(command):
    done = command("selftest", "--device", "host", "--python", sys.executable)
    assert done.status == 0
    assert done.text.partition("in Python")[2].count("caught:") == 7


@pytest.mark.parametrize("phase", [0, 1])
def test_a_delay_in_every_other_launch_is_no_memoising(command, phase):
    Path("stumbles.py").write_text(
        f"import itertools, time\n{GOOD}calls = itertools.count({phase})\n"
        "def stumbles(a, b):\n    if next(calls) % 2:\n        time.sleep(0.002)\n    return matmul(a, b)\n"
    )
    done = command.run(CASE, "stumbles.py:stumbles", options=["--verdict-only"])
    assert done.only("stumbles")["status"] == "ok"
