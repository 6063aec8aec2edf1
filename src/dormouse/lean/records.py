"""Frozen values without `dataclasses`, whose `asdict`, `astuple`, `fields` and `replace` still work on them."""

from dormouse.lean.hints import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dataclasses import replace as replace
    from typing import TypeVar, dataclass_transform

    T = TypeVar("T")

    @dataclass_transform(frozen_default=True)
    def frozen(cls: type[T]) -> type[T]: ...

else:

    def frozen(cls):
        """Like `dataclass(frozen=True)`, for a class with no base. Its defaults are shared, so must be immutable."""
        cls.__match_args__ = names = tuple(cls.__annotations__)
        cls._blank = {name: vars(cls).get(name, _REQUIRED) for name in names}
        cls._required = tuple(name for name in names if name not in vars(cls))
        cls.__init__, cls.__eq__, cls.__hash__, cls.__repr__ = _init, _eq, _hash, _repr
        cls.__setattr__ = cls.__delattr__ = _refuse
        cls.__replace__ = replace
        cls.__dataclass_fields__ = _Fields()
        return cls

    def replace(value, /, **changes):
        if not hasattr(value, "_blank"):
            import dataclasses

            return dataclasses.replace(value, **changes)
        fields = value.__dict__ | changes
        if len(fields) > len(value.__dict__):
            raise TypeError(f"{type(value).__name__} does not have all of the fields {sorted(changes)}.")
        changed = object.__new__(type(value))
        object.__setattr__(changed, "__dict__", fields)
        return changed


_REQUIRED = object()


def field_names(cls: type[Any]) -> tuple[str, ...]:
    names: tuple[str, ...] = cls.__match_args__
    return names


def _init(self: Any, /, *ordered: object, **named: object) -> None:
    names = self.__match_args__
    given = dict(zip(names, ordered, strict=False), **named) if ordered else named
    fields = self._blank | given
    if len(fields) > len(names) or len(given) < len(ordered) + len(named):
        raise TypeError(f"{type(self).__name__} takes each of {names} once, and nothing else.")
    if len(given) < len(names):
        for name in self._required[len(ordered) :]:
            if name not in named:
                raise TypeError(f"{type(self).__name__} needs {name!r}.")
    object.__setattr__(self, "__dict__", fields)


def _eq(self: object, other: object) -> Any:
    return self.__dict__ == other.__dict__ if type(other) is type(self) else NotImplemented


def _hash(self: object) -> int:
    return hash(tuple(self.__dict__.values()))


def _repr(self: object) -> str:
    return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


def _refuse(self: object, name: str, *_: object) -> None:
    raise AttributeError(f"{type(self).__name__} is frozen, so {name!r} cannot change.")


class _Fields:
    """What `dataclasses` looks for, made when it first does."""

    def __get__(self, _: object, owner: type[Any]) -> object:
        from dataclasses import make_dataclass

        fields = [
            (name, hint) if name in owner._required else (name, hint, owner._blank[name])
            for name, hint in owner.__annotations__.items()
        ]
        owner.__dataclass_fields__ = vars(make_dataclass(owner.__name__, fields))["__dataclass_fields__"]
        return owner.__dataclass_fields__
