import pytest


def block(tag, code):
    return f"```{tag}\n{code}\n```\n"


@pytest.mark.parametrize(
    ("tag", "code", "rule"),
    [
        ("json", '{\n  "m": 1 // rows\n}', "json-comment"),
        ("json", '/* shape */ {"m": 1}', "json-comment"),
        ("json", "// 高度\nparams.height = 16;\nparams.width = 1;", "code-language"),
        ("bash", "#include <vector>\nint main() {\n}", "code-language"),
        ("cpp", "cd build\ncmake .. -DA=1", "code-language"),
        ("python", "AscendC::Add(z, x, y);", "code-language"),
        ("cpp", "import torch\n\ndef run():\n    pass", "code-language"),
        ("java", "template <class T>\nstruct A;", "code-language"),
        ("cpp", "int a = 1；  // 初值，可改", "full-width"),
        ("bash", 'cmake -DNAMES=\\"a，b\\"', "full-width"),
        ("c++", "printf(“你好”);", "full-width"),
        ("python", "f(a，b)", "full-width"),
        ("json", '{"a"：1}', "full-width"),
        ("bash", "cmake -DA＝1 ..", "full-width"),
        ("", "index = block * size + lane；", "full-width"),
        ("cpp", "Copy<half,\n  Layout, // 布局\n> copy;", "template-comma"),
        ("cpp", "template <class A, class B,>\nstruct C;", "template-comma"),
        ("cpp", "loadDataPrams.repeat = 1;", "identifier"),
        ("cpp", "PipeBarrier<PIPE_FIXED>();", "identifier"),
        ("bash", "tool –verbose", "option-dash"),
        ("", "make ——builds it", "option-dash"),
        ("bash", "cmake .. \\ // 配置\n  -DA=1", "shell-comment"),
    ],
)
def test_a_fault_whose_fix_is_not_certain_is_only_reported(docs, tag, code, rule):
    assert docs.fixed(block(tag, code)) == block(tag, code)
    assert [found["rule"] for found in docs.findings()] == [rule]


@pytest.mark.parametrize(
    ("tag", "code"),
    [
        ("json", '{"url": "https://example.com", "note": "甲，乙"}'),
        ("jsonc", '{"m": 1} // rows'),
        ("cpp", 'puts("甲，乙"); /* 丙；\n丁： */\nauto s = R"(a，\nb；)";'),
        ("cpp", "输出数据(dst)：[1 2 3]"),
        ("cpp", "CHECK(a, >, b);\nCopy<A, // ...\n> c;\nloadDataPramsOld = 1;"),
        ("python", 'a = b // c  # 整除，向下\ns = """甲，\n乙"""'),
        ("yaml", "title: a，b"),
        ("bash", "curl https://example.com//a\nbazel build //pkg:a\nmount //host/share\necho 'a // b' # c // d"),
        ("bash", "jq '.a\n  // 1' -r\ncat > a.cpp <<'END'\n// 注释\nint a = 1；\nEND"),
        ("bash", "├── build.sh // 脚本\n└── src      // 源码"),
        ("bash", "echo 开始，请稍候 —now\nx：0.25, 0.5"),
        ("", "x：1, 2\n结果 = a；\nb –c"),
        ("bash", "tiles = m // 16\nN=size // block_size + 1"),
        ("bash", "|   |——CMakeLists.txt\n|——src\nrun.sh ——start script"),
        ("text", "a = f(b)；"),
    ],
)
def test_sound_code_is_left_alone(docs, tag, code):
    assert docs.rules_for(block(tag, code)) == []


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("export A=1 // 级别\n// 构建\nmake -j", "export A=1 # 级别\n# 构建\nmake -j"),
        ("mytool --fast //加速", "mytool --fast #加速"),
        ("tool –-all -–long \\\n  －－wide –v", "tool --all --long \\\n  --wide -v"),
        ("cmake –DARCH=1 —build .\ncmake --build .", "cmake -DARCH=1 --build .\ncmake --build ."),
    ],
)
def test_comments_and_dashes_in_shell_are_fixed(docs, wrong, right):
    assert docs.fixed(block("bash", wrong)) == block("bash", right)


def test_blocks_in_lists_and_quotes_are_fixed_in_place(docs):
    page = "1. 构建\n\n   ```sh\n   make {0} 中\n   ```\n\n> ```sh\n> cd a\n> {0} 文\n> make a\n> ```\n"
    page = page.replace("\n", "\r\n")
    assert docs.fixed(page.format("//")) == page.format("#")


def test_an_option_in_inline_code_or_a_table_is_fixed_but_a_dash_in_prose_stays(docs):
    page = "用`run {0}-all`。\n\n| a | b |\n|---|---|\n| -d/{0}-deep | load {0}f x, or load -f x |\n\nA –b, 1–n, x–-y\n"
    assert docs.fixed(page.format("–")) == page.format("-")


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("# Title\n\n```cpp\nint a;\n\n## Next\n", [3]),
        ("````# Title\n\n```cpp\nint a;\n```\n", [1]),
        ("```bash\nls\n\nThen:\n\n```bash\npwd\n```\n", [1]),
        ("- Step\n\n  ~~~\n  ls\n\nText\n", [3]),
        ("Text\n\n```", [3]),
        ("````markdown\n```bash\nls\n```\n````\n\n> ```\r\n> ls\r\n> ```\r\n\n```\n```\n\n    ```cpp\n", []),
    ],
)
def test_a_fence_that_is_not_closed_is_reported(docs, checkout, text, lines):
    checkout.write({"page.md": text})
    assert [found["line"] for found in docs.findings("--rule", "unclosed-fence")] == lines


def test_a_block_gets_one_finding_for_each_rule_and_all_its_fixes(docs, checkout):
    block = '```json\n{\n"a": 1, // one\n"b": 2, // two\n"c": 3 // three\n}\n```\n\n'
    checkout.write({"page.md": block * 2 + "```bash\nls // one\ncd a // two\n```\n"})
    assert docs.places() == ["page.md:3 json-comment", "page.md:11 json-comment", "page.md:18 shell-comment"]
    assert docs.findings()[0]["message"].endswith("(also on lines 4, 5)")
    docs.fix()
    assert "ls # one\ncd a # two\n" in checkout.read("page.md")
