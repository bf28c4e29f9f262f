"""`hipport [FILE]`: the filter, which also takes the options that Makefiles give hipify-perl."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from hipport.cli.common import has_hazards, print_findings
from hipport.cli.options import arch_option, notes_option, strict_option
from hipport.cli.plain_filter import port_named, write_to_output
from hipport.porter.sources import Ported
from hipport.text.findings import Severity


class _Filter(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Refuse an unknown option by its whole name. click would read `-roc` as `-r` and `-o c`."""
        known = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        words: list[str] = []
        for word in args:
            name, _, value = word.partition("=")
            if word.startswith("-") and word != "-" and "--" not in (word, *words) and name not in known:
                raise click.UsageError(f"the filter has no option {name}; `hipport filter --help` lists its options")
            words += [name, value] if name == "-o" and value else [word]
        return super().parse_args(ctx, words)


@click.command("filter", cls=_Filter)
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(allow_dash=True))
@click.option("-o", "--output", "output", metavar="FILE", type=click.Path(path_type=Path), help="Write to FILE.")
@arch_option
@notes_option
@strict_option
@click.option("-inplace", "--inplace", is_flag=True, help="Rewrite each FILE, keeping the original as FILE.prehip.")
@click.option("-no-output", "--no-output", is_flag=True, help="Only report.")
@click.option("-print-stats", "--print-stats", is_flag=True, help="Count what was ported.")
@click.option("-examine", "--examine", is_flag=True, help="The same as -no-output -print-stats.")
@click.option("-quiet-warnings", "--quiet-warnings", is_flag=True, help="Report only what is blocked.")
@click.option("-exclude-dirs", "--exclude-dirs", default="", metavar="A,B", help="Skip the files in these folders.")
@click.option("-exclude-files", "--exclude-files", default="", metavar="A,B", help="Skip these files.")
@click.option("-whitelist", "--whitelist", default="", metavar="A,B", help="Do not report these names.")
@click.option(
    "-experimental", "--experimental", is_flag=True, expose_value=False, help="Accepted; all names are ported."
)
@click.pass_context
def command(ctx: click.Context, /, files: tuple[str, ...], output: Path | None, inplace: bool, **options: Any) -> None:
    """Port CUDA from FILE or standard input to self-contained HIP on standard output."""
    silent = options["no_output"] or options["examine"]
    if inplace and (output or not files or "-" in files):
        raise click.UsageError("-inplace needs files, and goes without -o")
    if len(files) > 1 and not (inplace or silent):
        raise click.UsageError("the filter takes one file; use `hipport port` for a project, or -inplace")
    hazardous = False
    for name in files or ("-",):
        if not _is_excluded(name, options["exclude_files"], options["exclude_dirs"]):
            port = port_named(name, options["arch"])
            hazardous |= _report(port, options)
            if not silent:
                _write(port, Path(name) if inplace else output, replace=inplace)
    ctx.exit(int(options["strict"] and hazardous))


def _is_excluded(name: str, files: str, folders: str) -> bool:
    path = Path(name).resolve()
    named = any(item == path.name or Path(item).resolve() == path for item in files.split(",") if item)
    return named or any(path.is_relative_to(Path(item).resolve()) for item in folders.split(",") if item)


def _report(port: Ported, options: dict[str, Any]) -> bool:
    """Print the findings, and say whether there are hazards among them."""
    allowed = tuple(f"{name} " for name in options["whitelist"].split(",") if name)
    findings = [finding for finding in port.findings if not finding.message.startswith(allowed)]
    loud = [finding for finding in findings if finding.severity is Severity.ERROR or not options["quiet_warnings"]]
    print_findings(loud, notes=options["notes"])
    if options["print_stats"] or options["examine"]:
        counts = Counter(finding.message for finding in port.findings if finding.routine)
        click.echo(f"{port.source.path}: {counts.total()} ported", err=True)
        for message, count in counts.most_common():
            click.echo(f"  {count:5} {message}", err=True)
    return has_hazards(findings)


def _write(port: Ported, path: Path | None, *, replace: bool) -> None:
    if path is None or str(path) == "-":
        write_to_output(port)
        return
    from hipport.project.atomic import write_atomically
    from hipport.project.in_place import back_up

    if path.exists() and not path.is_file():  # such as /dev/null, which must not be replaced
        path.write_bytes(port.data)
        return
    path = path.resolve()
    if replace or path == Path(port.source.path).resolve():
        if port.data == port.source.data:
            return
        back_up(path)
    write_atomically(path, port.data, like=path, durable=replace)
