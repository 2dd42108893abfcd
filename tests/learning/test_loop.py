import signal
import threading

import pytest

from plywise.engine.training.loop import train


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
@pytest.mark.parametrize(("interruptible", "last_saved"), [(False, "whole"), (True, "half")])
def test_ctrl_c_lets_a_step_finish_unless_it_is_interruptible(interruptible, last_saved):
    progress, saved, heard = [], [], threading.Event()

    def interrupt(*_):
        heard.set()
        raise KeyboardInterrupt

    def take_step(batch):
        progress.append("half")
        if batch == 1:
            while not heard.wait(0.05):
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        progress.append("whole")

    usual = signal.signal(signal.SIGINT, lambda *_: heard.is_set() or interrupt())
    try:
        with pytest.raises(KeyboardInterrupt):
            train(
                range(3),
                take_step,
                lambda: saved.append(list(progress)),
                lambda _: None,
                interruptible=interruptible,
            )
    finally:
        signal.signal(signal.SIGINT, usual)
    assert saved[-1][-1] == last_saved and saved[-1].count("half") == 2
