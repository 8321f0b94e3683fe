"""What `skeptic fit` prints."""

from rich.console import Console
from rich.text import Text

from analysis.report.exhibits.collection import Style
from analysis.report.exhibits.digest import digest
from analysis.report.tables.model import Table
from analysis.report.tables.terminal import print_table
from analysis.results.document import Results


def print_results(results: Results, console: Console, tables: bool = False) -> None:
    for item in digest(results, tables):
        if isinstance(item, str):
            console.print(Text(item, "bold underline"), "", sep="\n", soft_wrap=True)
        elif isinstance(item, Table) and item.name == "objections":
            for question, answer in item.rows:
                console.print(
                    Text.assemble((question.text, "bold"), " ", answer.text), soft_wrap=not console.is_terminal
                )
            console.print()
        elif isinstance(item, Table):
            print_table(item, console)
        else:
            lead = (f"{item.lead} " if item.lead else "", "bold")
            body = ("• " * (item.style is Style.ITEM) + item.text, "bold" * (item.style is Style.HEADLINE))
            console.print(Text.assemble(lead, body, "\n"), soft_wrap=not console.is_terminal)
