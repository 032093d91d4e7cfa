"""Seeding random number generators, so that a run can be repeated exactly."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import torch

# If another thread's code has held the global generator for this long, that code is stuck.
_STUCK_AFTER_SECONDS = 5.0
_global_generator_lock = threading.RLock()
_locked_at = 0.0


def seed_of_update(seed: int, updates: int) -> int:
    """Each update has its own seed, so a profile needs no generator state, on any device."""
    return (seed * 0x9E3779B97F4A7C15 + updates) % 2**64


def seed_generator(generator: torch.Generator, seed: int) -> torch.Generator:
    # The CPU's generator reads only the low 32 bits, so the high bits are mixed into them.
    return generator.manual_seed(seed ^ (seed >> 32))


@contextmanager
def seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seed torch's global generator for a user's code, and restore it afterwards.

    A user's layers and dropout draw from that generator. Built-in networks never do.
    """
    gpus = [torch.cuda.current_device()] if device == "cuda" else []
    with _one_thread_at_a_time(), torch.random.fork_rng(gpus):
        seed_generator(torch.default_generator, seed)
        if gpus:
            torch.cuda.manual_seed(seed)
        yield


@contextmanager
def _one_thread_at_a_time() -> Iterator[None]:
    """Threads share the global generator, so they take turns. None waits for stuck code."""
    global _locked_at
    locked = _global_generator_lock.acquire(timeout=0.05)
    while not locked and time.monotonic() < _locked_at + _STUCK_AFTER_SECONDS:
        locked = _global_generator_lock.acquire(timeout=0.05)
    try:
        if locked:
            _locked_at = time.monotonic()
        yield
    finally:
        if locked:
            _global_generator_lock.release()
