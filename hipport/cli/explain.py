"""`hipport explain`."""

import click

from hipport import api
from hipport.database.rows import load_database
from hipport.report.explanations import explain, manual, rule_list


@click.command("explain", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", nargs=-1, metavar="[NAME]", type=click.UNPROCESSED)
@click.option("--all", "everything", is_flag=True, help="Print every rule's page, as Markdown.")
def command(words: tuple[str, ...], everything: bool) -> None:
    """Show a rule's page, or what a CUDA name, a header or an nvcc option becomes and why.

    Without NAME, list the rules.
    """
    if words == ("-h",):  # Not declared to click, which would find it inside an option such as -lhipblas.
        click.echo(click.get_current_context().get_help())
    elif not words:
        click.echo(manual() if everything else rule_list())
    else:
        database = load_database(api.settings_for().mappings)
        questions = [list(words)] if words[0].startswith("-") else [[word] for word in words]
        click.echo("\n\n".join(explain(question, database) for question in questions))
