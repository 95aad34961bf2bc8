"""`make links`, against a server of the test's own."""

import re
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.book.books import BIN, ROOT


def test_a_dead_link_or_anchor_fails_the_check(book, tmp_path):
    (tmp_path / "page.html").write_text('<h1 id="here">Here</h1>')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    recipe = re.search(r"^links:.*\n\t\$\(BIN\)/(.*)", (ROOT / "Makefile").read_text(), re.M)
    program, *arguments = recipe[1].split()
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        site = f"http://127.0.0.1:{server.server_port}"
        places = ("page.html#here", "page.html#L10-L20", "page.html#gone", "gone.html")
        book.page("one", "# One\n\n" + "\n".join(f"[Link]({site}/{place})" for place in places))
        try:
            done = subprocess.run(
                [BIN / program, *arguments], cwd=book.source, capture_output=True, text=True
            )
        finally:
            server.shutdown()
    broken = re.findall(rf"broken.*?{site}/([\w.#-]+)", done.stdout + done.stderr)
    assert (done.returncode != 0, set(broken)) == (True, {"page.html#gone", "gone.html"})
