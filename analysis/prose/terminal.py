"""What `skeptic fit` prints. `templates/terminal.j2` chooses it from the report's own exhibits."""

from rich.console import Console
from rich.text import Text

from analysis.prose.exhibits import Exhibits, environment
from analysis.results.document import Results
from analysis.tables.model import printable
from analysis.tables.terminal import print_table


def print_results(results: Results, console: Console) -> None:
    exhibits = Exhibits.of(results, brief=True)

    def heading(title: str) -> None:
        console.print(Text(printable(title), "bold underline"), "", sep="\n", soft_wrap=True)

    def text(name: str) -> None:
        for paragraph in exhibits.texts.get(name, []):
            lead = (f"{paragraph.lead} " if paragraph.lead else "", "bold")
            console.print(Text.assemble(lead, paragraph.body, "\n"), soft_wrap=not console.is_terminal)

    def table(name: str) -> None:
        if name in exhibits.tables:
            print_table(exhibits.tables[name], console)

    environment().get_template("terminal.j2").render(**exhibits.context, heading=heading, text=text, table=table)
