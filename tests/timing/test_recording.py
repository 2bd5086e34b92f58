"""What the recorder and the player do beyond one core and one shape."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent_tools.cpu_model.runner import Options
from agent_tools.project.examples import choose_examples
from agent_tools.timing.capture import Depth, capture
from agent_tools.timing.chips import default_chip
from agent_tools.timing.counts import count
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree
from tests.kernels import toy
from tests.timing.kernels import ADD, ADD_SOURCE, PLAIN, line_of


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(1, 700), st.integers(1, 700), st.integers(1, 300))
def test_skipping_the_arithmetic_changes_no_count(kernels, tmp_path, m, n, k):
    (example,) = choose_examples(Repo(kernels.root), "00_matmul", None, None)
    options = Options([str(m), str(n), str(k)], cores=3)
    quick = capture(Tree(kernels.root), example, options, tmp_path / "quick")
    whole = quick.runnable.capture(tmp_path / "whole", Depth(values=True))
    chip = default_chip("2201")
    assert count(quick.recording, chip) == count(whole.recording, chip)
    assert sum(core.multiply_adds for core in count(quick.recording, chip).cores) >= m * n * k


def test_vector_cores_wait_for_their_cube_core(checkout):
    checkout.commit(toy.FILES)
    (result,) = checkout.run("profile", "00_matmul", "--json", "--", 16, 256, 64).json["results"]
    waits = {wait["line"]: wait for wait in result["estimate"]["waits"]}
    assert waits[line_of(toy.KERNEL, "CrossCoreWaitFlag(3)")]["pipe"] == "scalar"
    pipes = {(use["cores"], use["pipe"]): use["busy_us"] for use in result["estimate"]["pipes"]}
    assert result["estimated_us"] > pipes["cube", "mte2"] + pipes["vector", "mte2"]


def test_blocks_beyond_the_cores_wait_their_turn(kernels):
    source = ADD.replace("<<<4,", "<<<BLOCKS,").replace("count = 4 *", "count = BLOCKS *")
    kernels.write({ADD_SOURCE: "#define BLOCKS 48\n" + source})

    def work_us(chip):
        (result,) = kernels.run("profile", "01_add", "--chip", chip, "--json", "--", 2, 1, PLAIN).json["results"]
        return result["estimated_us"] - result["estimate"]["start_us"]

    # Both run at 1800 MHz, with 48 and with 40 vector cores.
    assert work_us("910B3") > 1.3 * work_us("910B2")
