"""Tables for the terminal. Every string is passed as text, never as markup."""

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from analysis.report.tables.model import Table


def print_table(table: Table, console: Console) -> None:
    console.print(Text(table.caption, "bold"), soft_wrap=True)
    for panel in table.panels():
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in panel:
            grid.add_column(
                Text(table.headings[column]), justify="right" if table.is_numeric(column) else "left", overflow="fold"
            )
        for group in table.groups:
            if group.title:
                grid.add_row(Text(group.title, "italic"))
            for row in group.rows:
                cells = (row[column] for column in panel)
                grid.add_row(*(Text(cell.text + (f"\n{cell.below}" if cell.below else "")) for cell in cells))
        console.print(grid)
    if table.all_notes:
        console.print(Text(" ".join(table.all_notes), "dim"), soft_wrap=True)
    console.print()
