"""What is put at the top of a kernel: called on the host, it describes and launches itself."""

from itertools import takewhile

from ascendsim.toolchain.rewrite.signatures import Kernel
from ascendsim.toolchain.rewrite.tokens import Tokens

# The driver finds each kernel in the object file by these two variables.
DESCRIPTION = "ascendsim_description"
LISTING = "ascendsim_listing"

_DECLARED_MIXES = {
    "__vector__": "kDeclaredVector",
    "__cube__": "kDeclaredCube",
    "__mix__(0,1)": "kDeclaredVector",
    "__mix__(1,0)": "kDeclaredCube",
    "__mix__(1,1)": "kDeclaredOneCubeOneVector",
    "__mix__(1,2)": "kDeclaredOneCubeTwoVectors",
}


def add_prologue(tokens: Tokens, kernel: Kernel, *, auto_sync: bool, has_device_images: bool) -> None:
    """With device images the body runs there, and the host's copy keeps the prologue alone."""
    if has_device_images:
        tokens.erase(range(kernel.body + 1, tokens.partner(kernel.body)))
    types = ", ".join(f"decltype({p.name})" + "..." * p.is_pack for p in kernel.parameters)
    values = "".join(f", {p.name}" + "..." * p.is_pack for p in kernel.parameters)
    # A pack stands for any number of parameters, and a name that the rewrite gave means nothing to the user.
    named = takewhile(lambda p: not p.is_pack, kernel.parameters)
    names = "".join(("" if p.name.startswith("ascendsim_") else p.name) + "," for p in named)
    compiled = f"::ascendsim::host::Compiled<void({types}), &{kernel.reference}>"
    flags = "::ascendsim::abi::kAutoSync" if auto_sync else "0"
    images = "&::ascendsim::host::ascendsim_device_images" if has_device_images else "nullptr"
    statements = [
        "if (::ascendsim::host::on_host()) {",
        f'static constexpr auto {DESCRIPTION} = {compiled}::describe("{kernel.name}", {flags}, "{names}");',
        f"static const ::ascendsim::abi::Listing {LISTING} = {{&{DESCRIPTION}, __PRETTY_FUNCTION__}};",
        f"return {compiled}::launch({LISTING}, {images}{values});",
        "} ::ascendsim::host::kernel_starts();",
    ]
    statements += [f"::ascendsim::leave_mark<::ascendsim::{mark}>();" for mark in _marks(tokens, kernel)]
    statements += [
        "::ascendsim::abi::ascendsim_set_register(::ascendsim::abi::Register::SystemWorkspace, "
        f"reinterpret_cast<uint64_t>({parameter.name}));"
        for parameter in kernel.parameters
        if parameter.is_workspace
    ]
    tokens.insert_after(kernel.body, " ".join(statements))


def split_workspace(tokens: Tokens, kernel: Kernel, position: int) -> None:
    """What HAVE_WORKSPACE does: the system takes its part, and the body sees the user's."""
    if len(kernel.parameters) < -position:
        place = "last parameter" if position == -1 else "last parameter but one, as HAVE_TILING is set too,"
        raise tokens.error(
            kernel.body, f"with HAVE_WORKSPACE, the {place} of {kernel.name} must be its workspace"
        )
    tokens.insert_after(
        kernel.body, f" ::ascendsim::host::split_workspace({kernel.parameters[position].name});"
    )


def _marks(tokens: Tokens, kernel: Kernel) -> list[str]:
    marks = []
    for index in kernel.heading:
        qualifier = tokens[index]
        if qualifier == "__mix__":
            qualifier += "".join(tokens[i] for i in range(index + 1, tokens.partner(index + 1) + 1))
            if qualifier not in _DECLARED_MIXES:
                raise tokens.error(index, "__mix__ takes (1, 0), (0, 1), (1, 1) or (1, 2)")
        if qualifier in _DECLARED_MIXES:
            marks.append(_DECLARED_MIXES[qualifier])
    return marks
