import os
import subprocess

import pytest
import trustme

from tests.support.server_process import ServerProcess
from tests.tournament.support import CARDTABLE, play

pytestmark = pytest.mark.slow


def test_a_server_with_tls_is_used_only_once_its_authority_is_given(tmp_path):
    authority, ca_cert, own = trustme.CA(), tmp_path / "ca.pem", tmp_path / "own.pem"
    authority.cert_pem.write_to_path(ca_cert)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(own)
    with ServerProcess(tls_cert=own, tls_key=own) as server:
        flags = ["--game=spades", "--bot=random", "--bot=random", "--tls"]
        refused = subprocess.run(
            [*CARDTABLE, "tournament", *flags, "--server", server.grpc_address],
            env={name: value for name, value in os.environ.items() if name != "GRPC_VERBOSITY"},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert refused.returncode == 1
        [complaint] = refused.stderr.splitlines()
        assert "give its CA certificate" in complaint
        assert play(server, tmp_path / "out", sets=1, ca_cert=str(ca_cert))["complete"]
