"""Calls that a process leaves unfinished: at its exit, and at Ctrl-C."""

import os
import signal
import threading

import numpy as np
import pytest
import whitecap
from support import assert_close, in_new_process, noise


def exit_while_daemons_work():
    fused = whitecap.fuse(lambda x: abs(whitecap.fft.fft(x)))
    calls = [whitecap.fft.fft, fused, lambda x: whitecap.fftconvolve(x, x), lambda x: whitecap.Plan(x)]
    started = threading.Barrier(len(calls) + 1)

    def repeat(call, x):
        call(x)
        started.wait()
        while True:
            call(x)

    for call in calls:
        threading.Thread(target=repeat, args=(call, noise(256, "complex128")), daemon=True).start()
    started.wait()


def test_a_process_exits_while_daemon_threads_are_inside_calls():
    for _ in range(3):
        in_new_process(exit_while_daemons_work)


def interrupt_a_long_transform():
    """The signal is sent once the work has begun, and is heard while it still goes on."""

    def workers():
        return [thread for thread in threading.enumerate() if thread.name == "whitecap"]

    def interrupt():
        while not any(thread.is_alive() for thread in workers()):
            os.sched_yield()
        os.kill(os.getpid(), signal.SIGINT)

    # Planning has a worker too, which may end before the signal is heard. A second call does not plan.
    x = np.zeros(10_000_019, "complex128")
    whitecap.fft.fft(x)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        whitecap.fft.fft(x)
    assert workers()
    assert_close(whitecap.fft.fft(noise(12, "complex128")), np.fft.fft(noise(12, "complex128")))


def test_ctrl_c_ends_the_wait_for_a_long_transform():
    in_new_process(interrupt_a_long_transform)
