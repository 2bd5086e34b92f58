def skill(name, body="Body.", description="Does one thing. Use it when asked."):
    return f"---\nname: {name}\ndescription: {description}\n---\n\n{body}\n"


def snapshot(root):
    """Every file's bytes and mode, and every folder, but git's own."""
    return {
        path.relative_to(root).as_posix(): (path.is_file() and path.read_bytes(), path.lstat().st_mode)
        for path in root.rglob("*")
        if ".git" not in path.relative_to(root).parts
    }
