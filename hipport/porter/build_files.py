"""Port one build file: a Makefile, a CMake file or Python packaging."""

import re

from hipport.buildfiles.context import BuildContext, PortedCode
from hipport.buildfiles.dispatch import check_build_file
from hipport.porter.comments import read_steering
from hipport.porter.overlaps import settled
from hipport.porter.sources import Ported, port_source, shown
from hipport.rules.unit import Context
from hipport.settings import Settings
from hipport.text.edits import apply_edits
from hipport.text.source import Source


def port_build_file(source: Source, context: BuildContext) -> Ported:
    comments = [match.span() for match in re.finditer(rb"#[ \t]*hipport:[^\r\n]*", source.data)]
    steering = read_steering(source, comments)
    context = context._replace(port_code=_port_code)
    found = (finding for finding in check_build_file(source, context) if finding.offset not in steering.off)
    findings = settled(source.data, found)
    data = apply_edits(source.data, (edit for finding in findings for edit in finding.edits))
    needs = sorted({need for finding in findings for need in finding.needs})
    return Ported(source, data, shown(findings, steering, context.settings), tuple(needs))


def _port_code(source: Source, settings: Settings, helper_prefix: str) -> PortedCode:
    ported = port_source(source, Context(settings, helper_prefix=helper_prefix))
    return PortedCode(ported.data, ported.findings, ported.helpers)
