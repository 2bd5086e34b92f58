import re

from hypothesis import given
from hypothesis import strategies as st

from agent_tools.cpp.reader import read_source
from agent_tools.cpp.statements import read_body, read_declaration, walk

BODY = """
    ACL_CHECK(aclrtMalloc((void**)&device, size));  // a; comment {
    const char* name = "a; b }";
    if ASCEND_IS_AIV { tiles[i].count++; } else if (a < b) { __gm__ int* p = q; } else return;
    for (int i = 0; i < n; ++i) Launch<half><<<cores, nullptr, stream>>>(device);
    switch (mode) { case 1: case 2: sum += 1; break; default: { *out = 0; } }
    struct Local { int x; };
    do { n = Next(); } while (n);
    try { Run(); } catch (...) { failed = true; }
    auto check = [&](int k) { seen = k; };
"""


def read(body, reader=read_body):
    source = read_source(f"void Run() {{{body}}}".encode())
    return reader(source, source.declarations[0])


def test_a_body_is_a_tree_of_statements_with_what_each_declares_and_writes():
    rows = [
        (len(list(found.ancestors())), found.kind, found.text, [local.name for local in found.declares], found.writes)
        for found in walk(read(BODY))
    ]
    assert rows == [
        (0, "simple", "ACL_CHECK(aclrtMalloc((void**)&device, size));", [], ["device"]),
        (0, "simple", 'const char* name = "a; b }";', ["name"], []),
        (0, "if", "if ASCEND_IS_AIV", [], []),
        (1, "simple", "tiles[i].count++;", [], ["tiles"]),
        (1, "if", "if (a < b)", [], []),
        (2, "simple", "__gm__ int* p = q;", ["p"], []),
        (2, "simple", "return;", [], []),
        (0, "loop", "for (int i = 0; i < n; ++i)", ["i"], ["i"]),
        (1, "simple", "Launch<half><<<cores, nullptr, stream>>>(device);", [], []),
        (0, "loop", "switch (mode)", [], []),
        (1, "simple", "case 1: case 2: sum += 1;", [], ["sum"]),
        (1, "simple", "break;", [], []),
        (1, "block", "default:", [], []),
        (2, "simple", "*out = 0;", [], ["out"]),
        (0, "simple", "struct Local { int x; };", ["Local"], []),
        (0, "simple", "do { n = Next(); } while (n);", [], ["n"]),
        (0, "simple", "try { Run(); } catch (...) { failed = true; }", [], ["failed"]),
        (0, "simple", "auto check = [&](int k) { seen = k; };", ["check"], ["seen"]),
    ]


def test_a_declaration_is_read_with_all_its_braces_open():
    (function,) = read(BODY, read_declaration)
    assert function.code == "void Run()"
    heads = [found.code for found in function.branches[0][5:]]
    assert heads == ["struct Local", "do", "while (n);", "try", "catch (...)", "auto check = [&](int k)"]


def test_very_long_chains_are_read_whole():
    chain = "".join(f"if (n == {n}) {{ Run{n}(); }} else " for n in range(2000)) + "cout" + " << n" * 2000 + ";"
    for reader in (read_body, read_declaration):
        assert sum(found.code.count("(); ") + found.code.endswith("();") for found in walk(read(chain, reader))) == 2000
    assert len(list(walk(read("cout" + " << n" * 2000 + ";", read_declaration)))) == 2


@given(st.integers(0, len(BODY)), st.integers(0, 30), st.sampled_from(["", "(", ")", "<", "FOR_EACH(x)", "@", "if"]))
def test_no_name_is_lost_or_read_twice_in_damaged_code(start, length, junk):
    body = BODY[:start] + junk + BODY[start + length :]
    source = read_source(f"void Run() {{{body}}}".encode())
    for function in source.declarations:
        if function.kind == "function" and function.body:
            code = " ".join(found.code for found in walk(read_body(source, function)))
            written = source.code[slice(*function.body)].decode()
            assert re.findall(r"\b(?!else\b)\w+", code) == re.findall(r"\b(?!else\b)\w+", written)
