"""The progress line of the first start."""

from concurrent.futures import wait

from plywise.engine.playing.preparation import LEVELS, begin_preparing

QUIET_SECONDS = 0.7  # loading from the cache is over by then
TICK_SECONDS = 0.25


def wait_for_kernels(purpose: str = "alphabeta", *, levels: bool = False) -> None:
    loading = [begin_preparing(each) for each in ([purpose, LEVELS] if levels else [purpose])]
    if wait(loading, QUIET_SECONDS).not_done:
        from rich.console import Console

        console = Console(stderr=True)
        message = "Compiling the engine for this processor. This happens once."
        if not console.is_interactive:
            console.print(message, soft_wrap=True)
        with console.status(message, spinner="line"):
            while wait(loading, TICK_SECONDS).not_done:
                pass
    for each in loading:
        each.result()
