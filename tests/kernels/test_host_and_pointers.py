"""What a kernel does without an instruction, and what the host does without waiting."""

import pytest

from tests.kernels.toy import small_example

MAIN = "examples/01_other/main.cpp"
LAUNCH = "Kernel<<<1, nullptr, nullptr>>>(device); aclrtSynchronizeStream(nullptr);"
COPY = "aclrtMemcpy(result, 32, device, 32, ACL_MEMCPY_DEVICE_TO_HOST);"
HOST = """aclrtStream one, two; aclrtEvent event; int* pinned;
    aclrtCreateStream(&one), aclrtCreateStream(&two), aclrtCreateEvent(&event), aclrtMallocHost((void**)&pinned, 32);
    auto later = [&](aclrtStream on) { aclrtMemcpyAsync(pinned, 32, device, 32, ACL_MEMCPY_DEVICE_TO_HOST, on); };
    auto now = [&] { aclrtMemcpy(result, 32, device, 32, ACL_MEMCPY_DEVICE_TO_HOST); };
    auto use = [&] { memcpy(result, pinned, 32); };
    Kernel<<<1, nullptr, one>>>(device);
    int which = atoi(argv[1]);"""
ENDINGS = {
    "aclrtSynchronizeStream(one), now()": "",
    "aclrtSynchronizeDevice(), now()": "",
    "aclrtRecordEvent(event, one), aclrtSynchronizeEvent(event), now()": "",
    "later(one), aclrtSynchronizeStream(one), use()": "",
    "aclrtRecordEvent(event, one), aclrtStreamWaitEvent(two, event), later(two), aclrtSynchronizeDevice(), use()": "",
    "now()": f"while the launch at {MAIN}:22 may still write it; call aclrtSynchronizeStream",
    "aclrtSynchronizeStream(two), now()": "call aclrtSynchronizeStream on its stream first",
    "aclrtMemset(device, 32, 0, 32)": "aclrtMemset on host: writes the buffer",
    "later(two), aclrtSynchronizeDevice(), use()": "that is on another stream",
    "later(one), use()": "the host never waits for this copy",
    "later(one), use(), aclrtSynchronizeStream(one)": "wrong numbers",
}


def verdict(toy, number):
    result = toy.run("run", "01", "--json", "--", str(number)).json["results"][0]
    return result["verdict"], result["detail"]


@pytest.mark.parametrize(("number", "message"), list(enumerate(ENDINGS.values())))
def test_the_host_must_wait_for_the_stream_before_it_uses_a_result(toy, number, message):
    files = small_example("out.SetValue(0, 7);", "7", "vec", blocks=1)
    endings = "".join(f"if (which == {index}) {ending};\n" for index, ending in enumerate(ENDINGS))
    toy.write(files | {MAIN: files[MAIN].replace(COPY, endings).replace(LAUNCH, HOST)})
    found, detail = verdict(toy, number)
    assert (found, message in detail) == ("fail" if message else "pass", True), detail


UB = "LocalTensor<int> tensor(TPosition::VECCALC, 0, 8); auto* ub = (__ubuf__ int*)tensor.GetPhyAddr();"
FIRST = "if (GetBlockIdx() == 0)"
ACCESSES = {
    f"{FIRST} address[0] = 7;": "",
    f"{FIRST} {{ DataCopy(tensor, out, 8); PipeBarrier<PIPE_ALL>(); address[0] = ub[0] + 7; }}": "",
    f"{FIRST} {{ DataCopy(tensor, out, 8); tensor(1) = tensor(0) + 7; out(0) = tensor(1); }}": "",
    f"{FIRST} {{ DataCopy(tensor, out, 8); address[0] = ub[0] + 7; }}": "which DataCopy writes on MTE2",
    "address[0] = 7, address[8] = 0;": "writes bytes 32..35 of a GM buffer of 32 bytes",
    "address[GetBlockIdx()] = GetBlockIdx() ? 0 : 7;": "a cache line is written back whole",
    "struct Pair { int a, b; }; ((__gm__ Pair*)address)[4].b = 0;": "writes bytes 36..39",
    "((half*)address)[16] = half(1);": "writes bytes 32..33",
    "address[0] = float(((half*)address)[32]);": "reads bytes 64..65",
    "[&] { address[9] = 0; }();": "writes bytes 36..39",
    f'{FIRST} *(float*)address = __builtin_nanf("");': "wrote NaN",
    "*(volatile int*)nullptr = 0;": "the kernel used a pointer that is null or was never set here",
    "for (volatile bool waits = true; waits;) {}": "the kernel loops for ever here",
}


@pytest.mark.parametrize(("number", "message"), list(enumerate(ACCESSES.values())))
def test_plain_pointers_are_checked_and_a_fault_is_at_their_line(toy, number, message):
    lines = "".join(f"\nif (which == {index}) {{ {access} }}" for index, access in enumerate(ACCESSES))
    files = small_example(UB + lines, "7", "vec")
    main = (
        files[MAIN].replace("int* address", "int* address, int which").replace("(device);", "(device, atoi(argv[1]));")
    )
    toy.write(files | {MAIN: main})
    found, detail = verdict(toy, number)
    assert (found, message in detail) == ("fail" if message else "pass", True), detail
    assert not message or detail.startswith(f"{MAIN}:{10 + number}: "), detail
