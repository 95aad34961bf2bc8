"""A small book with the explorer in it, served from a sub-path as GitHub Pages would."""

import gzip
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from tests.book.books import ROOT, Book

SUB_PATH = "/some/course"


def explorer_book(folder):
    book = Book(folder).chapter("").page("explorer", (ROOT / "book" / "explorer.md").read_text())
    book.page("library", "# Library\n\n## From the command line\n\n## What is not simulated\n")
    assert book.build().failures == []
    return book


@dataclass
class Server:
    origin: str
    requests: list[str]
    files: set[Path]

    def url(self, page="explorer"):
        return f"{self.origin}{SUB_PATH}/book/{page}.html"

    def compressed_bytes(self):
        """Of all the files that have been asked for."""
        return sum(
            len(gzip.compress(file.read_bytes(), 6)) for file in self.files if file.is_file()
        )


@contextmanager
def serving(site):
    requests, files = [], set()

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=site)

        def do_GET(self):
            requests.append(self.path)
            if not self.path.startswith(f"{SUB_PATH}/"):
                return self.send_error(404)
            self.path = self.path.removeprefix(SUB_PATH)
            files.add(Path(self.translate_path(self.path)))
            super().do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield Server(f"http://127.0.0.1:{server.server_port}", requests, files)
        server.shutdown()


def settle(page):
    """Waits until Python has loaded, and has answered the last edit."""
    # This looks at each frame. Waiting for a selector looks only twice a second after a while.
    page.wait_for_function(
        "document.getElementById('explorer')?.ariaBusy === 'false'", timeout=120_000
    )
