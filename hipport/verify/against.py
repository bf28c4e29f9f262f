"""Compare a port with recorded launches. Each starts from its recorded inputs, so errors do not pile up."""

from collections import Counter
from collections.abc import Sequence

from hipport.verify.buffers import Rules
from hipport.verify.options import Options
from hipport.verify.pairing import candidates
from hipport.verify.recording import Side
from hipport.verify.replay import replay
from hipport.verify.results import PlaceResult
from hipport.verify.tally import Tally, compare_launch, differences_in, engine_notes, size_gaps, skipped_notes
from hipport.verify.trace import Launch, Trace
from hipport.verify.views import PairedLaunch


def compare_with_trace(trace: Trace, port: Side, options: Options) -> PlaceResult:
    names, tally = port.names, Tally(port)
    names.learn(
        [*trace.kernels, *(memory.name for launch in trace.launches for memory in launch.memory if memory.name)]
    )
    chosen = _chosen(trace, port, options)
    notes, gaps = skipped_notes(trace), size_gaps(trace)
    if of_libraries := sum(names[launch.kernel].is_library for launch in chosen):
        notes.append(f"Launches of CUB and Thrust, whose kernels have no counterparts, were left out: {of_libraries}.")
    symbols = {}
    for symbol, launch in {each.kernel: each for each in chosen if not names[each.kernel].is_library}.items():
        found = candidates(symbol, trace.kernels[symbol], port.kernels, names)
        if len(found) == 1:
            symbols[symbol] = found[0]
            continue
        reason = (
            f"{len(found)} kernels of the port fit" if found else "the port has no such kernel with these parameters"
        )
        tally.note(launch, reason)
        gaps.append(f"{names[symbol].shown} was not replayed: {reason}; leave it out with --skip")
    work = [(launch, symbols[launch.kernel]) for launch in chosen if launch.kernel in symbols]
    replay_and_count(work, trace, port, tally, options)
    return PlaceResult(str(port.place), tally.results, notes=(*notes, *engine_notes(port)), gaps=(*gaps, *tally.gaps))


def replay_and_count(
    work: Sequence[tuple[Launch, str]], trace: Trace, port: Side, tally: Tally, options: Options
) -> list[Launch | None]:
    """`work` holds launches of `trace`, each with the port's name for its kernel. Returns the port's launches."""
    results = replay(port, [launch._replace(kernel=symbol) for launch, symbol in work], options)
    for done, ((launch, symbol), result) in enumerate(zip(work, results, strict=True), 1):
        options.progress(f"comparing {port.place}: launch {done} of {len(work)}")
        if result.failure:
            tally.fail(tally.problem(launch, symbol, "launch", result.failure))
        elif result.launch:
            paired = PairedLaunch(launch, result.launch, port.types, port.names)
            buffers = compare_launch(paired, Rules.of(trace.kernels[launch.kernel], options.tolerances))
            tally.count(paired, buffers)
            if differences := differences_in(buffers):
                tally.fail(tally.problem(launch, symbol, "values", "the results differ", differences))
    return [result.launch for result in results]


def _chosen(trace: Trace, port: Side, options: Options) -> list[Launch]:
    counts: Counter[str] = Counter()
    chosen = []
    for launch in trace.launches:
        if not launch.error and options.chooses(port.names[launch.kernel]):
            counts[launch.kernel] += 1
            if not options.max_launches or counts[launch.kernel] <= options.max_launches:
                chosen.append(launch)
    return chosen
