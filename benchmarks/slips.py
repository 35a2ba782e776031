"""Small slips, made in the LaTeX of one side of a step."""

import re

# Each kind of slip: what it finds, and what it puts there.
_SWAPS = {
    "a sign": [(r"\+", "-"), (r"(?<![{^])-", "+")],
    "a half": [
        (r"\\[dt]?frac *(\{1\}\{2\}|12)(?!\s*($|[-+=<>)}]))", " "),
        (r"(?<=\{)2(?= *(\\sigma|s))", ""),
    ],
    "an inverse": [(r"\^\{-1\}", " "), (r"(?<=\^\{)-(?!1\})", "")],
    "an index": [
        (rf"(?:(?<=_)|(?<=_\{{)){old}(?! *(=|\\ne))", new)
        for old, new in ("ij", "ji", "kl", "lk", "12", "21")
    ],
    "a square": [(r"\^(2|\{2\})", " ")],
    "a transpose": [(r"\^(T|\\top|\{(T|\\top|\\math(rm|sf)(\{T\}| T))\})", " ")],
    "a number": [(rf"(?<![\d._^{{]){k}(?![\d.]| *(pt|px|em|mu))", str(k + 1)) for k in range(1, 9)],
    "a direction": [("<", ">"), (">", "<"), (r"\\le(?=q?\b)", r"\ge"), (r"\\ge(?=q?\b)", r"\le")],
}
# What is not mathematics: words, labels and lengths.
_SPARED = re.compile(
    r"\\(text|label|tag|[hv]space|begin|end|textcolor)\*?\{[^{}]*\}|\\\\\[.*?\]|(%|\\why).*"
)
_STRUCTURE = re.compile(r"\\\\|&|\n|[$=<>]|\\[lg]eq?\b|\\[Bb]igg?[lr]")  # No term holds these.
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.S)
_OPENS, _CLOSES = (
    {"(", "[", "{", r"\{", r"\left", r"\lVert", r"\lvert"},
    {")", "]", "}", r"\}", r"\right", r"\rVert", r"\rvert"},
)


def slips(text):
    """Each slip as its kind, the start and end of what it replaces, and the new text."""
    spared = [range(*found.span()) for found in _SPARED.finditer(text)]
    for kind, swaps in _SWAPS.items():
        for pattern, new in swaps:
            for found in re.finditer(pattern, text):
                if not any(found.start() in stretch for stretch in spared):
                    yield kind, *found.span(), new
    for start, end in _summands(text):
        if not _STRUCTURE.search(term := text[start:end]) and not term.count(r"\|") % 2:
            yield "a dropped term", start, end, " "


def _summands(text):
    """Each outermost term but the first, with its sign."""
    depth, cuts = 0, []
    for token in _TOKEN.finditer(text):
        depth += (token[0] in _OPENS) - (token[0] in _CLOSES)
        if not depth and token[0] in "+-" and re.search(r"[\w})\]|]\s*$", text[: token.start()]):
            cuts.append(token.start())
    return zip(cuts, [*cuts[1:], len(text)], strict=False)
