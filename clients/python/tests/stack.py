"""One real `holdpoint up` for the whole run, and a proxy in front of it that can lose an answer."""

import atexit
import functools
import json
import os
import queue
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import unittest
from concurrent.futures import Future
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from holdpoint import Holdpoint

ROOT = Path(__file__).resolve().parents[3]
PATIENCE_SECONDS = 90
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not re.match("HOLDPOINT_|OTEL_|DATABASE_URL|NATS_URL", name)
}


def eventually(read):
    end = time.monotonic() + PATIENCE_SECONDS
    while not (value := read()):
        if time.monotonic() > end:
            raise AssertionError("It did not happen in time.")
        time.sleep(0.05)
    return value


def in_background(work):
    future = Future()

    def run():
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return functools.partial(future.result, PATIENCE_SECONDS)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="holdpoint-python-"))
        # Under root, Postgres runs as another user, who must get through.
        self.folder.chmod(0o711)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        atexit.register(self.dispose)
        self.start()
        self.credentials = json.loads((self.folder / "data" / "credentials.json").read_text())

    def start(self):
        command = ["node", ROOT / "bin/holdpoint.js", "up", "--data", self.folder / "data"]
        with open(self.folder / "output", "a") as output:
            self.process = subprocess.Popen(
                [*command, "--port", str(self.port)], env=ENVIRONMENT, stdout=output, stderr=output
            )
        eventually(self.is_ready)

    def is_ready(self):
        if self.process.poll() is not None:
            raise AssertionError((self.folder / "output").read_text())
        connection = HTTPConnection("127.0.0.1", self.port, timeout=10)
        try:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()

    def dispose(self):
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)


server = functools.cache(Server)


def serve(test, respond):
    """A loopback server. `respond(handler, body)` gives a status, headers and a body, or else it hangs up."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if answer := respond(self, self.rfile.read(int(self.headers.get("content-length", 0)))):
                status, headers, body = answer
                self.send_response(status)
                for name, value in {**headers, "content-length": len(body)}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    listener = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    listener.handle_error = lambda *_: None
    threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
    test.addCleanup(listener.server_close)
    test.addCleanup(listener.shutdown)
    return f"http://127.0.0.1:{listener.server_port}"


class StackTest(unittest.TestCase):
    """Each test has an agent of its own."""

    def setUp(self):
        self.server = server()
        self.admin = Holdpoint(self.server.url, self.server.credentials["adminToken"])
        self.agent = self.admin.request("POST", "/v1/agents", {"name": f"agent-{secrets.token_hex(4)}"})
        self.holdpoint = Holdpoint(self.server.url, self.agent["token"])
        self.pending = queue.Queue()

    def next_pending(self):
        return self.pending.get(timeout=PATIENCE_SECONDS)

    def decide(self, gate, verdict="approve", **fields):
        self.admin.request("POST", f"/v1/gates/{gate['id']}/decision", {"verdict": verdict, **fields})

    def set_default(self, ruling):
        policy = {"interactive": {"default": ruling, "rules": []}}
        self.admin.request("PUT", f"/v1/agents/{self.agent['name']}/policy", policy)

    def gates(self):
        return self.admin.request("GET", f"/v1/gates?agent={self.agent['name']}")["items"]

    def gate(self):
        (only,) = self.gates()
        return only

    def behind_proxy(self, passes):
        """A client that gets an answer only if `passes(path, body)`, asked once the server has acted."""

        def forward(handler, body):
            connection = HTTPConnection("127.0.0.1", self.server.port)
            connection.request(handler.command, handler.path, body or None, dict(handler.headers))
            response = connection.getresponse()
            answer = response.status, {}, response.read()
            connection.close()
            return passes(handler.path, body) and answer

        return Holdpoint(serve(self, forward), self.agent["token"])
