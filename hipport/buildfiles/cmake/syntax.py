"""Read a CMake file into commands and arguments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_cmake
from tree_sitter import Language, Node, Parser

from hipport.buildfiles.changes import Word
from hipport.buildfiles.guards import newline_of


class Command(NamedTuple):
    name: str
    """In lower case, as CMake ignores the case."""
    head: Word
    """The name as it is written."""
    arguments: tuple[Word, ...]
    """With their quotes."""
    block_start: int
    """Where the outermost `if`, loop or function around the command begins, or else the command itself."""
    values: list[str]
    """The arguments without their quotes."""
    end: int
    """Past the closing parenthesis."""


class Script(NamedTuple):
    commands: list[Command]
    unreadable: list[Word]


def unquoted(argument: Word) -> Word:
    if len(argument.text) > 1 and argument.text[0] == argument.text[-1] == '"':
        return Word(argument.start + 1, argument.end - 1, argument.text[1:-1])
    return argument


def variables_in(text: str) -> list[str]:
    return re.findall(r"\$\{([\w.+-]+)\}", text)


def line_before(command: Command, call: str, text: str) -> str:
    """What to insert at a command's name so that a call comes first, on a line of its own."""
    start = command.head.start
    return call + newline_of(text) + re.sub(r"\S.*", "", text[text.rfind("\n", 0, start) + 1 : start])


def above_comments(text: str, offset: int) -> int:
    """The start of the comment lines that lead up to a command, unless they open the file or a bracket."""
    start = text.rfind("\n", 0, offset) + 1
    if text[start:offset].strip():
        return offset
    while start:
        above = text.rfind("\n", 0, start - 1) + 1
        if not above or not re.fullmatch(r"#[^\[\]]*", text[above:start]):
            break
        start = above
    return start


def parse(text: str, *, is_template: bool = False) -> Script:
    # The grammar reads UTF-8. No byte beyond ASCII means anything to CMake, so a letter can stand in for each.
    data = re.sub(r"[^\x00-\x7f]", "x", text).encode()
    if is_template:  # A line such as @PACKAGE_INIT@ becomes commands, and reads as a comment until then.
        data = re.sub(rb"(?m)^([ \t]*)@(?=\w+@[ \t]*\r?$)", rb"\1#", data)
    root = Parser(Language(tree_sitter_cmake.language())).parse(data + b"\n").root_node
    script = Script([], [])
    for block in root.children:
        for node in _commands_and_errors(block):
            if node.is_error or node.has_error:
                script.unreadable.append(_word(node, text))
            else:
                head = _word(node.children[0], text)
                arguments = _arguments(node, text)
                values = [unquoted(argument).text for argument in arguments]
                command = Command(head.text.lower(), head, arguments, block.start_byte, values, node.end_byte)
                script.commands.append(command)
    return script


def _commands_and_errors(block: Node) -> Iterator[Node]:
    pending = [block]
    while pending:
        node = pending.pop()
        if node.type.endswith("_command") or node.is_error:
            yield node
        if not node.type.endswith("_command"):
            pending += reversed(node.named_children)


def _arguments(command: Node, text: str) -> tuple[Word, ...]:
    lists = (child for child in command.children if child.type == "argument_list")
    arguments: list[Word] = []
    for node in (node for found in lists for node in found.named_children if node.type == "argument"):
        word = _word(node, text)
        # The grammar splits -DNAME="a b", which CMake reads as one argument.
        if arguments and arguments[-1].end == word.start and not arguments[-1].text.startswith('"'):
            start = arguments.pop().start
            word = Word(start, word.end, text[start : word.end])
        arguments.append(word)
    return tuple(arguments)


def _word(node: Node, text: str) -> Word:
    return Word(node.start_byte, min(node.end_byte, len(text)), text[node.start_byte : node.end_byte])
