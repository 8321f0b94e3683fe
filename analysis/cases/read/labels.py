"""Columns that store codes and show labels, as Stata's and SPSS's do. A study may name a value by either."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from analysis.cases.audit.codes import LOOKS_MISSING, likely_codes
from analysis.cases.read.columns import ABSENT, TEXT, Array, Coding, Column, Measures
from analysis.cases.read.numbers import parse_numbers, plain_float
from analysis.study.text import fold

_RESERVED_CODE = re.compile(r"-?(9+\d|88+|77+)|-[789]")


def with_labels(column: Column, label_of: dict[str, str]) -> Column:
    """Each code shown as its label. Codes that share a label stay apart, as `Smith (3)` and `Smith (7)`."""
    stored = column.values.tolist()
    labels = [label_of.get(code, "").strip() for code in stored]
    if not any(labels):
        return column
    uses = Counter(fold(label_of.get(code) or code) for code in {*stored, *label_of})
    shown = [
        f"{label} ({code})" if label and uses[fold(label)] > 1 else label or code
        for code, label in zip(stored, labels, strict=True)
    ]
    return replace(column, values=np.array(shown, TEXT), coding=Coding(column.values, np.array(labels, TEXT)))


def other_names(column: Column) -> dict[str, set[str]]:
    """Each label and each code, folded, with the keys that it stands for. A label outranks a code spelt alike."""
    by_label: dict[str, set[str]] = defaultdict(set)
    by_code: dict[str, set[str]] = defaultdict(set)
    if column.coding:
        for key, code, label in zip(column.keys, column.coding.stored, column.coding.labels, strict=True):
            by_code[fold(code)].add(key)
            if label:
                by_label[fold(label)].add(key)
    return {**by_code, **by_label}


def labelled_numbers(column: Column, coding: Coding, missing: set[str], real: set[str], declared: str) -> Measures:
    """The codes are the numbers, unless the labels are other numbers, as when a column of text was encoded."""
    absent = column.having(missing)
    pairs = zip(coding.stored[~absent].tolist(), coding.labels[~absent].tolist(), strict=True)
    if any(not math.isnan(number := plain_float(label)) and number != plain_float(code) for code, label in pairs):
        return parse_numbers(replace(column, coding=None), missing, declared)
    codes = replace(column, values=np.where(absent, ABSENT, coding.stored).astype(TEXT), coding=None)
    found = parse_numbers(codes, {ABSENT}, declared)
    problem = (
        "labels a code that does not seem to be an amount. List it under `missing`, or use `type: category`. "
        "If its code is the amount, list it under `data.as_is`."
    )
    doubtful = ~absent & _not_amounts(coding, found.values) & ~column.having(real)
    return Measures(found.values, found.faults + column.fault(doubtful, problem))


def _not_amounts(coding: Coding, numbers: Array) -> Array:
    """Marks codes such as 8 for Refused or 999 for Life among months, in whatever words they are labelled."""
    is_labelled = coding.labels != ""
    plain = numbers[~is_labelled & ~np.isnan(numbers)]
    # A label is as good a sign of a code as many rows that share it.
    apart = likely_codes(numbers, np.where(is_labelled, 3, 1))
    if len(plain):
        gaps = np.maximum(plain.min() - numbers, numbers - plain.max())
        reserved = np.array([bool(_RESERVED_CODE.fullmatch(code)) for code in coding.stored.tolist()])
        apart |= (gaps > 0) & (reserved | ((numbers < 0) & (plain.min() >= 0)))
        apart |= (len(plain) >= 5) & (gaps > max(np.ptp(plain) / 4, 2))
    labels = map(fold, coding.labels.tolist())
    return np.array(
        [
            bool(label and (LOOKS_MISSING.fullmatch(label) or (is_apart and not _states_amount(label, code))))
            for code, label, is_apart in zip(coding.stored.tolist(), labels, apart, strict=True)
        ]
    )


def _states_amount(label: str, code: str) -> bool:
    return code in re.findall(r"-?\d+(?:\.\d+)?", label.replace(",", "")) or (code == "0" and label.startswith("no"))
