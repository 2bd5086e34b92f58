"""Reads the answers out of a chat completion."""

import json
import re
from typing import Any

# Servers have many names for a reply that was cut off or filtered, and few for one that is whole.
_FINISHED = ("", "stop", "eos", "eos_token", "end_turn", "stop_sequence")
_ANSWERS_OR_THOUGHT = re.compile(r"\{|<(/?)(?:think|thinking|thought|reasoning)>")


class NoAnswer(Exception):
    pass


def read_reply(body: bytes) -> dict[str, str]:
    """From the number of each task to its answer."""
    try:
        choice = json.loads(body)["choices"][0]
        ending = (choice.get("finish_reason") or "").lower()
        if ending == "length":
            raise NoAnswer("the endpoint's reply was cut off")
        if ending not in _FINISHED or choice["message"].get("refusal"):
            raise NoAnswer("the endpoint filtered or refused its reply")
        translations = _last_answers(_text_of(choice["message"]["content"]))
        return {str(each["id"]): each["text"] for each in translations if isinstance(each["text"], str)}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise NoAnswer("the endpoint's reply was not the JSON that was asked for") from error


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return str(content)


def _last_answers(content: str) -> Any:
    """Models put their JSON in a fence or after a remark, and reasoning models draft some among their thoughts."""
    answers, thinking, position = None, False, 0
    while found := _ANSWERS_OR_THOUGHT.search(content, position):
        position = found.end()
        if found[0] != "{":
            # Some servers open the thoughts in the prompt, so that the reply has only their end.
            thinking = not found[1]
            answers = answers if thinking else None
            continue
        try:
            parsed, position = json.JSONDecoder().raw_decode(content, found.start())
        except ValueError:
            continue
        answers = answers if thinking else parsed.get("translations", answers)
    return answers
