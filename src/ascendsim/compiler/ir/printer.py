"""The IR as text, for `print_ir`."""

from collections.abc import Iterator, Sequence

from ascendsim.compiler.ir import nodes


def text_of(kernel: nodes.Kernel) -> str:
    parameters = ", ".join(f"{each.name}: {each.dtype}" for each in kernel.parameters)
    return "\n".join([f"{kernel.core_type} kernel {kernel.name}({parameters}):", *_lines(kernel.body)])


def _lines(body: Sequence[nodes.Statement]) -> Iterator[str]:
    for statement in body:
        yield f"  {_heading(statement)}"
        for number, inner in enumerate(statement.bodies):
            if number and inner:
                yield "  else:"
            yield from (f"  {line}" for line in _lines(inner))


def _heading(statement: nodes.Statement) -> str:
    match statement:
        case nodes.Allocate(buffer=buffer):
            halves = "" if buffer.turn is None else f", doubled by {buffer.turn}"
            return f"allocate {buffer.name}: {buffer.dtype}[{buffer.size}] at {buffer.address}{halves}"
        case nodes.Assign(target=target, value=value):
            return f"{target} = {value}"
        case nodes.Compute(op=op, dst=dst, operands=operands, count=count, mode=mode):
            return f"{dst} = {op}{mode and '.' + mode}({', '.join(map(str, operands))}) x {count}"
        case nodes.Call(name=name, pipe=pipe, arguments=arguments):
            return f"{pipe}: {name}({', '.join(map(str, arguments))})"
        case nodes.Flag(sets=sets, source=source, target=target, id=number):
            return f"{'set' if sets else 'wait'} {source}_{target} {number}"
        case nodes.Barrier(pipe=pipe):
            return f"barrier {pipe}"
        case nodes.For(var=var, start=start, stop=stop, overlaps=overlaps):
            return f"for {var} in {start}..{stop}{', overlapped' * overlaps}:"
        case nodes.If(condition=condition):
            return f"if {condition}:"
    assert isinstance(statement, nodes.Block)
    unit, comment = statement.unit, statement.comment
    return f"block{unit and ' on ' + unit}:{comment and '  # ' + comment}"
