"""From an entry to object code.

Numba types each kernel and lowers it to LLVM IR. All kernels that the entry reaches go into one
module, which LLVM optimises once. Numba's own dispatcher would optimise and assemble every kernel
separately, and again inside each caller, which takes several times as long.
"""

# mypy: disable-error-code="misc, untyped-decorator"
# (Numba has no type annotations.)

import functools
import gc
import operator
from typing import Any, get_args

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import compiler, funcdesc, lowering, targetconfig, typed_passes
from numba.core import ir as numba_ir
from numba.core.callconv import create_error_model
from numba.core.compiler_lock import global_compiler_lock
from numba.core.cpu_options import FastMathOptions
from numba.core.registry import cpu_target
from numba.extending import models, register_model, typeof_impl

from plywise.engine.jit import machine
from plywise.engine.jit.codegen.byte_emitters import ByteEmitter
from plywise.engine.jit.codegen.pointers import I64, ArrayType, table_address, type_of_hint
from plywise.engine.jit.kernels import Kernel, Operation
from plywise.engine.jit.operations import T
from plywise.engine.jit.switches import CHECK_BOUNDS
from plywise.engine.jit.tuning import home_of

# Reordering a sum lets LLVM vectorise it. Infinities and NaN keep their meaning.
FLOAT_FREEDOMS = FastMathOptions({"reassoc", "contract", "nsz", "arcp"})


class BuiltIn:
    """One of Python's built-ins, emitted like an operation."""

    def __init__(self, name: str) -> None:
        self.name = name

    def signature(self, context: Any, given: Any) -> Any:
        if self.name in ("min", "max"):
            common = types.unliteral(context.unify_types(*given))
            return common(common, common)
        if self.name == "len":
            return types.int64(*given) if isinstance(given[0], ArrayType) else None
        result = {"int": types.int64, "float": types.float64, "bool": types.boolean}[self.name]
        return result(result)


BUILT_INS = {name: BuiltIn(name) for name in ("min", "max", "len", "int", "float", "bool")}


class CalleeType(types.Callable, types.Opaque):
    """The type of a kernel, an operation or a built-in, where a kernel calls one."""

    def __init__(self, callee: Kernel | BuiltIn) -> None:
        self.callee = callee
        super().__init__(callee.name)

    def get_call_type(self, context: Any, given: Any, keywords: Any) -> Any:
        if isinstance(self.callee, BuiltIn):
            signature = self.callee.signature(context, given)
        else:
            signature = _signature_of(self.callee, given)
        if keywords or signature is None or len(given) != len(signature.args):
            return None
        pairs = zip(given, signature.args, strict=True)
        fits = all(context.can_convert(*pair) is not None for pair in pairs)
        return signature if fits else None

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return self.callee


register_model(CalleeType)(models.OpaqueModel)
typeof_impl.register(Kernel)(lambda callee, _: CalleeType(callee))
typeof_impl.register(BuiltIn)(lambda callee, _: CalleeType(callee))


def _signature_of(kernel: Kernel, given: Any = ()) -> Any:
    """A generic annotation takes the type of the first argument."""

    def resolve(hint: Any) -> Any:
        return given[0] if hint is T or T in get_args(hint) else type_of_hint(hint)

    return resolve(kernel.result_hint)(*map(resolve, kernel.parameter_hints))


class Program:
    """The module under construction. It stands in for Numba's code library."""

    def __init__(self, entry: Kernel) -> None:
        self.module = ir.Module(entry.name)
        self.module.triple = machine.description()[0]
        self.module.data_layout = str(machine.target().target_data)
        self.kernels = [entry]

    def create_ir_module(self, name: str) -> Any:
        return self.module

    def add_linking_library(self, library: Any) -> None:
        raise TypeError(f"kernels cannot use {library.name}, which Numba compiles separately")


class KernelLowering(lowering.Lower):
    def lower_call(self, result_type: Any, call: Any) -> Any:
        kind = self.typeof(call.func.name)
        if not isinstance(kind, CalleeType):
            return super().lower_call(result_type, call)
        signature = self.fndesc.calltypes[call]
        arguments = self.fold_call_args(kind, signature, call.args, None, ())
        if isinstance(kind.callee, Operation | BuiltIn):
            emitter = ByteEmitter(self.builder, signature.args)
            result = getattr(emitter, kind.name.rpartition(".")[2])(*arguments)
        else:
            result = self._call_kernel(kind.callee, signature, arguments)
        if signature.return_type == types.none:
            return self.context.get_dummy_value()
        return self.context.cast(self.builder, result, signature.return_type, result_type)

    def lower_expr(self, result_type: Any, expression: Any) -> Any:
        """A tunable is loaded each time, where any other number of a module is a constant."""
        if expression.op == "getattr":
            module = getattr(self.typeof(expression.value.name), "pymod", None)
            if home := home_of(getattr(module, expression.attr, None)):
                address = table_address(self.builder, home)
                return self.builder.load(self.builder.bitcast(address, I64.as_pointer()))
        return super().lower_expr(result_type, expression)

    def lower_binop(self, result_type: Any, expression: Any, operation: Any) -> Any:
        """Dividing by a power of two is one instruction, which LLVM misses in Numba's version."""
        is_division = operation in (operator.floordiv, operator.mod)
        if is_division and self.typeof(expression.lhs.name) == result_type == types.int64:
            number, divisor = self.loadvar(expression.lhs.name), self.loadvar(expression.rhs.name)
            value = getattr(divisor, "constant", None)
            if isinstance(value, int) and value > 0 and value.bit_count() == 1:
                if operation is operator.mod:
                    return self.builder.and_(number, number.type(value - 1))
                return self.builder.ashr(number, number.type(value.bit_length() - 1))
        return super().lower_binop(result_type, expression, operation)

    def _call_kernel(self, callee: Kernel, signature: Any, arguments: Any) -> Any:
        if callee not in self.library.kernels:
            self.library.kernels.append(callee)
        convention, builder = self.call_conv, self.builder
        function = self.module.globals.get(callee.name) or ir.Function(
            self.module,
            convention.get_function_type(signature.return_type, signature.args),
            callee.name,
        )
        with builder.goto_entry_block():
            result = builder.alloca(function.args[0].type.pointee)
        packed = self.context.get_arg_packer(signature.args).as_arguments(builder, arguments)
        status = builder.call(function, [result, self.function.args[1], *packed])
        if CHECK_BOUNDS:
            with builder.if_then(builder.icmp_signed(">", status, status.type(0)), likely=False):
                builder.ret(status)
        return self.context.get_returned_value(builder, signature.return_type, builder.load(result))


@global_compiler_lock
def compile_entry(entry: Kernel) -> bytes:
    """The object code of `entry` and every kernel that it reaches."""
    program = Program(entry)
    gc.disable()  # compiling makes millions of objects and little garbage
    try:
        with targetconfig.ConfigStack().enter(compiler.Flags()):
            for kernel in program.kernels:  # the list grows as calls are met
                function = _lower(kernel, program)
                if kernel is not entry:
                    function.linkage = "internal"
        return _assemble(str(program.module))
    finally:
        gc.enable()


@functools.cache
def _contexts() -> tuple[Any, Any]:
    typing, target = cpu_target.typing_context, cpu_target.target_context
    typing.refresh()
    target.refresh()
    # NumPy's error model makes division by zero give a value instead of raising.
    errors = create_error_model("numpy", target)
    return typing, target.subtarget(enable_nrt=False, error_model=errors, fastmath=FLOAT_FREEDOMS)


def _lower(kernel: Kernel, program: Program) -> Any:
    typing, target = _contexts()
    body = compiler.run_frontend(kernel.function)
    for block in body.blocks.values():
        for statement in block.find_insts(numba_ir.Assign):
            if isinstance(statement.value, numba_ir.Global):
                statement.value = _substitute(statement.value)
    signature = _signature_of(kernel)
    typed = typed_passes.type_inference_stage(
        typing, target, body, signature.args, signature.return_type
    )
    description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
        body,
        typed.typemap,
        signature.return_type,
        typed.calltypes,
        mangler=lambda *_, **__: kernel.name,
        inline=kernel.always_inline and kernel is not program.kernels[0],
        noalias=False,
        abi_tags=(),
    )
    lowered = KernelLowering(target, program, description, body, metadata={})
    with target.push_code_library(program):
        lowered.lower_normal_function(description)
    _free_float_operations(lowered.function)
    return lowered.function


def _substitute(name: Any) -> Any:
    if isinstance(name.value, int | float):
        # A variable first assigned from a global could never take another value.
        return numba_ir.Const(name.value, name.loc, use_literal_type=False)
    if name.name in BUILT_INS:
        # Numba objects to a changed built-in that keeps its name.
        return numba_ir.Global(f"our {name.name}", BUILT_INS[name.name], name.loc)
    return name


def _free_float_operations(function: Any) -> None:
    for block in function.blocks:
        for instruction in block.instructions:
            if instruction.opname in ("fadd", "fsub", "fmul", "fdiv"):
                instruction.flags.extend(sorted(FLOAT_FREEDOMS.flags))


def _assemble(text: str) -> bytes:
    module, target = llvm.parse_assembly(text), machine.target()
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = True
    tuning.loop_unrolling = False  # costs compile time and gains nothing measurable
    passes = llvm.create_pass_builder(target, tuning)
    passes.getModulePassManager().run(module, passes)
    return bytes(target.emit_object(module))
