"""Steps that the translation tests share."""

import json
import tempfile
from pathlib import Path

from tests.checkout import Checkout

ZH, EN = "README.md", "README_en.md"


def pair(zh, en):
    return {ZH: zh, EN: en}


def page(*blocks):
    return "\n\n".join(blocks) + "\n"


def sync(checkout, *options):
    return checkout.json("docs", "sync", *options)


def asked(checkout, *options):
    return [task["new_source"] for task in sync(checkout, *options)["tasks"]]


def cloned(checkout):
    """What a colleague or CI has: the commits of this branch, and none of our records."""
    folder = Path(tempfile.mkdtemp(dir=checkout.root.parent))
    checkout.git("clone", "-q", "--single-branch", str(checkout.root), str(folder))
    return Checkout(folder)


def states(checkout, *options):
    return {each["target"]: each["state"] for each in checkout.json("docs", "status", *options)["pairs"]}


def apply(checkout, answers, *options, insist=False):
    request = {"translations": [{"id": task, "text": text, "insist": insist} for task, text in answers.items()]}
    return checkout.run("docs", "apply", "-", "--json", *options, stdin=json.dumps(request))


def answer(checkout, texts, *sync_options, apply_options=()):
    """Runs a sync, and answers each task whose text is a key of `texts`."""
    tasks = sync(checkout, *sync_options)["tasks"]
    assert set(texts) <= {task["new_source"] for task in tasks}, tasks
    answers = {task["id"]: texts[task["new_source"]] for task in tasks if task["new_source"] in texts}
    return apply(checkout, answers, *apply_options)
