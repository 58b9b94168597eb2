import socket

import pytest

from tests.browser import visit


def test_errors_and_requests_are_seen_but_reach_nobody(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.png"
        page = tmp_path / "page.html"
        page.write_text(f'<img src="{address}"><script>undefinedFunction()</script>')
        result = visit(page)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert result.requests == [address]
    assert any("undefinedFunction" in message for message in result.console)
