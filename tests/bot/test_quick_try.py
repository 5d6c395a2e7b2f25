import asyncio
import gc
import signal
import threading
import time

import pytest

from bot import engine_thread
from bot.engine_thread import Budget, OverBudget
from bot.quick_try import TooSlow, can_try, try_quickly
from knowledge.shell import budget
from knowledge.shell.syntax import parse
from knowledge.shell.text import known


def for_ever(step=lambda: None):
    while True:
        step()


def test_quick_work_gives_its_result_or_its_error_and_leaves_no_timer():
    assert try_quickly(lambda: 7, 5) == 7
    with pytest.raises(ZeroDivisionError):
        try_quickly(lambda: 1 / 0, 5)
    assert signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)


def test_slow_work_is_given_up_even_inside_the_script_parser():
    script = known("if ready; then echo a b c; fi\n" * 3000)
    for _ in range(10):
        with pytest.raises(TooSlow):
            try_quickly(lambda: for_ever(lambda: parse(script, budget.Budget(10**9))), 0.004)


def test_no_collection_runs_a_finalizer_in_which_the_work_could_be_given_up():
    assert (try_quickly(gc.isenabled, 5), gc.isenabled()) == (False, True)


def test_a_signal_that_comes_after_the_work_hits_nothing():
    try_quickly(int, 5)
    assert signal.raise_signal(signal.SIGVTALRM) is None


async def test_only_the_main_thread_can_try():
    assert (can_try(), await asyncio.to_thread(can_try)) == (True, False)


async def test_slow_work_is_begun_again_beside_the_event_loop_and_so_is_the_rest_of_its_question():
    question, threads = Budget(), []

    def work():
        threads.append(threading.current_thread())
        while threading.current_thread() is threading.main_thread():
            pass
        return "done"

    assert await question.run(work) == "done"
    assert [thread is threading.main_thread() for thread in threads] == [True, False]
    assert await question.run(threading.current_thread) is threads[1]
    assert await Budget().run(threading.current_thread) is threading.main_thread()


async def test_work_that_never_ends_is_stopped_while_the_event_loop_goes_on(monkeypatch):
    monkeypatch.setattr(engine_thread, "SECONDS", 0.5)
    running, turns = asyncio.create_task(Budget().run(for_ever)), 0
    while not (await asyncio.wait([running], timeout=0.01))[0]:
        turns += 1
    with pytest.raises(OverBudget, match=r"0\.5 s"):
        running.result()
    assert turns > 1
    assert await Budget().run(time.time)
