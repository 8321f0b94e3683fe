"""What `skeptic fit` prints."""

from rich.console import Console
from rich.text import Text

from analysis.exhibits.digest import digest
from analysis.results.document import Results
from analysis.tables.model import Table
from analysis.tables.terminal import print_table


def print_results(results: Results, console: Console) -> None:
    for item in digest(results):
        if isinstance(item, str):
            console.print(Text(item, "bold underline"), "", sep="\n", soft_wrap=True)
        elif isinstance(item, Table):
            print_table(item, console)
        else:
            lead = (f"{item.lead} " if item.lead else "", "bold")
            console.print(Text.assemble(lead, item.body, "\n"), soft_wrap=not console.is_terminal)
