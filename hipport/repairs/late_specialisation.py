"""An explicit specialisation that follows `extern template` for the same arguments.

nvcc takes the first line as a declaration of the second. To clang it is an instantiation, so it is made a declaration:

```cuda
extern template int Registry<Filters>::entries;
template <> int Registry<Filters>::entries = 0;
```

becomes

```cpp
template <> int Registry<Filters>::entries;
template <> int Registry<Filters>::entries = 0;
```

A specialisation that follows a real use of the template is left as an error: the two would run different code.
"""

import re
from collections.abc import Iterator

from hipport.repairs.repair import Complaint, Repair
from hipport.text.findings import Finding


def mend(complaint: Complaint, _: re.Match[str]) -> Iterator[Finding]:
    for note in complaint.notes_saying("explicit instantiation first required here"):
        # In a macro's body, the change would reach instantiations that are not specialised.
        if note.spot and not note.spot.unit.code.macro_at(note.spot.token.start):
            unit, token = note.spot
            start = max(unit.code.statements.rfind(mark, 0, token.start) for mark in b";{}") + 1
            for head in unit.code.find(rb"\bextern\s+template\b(?!\s*(?:class|struct)\b)", (start, token.start)):
                message = "this is specialised later, so it now declares that specialisation"
                yield unit.note(head.start(), message, unit.replace(*head.span(), "template <>"))


REPAIR = Repair("late-specialisation", r"explicit specialization of .* after instantiation", mend, __doc__)
