"""Generated pages in which each line shows what it renders, so that any merge of them can be judged.

A statement has a subject, which stays for its whole life, and a claim and a number, which may change.
"""

import itertools
import re
from typing import NamedTuple

SUBJECTS = {"矩阵": "matrix", "向量": "vector", "缓存": "cache", "线程": "thread", "文件": "file", "设备": "device"}
PARTS = {"地址": "address", "名称": "name", "长度": "length", "类型": "type", "状态": "status", "版本": "version"}
CLAIMS = {
    "影响": "affects",
    "决定": "determines",
    "性能": "performance",
    "精度": "precision",
    "内存": "memory",
    "日志": "log",
    "结果": "result",
    "网络": "network",
    "时间": "time",
    "安全": "security",
    "温度": "temperature",
    "颜色": "color",
}
ENGLISH = SUBJECTS | PARTS | CLAIMS
POLISHES = (" indeed", " really", " obviously")
OWN_NOTE = "This page is a translation."


class Statement(NamedTuple):
    """In English, whichever page it was read from."""

    subject: str
    claim: str
    number: str


def translate(text):
    words = re.sub("|".join(ENGLISH), lambda word: f" {ENGLISH[word[0]]} ", text)
    return " ".join(words.split()).replace(" 。", "。").replace("。", ".")


def statement(line):
    """None for a line that says nothing of a subject."""
    words = re.findall(r"[a-z]+|\d+", re.sub("|".join(POLISHES), "", translate(line)))
    if not words or words[0] not in SUBJECTS.values():
        return None
    claim = " ".join(word for word in words[2:] if not word.isdigit())
    return Statement(" ".join(words[:2]), claim, " ".join(filter(str.isdigit, words)))


def statements(text):
    return sorted(filter(None, map(statement, text.splitlines())))


class Author:
    """Edits the text of the pages as people do."""

    def __init__(self, random):
        self.random = random
        self.subjects = random.sample(["".join(pair) for pair in itertools.product(SUBJECTS, PARTS)], 36)

    def first_pages(self):
        sections = []
        for _ in range(self.random.randint(2, 3)):
            sections += [self._line("## "), *(self._line("") for _ in range(self.random.randint(1, 2)))]
            if self.random.random() < 0.7:
                sections.append("\n".join(self._line("- ") for _ in range(self.random.randint(2, 4))))
        source = "\n\n".join(["# Title", *sections]) + "\n"
        english = "\n".join(map(translate, source.split("\n")))
        if self.random.random() < 0.3:
            english = english.replace("\n\n", f"\n\n{OWN_NOTE}\n\n", 1)
        return source, self.reorder(english) if self.random.random() < 0.4 else english

    def edit_source(self, text):
        lines, k = self._choose(text)
        marker, subject, claim, number = re.fullmatch(r"([-# ]*)(....)([^\d ]*)( \d+)?。?", lines[k]).groups("")
        match self.random.choice(["reword", "reword", "number", "add", "drop"]):
            case "reword":
                lines[k] = self._line(marker, subject, number, unlike=claim)
            case "number" if number:
                lines[k] = lines[k].replace(number, f" {self.random.randint(2, 999)}")
            case "add" if self.subjects:
                lines[k + 1 : k + 1] = [self._line(marker)] if marker == "- " else ["", self._line("")]
            case "drop" if marker != "## ":
                del lines[k]
        return _tidy(lines)

    def polish(self, english):
        lines, k = self._choose(english)
        plain = re.sub("|".join(POLISHES), "", lines[k])
        lines[k] = plain.removesuffix(".") + self.random.choice(POLISHES) + "." * plain.endswith(".")
        return _tidy(lines)

    def reorder(self, english):
        """The translator prefers another order in one list."""
        lists = re.findall(r"(?:^- .*\n){2,}", english, re.MULTILINE)
        if not lists:
            return english
        items = (old := self.random.choice(lists)).splitlines(keepends=True)
        return english.replace(old, "".join(self.random.sample(items, len(items))))

    def translate_by_hand(self, source, english):
        """Brings the page up to date, and keeps the lines that are right where they are."""
        wanted = {statement(line).subject: line for line in source.split("\n") if statement(line)}
        lines = []
        for line in english.split("\n"):
            if not (said := statement(line)):
                lines.append(line)
            elif now := wanted.get(said.subject):
                lines.append(line if statement(now) == said else translate(now))
        place = 0
        for subject, line in wanted.items():
            subjects = [said and said.subject for said in map(statement, lines)]
            if subject in subjects:
                place = max(place, subjects.index(subject))
            else:
                new = [translate(line)] if line[0] == "-" == lines[place][0] else ["", translate(line)]
                lines[place + 1 : place + 1] = new
                place += len(new)
        return _tidy(lines)

    def _choose(self, text):
        lines = text.split("\n")
        return lines, self.random.choice([k for k, line in enumerate(lines) if statement(line)])

    def _line(self, marker, subject=None, number=None, unlike=""):
        claim = "".join(self.random.sample([word for word in CLAIMS if word not in unlike], self.random.randint(1, 3)))
        if number is None:
            number = self.random.choice(["", f" {self.random.randint(2, 999)}"])
        return marker + (subject or self.subjects.pop()) + claim + number + "。" * (marker != "## ")


def _tidy(lines):
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).rstrip("\n") + "\n"
