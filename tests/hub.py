"""A stand-in for the model hub on this computer. It serves the real weights, and can misbehave."""

import contextlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path = self.server.folder / self.path.rpartition("/")[2]
        self.server.requests.append((self.command, path.name, dict(self.headers)))
        self.send_response(200)
        self.send_header("Content-Length", str(path.stat().st_size))
        self.send_header("ETag", f'"{path.stem}"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        return path

    def do_GET(self):
        fault = self.server.fault
        if fault == "gone":
            self.send_error(404)
            return
        with self.do_HEAD().open("rb") as stream, contextlib.suppress(OSError):
            while part := stream.read(2**22):
                self.wfile.write(part[::-1] if fault == "corrupt" else part)
                if fault == "cut" and stream.tell() > 2**25:
                    self.server.fault = "gone"
                    return
                time.sleep(0.1 if self.server.fault == "slow" else 0)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving(model_home):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.folder = model_home / "data/weights/smolvlm-500m"
        server.fault, server.requests = "", []
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
