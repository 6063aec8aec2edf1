"""Loading the MCP SDK for stdio. Each session has such a server, and much of what the SDK loads is for other uses."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, TypeVar

T = TypeVar("T")

# The SDK imports these packages for its client, for HTTP and to seal a request's state.
_UNUSED = ("mcp.client.", "httpx2.", "starlette.", "sse_starlette.", "cryptography.")


class _StandIn(ModuleType):
    """Its names can be imported, annotated with and inherited from. Only a call of one loads the real module."""

    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)

        def make(_: type, *arguments: Any, **options: Any) -> Any:
            return getattr(import_module(self.__name__), name)(*arguments, **options)

        return type(name, (Exception,), {"__new__": make, "__class_getitem__": lambda kind, _: kind})


class _StandIns:
    """An importer that gives them for the unused packages."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if f"{name}.".startswith(_UNUSED) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _StandIn(spec.name)

    def exec_module(self, _: ModuleType) -> None:
        """It has no code."""


def for_stdio(build: Callable[[], T]) -> T:
    """`build` imports and builds the server. A release of the SDK that cannot do with stand-ins is loaded in full."""
    try:
        _load_with_stand_ins()
        return build()
    except Exception:  # noqa: BLE001
        for name in [name for name in sys.modules if f"{name}.".startswith(("mcp.", "dormouse.mcp.server."))]:
            del sys.modules[name]
        return build()


def _load_with_stand_ins() -> None:
    """Only the SDK is given them."""
    from pydantic import BaseModel

    importer: Any = _StandIns()
    sys.meta_path.insert(0, importer)
    BaseModel.model_config["defer_build"] = True  # Of some hundreds of messages, a session uses a dozen.
    try:
        import_module("mcp.server.mcpserver")
    finally:
        del BaseModel.model_config["defer_build"]
        sys.meta_path.remove(importer)
        for name in [name for name, module in sys.modules.items() if isinstance(module, _StandIn)]:
            del sys.modules[name]
