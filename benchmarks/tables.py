"""How the benchmarks print their figures."""


def show(header, rows):
    """A Markdown table, with a blank line after it."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(str(cell).replace("|", "\\|") for cell in row), "|")
    print(flush=True)
