"""The options that several commands take."""

import click

from hipport.settings import OWN_HIP_CHOICES

arch_option = click.option(
    "--arch", multiple=True, metavar="TARGETS", help="AMD targets, such as gfx942 or gfx942,gfx1100. May be repeated."
)
notes_option = click.option("--notes", is_flag=True, help="Also list each construct that was simply ported.")
strict_option = click.option("--strict", is_flag=True, help="Exit with 1 if anything is blocked or carries a caveat.")
own_hip_option = click.option(
    "--own-hip",
    type=click.Choice(OWN_HIP_CHOICES),
    help="Keep the project's own HIP branches (the default), or ignore them and port the CUDA ones.",
)
