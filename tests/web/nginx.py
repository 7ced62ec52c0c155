"""nginx in front of a test's server, under a path prefix."""

import getpass
import grp
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import trustme

from tests.support.ports import accepts_connections, free_port, wait_until
from tests.support.redis_process import find_program

# Buffering is left on, as most people would leave it.
CONFIG = """
user {user} {group};
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .;
  fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port} {protocols};
    ssl_certificate site.pem; ssl_certificate_key site.pem;
    location /games/cards/ {{ proxy_pass {upstream}/; {upgrades} }}
    location / {{ return 404; }}
  }}
}}
"""
MANUAL = (Path(__file__).parents[2] / "docs/frontends.md").read_text()
UPGRADES = re.search(r"```nginx\n(.*?)```", MANUAL, re.S)[1]


@contextmanager
def nginx(server, folder, *, tls=False, upgrades=False):
    """With `tls` it speaks HTTP/2. Without, a browser makes at most six connections to it."""
    port, config = free_port(), folder / "nginx.conf"
    certificate = trustme.CA().issue_cert("127.0.0.1")
    certificate.private_key_and_cert_chain_pem.write_to_path(folder / "site.pem")
    config.write_text(
        CONFIG.format(
            user=getpass.getuser(),
            group=grp.getgrgid(os.getgid()).gr_name,
            port=port,
            protocols="ssl http2" if tls else "",
            upstream=server.http_url,
            upgrades=UPGRADES if upgrades else "",
        )
    )
    # conda-forge's nginx is a script that cannot be run through a link.
    command = [Path(find_program("nginx")).resolve(), "-p", folder, "-c", config, "-e", "stderr"]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: process.poll() or accepts_connections(port), "nginx")
            assert process.poll() is None
            scheme = "https" if tls else "http"
            yield SimpleNamespace(http_url=f"{scheme}://127.0.0.1:{port}/games/cards")
        finally:
            process.kill()
