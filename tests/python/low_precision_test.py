"""Scales, int4, packing, groups and the third axis, as a Python kernel sees them."""


def plugins(*names):
    return [f"low_precision.py:{name}" for name in names]


def test_scales_zero_points_and_pairs_of_int4_are_logical_views(command):
    cases = [
        "gemm m=5 n=131 k=140 type=i8 out=f32 scale=tensor,row,block layout=nt,tn batch=2",
        "gemm m=5 n=6 k=7 type=i8 out=i32",
        "gemm m=3 n=7 k=37 b_type=i4 group_size=16 zero_points=no,yes layout=nt,nn",
    ]
    done = command.run(cases, *plugins("int8", "int4", "halves_only"))
    assert done.statuses("int8") == ["ok"] * 7 + ["skipped"] * 4
    assert done.statuses("int4") == ["skipped"] * 7 + ["ok"] * 4
    assert {row["packed_bytes"] for row in done.of("int4")[7:]} == {1280}


def test_an_undeclared_function_may_refuse_8_bit_types_with_any_error(command):
    done = command.run(["gemm m=5 n=6 k=7 type=f16,f32", "gemm m=5 n=6 k=7 type=i8"], *plugins("halves_only"))
    assert done.statuses("halves_only") == ["ok", "crashed", "skipped"]


def test_groups_follow_their_offsets_on_the_device_and_on_the_host(command):
    cases = [
        "grouped sizes=5+0+9 n=6 k=7",
        "grouped groups=1,3 m=5 n=6 k=17 ragged=k layout=tn",
        "gemm m=5 n=6 k=7",
    ]
    done = command.run(cases, *plugins("grouped", "grouped_on_host"), options=["--verdict-only"])
    assert done.statuses("grouped") == ["ok"] * 3 + ["skipped"]
    assert [(row["status"], row["host_offsets"]) for row in done.of("grouped_on_host")] == [("ok", 1)] * 3 + [
        ("ok", 0)
    ]


def test_a_convolution_has_three_axes_only_where_the_case_does(command):
    cases = (
        "conv n=2 c=3 h=6 w=5 k=4 r=3 s=2 pad_h=1 pad_h_end=0 stride_w=2",
        "d=4 t=2 pad_d=1 layout=nhwc,nchw",
    )
    done = command.run([cases[0], " ".join(cases)], *plugins("any_rank"))
    assert done.statuses("any_rank") == ["ok"] * 3


def test_a_pack_is_timed_and_read_only_and_a_function_can_be_the_baseline(command):
    done = command.run(
        "gemm m=5 n=6 k=7", *plugins("spoils_its_pack", "grouped_on_host", "rival"), options=[]
    )
    assert "changes its packed copy" in done.only("spoils_its_pack")["diagnosis"]
    assert done.only("grouped_on_host")["baseline"] == "rival"
    done = command.run("gemm m=3 n=8 k=32 b_type=i4", *plugins("int4"), options=[])
    assert done.only("int4")["pack_us"] > 0
