import subprocess

from hypothesis import given
from hypothesis import strategies as st

from agent_tools.kernels.tuning.candidates import Room, tile_choices
from agent_tools.kernels.tuning.knobs import Choice, Source
from tests.timing.kernels import MATMUL, MATMUL_SOURCE

CAPACITIES = {"L1": 512 << 10, "L0A": 64 << 10, "L0B": 64 << 10, "L0C": 128 << 10}


def test_the_best_that_passes_comes_first_with_a_diff_that_applies(kernels):
    kernels.commit({MATMUL_SOURCE: b"\xef\xbb\xbf" + MATMUL.replace("\n", "\r\n").encode()})
    ran = kernels.run("tune", "00_matmul", "--candidates", 16, "--json", "--", 192, 256, 2048)
    tuned, results = ran.json, ran.json["results"]
    assert (ran.status, tuned["verdict"], results[0]["verdict"]) == (0, "pass", "pass")
    times = [result["estimated_us"] for result in results]
    (current,) = (result for result in results if result["is_current"])
    assert times == sorted(times) and times[0] < current["estimated_us"] / 2
    assert (current["l1"], current["l0"], current["swizzle"]) == ([128, 256, 64], [128, 256, 64], [3, 1])
    # The library refuses tiles of 48 rows, and gets those with a side of 32 wrong.
    assert any(line.startswith("L1 48,") and "does not compile" in line for line in tuned["rejected"])
    assert any("32," in line and "wrong numbers" in line for line in tuned["rejected"])
    assert kernels.git("status", "--porcelain") == ""

    subprocess.run(["git", "apply"], cwd=kernels.root, input=tuned["diff"].encode(), check=True)
    assert "BlockSwizzle<3, 0>;\r\n" in kernels.read(MATMUL_SOURCE).partition("else")[0]
    (after,) = kernels.run("profile", "00_matmul", "--json", "--", 192, 256, 2048).json["results"]
    assert after["estimated_us"] == times[0]


def test_the_printed_diff_applies_to_crlf_and_write_keeps_a_gbk_comment(kernels):
    source = MATMUL.replace("\n", "\r\n").encode()
    words = ["tune", "00_matmul", "--candidates", 3]
    kernels.commit({MATMUL_SOURCE: source})
    printed = kernels.run(*words, "--", 128, 128, 512).out
    subprocess.run(["git", "apply", "--check"], cwd=kernels.root, input=printed.encode(), check=True)

    comment = "// 分块\r\n".encode("gbk")
    kernels.commit({MATMUL_SOURCE: source.replace(b"using L1", comment + b"using L1")})
    assert f"Wrote {MATMUL_SOURCE}" in kernels.run(*words, "--write", "--", 128, 128, 512).out
    after = (kernels.root / MATMUL_SOURCE).read_bytes()
    assert comment in after and b"<128, 256, 64>" not in after


def test_an_example_without_tile_shapes_is_refused(kernels):
    ran = kernels.run("tune", "01_add", "--", 1, 2, 0)
    assert ran.status == 2 and "L1TileShape" in ran.err


def test_a_shape_is_written_as_the_source_writes_it():
    source = Source(
        b"// using L1TileShape = GemmShape<1, 1, 1>;\n"
        b"using L1TileShape = tla::Shape<tla::_128, tla::_256, tla::_256>;\n"
        b"using L0TileShape = std::conditional_t<wide,\n    GemmShape<256, 128, 64>, GemmShape<128, 256, 64>>;\n"
    )
    changed = source.changed(
        source.knobs, Choice((32, 320, 128), (32, 320, 32)), Choice((128, 256, 256), (128, 256, 64))
    )
    assert changed.splitlines()[1:] == [
        b"using L1TileShape = tla::Shape<tla::Int<32>, tla::Int<320>, tla::Int<128>>;",
        b"using L0TileShape = GemmShape<32, 320, 32>;",
    ]


@given(st.tuples(*[st.integers(1, 20000)] * 3), st.sampled_from([8, 16, 32]), st.integers(1, 24))
def test_every_candidate_fits_the_buffers_twice(problem, bits, cores):
    usual = Choice((128, 256, 4096 // bits), (128, 256, 1024 // bits))
    choices = tile_choices(problem, cores, Room.like(usual, bits, CAPACITIES, 128 << 10))
    assert choices and len(set(choices)) == len(choices)
    for (m, n, k), (rows, columns, depth), _ in choices:
        assert (m, n) == (rows, columns) and m % 16 == n % 16 == k % depth == depth * bits % 256 == 0
        assert 2 * (m + n) * k * bits // 8 <= CAPACITIES["L1"] and 2 * max(m, n) * depth * bits // 8 <= 64 << 10
        assert 4 * m * n <= CAPACITIES["L0C"]
