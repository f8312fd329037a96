"""How the processes that a run starts, Snakemake and its jobs, begin."""

import gc
import os
import threading
import time


def become_child(parent: int) -> None:
    """Ends this process when its parent ends. One that outlived a killed run would keep `outdir`
    locked, or write among the next run's results."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    # Collecting cycles while libraries load takes a quarter of the start-up.
    gc.set_threshold(200_000)
