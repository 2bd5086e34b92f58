"""The pages of the demo's repository, and a maintainer's edit to the Chinese ones."""

GUIDE = """\
# 快速上手

本库提供矩阵乘的**分块模板**，最多使用 24 个核。

## 编译

```bash
# 编译全部样例
bash build.sh all
```

| 选项 | 说明 |
| --- | --- |
| `--debug` | 保留调试信息 |
| `--legacy` | 使用旧的调度器 |

遇到问题请查看[常见问题](faq.md)。
"""

PAGES = {
    "docs/zh/guide.md": GUIDE,
    "docs/en/guide.md": """\
# Quick Start

The library offers **tiling templates** for matmul, on up to 24 cores.

## Building

```bash
# Build every example
bash build.sh all
```

| Option | Meaning |
| --- | --- |
| `--debug` | Keeps debug information |
| `--legacy` | Uses the old scheduler |

If you get stuck, see the [FAQ](faq.md).
""",
    "docs/zh/faq.md": "# 常见问题\n\n## 编译失败\n\n请先设置环境变量。\n",
    "docs/en/faq.md": "# FAQ\n\n## The Build Fails\n\nSet the environment variables first.\n",
    # For `docs check`: a term that it can fix, and an anchor that it cannot.
    "NOTES.md": "# Notes\n\nThe kernel runs on one AICore.\n\nSee the [FAQ](docs/en/faq.md#the-build-failed).\n",
}

EDIT = {
    "docs/zh/guide.md": GUIDE.replace("24", "32")
    .replace("build.sh all", "build.sh --jobs 8 all")
    .replace("| `--legacy` | 使用旧的调度器 |\n", "")
    .replace("保留调试信息", "保留调试信息，并检查分块模板的越界访问")
    .replace("(faq.md)", "(faq.md#编译失败)")
}
