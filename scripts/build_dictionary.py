"""Cuts CC-CEDICT down to the word list in agent_tools/glossary/dictionary.

usage: python scripts/build_dictionary.py cedict_1_0_ts_utf-8_mdbg.txt.gz
"""

import gzip
import re
import sys
from collections import defaultdict
from pathlib import Path

from agent_tools.glossary.glosses import CEDICT, FUNCTION_WORDS

_ENTRY = re.compile(r"^\S+ ([\u4e00-\u9fff]{1,4}) \[([^\]]*)\] /(.*)/", re.MULTILINE)
_NO_MEANING = re.compile(r"CL:|variant of|^see |surname|pr\. |^used in|\((?:archaic|literary|dialect|slang|old)\)")
_ASIDE = re.compile(r"\([^)]*\)|\[[^\]]*\]|\b(?:sb|sth|lit|fig|abbr|etc|esp|oneself)\b")
# A longer definition explains the word, and no translation would use its words.
LONGEST_DEFINITION = 3


def english_words(definitions: str) -> list[str]:
    found = []
    for definition in definitions.split("/"):
        if not _NO_MEANING.search(definition):
            for part in re.split("[;,]", _ASIDE.sub("", definition)):
                words = [word for word in re.findall("[a-z]{2,}", part.lower()) if word not in FUNCTION_WORDS]
                found += words if len(words) <= LONGEST_DEFINITION else []
    return found


def main(source: Path) -> None:
    glosses: defaultdict[str, set[str]] = defaultdict(set)
    for word, pinyin, definitions in _ENTRY.findall(gzip.decompress(source.read_bytes()).decode()):
        is_common = word.encode("gb2312", "ignore").decode("gb2312") == word
        is_name = not pinyin.islower()
        if is_common and not is_name and "(idiom)" not in definitions:
            glosses[word].update(english_words(definitions))
    lines = sorted(f"{word} {' '.join(sorted(english))}\n" for word, english in glosses.items() if english)
    CEDICT.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
