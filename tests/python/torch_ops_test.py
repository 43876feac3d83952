"""ridgeline.matmul, grouped_matmul and conv: on a card if there is one, and else on the emulator."""

import pytest
import ridgeline

torch = pytest.importorskip("torch")
F = torch.nn.functional
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def integers(*shape, dtype=torch.float16):
    """Their products and sums are exact, so results must be equal."""
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randint(-3, 4, shape, generator=generator).to(DEVICE, dtype)


def expect_equal(result, expected):
    assert result.shape == expected.shape
    assert torch.equal(result.float().cpu(), expected.float().cpu())


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (lambda: integers(9, 24), lambda: integers(16, 24).T),
        (lambda: integers(24, 9).T, lambda: integers(24, 33)[:, 1::2]),
        (lambda: integers(2, 3, 5, 24), lambda: integers(24, 16)),
        (lambda: integers(5, 24), lambda: integers(2, 24, 16)),
        (lambda: integers(2, 2, 5, 24), lambda: integers(2, 2, 24, 16)),
        (lambda: integers(5, 0), lambda: integers(0, 16)),
        (lambda: integers(0, 24), lambda: integers(24, 16)),
    ],
)
def test_matmul_takes_any_strides_and_batches(a, b):
    a, b, bias = a(), b(), integers(16)
    expect_equal(ridgeline.matmul(a, b, bias, "relu"), (a.float() @ b.float() + bias).relu())


def test_block_scales_reach_their_blocks():
    a, b = integers(5, 256, dtype=torch.float8_e4m3fn), integers(136, 256, dtype=torch.float8_e4m3fn).T
    a_scale, b_scale = 2 ** integers(5, 2).float(), 2 ** integers(2, 2).float()
    whole_b = b.float() * b_scale.repeat_interleave(128, 0).repeat_interleave(128, 1)[:, :136]
    result = ridgeline.matmul(a, b, a_scale=a_scale, b_scale=b_scale, out_dtype=torch.float32)
    expect_equal(result, (a.float() * a_scale.repeat_interleave(128, 1)) @ whole_b)


def test_groups_divide_the_rows_or_the_sum():
    a, b, other = integers(20, 24), integers(3, 24, 16), integers(20, 8)
    offsets, parts = torch.tensor([0, 7, 7, 20], device=DEVICE), [slice(0, 7), slice(7, 7), slice(7, 20)]
    expected = torch.cat([a[part].float() @ b[i].float() for i, part in enumerate(parts)])
    expect_equal(ridgeline.grouped_matmul(a, b, offsets), expected)
    expected = torch.stack([a[part].float().T @ other[part].float() for part in parts])
    expect_equal(ridgeline.grouped_matmul(a.T, other, offsets), expected)


@pytest.mark.parametrize("sides", [(9,), (5, 6), (3, 4, 5)])
@pytest.mark.parametrize("channels_last", [False, True])
def test_conv_agrees_with_torch(sides, channels_last):
    x = integers(2, *sides, 8).movedim(-1, 1) if channels_last else integers(2, 8, *sides)
    weight, bias = integers(16, 8, *[2] * len(sides)), integers(16)
    expected = getattr(F, f"conv{len(sides)}d")(
        x.float().cpu(), weight.float().cpu(), bias.float().cpu(), 2, 1
    )
    expect_equal(ridgeline.conv(x, weight, bias, stride=2, padding=1), expected)


def test_they_compile_without_a_graph_break():
    def layer(x, weight, experts, offsets):
        rows = ridgeline.conv(x, weight).flatten(1)
        return ridgeline.matmul(ridgeline.grouped_matmul(rows, experts, offsets, gate="silu"), experts[0, :8])

    inputs = (
        integers(4, 8, 3),
        integers(8, 8, 2),
        integers(2, 16, 16) / 64,
        torch.tensor([0, 1, 4], device=DEVICE),
    )
    backend = "inductor" if DEVICE == "cuda" else "aot_eager"
    expect_equal(torch.compile(layer, fullgraph=True, backend=backend)(*inputs), layer(*inputs))


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="cannot multiply"):
        ridgeline.matmul(integers(4, 8), integers(9, 4))
    with pytest.raises(ValueError, match=r"c has the shape \(5,\)"):
        ridgeline.matmul(integers(4, 8), integers(8, 4), integers(5))
    with pytest.raises(ridgeline.RidgelineError, match="tanh"):
        ridgeline.matmul(integers(4, 8), integers(8, 4), activation="tanh")
    with pytest.raises(TypeError, match="float64"):
        ridgeline.matmul(integers(4, 8).double(), integers(8, 4).double())
