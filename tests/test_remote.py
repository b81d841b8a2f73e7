"""trace-view HOST:RUN, through a real OpenSSH server on loopback."""

import getpass
import os
import shlex
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from conftest import run
from screen import BANNER, PATIENCE_S, Picture

SSHD = "/usr/sbin/sshd"


def family_of(pid):
    children = [int(child) for path in Path(f"/proc/{pid}/task").glob("*/children")
                for child in path.read_text().split()]
    return children + [member for child in children for member in family_of(child)]


@pytest.fixture(scope="module")
def cluster(tools, view, tmp_path_factory):
    """Gives the server's process, and the options with which `cluster:PATH` reaches it."""
    if not Path(SSHD).exists():
        pytest.skip("openssh-server is not installed")
    folder = tmp_path_factory.mktemp("ssh")
    for key in "host", "user":
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile {folder}/pid\n"
        f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\nUsePAM no\n"
        "PasswordAuthentication no\nKbdInteractiveAuthentication no\nDisableForwarding yes\n")
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(
        f"Host cluster\nHostName 127.0.0.1\nPort {port}\nUser {getpass.getuser()}\nBatchMode yes\n"
        f"IdentityFile {folder}/user\nIdentityAgent none\nUserKnownHostsFile {folder}/known\n")
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    with subprocess.Popen([SSHD, "-D", "-f", folder / "sshd_config"]) as server:
        deadline = time.monotonic() + PATIENCE_S
        while not (folder / "pid").exists() and server.poll() is None:
            assert time.monotonic() < deadline
            time.sleep(0.02)
        yield server, ["--ssh", shlex.join(["ssh", "-F", str(folder / "config")]),
                       "--server", tools.view.with_name("trace-serve")]
        server.terminate()


def test_a_far_run_gives_the_picture_of_a_near_one(cluster, relay, shoot, tmp_path):
    odd = shutil.copy(relay, tmp_path / "a run; $(exit 1) 'é'.prv")
    for options in [], ["--view", "calls"]:
        assert shoot(f"cluster:{odd}", *cluster[1], *options).rgb == shoot(odd, *options).rgb


def test_what_is_missing_over_there_is_named(cluster, view, relay, tmp_path):
    shot = ["--screenshot", tmp_path / "shot.png"]
    result = view("cluster:/no/such/run", *cluster[1], *shot)
    assert result.returncode == 2 and "/no/such/run" in result.stderr
    result = view(f"cluster:{relay}", *cluster[1][:2], "--server", "/no/server", *shot)
    assert result.returncode == 2 and "Cannot reach trace-serve on cluster" in result.stderr


def test_the_far_side_needs_no_gtk(tools, view):
    libraries = run("ldd", tools.view.with_name("trace-serve")).stdout
    assert "libglib" in libraries and "gtk" not in libraries and "cairo" not in libraries


def test_a_dropped_link_says_so_and_reconnects(cluster, open_window, relay):
    server, options = cluster
    window = open_window(f"cluster:{relay}", *options, "--no-messages")
    window.until(Picture.last_wait)
    sockets = [link.readlink().name for link in Path(f"/proc/{window.process.pid}/fd").iterdir()]
    network = Path("/proc/net/tcp").read_text().split()
    assert not [name for name in sockets if name.startswith("socket:") and name[8:-1] in network]

    # For a user other than root, a session has two, and the inner one holds the link.
    sessions = [pid for pid in family_of(server.pid)
                if Path(f"/proc/{pid}/comm").read_text().startswith("sshd")]
    os.kill(sessions[-1], signal.SIGKILL)
    window.until(lambda picture: picture.holds(BANNER))
    window.do("key", "F5", "c", "c", "c", "c", "c", "c")
    window.until(lambda picture: not picture.holds(BANNER) and picture.last_wait())
