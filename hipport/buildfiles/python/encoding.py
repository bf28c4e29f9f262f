"""Read Python source in the encoding that it declares, without moving any offset."""

import codecs
import io
import re
import tokenize
from collections.abc import Iterator


def in_ascii(text: str) -> str:
    """A file, given as one character for each byte, with an `x` for each byte of a character beyond ASCII.

    In GBK and Shift-JIS the second byte of such a character may look like a backslash or a bracket.
    Raises SyntaxError if the declared encoding is unknown or does not fit.
    """
    masked = re.sub(r"[^\x00-\x7f]", "x", text)
    # The detection refuses first lines that are not UTF-8, though Python runs a file whose coding line is not.
    encoding, _ = tokenize.detect_encoding(io.BytesIO(masked.encode()).readline)
    if encoding == "utf-8":
        return masked
    data = text.encode("latin-1")
    try:
        data.decode(encoding)
        return "".join(_masked_characters(data, encoding))
    except (UnicodeError, LookupError) as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise SyntaxError(f"it is not {encoding} text", ("", line, 0, "")) from error


def _masked_characters(data: bytes, encoding: str) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)()
    size = 0
    for byte in data:
        size += 1
        if characters := decoder.decode(bytes([byte])):
            yield (characters[-1] if characters[-1].isascii() else "").rjust(size, "x")
            size = 0
