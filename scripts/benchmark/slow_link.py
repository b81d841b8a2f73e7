"""Stands in for ssh: runs its last argument here, and delays all bytes by 50 ms each way."""

import os
import subprocess
import sys
import time
from queue import SimpleQueue
from threading import Thread

DELAY_S = 0.05


def carry(source: int, target: int) -> None:
    queue: SimpleQueue[tuple[float, bytes]] = SimpleQueue()

    def take() -> None:
        while data := os.read(source, 1 << 20):
            queue.put((time.monotonic() + DELAY_S, data))
        queue.put((0, b""))

    Thread(target=take, daemon=True).start()
    with open(target, "wb") as out:
        for due_s, data in iter(queue.get, (0, b"")):
            time.sleep(max(0, due_s - time.monotonic()))
            out.write(data)
            out.flush()


def main() -> None:
    reading, writing = os.pipe()
    with subprocess.Popen(sys.argv[-1], shell=True, stdin=reading, stdout=subprocess.PIPE) as far:
        assert far.stdout
        Thread(target=carry, args=(0, writing), daemon=True).start()
        carry(far.stdout.fileno(), 1)


if __name__ == "__main__":
    main()
