"""Commands of the form `hipport NAME FILE... [nvcc options] [-- ARGS]`."""

from collections.abc import Iterator

import click

from hipport.nvcc.arguments import split_files

device_option = click.option(
    "--device", metavar="NAME", help="Give the CPU engine the size of a real card, such as mi300x or rx7900xtx."
)


class ProgramCommand(click.Command):
    """Passes its callback `files`, `options` and `arguments` beside its own options.

    click cannot do the sorting: it would find its own `-o` or `-h` inside `-Ishared/foo`.
    """

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["FILE...", "[OPTIONS]", "[NVCC OPTIONS]", "[-- ARGS]"]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own, others, words = [], [], iter(args)
        options = {name: each for each in self.get_params(ctx) if isinstance(each, click.Option) for name in each.opts}
        for word in words:
            if word == "--":
                break
            if option := options.get(word.partition("=")[0] if word.startswith("--") else word):
                own += [word] if option.is_flag or "=" in word else [word, *_next_word(words)]
            else:
                others.append(word)
        super().parse_args(ctx, own)
        if not ctx.resilient_parsing:
            files, compiler_options = split_files(others)
            ctx.params.update(files=files, options=compiler_options, arguments=tuple(words))
        return []


def _next_word(words: Iterator[str]) -> list[str]:
    word = next(words, None)
    return [] if word is None else [word]
