//! Drives Cranelift: one module of functions for each generation of a machine.

use std::collections::BTreeMap;
use std::mem::ManuallyDrop;

use cranelift_codegen::ir::types::{I64, I128};
use cranelift_codegen::ir::{AbiParam, Signature, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, ModuleError, ModuleReloc, default_libcall_names};
use upto_lang::Callee;

use crate::NotCompiled;
use crate::emit::{Blueprint, Emitter};
use crate::placement::{LINE_BYTES, best_offset};
use crate::runtime::context::Context;
use crate::runtime::shared::{Layout, Precision, Shared};

/// A compiled function that Rust can call. It returns a `Status` as a number, perhaps with `IN_DOMAIN` added.
pub(crate) type Entry = unsafe extern "C" fn(*mut Context) -> i64;

pub(crate) struct Code {
    /// The loop over the claim's points; `None` if the claim has variables but no domain to list them from.
    pub sweep: Option<Entry>,
    /// The loop over points that the caller supplies.
    pub rows: Entry,
    pub calls: BTreeMap<Callee, Entry>,
    /// Calls that go straight to each store.
    pub stored_calls: Vec<Entry>,
    _owner: Owner,
}

/// Keeps the machine code, and the arrays that it points to, until it is dropped.
struct Owner {
    module: ManuallyDrop<JITModule>,
    arrays: Vec<Box<[i64]>>,
}

// SAFETY: once compiled, the module is touched only to free it.
unsafe impl Sync for Owner {}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: whoever runs the code holds its generation, so nobody is running it now.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}

struct Compiler<'a> {
    owner: Owner,
    blueprint: Blueprint<'a>,
    /// For each store, the function that computes a missing value.
    table_fillers: Vec<FuncId>,
}

impl Compiler<'_> {
    fn define(
        &mut self,
        id: FuncId,
        body: impl FnOnce(&mut Emitter, &[Value]) -> Option<()>,
    ) -> Result<(), NotCompiled> {
        let Owner { module, arrays } = &mut self.owner;
        let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
        context.func.signature = module.declarations().get_function_decl(id).signature.clone();
        let table_fillers =
            self.table_fillers.iter().map(|&id| module.declare_func_in_func(id, &mut context.func)).collect();
        // A relative call reaches only 2 GiB, and large tables may come to lie between two pages of code.
        context.func.dfg.ext_funcs.values_mut().for_each(|callee| callee.colocated = false);
        let builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        let (mut emitter, params) = Emitter::new(builder, &self.blueprint, table_fillers, arrays);
        body(&mut emitter, &params);
        emitter.finish().finalize(module.target_config());
        place(module, id, &mut context)
    }

    fn entry(&mut self, body: impl FnOnce(&mut Emitter) -> Option<()>) -> Result<FuncId, NotCompiled> {
        let mut signature = Signature::new(self.blueprint.call_conv);
        signature.params.push(AbiParam::new(I64));
        signature.returns.push(AbiParam::new(I64));
        let id = self.owner.module.declare_anonymous_function(&signature)?;
        self.define(id, |emitter, _| body(emitter)).map(|()| id)
    }
}

/// Compiles a function, and puts it after as much padding as suits its loops.
fn place(module: &mut JITModule, id: FuncId, context: &mut cranelift_codegen::Context) -> Result<(), NotCompiled> {
    context.compile(module.isa(), &mut Default::default()).map_err(|error| ModuleError::from(error.inner))?;
    let code = context.compiled_code().expect("it was just compiled");
    let offset = best_offset(code.code_buffer(), &code.bb_starts, code.buffer.alignment as usize);
    let padding = vec![0; LINE_BYTES + offset];
    let never_called = module.declare_anonymous_function(&context.func.signature)?;
    module.define_function_bytes(never_called, LINE_BYTES as u64, &padding, &[])?;
    let relocations: Vec<_> =
        code.buffer.relocs().iter().map(|reloc| ModuleReloc::from_mach_reloc(reloc, &context.func, id)).collect();
    Ok(module.define_function_bytes(id, code.buffer.alignment.into(), code.code_buffer(), &relocations)?)
}

pub(crate) fn compile(shared: &Shared, layouts: &[Layout], sizes: (i128, i128)) -> Result<Code, NotCompiled> {
    if !cfg!(all(any(target_arch = "x86_64", target_arch = "aarch64"), target_endian = "little")) {
        return Err(NotCompiled::Declined("native code is made for x86-64 and AArch64 only".into()));
    }
    crate::gate::check(&shared.plan)?;
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    let flags = [
        ("opt_level", "speed"),
        ("enable_verifier", verify),
        ("enable_llvm_abi_extensions", "true"),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        ("machine_code_cfg_info", "true"),
        // Windows grows a stack only a page at a time, so a large frame must touch each of its pages.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    let mut module = JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names())?);
    let Shared { plan, stores, precision, .. } = shared;
    let word = AbiParam::new(if *precision == Precision::Wide { I128 } else { I64 });
    let mut table_fillers = Vec::new();
    for spec in stores {
        // This convention has registers for a status and a 128-bit result on every target.
        let mut signature = Signature::new(CallConv::Tail);
        signature.params = [vec![AbiParam::new(I64)], vec![word; spec.key_words]].concat();
        signature.returns = vec![AbiParam::new(I64), word];
        table_fillers.push(module.declare_anonymous_function(&signature)?);
    }
    let call_conv = module.isa().default_call_conv();
    let blueprint = Blueprint {
        plan,
        stores,
        layouts,
        precision: *precision,
        sizes,
        call_conv,
        has_lists: crate::gate::has_lists(plan),
    };
    let mut compiler =
        Compiler { owner: Owner { module: ManuallyDrop::new(module), arrays: Vec::new() }, blueprint, table_fillers };

    let mut stored_calls = Vec::new();
    for (store, spec) in stores.iter().enumerate() {
        compiler.define(compiler.table_fillers[store], |emitter, params| emitter.compute_and_keep(store, params))?;
        stored_calls.push(compiler.entry(|emitter| emitter.single_call(spec.callee, true))?);
    }
    let has_loops = !plan.claim.domain.is_empty() || plan.claim.variables.is_empty();
    let sweep = has_loops.then(|| compiler.entry(|emitter| emitter.sweep())).transpose()?;
    let rows = compiler.entry(|emitter| emitter.test_rows())?;
    let mut calls = BTreeMap::new();
    for &callee in plan.storage.keys() {
        calls.insert(callee, compiler.entry(|emitter| emitter.single_call(callee, false))?);
    }

    let mut owner = compiler.owner;
    owner.module.finalize_definitions()?;
    // SAFETY: `Compiler::entry` gave each of these functions the signature of `Entry`.
    let address = |id| unsafe { std::mem::transmute::<*const u8, Entry>(owner.module.get_finalized_function(id)) };
    Ok(Code {
        sweep: sweep.map(address),
        rows: address(rows),
        calls: calls.into_iter().map(|(callee, id)| (callee, address(id))).collect(),
        stored_calls: stored_calls.into_iter().map(address).collect(),
        _owner: owner,
    })
}
