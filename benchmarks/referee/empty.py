"""Handlers that do nothing, on the service's own stacks. Usage: grpc|http PORT"""

import sys
from typing import Any

import grpc
import uvicorn
import uvloop
from starlette.types import Receive, Scope, Send

from cardtable.api.methods import SERVICE, UNARY


async def serve_grpc(port: int) -> None:
    async def answer(request: bytes, context: Any) -> bytes:
        return b""

    server = grpc.aio.server()
    handlers: dict[str, Any] = {m.name: grpc.unary_unary_rpc_method_handler(answer) for m in UNARY}
    server.add_registered_method_handlers(SERVICE.full_name, handlers)
    server.add_insecure_port(f"127.0.0.1:{port}")
    await server.start()
    await server.wait_for_termination()


async def answer_http(scope: Scope, receive: Receive, send: Send) -> None:
    await receive()
    await send(
        {"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"2")]}
    )
    await send({"type": "http.response.body", "body": b"{}"})


if __name__ == "__main__":
    stack, port = sys.argv[1], int(sys.argv[2])
    if stack == "grpc":
        uvloop.run(serve_grpc(port))
    else:
        uvicorn.run(
            answer_http,
            port=port,
            lifespan="off",
            log_level="warning",
            proxy_headers=False,
            timeout_keep_alive=75,
        )
