"""One POST, bounded in time and size. A message never quotes the server, which may echo the key or the prompt."""

import ssl
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

import httpx2

from dormouse.llm import addresses
from dormouse.llm.contract import LlmError
from dormouse.llm.provider import Request

_Result = TypeVar("_Result")
# Several times the longest reply that a model can write.
MAX_BYTES = 4 * 2**20
_TIMEOUT_STATUSES = (408, 504, 524)
_CAUSES = {
    400: "rejected the request, perhaps as too long for the model or for needing structured output",
    401: "did not accept the key",
    402: "asked for payment",
    403: "denied access to the model",
    404: "does not know this llm_model, or llm_url has the wrong path",
    413: "found the request too large",
    429: "reported a rate limit or a spent quota",
}


def exchange(prepare: Callable[[], Request], seconds: float, cost: int) -> bytes:
    """The body of a successful reply. `cost` is charged where the model may have run, with no bill to show for it.

    A socket's timeout starts again with every byte and covers neither DNS nor AWS's sign-in, so a thread does the work.
    """
    deadline = time.monotonic() + seconds
    try:
        return in_background(lambda: _post(prepare(), deadline, cost)).result(seconds)
    except TimeoutError:
        raise LlmError(f"The LLM did not answer within llm_timeout_seconds ({seconds:g}).", cost) from None


def in_background(call: Callable[[], _Result]) -> Future[_Result]:
    """On a thread that does not keep the process alive."""
    outcome: Future[_Result] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread.
            outcome.set_exception(error)

    Thread(target=work, name="dormouse-request", daemon=True).start()
    return outcome


def _post(request: Request, deadline: float, cost: int) -> bytes:
    server = f"The LLM at {addresses.shown(request.url)}"
    try:
        with (
            client_for(request.url, request.certificates, "the LLM") as client,
            client.stream(
                "POST", request.url, headers=request.headers, content=request.body, timeout=_time_left(deadline)
            ) as response,
        ):
            if not response.is_success:
                raise _status_error(server, response.status_code, _CAUSES | request.causes, cost)
            return _gather(response.iter_bytes(), deadline, cost)
    except httpx2.TimeoutException:
        raise TimeoutError from None
    except (httpx2.ConnectError, httpx2.ProxyError, httpx2.InvalidURL, UnicodeError) as error:
        raise LlmError(f"{server} could not be reached{_obstacle(error)}.") from None
    except httpx2.DecodingError:
        raise LlmError(f"{server} sent a malformed body.", cost) from None
    except httpx2.HTTPError:
        raise LlmError(f"{server} broke the connection before it had answered.", cost) from None


def client_for(url: str, certificates: str | None, server: str) -> httpx2.Client:
    try:
        verify = ssl.create_default_context(cafile=certificates) if certificates else True
        # With a transport of its own, a client ignores the environment's proxies but still trusts its certificates.
        direct = httpx2.HTTPTransport(verify=verify) if addresses.is_loopback(url) else None
        return httpx2.Client(verify=verify, transport=direct, follow_redirects=False)
    except (ImportError, OSError, ValueError, httpx2.InvalidURL):
        raise LlmError(f"The environment names a proxy or certificates that cannot be used for {server}.") from None


def _gather(chunks: Iterable[bytes], deadline: float, cost: int) -> bytes:
    body = bytearray()
    for chunk in chunks:
        _time_left(deadline)
        body += chunk
        if len(body) > MAX_BYTES:
            raise LlmError(f"The LLM's reply was larger than {MAX_BYTES // 2**20} MB.", cost)
    return bytes(body)


def _time_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


def _status_error(server: str, status: int, causes: dict[int, str], cost: int) -> LlmError:
    if status in _TIMEOUT_STATUSES:
        return LlmError(f"{server} timed out (HTTP {status}).", cost)
    general = {3: "sent a redirect, which is never followed", 4: "rejected the request"}.get(status // 100, "failed")
    return LlmError(f"{server} {causes.get(status, general)} (HTTP {status}).")


def _obstacle(error: Exception) -> str:
    if isinstance(error, httpx2.ProxyError):
        return " through the proxy"
    return ", because its certificate is not trusted" if "CERTIFICATE_VERIFY_FAILED" in str(error) else ""
