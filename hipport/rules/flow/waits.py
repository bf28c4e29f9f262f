"""The loops of a flow that go round until another thread changes memory."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.terms import Term, conjuncts, ingredients, plain, slot
from hipport.rules.unit import Unit

_LOCKING = (b"atomicCAS", b"atomicExch", b"atomicOr", b"atomicAnd")


class Wait(NamedTuple):
    head: Step
    test: Step
    """The guard by which it is left."""
    poll: Term
    is_lock: bool

    @property
    def address(self) -> Term:
        return self.poll.parts[0]


def waits(_: Unit, flow: Flow) -> list[Wait]:
    heads = (head for head in flow.each(Does.LOOP) if head.on_device and flow.first(Does.POLL, head.index, head.end))
    return [wait for head in heads if (wait := _wait_at(flow, head))]


def _wait_at(flow: Flow, head: Step) -> Wait | None:
    body = flow.loop_at(head)
    guards = (step.other for step in body if step.does is Does.GUARD and step.other not in body)
    exits = sorted(
        (guard for guard in guards if not flow.first(Does.STOP, guard.index, guard.end)), key=lambda step: step.index
    )
    polled = [guard for guard in exits if guard.term.sources & made_of.POLL]
    if not polled or any(step.does is Does.BARRIER for step in body):
        return None
    polls = [term for term in ingredients((guard.term for guard in polled), head.term.serial) if term.op == "poll"]
    if not polls or _counts(exits, head) or _makes_progress(polls, head):
        return None
    poll = next(filter(_writes, polls), polls[0])
    for step in _work(body, set(polls)):
        touches = slot(poll.parts[0]) in map(slot, step.operands if step.does is Does.CALL else [step.term])
        if touches or not (_writes(poll) or (step.does is Does.STORE and step.name)):
            return None
    return Wait(head, polled[0], poll, _writes(poll))


def _work(body: set[Step], polls: set[Term]) -> Iterator[Step]:
    """A lock may be tried between other work, so long as it is not freed there. A flag's loop may only count."""
    return (
        step for step in body if step.does is Does.CALL or (step.does is Does.STORE and step.operands[-1] not in polls)
    )


def _counts(exits: list[Step], head: Step) -> bool:
    """Whether a way out is taken in the end, whatever is polled."""
    terms = (term for guard in exits for term, _ in conjuncts(guard.term, not guard.holds))
    return _changes((term for term in terms if not term.sources & made_of.POLL), head, ("round",))


def _changes(terms: Iterable[Term], head: Step, ops: tuple[str, ...]) -> bool:
    return any(part.op in ops for part in ingredients(terms, head.term.serial))


def _writes(poll: Term) -> bool:
    if poll.name == b"atomicCAS":
        return len(poll.parts) > 2 and plain(poll.parts[1]) is not plain(poll.parts[2])
    return len(poll.parts) > 1


def _makes_progress(polls: list[Term], head: Step) -> bool:
    """One of them walks through memory, draws a new number each time, or retries with what it has seen."""
    writing = list(filter(_writes, polls))
    return (
        _changes((poll.parts[0] for poll in polls), head, ("round", "poll"))
        or any(
            term.name.startswith(b"curand") for term in ingredients((poll.parts[0] for poll in polls), head.term.serial)
        )
        or any(poll.name not in _LOCKING for poll in writing)
        or _changes((poll.parts[1] for poll in writing), head, ("round", "poll", "load"))
    )
