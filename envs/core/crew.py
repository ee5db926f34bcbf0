"""Stepping a batch on several threads.

Waking a thread takes as long as stepping a thousand games. So the helpers stay in a kernel between jobs, for up to a
fraction of a millisecond. A job is cut into chunks of rows. Each thread begins with the same chunks every time, which
are in its cache, and then takes any that are left, so nobody waits for a helper that is late.
"""

from concurrent.futures import Future, wait
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from paleogym.core.internal.game import GameInternal
from paleogym.core.rows import first_illegal, random_rows, step_legal_rows
from paleogym.jit.atomics import atomic_add, atomic_load, atomic_replace, pause
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.util.threads import pool

_CHUNK = 128  # rows
_PATIENCE = 5_000  # pauses, after which a waiting thread leaves the kernel and sleeps
_LINE = 8  # words in a cache line
_PICK, _CHECK, _STEP = range(3)  # the kinds of job
# The places of the board. A chunk's claim holds the number of the last job in which a thread took it.
_JOB_NUMBER = 0
_JOB_KIND = 1
_ILLEGAL_CHUNKS = _LINE
_DONE_CHUNKS = _LINE + 1  # over all jobs
_CLAIMS = 2 * _LINE


class Work(NamedTuple):
    configs: Array
    autoreset: bool
    needs_zeros: bool
    idle_action: int
    board: Array
    slots: Array
    lanes: Array
    finals: Array
    paid: Array
    observation: Array
    mask: Array
    player: Array
    reward: Array
    terminated: Array
    truncated: Array
    final_scores: Array
    actions: Array
    where: Array


@kernel
def _do_chunk(work: Work, start: int, stop: int) -> None:
    slots = work.slots[start:stop]
    lanes = work.lanes[start:stop]
    actions = work.actions[start:stop]
    where = work.where[start:stop]
    kind = work.board[_JOB_KIND]
    if kind == _PICK:
        random_rows(slots, lanes, work.idle_action, actions)
    elif kind == _CHECK:
        if first_illegal(slots, actions, where, work.mask.shape[1]) >= 0:
            atomic_add(work.board, _ILLEGAL_CHUNKS, 1)
    else:
        step_legal_rows(
            work.configs,
            work.autoreset,
            work.needs_zeros,
            slots,
            lanes,
            work.finals[start:stop],
            work.paid[start:stop],
            work.observation[start:stop],
            work.mask[start:stop],
            work.player[start:stop],
            work.reward[start:stop],
            work.terminated[start:stop],
            work.truncated[start:stop],
            work.final_scores[start:stop],
            actions,
            where,
        )


@kernel
def _take_chunks(work: Work, job: int, first: int, stride: int) -> None:
    """Do chunks from `first` on, upwards or downwards, until one is taken."""
    board = work.board
    done = 0
    chunk = first
    while 0 <= chunk < len(board) - _CLAIMS and atomic_replace(board, _CLAIMS + chunk, job - 1, job):
        _do_chunk(work, chunk * _CHUNK, (chunk + 1) * _CHUNK)
        done += 1
        chunk += stride
    if done:
        atomic_add(board, _DONE_CHUNKS, done)


@kernel(inline=True)
def _reaches(board: Array, place: int, number: int) -> bool:
    """Whether this place of the board reaches the number before patience runs out."""
    for _ in range(_PATIENCE):
        if atomic_load(board, place) >= number:
            return True
        pause()
    return False


@kernel
def _take_part(work: Work, threads: int, thread: int, kind: int) -> bool:
    """Thread 0 posts a job, works on it, and returns whether it is done. The others work for as long as jobs come."""
    board = work.board
    chunks = len(board) - _CLAIMS
    if thread == 0:
        board[_JOB_KIND] = kind
        atomic_add(board, _JOB_NUMBER, 1)
    while True:
        job = atomic_load(board, _JOB_NUMBER)
        _take_chunks(work, job, thread * chunks // threads, 1)
        # The others' shares are taken from their ends. Between both directions, no chunk is left out.
        for steps in range(1, threads + 1):
            share = (thread + steps) % threads
            _take_chunks(work, job, (share + 1) * chunks // threads - 1, -1)
        if thread == 0:
            return _reaches(board, _DONE_CHUNKS, job * chunks)
        if not _reaches(board, _JOB_NUMBER, job + 1):
            return True


class Crew:
    """The threads of one batch. `by_row` are its arrays, in the order of `Work`."""

    def __init__(
        self, game: GameInternal, threads: int, autoreset: bool, needs_zeros: bool, by_row: tuple[Array, ...]
    ) -> None:
        size = len(by_row[0])
        self._board = np.zeros(_CLAIMS - -size // _CHUNK, np.int64)
        self._actions = np.zeros(size, np.int64)
        self._where = np.zeros(size, np.bool_)
        fixed = game.configs, autoreset, needs_zeros, game.wait, self._board
        work = Work._make((*fixed, *by_row, self._actions, self._where))
        self._take_part = partial(game.machine_code(_take_part, work, threads, 0, 0), work, threads)
        self._threads = threads
        self._pool = pool()
        self._helpers: dict[int, Future[Any]] = {}

    def random_actions(self) -> Array:
        self._run(_PICK)
        return self._actions.copy()

    def step(self, actions: Array, where: Array) -> bool:
        """Step these rows, unless an action is illegal. Return whether they were stepped."""
        self._actions[:] = actions
        self._where[:] = where
        self._board[_ILLEGAL_CHUNKS] = 0
        self._run(_CHECK)
        if self._board[_ILLEGAL_CHUNKS]:
            return False
        self._run(_STEP)
        return True

    def _run(self, kind: int) -> None:
        if self._pool is not pool():  # after a fork, which no thread survives
            self._pool = pool()
            self._helpers = {}
        for thread in range(1, self._threads):
            helper = self._helpers.get(thread)
            if helper is None or helper.done():
                self._helpers[thread] = self._pool.submit(self._take_part, thread, kind)
        done = False
        try:
            done = self._take_part(0, kind)
        finally:
            if not done:
                self._dismiss()

    def _dismiss(self) -> None:
        """Sleep until the helpers have left. Close the job, which is unfinished only if a game's kernel raised."""
        helpers = list(self._helpers.values())
        self._helpers = {}
        wait(helpers)
        claims = self._board[_CLAIMS:]
        claims[:] = self._board[_JOB_NUMBER]
        self._board[_DONE_CHUNKS] = claims.sum()
        for helper in helpers:
            helper.result()
