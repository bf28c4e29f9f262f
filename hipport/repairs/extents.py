"""Where a name or an expression begins and ends. A compiler's message points at one token of it."""

from hipport.syntax.code import Code, Token

_PREFIXES = (b"*", b"&", b"-", b"+", b"!", b"~", b"::")


def expression_end(code: Code, start: int) -> int:
    """The end of the expression that runs up to a comma, a semicolon, a colon of its own or a closing bracket."""
    end, open_choices = start, 0
    while (token := code.after(end)).text not in (b"", b",", b";", b")", b"]", b"}"):
        open_choices += (token.text == b"?") - (token.text == b":")
        if open_choices < 0:
            break
        end = _past(code, token)
    return end


def expression_start(code: Code, inside: int) -> int:
    """The start of the argument, or of the assigned or returned value, that holds an offset."""
    start = inside
    while (token := code.before(start)).text not in (b"", b",", b";", b"(", b"[", b"{", b"}", b"=", b"return"):
        start = code.pairs.get(token.start, token.start) if token.text in (b")", b"]") else token.start
    return start


def operand_end(code: Code, start: int) -> int | None:
    """The end of what a cast applies to, or None if that is not plain to see."""
    token = code.after(start)
    while token.text in _PREFIXES:
        token = code.after(token.end)
    if token.text != b"(" and not code.match(rb"\w", token.start):
        return None
    end = _past(code, token)
    may_be_cast = token.text == b"(" and not code.match(rb"\((?:\s*\d|[^()<]*(?:[\[.+/?]|-))", token.start)
    while (following := code.after(end)).text in (b"(", b"[", b".", b"->", b"::"):
        end = _past(code, following if following.text in b"([" else code.after(following.end))
    if token.text == b"(" and code.match(rb"\w", following.start):  # another cast
        return operand_end(code, following.start)
    is_unclear = code.match(rb"\+\+|--|\{", following.start) or (may_be_cast and following.text in _PREFIXES)
    return None if is_unclear else end


def name_start(code: Code, token: Token) -> int:
    """The start of the qualified name that a token ends."""
    start = token.start
    while (joint := code.before(start)).text == b"::":
        scope = code.before(joint.start)
        if scope.text == b">":
            openings = code.find(rb"<", (max(scope.start - 4096, 0), scope.start))
            opening = next((mark for mark in openings if code.angle_end(mark.start()) == scope.end), None)
            scope = code.before(opening.start()) if opening else scope
        if not scope.is_name or scope.text in (b"return", b"else"):
            return joint.start
        start = scope.start
    return start


def _past(code: Code, token: Token) -> int:
    """Past a token with its brackets, or with the template arguments of a call or a scope."""
    if token.text in (b"(", b"[", b"{"):
        return code.pairs.get(token.start, token.start) + 1
    following = code.after(token.end)
    past = code.angle_end(following.start) if token.is_name and following.text == b"<" else None
    return past if past and code.after(past).text in (b"(", b"::", b"{") else token.end
