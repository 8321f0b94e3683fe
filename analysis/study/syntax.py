"""YAML read as plain data: every scalar stays as typed, and every key keeps its line number."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from analysis import limits
from analysis.errors import InputError
from analysis.study.conditions import range_advice

Place = tuple[str | int, ...]

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_UNQUOTED_COMPARISON = re.compile(r"(?:: |[\[,]|- )\s*(>=?\s*-?[\d.].*)")


@dataclass
class Parsed:
    data: Any = None
    lines: dict[Place, int] = field(default_factory=dict)
    problems: list[tuple[Place, str]] = field(default_factory=list)


def parse(text: str, name: str) -> Parsed:
    try:
        _screen(text, name)
        root = yaml.compose(text, _Loader)
    except (yaml.YAMLError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        if mark and "nesting depth" in str(error):
            raise _too_deep(name, mark) from None
        if mark:
            _refuse_comparison(text, mark.line, name)
        if mark and (lines := [n for n, one in enumerate(text.splitlines()[: mark.line + 1], 1) if ":\xa0" in one]):
            raise InputError(
                f"{name}, line {lines[0]}: a no-break space follows the colon. Type a plain one."
            ) from None
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(
            f"{name}{line}: this is not valid YAML ({getattr(error, 'problem', None) or 'a control character'}). "
            "Indent with spaces, close each bracket, and put quotes around text that holds a colon or a #."
        ) from None
    parsed = Parsed()
    parsed.data = None if root is None else _plain(root, (), parsed, name)
    return parsed


def _refuse_comparison(text: str, line: int, name: str) -> None:
    if found := _UNQUOTED_COMPARISON.search("".join(text.splitlines()[line : line + 1])):
        raise InputError(
            f"{name}, line {line + 1}: YAML cannot read a value that begins with >. {range_advice(found[1])} "
            "If the cells hold that very text, put it in quotes."
        )


def _too_deep(name: str, mark: Any) -> InputError:
    return InputError(
        f"{name}, line {mark.line + 1}: nesting goes past the limit of {limits.STUDY_DEPTH} levels. "
        "No key of a study file needs more than ten."
    )


def _screen(text: str, name: str) -> None:
    """Refuse what must not reach the composer, or would not be seen after it."""
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.STUDY_DEPTH:
            raise _too_deep(name, event.start_mark)
        # To YAML, `>3` opens a block of text, which is then empty.
        if isinstance(event, yaml.ScalarEvent) and event.style == ">" and not event.value and event.start_mark:
            _refuse_comparison(text, event.start_mark.line, name)


def _plain(node: yaml.Node, place: Place, parsed: Parsed, name: str) -> Any:
    parsed.lines.setdefault(place, node.start_mark.line + 1)
    if len(place) > limits.STUDY_DEPTH:
        raise _too_deep(name, node.start_mark)
    if len(parsed.lines) > limits.STUDY_VALUES:
        raise InputError(
            f"{name}, line {node.start_mark.line + 1}: with its aliases written out, the file is past the "
            f"limit of {limits.STUDY_VALUES:,} values. Use fewer aliases."
        )
    if isinstance(node, yaml.ScalarNode):
        return node.value.strip()
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*place, index), parsed, name) for index, item in enumerate(node.value)]
    mapping: dict[str, Any] = {}
    for key_node, value_node in node.value:
        key = key_node.value.strip() if isinstance(key_node, yaml.ScalarNode) else "[a list or a mapping]"
        line, slot = key_node.start_mark.line + 1, (*place, key)
        if key in mapping:
            again = f"this key is given twice, first on line {parsed.lines[slot]}. Keep one of them."
            parsed.problems.append((slot, again))
            parsed.lines[slot] = line
        else:
            parsed.lines[slot] = line
            mapping[key] = _plain(value_node, slot, parsed, name)
    return {**mapping.pop("<<"), **mapping} if isinstance(mapping.get("<<"), dict) else mapping
