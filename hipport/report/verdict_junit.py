"""A verdict as JUnit XML, for CI servers: a suite for each place and a case for each kernel."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from hipport.report.verdict_text import (
    conclusion,
    describe_kernel,
    describe_place,
    describe_reference,
    place_remarks,
    problem_heading,
    problem_lines,
    shown_path,
)
from hipport.verify.results import INCONCLUSIVE, NOT_COMPARED, PlaceResult, Problem, Verdict


def verdict_junit(verdict: Verdict) -> str:
    root = Element("testsuites", name="hipport verify")
    root.extend([_suite(verdict, place) for place in verdict.places])
    _count(root)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, "unicode")
    # XML has no way to write most control characters, and programs print them.
    text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


def _suite(verdict: Verdict, place: PlaceResult) -> Element:
    suite = Element("testsuite", name=place.place)
    properties = SubElement(suite, "properties")
    SubElement(properties, "property", name="reference", value=describe_reference(verdict))
    SubElement(properties, "property", name="port", value=describe_place(place.place, place.device))
    for kernel in place.kernels:
        case = SubElement(suite, "testcase", classname=place.place, name=kernel.name)
        if kernel.path:
            case.attrib.update(file=shown_path(kernel.path), line=str(kernel.line))
        if kernel.problem:
            _fail(case, [kernel.problem])
        elif kernel.status == NOT_COMPARED:
            SubElement(case, "skipped", message=describe_kernel(kernel))
        SubElement(case, "system-out").text = "\n".join([describe_kernel(kernel), *kernel.notes])
    whole = SubElement(suite, "testcase", classname=place.place, name="whole run")
    if place.program_problems:
        _fail(whole, list(place.program_problems))
    elif place.status == INCONCLUSIVE:
        SubElement(whole, "error", type=INCONCLUSIVE, message="; ".join(place.gaps) or "nothing was compared")
    SubElement(suite, "system-out").text = "\n".join([*place_remarks(place), *conclusion(verdict)])
    _count(suite)
    return suite


def _fail(case: Element, problems: list[Problem]) -> None:
    failure = SubElement(case, "failure", type=problems[0].kind, message=problem_heading(problems[0]))
    failure.text = "\n".join(line for problem in problems for line in problem_lines(problem))


def _count(element: Element) -> None:
    for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        element.set(attribute, str(len(element.findall(f".//{tag}"))))
