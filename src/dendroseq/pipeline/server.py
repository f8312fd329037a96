"""A process that loads the libraries once, and forks itself for each job on this machine.

Loading takes a job ten times as long as its work does on a few hundred sequences. `client.py` hands
a job over if it finds a server, and otherwise runs it in a new process, as on a cluster.
"""

import gc
import logging
import marshal
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

ADDRESS = "DENDROSEQ_SERVER"  # the environment variable that names the socket
SERVE = "from dendroseq.pipeline.server import serve; serve({parent}, {descriptor})"


def start() -> None:
    """Starts a server that ends with this process. Jobs queue for it while it is loading."""
    if sys.platform != "linux":  # elsewhere, system libraries may not survive a fork
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        address = str(Path(tempfile.mkdtemp(prefix="dendroseq-"), "jobs"))  # for this user alone
        listener.bind(address)
        listener.listen()
        code = SERVE.format(parent=os.getpid(), descriptor=listener.fileno())
        subprocess.Popen(
            [sys.executable, "-P", "-c", code],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        os.environ[ADDRESS] = address


def serve(parent: int, descriptor: int) -> None:
    # The server follows its parent, and each fork its client.
    for ignored in (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD):
        signal.signal(ignored, signal.SIG_IGN)
    gc.disable()
    listener = socket.socket(fileno=descriptor)
    listener.settimeout(0.1)
    try:
        from dendroseq import compiling
        from dendroseq.pipeline import jobs
        from dendroseq.pipeline.__main__ import main

        for ahead in (jobs.compile_kernel, jobs.compile_trees) * compiling.is_first_use():
            if not os.fork():
                try:
                    listener.close()
                    end_with(os.getppid())
                    logging.disable()  # the job that has to wait says so
                    ahead()
                finally:
                    os._exit(0)
        jobs.preload()
        gc.freeze()
        while os.getppid() == parent:
            with suppress(TimeoutError), listener.accept()[0] as client:
                if not os.fork():
                    listener.close()
                    _work_for(client, main)
    finally:
        shutil.rmtree(Path(listener.getsockname()).parent)
        os._exit(0)


def _work_for(client: socket.socket, main: Callable[[list[str]], int]) -> None:
    """Takes on the client's streams, folder and environment, and ends when the client does."""
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for number, stream in enumerate(socket.recv_fds(client, 1, 3)[1]):
            os.dup2(stream, number)
        words, folder, environment = marshal.load(client.makefile("rb"))
        os.chdir(folder)
        os.environ.update(environment)
        _exit_after(lambda: client.recv(1))
        client.send(bytes([main(words)]))
    finally:
        os._exit(0)


def end_with(parent: int) -> None:
    """A process that outlived a killed run would hold `outdir`, or write among later results."""

    def wait() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)

    _exit_after(wait)


def _exit_after(wait: Callable[[], object]) -> None:
    def watch() -> None:
        with suppress(OSError):
            wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    gc.enable()
    gc.set_threshold(200_000)  # collecting cycles often takes a quarter of a short process
