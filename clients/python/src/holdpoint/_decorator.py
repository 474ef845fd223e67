from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from ._attempt import check_options
from ._guard import Approval, Guard
from ._json import snapshot
from ._transport import Transport
from ._types import Options

F = TypeVar("F", bound=Callable[..., Any])


@dataclass
class Decorator:
    """Makes each call of a function a tool ask, whose `args` are the function's parameters by name."""

    transport: Transport
    name: str | None
    exclude: Collection[str]
    per_call: Callable[[dict[str, Any]], Options] | None
    options: Options

    def __call__(self, function: F) -> F:
        check_options(self.options)
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(
                "A generator's body runs after its call has returned. Use `with guard(ask)` inside it."
            )
        signature = inspect.signature(function)
        names = list(signature.parameters)
        if unknown := [name for name in self.exclude if name not in names]:
            raise TypeError(f"`exclude` names {unknown}, which the function does not take.")
        unseen = {*self.exclude, *(name for name in names[:1] if name in ("self", "cls"))}
        tool = self.name or function.__name__

        def prepare(args: Any, kwargs: Any) -> tuple[Guard, _Call]:
            call = _Call(signature.bind(*args, **kwargs), unseen)
            own = self.per_call(snapshot(call.shown)) if self.per_call else Options()
            ask = {"kind": "tool", "name": tool, "args": call.shown}
            options: Options = {**self.options, **own}
            if callable(take := options.get("take_offer")):
                # The function has these parameters and no others, whatever `take_offer` would accept.
                options["take_offer"] = lambda offered, gate: offered.keys() == call.shown.keys() and take(offered, gate)
            return Guard(self.transport, ask, options), call

        @functools.wraps(function)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            guard, call = prepare(args, kwargs)
            with guard as approval:
                return call.run(function, approval)

        @functools.wraps(function)
        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            guard, call = prepare(args, kwargs)
            async with guard as approval:
                return await call.run(function, approval)

        return cast(F, guarded_async if inspect.iscoroutinefunction(function) else guarded)


class _Call:
    def __init__(self, bound: inspect.BoundArguments, unseen: set[str]) -> None:
        # A reviewer sees the defaults too.
        bound.apply_defaults()
        self._bound = bound
        self._named = {name: value for name, value in bound.arguments.items() if name not in unseen}
        # What `**kwargs` gathered stands beside the rest, where policy and the inspection of commands look.
        parameters = bound.signature.parameters
        self._rest = next(
            (name for name in self._named if parameters[name].kind is inspect.Parameter.VAR_KEYWORD), ""
        )
        self._gathered = self._named.pop(self._rest, {})
        if self._gathered.keys() & self._named.keys():
            raise TypeError("A keyword argument has the name of another parameter, and would hide it.")
        self.shown = {**self._named, **self._gathered}

    def run(self, function: Callable[..., Any], approval: Approval) -> Any:
        arguments = self._bound.arguments
        arguments.update({name: approval.args[name] for name in self._named})
        if self._rest:
            arguments[self._rest] = {name: approval.args[name] for name in self._gathered}
        return function(*self._bound.args, **self._bound.kwargs)
