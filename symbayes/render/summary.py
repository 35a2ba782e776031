"""The summary table, in the largest type at which it fits on one slide."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbayes.derive import model
from symbayes.notation.latex import latex
from symbayes.notation.tables import Notation
from symbayes.render import prose, slides, tables
from symbayes.render.breaking import rows
from symbayes.render.compose import result_latex
from symbayes.render.document import Cell, Formula, Slide, Table, Words

TITLE = "Discriminant functions for normal classes"
COLUMNS = {
    "id": "Case",
    "name": "Name",
    "formula": "Formula",
    "alternative": "Alternative form",
    "alias": "Alternative name",
}
_SIZES = (
    20.0,
    18.0,
    16.0,
    15.0,
    14.0,
    13.5,
    13.0,
)  # Below the last, rows go on to a further slide.
_MATHEMATICS = ("formula", "alternative")


def alternative_parts(result: model.Result, notation: Notation) -> list[str]:
    """The form in the weights, then the definition of each."""
    form = result_latex(replace(result, left=None), notation)
    return [form, *(latex(fact, notation) for fact in result.where)]


def _formulas(parts: Sequence[str], room: float) -> Cell:
    """Formulas between commas, as many on a row as will fit."""
    lines = prose.packed(parts, room)
    words = [item for part in parts for item in (", ", Formula(part))][1:]
    return Cell(Words(tuple(words)), tuple(row for line in lines for row in rows(line, room)))


def _content(row: model.Row, column: str, notation: Notation) -> Words | list[str]:
    """Words, or the LaTeX of formulas."""
    match column:
        case "formula":
            return [latex(row.formula, notation)]
        case "alternative":
            return alternative_parts(row.alternative, notation) if row.alternative else Words()
    return prose.words(
        {"id": (row.id,), "name": row.name}.get(column, (row.alias or "",)), notation
    )


class Summary:
    def __init__(self, entries: Sequence[model.Row], columns: Sequence[str], notation: Notation):
        self.columns = columns
        self.header = tuple(Cell(Words((COLUMNS[column],))) for column in columns)
        self.content = [[_content(row, column, notation) for column in columns] for row in entries]

    def table(self, widths: Sequence[float]) -> Table:
        body = tuple(
            tuple(
                Cell(item) if isinstance(item, Words) else _formulas(item, width - 0.3)
                for item, width in zip(row, widths, strict=True)
            )
            for row in self.content
        )
        return Table(header=self.header, rows=body, widths=tuple(round(w, 2) for w in widths))

    def _choices(self, room: float) -> Iterator[list[float]]:
        """Ways to share the width: words get little or more, and the formulas divide the rest."""
        whole = self.table([1000.0] * len(self.columns))
        extents = [
            tables.column_extent(head, [row[k] for row in whole.rows])
            for k, head in enumerate(self.header)
        ]
        room -= tables.GAP * (len(self.columns) - 1)
        formulas = [k for k, column in enumerate(self.columns) if column in _MATHEMATICS]
        for allowance in (40, 14, 12, 10, 9, 8, 7, 6):
            widths = [max(least, min(most, allowance)) for least, most in extents]
            rest = room - sum(width for k, width in enumerate(widths) if k not in formulas)
            for share in (0.5, 0.46, 0.54, 0.42, 0.58) if len(formulas) == 2 else (1.0,):
                for k, part in zip(formulas, (share, 1 - share), strict=False):
                    widths[k] = rest * part
                if rest >= 10 * len(formulas):
                    yield [width * room / sum(widths) for width in widths]

    def fitted(self, room: float) -> Table:
        """The least tall table of this width, shrinking no formula if that can be helped."""

        def cost(table: Table) -> tuple[bool, float]:
            cells = (cell for row in table.rows for cell in row)
            return any(row.scale < 1 for cell in cells for row in cell.rows), tables.height(table)

        return min(map(self.table, self._choices(room)), key=cost)

    def slides(self, title: str) -> tuple[Slide, ...]:
        width = slides.WIDTH - 2 * slides.MARGIN
        room = slides.HEIGHT - slides.TOP - slides.BOTTOM
        for points in _SIZES:
            table = self.fitted(width / points)
            if tables.height(table) <= room / points:
                break
        else:
            points = 14.0
            table = self.fitted(width / points)
        parts = tables.divided(table, room / points)
        return tuple(Slide(title=title, blocks=(part,), appear=(1,), size=points) for part in parts)
