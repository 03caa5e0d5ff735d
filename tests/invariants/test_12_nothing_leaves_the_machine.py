import ipaddress
import re
import shutil
import subprocess

import pytest

from tests.hosts import TABLESTAGE, standin_process


@pytest.mark.host
@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_host_binds_and_connects_to_loopback_only(tmp_path):
    trace = tmp_path / "trace"
    with standin_process() as url:
        watch = ["strace", "--seccomp-bpf", "-f", "-e", "trace=connect,sendto,sendmmsg,bind", "-s", "0", "-o", trace]
        play = [TABLESTAGE, "play", "--data-dir", tmp_path, "--model-url", url]
        played = subprocess.run([*watch, *play], input='"Hello."\n', capture_output=True, text=True, timeout=240)
    assert "Jory: " in played.stdout, played.stderr
    found = re.findall(r'inet_addr\("([^"]+)"\)|AF_INET6, "([^"]+)"', trace.read_text())
    addresses = {ipaddress.ip_address((v4 or v6).removeprefix("::ffff:")) for v4, v6 in found}
    assert addresses
    assert {address for address in addresses if not address.is_loopback} == set()
