"""`StrEnum` without `enum`: members that are text, found by value and listed in order."""

from dormouse.lean.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from enum import StrEnum as StrEnum
else:

    class _Members(type):
        def __init__(cls, name, bases, body):
            cls._by_value = {}
            for key in filter(str.isupper, body):
                member = cls._by_value[body[key]] = str.__new__(cls, body[key])
                member.name, member.value = key, body[key]
                setattr(cls, key, member)

        def __call__(cls, value):
            try:
                return cls._by_value[value]
            except (KeyError, TypeError):
                raise ValueError(f"{value!r} is not a valid {cls.__name__}") from None

        def __iter__(cls):
            return iter(cls._by_value.values())

        def __len__(cls):
            return len(cls._by_value)

    class StrEnum(str, metaclass=_Members):
        def __repr__(self):
            return f"{type(self).__name__}.{self.name}"

        def __reduce_ex__(self, _):
            """A copy is the member itself, so that `is` holds."""
            return type(self), (self.value,)
