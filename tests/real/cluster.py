"""A real kube-apiserver with etcd and the workload controllers, on loopback. The kubelet only serves logs."""

import contextlib
import http.server
import secrets
import ssl
import subprocess
import threading

import httpx2
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.real.programs import program, running
from tests.support.loopback import eventually, free_port


class Kubelet(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"fatal: out of memory\n" if "previous=true" in self.path else b"starting\n")

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def cluster(folder):
    """Yields an administrator's client, and the settings of a connection. There is one node, `one`."""
    token, (store, peers, port) = secrets.token_hex(16), (free_port() for _ in range(3))
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    encoding = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    (folder / "sa.key").write_bytes(ec.generate_private_key(ec.SECP256R1()).private_bytes(*encoding))
    etcd, url, certificate = f"http://127.0.0.1:{store}", f"https://127.0.0.1:{port}", folder / "certs/apiserver.crt"
    store_flags = [
        *[f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}", "--unsafe-no-fsync"],
        *[f"--{name}=http://127.0.0.1:{peers}" for name in ("listen-peer-urls", "initial-advertise-peer-urls")],
        f"--initial-cluster=default=http://127.0.0.1:{peers}",
    ]
    server_flags = [
        *[f"--etcd-servers={etcd}", "--bind-address=127.0.0.1", f"--secure-port={port}", "--cert-dir=certs"],
        *["--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--token-auth-file=tokens.csv"],
        *["--service-account-key-file=sa.key", "--service-account-signing-key-file=sa.key"],
        *[f"--service-account-issuer={url}", "--service-cluster-ip-range=10.0.0.0/24", "--authorization-mode=RBAC"],
        *["--disable-admission-plugins=ServiceAccount", "--kubelet-preferred-address-types=InternalIP"],
    ]
    with contextlib.ExitStack() as stack:
        stack.enter_context(running([program("etcd"), *store_flags], store, folder))
        stack.enter_context(running([program("kube-apiserver"), *server_flags], port, folder))
        trust, headers = ssl.create_default_context(cafile=certificate), {"Authorization": f"Bearer {token}"}
        admin = httpx2.Client(base_url=url, verify=trust, headers=headers, trust_env=False, timeout=60)
        eventually(lambda: admin.get("/readyz").status_code == 200, 90)
        stack.enter_context(_controllers(folder, url, certificate, token))
        kubelet = {"kubeletEndpoint": {"Port": stack.enter_context(_kubelet(certificate))}}
        status = {"addresses": [{"type": "InternalIP", "address": "127.0.0.1"}], "daemonEndpoints": kubelet}
        admin.post("/api/v1/nodes", json={"metadata": {"name": "one"}, "status": status}).raise_for_status()
        yield admin, {"url": url, "token": token, "ca_certificate": certificate.read_text()}


@contextlib.contextmanager
def _controllers(folder, url, certificate, token):
    settings = {
        "clusters": [{"name": "it", "cluster": {"server": url, "certificate-authority": str(certificate)}}],
        "users": [{"name": "it", "user": {"token": token}}],
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        "current-context": "it",
    }
    (folder / "kubeconfig").write_text(yaml.safe_dump(settings))
    flags = ["--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false", "--bind-address=127.0.0.1"]
    command = [program("kube-controller-manager"), *flags, "--controllers=deployment,replicaset,daemonset"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


@contextlib.contextmanager
def _kubelet(certificate):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Kubelet) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
