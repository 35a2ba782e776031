"""What a notation can set: the keys of its file, by kind."""

import re
from typing import Literal

Form = Literal["bare", "indexed", "called"]  # How a letter is used: a, a_i, or a(x) and a_i(x).
BARE: tuple[Form, ...] = ("bare",)
FAMILY: tuple[Form, ...] = ("bare", "indexed")
CALLED: tuple[Form, ...] = ("called",)

# Keys that rename a letter, with the uses of it that they cover.
LETTERS: dict[str, tuple[Form, ...]] = {
    "feature": FAMILY,
    "dimension": BARE,
    "class_count": BARE,
    "sample_count": BARE,
    "class_index": BARE,
    "second_class_index": BARE,
    "feature_index": BARE,
    "second_feature_index": BARE,
    "mean": FAMILY,
    "covariance": FAMILY,
    "deviation": FAMILY,
    "weight": FAMILY,
    "bias": FAMILY,
    "score": CALLED,
    "rule": CALLED,
    "true_class": FAMILY,
}

# Keys that hold a pattern, with what it must show. `#class` shows `#k`, and `#action` shows `#a`.
PATTERNS: dict[str, str] = {
    "class": "k",
    "action": "a",
    "observation": "x",
    "prior": "k",
    "likelihood": "kx",
    "posterior": "kx",
    "evidence": "x",
    "loss": "ak",
    "loss_entry": "ak",
    "risk": "ax",
    "delta": "ak",
}

SLOT = re.compile(r"#(class|action|[akx])")

MARKS = (
    "probability", "density", "error", "expectation", "indicator", "region", "log", "transpose",
)  # fmt: skip
SWITCHES = ("bold_vectors", "bold_matrices")

# An empty value asks for the general form: the prior from `probability` and `class`, and so on.
OPTIONAL = ("bias", "prior", "likelihood", "posterior", "evidence", "loss_entry", "delta")
