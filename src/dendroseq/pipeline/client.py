"""Starts one job: in the server if there is one (see `server.py`), or else in this process.

Every rule runs this as a script, so it imports only what is built into Python.
"""

import _socket
import marshal
import os
import sys

parent = os.getppid()
server = _socket.socket(_socket.AF_UNIX)
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
try:
    server.connect(os.environ["DENDROSEQ_SERVER"])
    server.sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    server.sendall(marshal.dumps((sys.argv[1:], os.getcwd(), dict(os.environ))))  # noqa: PTH109
    server.settimeout(0.1)
    while os.getppid() == parent:
        try:
            status = server.recv(1)
        except TimeoutError:
            continue
        if not status:  # the job was killed, and Snakemake should see just that
            os.kill(os.getpid(), 9)
        os._exit(status[0])
except KeyError, OSError:  # there is no server, or it ended before it took the job
    os.execv(sys.executable, [sys.executable, "-P", "-m", "dendroseq.pipeline", *sys.argv[1:]])
except KeyboardInterrupt:
    pass
os._exit(130)
