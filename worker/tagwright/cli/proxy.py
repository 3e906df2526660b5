"""`tagwright proxy`: tags documents on their way to the engine."""

from tagwright.cli.listening import LOOPBACK, Address, Host, Port, url_of
from tagwright.cli.logs import start_logging
from tagwright.cli.options import DEFAULT_URL, Json, Url


def proxy(url: Url = DEFAULT_URL, host: Host = LOOPBACK, port: Port = 9280, as_json: Json = False) -> None:
    """Stand before the engine, and add tags to the documents in index and _bulk requests. Prints its address."""
    from tagwright.tagging.registry import require

    require("web", "`tagwright proxy`")

    from aiohttp.web import run_app

    from tagwright.engine.access.connection import anonymous
    from tagwright.engine.dialect import check_engine
    from tagwright.engine.rest import connect
    from tagwright.indexing.write.stamping import Stamper
    from tagwright.inline.proxy_server import Proxy
    from tagwright.inline.stamps import Stamps

    start_logging(as_json)
    with Address(host, port).listen() as listener:
        check_engine(engine := connect(url))
        hosts, tls = anonymous(url)
        # Read-only, because it acts before the engine has said whether the caller may write.
        application = Proxy(hosts, tls, Stamps(Stamper(engine, read_only=True))).application()
        print(url_of(listener), flush=True)
        run_app(application, sock=listener, print=None, access_log=None, handler_cancellation=True, shutdown_timeout=30)
