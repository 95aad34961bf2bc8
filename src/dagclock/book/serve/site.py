"""The web server of `dagclock serve`. Each page gets a script that asks how the build stands."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

from dagclock.errors import DagclockError

_HOST = "127.0.0.1"
_SCRIPT = Path(__file__).with_name("reload.js")
_WAITING = b"<!doctype html><title>Not built yet</title><p>The book will appear here.</p></body>"


@contextmanager
def serving(site: Path, status: Path, port: int) -> Iterator[str]:
    """Serve `site` from a thread, and yield its address. Port 0 takes any free one."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments: Any) -> None:
            super().__init__(*arguments, directory=str(site))

        def do_GET(self) -> None:
            file = Path(self.translate_path(self.path))
            if self.path == "/_status":
                self._send(status.read_bytes(), "application/json")
            elif self.path == "/_reload.js":
                self._send(_SCRIPT.read_bytes(), "text/javascript")
            elif not site.is_dir():
                self._send_page(_WAITING)
            elif file.suffix == ".html" and file.is_file():
                self._send_page(file.read_bytes())
            else:
                super().do_GET()

        def _send_page(self, page: bytes) -> None:
            script = b'<script type="module" src="/_reload.js"></script></body>'
            self._send(page.replace(b"</body>", script), "text/html; charset=utf-8")

        def _send(self, body: bytes, kind: str) -> None:
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            """Requests would bury the verdicts."""

    try:
        server = ThreadingHTTPServer((_HOST, port), Handler)
    except OSError as error:
        raise DagclockError(
            f"cannot serve on port {port}: {error.strerror}. Try `make serve PORT=0` "
            f"or `dagclock serve --port 0`, which picks a free one"
        ) from None
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://{_HOST}:{server.server_port}/"
    finally:
        server.shutdown()
        server.server_close()
