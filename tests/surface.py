"""All that a program may rely on, one line for each. Run this to record what a change has added."""

import dataclasses
import inspect
from pathlib import Path

import anyio
import click

import dormouse
from dormouse.cli import cli
from dormouse.mcp.server import build_for
from dormouse.settings.values import DEFAULTS
from dormouse.web.app import build

RECORD = Path(__file__).parent / "fixtures" / "released" / "surface.txt"


def surface():
    return {*_python(), *_command(cli, "dormouse"), *_routes(), *_tools(), *(f"setting {name}" for name in DEFAULTS)}


def _python():
    for name in dormouse.__all__:
        thing = getattr(dormouse, name)
        yield f"python {name}"
        if dataclasses.is_dataclass(thing):
            yield from (f"python {name}.{field.name}" for field in dataclasses.fields(thing))
        elif inspect.isfunction(thing):
            yield from _signature(name, thing)
        else:
            for method in (each for each in vars(thing) if not each.startswith("_")):
                yield from _signature(f"{name}.{method}", getattr(thing, method))


def _signature(name, function):
    """With its required arguments, so that one more of those shows as a loss."""
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    needed = [each.name for each in given if each.default is each.empty and each.kind is not each.VAR_KEYWORD]
    yield f"python {name}({', '.join(needed)})"
    for place, each in enumerate(given):
        yield f"python {name} {each.name}" + f" at {place}" * (each.kind is each.POSITIONAL_OR_KEYWORD)


def _command(command, line):
    yield f"command {line}"
    for option in command.params:
        yield from (f"command {line} {flag}" for flag in (*option.opts, *option.secondary_opts))
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from _command(command.get_command(None, name), f"{line} {name}")


def _routes():
    document = build(None).openapi()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
            shape = document["components"]["schemas"].get(body.get("$ref", "").rpartition("/")[2], {})
            yield from _fields(f"route {method.upper()} {path}", shape)
            yield from (f"route {method.upper()} {path} {each['name']}" for each in operation.get("parameters", ()))


def _tools():
    for tool in anyio.run(build_for(None).list_tools):
        yield from _fields(f"tool {tool.name}", tool.input_schema)


def _fields(line, shape):
    yield f"{line}({', '.join(shape.get('required', ()))})"
    yield from (f"{line} {name}" for name in shape.get("properties", ()))


if __name__ == "__main__":
    RECORD.write_text("".join(f"{line}\n" for line in sorted({*surface(), *RECORD.read_text().splitlines()})))
