"""Rows from the cells that are wanted. A cell that cannot be read costs only its row."""

from ...model import Note, Reason, Unreadable, causes
from ...model.reasons import both
from ...model.values import Row, Value, excerpt
from ..mapping import PROBLEM
from .connection import Pick
from .databases import Database
from .native import Refusal, Result


class RowReader:
    """For one query. Its methods block."""

    def __init__(self, database: Database, result: Result, pick: Pick) -> None:
        self._result = result
        self._pick, self._ended = pick, False
        positions = range(len(result.columns))
        picked = pick([*positions, PROBLEM])
        self._wanted = [position for position in positions if position in picked]
        columns = database.described(result, self._wanted)
        types = {position: database.cell_type(columns[position]) for position in self._wanted}
        self._converters = [one.value_of for one in types.values()]
        forms = {position: one.form for position, one in types.items()}
        self._cells = result.bound_cells(forms) if database.binds else result.cells(forms)

    def read(self, size: int) -> list[Row]:
        rows: list[Row] = []
        while len(rows) < size and not self._ended:
            if self._result.next_row():
                rows.append(self._pick(self._row()))
            else:
                self._ended = True
        return rows

    def _row(self) -> list[Value]:
        """A value for each column, and then the row's problem."""
        values: list[Value] = [None] * len(self._result.columns)
        problem = None
        for position, value_of, cell in zip(
            self._wanted, self._converters, self._cells(), strict=True
        ):
            try:
                if type(cell) is bytes:
                    values[position] = value_of(cell)
                elif type(cell) is Refusal:
                    raise Unreadable(Reason.CELL_REFUSED(state=cell.state))
            except Unreadable as error:
                problem = both(problem, self._problem(position, error.why))
        values.append(problem)
        return values

    def _problem(self, position: int, why: Note) -> Note:
        name = excerpt(self._result.columns[position].name)
        return Reason.CELL_UNREADABLE(column=name, why=why, cause=causes.BAD_VALUE)
