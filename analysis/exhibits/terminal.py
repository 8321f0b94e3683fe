"""What `skeptic fit` prints. `templates/terminal.j2` lists it, one exhibit to a line."""

from rich.console import Console
from rich.text import Text

from analysis.exhibits.build import analyses_in, exhibits_of
from analysis.exhibits.wording import environment
from analysis.results.document import Results
from analysis.tables.model import printable
from analysis.tables.terminal import print_table


def print_results(results: Results, console: Console) -> None:
    exhibits, template = exhibits_of(results, brief=True), environment().get_template("terminal.j2")
    for line in template.render(study=results.typed, analyses=analyses_in(results), line=printable).splitlines():
        kind, _, name = line.partition(" ")
        if kind == "heading":
            console.print(Text(name, "bold underline"), "", sep="\n", soft_wrap=True)
        elif kind == "table" and name in exhibits.tables:
            print_table(exhibits.tables[name], console)
        for paragraph in exhibits.texts.get(name, []) if kind == "text" else []:
            lead = (f"{paragraph.lead} " if paragraph.lead else "", "bold")
            console.print(Text.assemble(lead, paragraph.body, "\n"), soft_wrap=not console.is_terminal)
