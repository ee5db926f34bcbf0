"""Routines: kernels as other kernels call them. They stay LLVM code until a kernel that Python calls links them in.

Numba would optimise each function together with all that it calls, and make machine code of that. So the rules would
be compiled again for every kernel between them and Python, which took more than half of the compile time.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary, RuntimeLinker
from numba.core.compiler import Compiler, CompileResult, compile_result

_MANGLED = "_ZN"  # begins the names of the functions that Numba compiled
_UNNAMED = llvm.Linkage.private  # the loader would give even an internal function to later code that has its name


class _Library(JITCodeLibrary):
    def _finalize_dynamic_globals(self) -> None:
        """Note the addresses that hold only in this process, and so keep the code out of the cache."""
        super()._finalize_dynamic_globals()
        names = [variable.name for variable in self._final_module.global_variables]
        self._dynamic_globals += [name for name in names if name.startswith(RuntimeLinker.PREFIX)]


class RoutineLibrary(_Library):
    """The code of one routine, and of all the routines that it reaches."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.bitcodes: dict[str, bytes] = {}  # by routine
        self.environments: dict[str, Any] = {}  # Numba's, through which `print` finds Python

    def finalize(self) -> None:
        for library in dict.fromkeys(self._linking_libraries):
            if isinstance(library, RoutineLibrary):
                self.bitcodes |= library.bitcodes
                self.environments |= library.environments
                self._dynamic_globals += library._dynamic_globals[:1]
            else:
                self._final_module.link_in(library._get_module_for_linking(), preserve=True)
        self._finalize_dynamic_globals()
        for function in self._final_module.functions:
            if function.is_declaration:
                continue
            if function.linkage == llvm.Linkage.external:
                function.linkage = llvm.Linkage.linkonce_odr
            elif function.name.startswith(_MANGLED):
                function.linkage = _UNNAMED  # in another process, the name may stand for other code
        self._finalized = True

    def add_own_code(self, result: CompileResult) -> None:
        self._ensure_finalized()
        self.bitcodes[result.fndesc.mangled_name] = self._final_module.as_bitcode()
        self.environments |= {each.env_name: each for each in result._find_referenced_environments()}

    def _get_module_for_linking(self) -> Any:
        # Callers come first, because the linker takes only what is already called.
        module, *callees = map(llvm.parse_bitcode, reversed(self.bitcodes.values()))
        for callee in callees:
            module.link_in(callee)
        return module


class RoutineCompiler(Compiler):
    """Numba's pipeline, stopped before machine code."""

    def compile_extra(self, function: Any) -> CompileResult:
        context = self.state.targetctx
        library = RoutineLibrary(context.codegen(), function.__qualname__)
        self.state.library = library
        self.state.flags.no_compile = True
        # A routine has no entry point, but Numba needs some key to find it by.
        result = super().compile_extra(function)._replace(entry_point=library)
        library.add_own_code(result)
        context.insert_user_function(library, result.fndesc, [library])
        return result


class EntryLibrary(_Library):
    """The machine code of a kernel that Python calls."""

    def _optimize_final_module(self) -> None:
        # LLVM optimises across a call only if no other copy of the routine could take its place.
        variables = {variable.name for variable in self._final_module.global_variables}
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr and function.name.startswith(_MANGLED):
                called_by_address = RuntimeLinker.PREFIX + function.name in variables  # in mutual recursion
                function.linkage = llvm.Linkage.weak_odr if called_by_address else _UNNAMED
        super()._optimize_final_module()


class EntryCompiler(Compiler):
    """Numba's pipeline, for a kernel that Python calls."""

    def compile_extra(self, function: Any) -> CompileResult:
        self.state.library = EntryLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        result = super().compile_extra(function)
        for environment in result._find_referenced_environments():  # Numba sets only the kernel's own
            result.codegen.set_env(environment.env_name, environment)
        return result


def packed(result: CompileResult) -> tuple[Any, ...]:
    """What the cache keeps of a routine."""
    result.fndesc.typemap = None
    result.fndesc.calltypes = None
    return result.fndesc, result.signature, result.library.bitcodes, result.library.environments


def unpacked(context: Any, description: Any, signature: Any, bitcodes: Any, environments: Any) -> CompileResult:
    library = RoutineLibrary(context.codegen(), description.qualname)
    library.bitcodes = bitcodes
    library.environments = environments
    library._finalized = True
    return compile_result(
        target_context=context,
        typing_context=context.typing_context,
        library=library,
        entry_point=library,
        fndesc=description,
        signature=signature,
        objectmode=False,
        lifted=(),
        reload_init=[],
    )
