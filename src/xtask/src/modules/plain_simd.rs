//! Turns a module that uses relaxed SIMD into one for the browsers that lack it.
//!
//! `brittle-cpu` asks for the fused multiply-add and for dot products of bytes, and the compiler then also
//! uses the relaxed minimum and maximum in that crate. WebAssembly lets a browser run each of those as the
//! plain instructions that replace it here. Replacing them takes seconds, where compiling the engine a second
//! time takes minutes.

use anyhow::{Context, Result};
use walrus::ir::{
    BinaryOp, Binop, Const, Instr, InstrSeq, LocalGet, LocalSet, TernOp, TernaryOp, Value, VisitorMut,
    dfs_pre_order_mut,
};
use walrus::{LocalId, Module, ValType};
use wasmparser::{Validator, WasmFeatures};

/// Replaces each relaxed instruction by plain ones, and returns the module's bytes.
pub fn emit(module: &mut Module) -> Result<Vec<u8>> {
    for (_, function) in module.funcs.iter_local_mut() {
        // A local that is never used is not written out.
        let mut replacer = Replacer { operands: [(); 3].map(|()| module.locals.add(ValType::V128)) };
        let body = function.entry_block();
        dfs_pre_order_mut(&mut replacer, function, body);
    }
    let wasm = module.emit_wasm();
    Validator::new_with_features(WasmFeatures::default() - WasmFeatures::RELAXED_SIMD)
        .validate_all(&wasm)
        .context("The module has an instruction of relaxed SIMD for which xtask knows no replacement")?;
    Ok(wasm)
}

struct Replacer {
    /// Where the three operands of an instruction wait, once they are taken from the stack.
    operands: [LocalId; 3],
}

impl Replacer {
    /// The plain instructions for a relaxed one that needs several.
    fn replacement(&self, instruction: &Instr) -> Option<Vec<Instr>> {
        let [_, _, addend] = self.operands;
        let (keep_addend, addend) = (LocalSet { local: addend }.into(), LocalGet { local: addend }.into());
        match instruction {
            Instr::TernOp(TernOp { op: TernaryOp::F32x4RelaxedMadd }) => {
                Some(vec![keep_addend, apply(BinaryOp::F32x4Mul), addend, apply(BinaryOp::F32x4Add)])
            }
            Instr::TernOp(TernOp { op: TernaryOp::I32x4RelaxedDotI8x16I7x16AddS }) => {
                let dots = self.byte_products(BinaryOp::I32x4DotI16x8S, BinaryOp::I32x4Add);
                Some([vec![keep_addend], dots, vec![addend, apply(BinaryOp::I32x4Add)]].concat())
            }
            Instr::Binop(Binop { op: BinaryOp::I16x8RelaxedDotI8x16I7x16S }) => {
                Some(self.byte_products(BinaryOp::I16x8Mul, BinaryOp::I16x8Add))
            }
            _ => None,
        }
    }

    /// Widens the even bytes of the two vectors on the stack to 16 bits and multiplies them, does the same
    /// with the odd ones, and adds the two results.
    fn byte_products(&self, multiply: BinaryOp, add: BinaryOp) -> Vec<Instr> {
        let [left, right, _] = self.operands;
        let mut steps = vec![LocalSet { local: right }.into(), LocalSet { local: left }.into()];
        for shifts in [&[BinaryOp::I16x8Shl, BinaryOp::I16x8ShrS][..], &[BinaryOp::I16x8ShrS]] {
            for local in [left, right] {
                steps.push(LocalGet { local }.into());
                for &shift in shifts {
                    steps.extend([Const { value: Value::I32(8) }.into(), apply(shift)]);
                }
            }
            steps.push(apply(multiply));
        }
        steps.push(apply(add));
        steps
    }
}

fn apply(op: BinaryOp) -> Instr {
    Binop { op }.into()
}

impl VisitorMut for Replacer {
    fn visit_binop_mut(&mut self, instruction: &mut Binop) {
        instruction.op = match instruction.op {
            BinaryOp::F32x4RelaxedMin => BinaryOp::F32x4Min,
            BinaryOp::F32x4RelaxedMax => BinaryOp::F32x4Max,
            plain => plain,
        };
    }

    fn start_instr_seq_mut(&mut self, block: &mut InstrSeq) {
        if block.instrs.iter().all(|(instruction, _)| self.replacement(instruction).is_none()) {
            return;
        }
        for (instruction, location) in std::mem::take(&mut block.instrs) {
            match self.replacement(&instruction) {
                Some(steps) => block.instrs.extend(steps.into_iter().map(|step| (step, location))),
                None => block.instrs.push((instruction, location)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use walrus::FunctionBuilder;
    use wasmparser::{Operator, Parser, Payload};

    use super::*;

    /// A module of one function, which applies `op` to its three arguments within a block.
    fn module_with(op: TernaryOp) -> Module {
        let mut module = Module::default();
        let arguments = [(); 3].map(|()| module.locals.add(ValType::V128));
        let mut function = FunctionBuilder::new(&mut module.types, &[ValType::V128; 3], &[ValType::V128]);
        function.func_body().block(ValType::V128, |block| {
            for argument in arguments {
                block.local_get(argument);
            }
            block.instr(TernOp { op });
        });
        function.finish(arguments.into(), &mut module.funcs);
        module
    }

    #[test]
    fn a_fused_multiply_add_becomes_the_first_two_multiplied_and_the_third_added() {
        let mut module = module_with(TernaryOp::F32x4RelaxedMadd);
        let relaxed = module.emit_wasm();
        let plain = emit(&mut module).unwrap();
        assert!(instructions(&relaxed).contains(&Operator::F32x4RelaxedMadd));
        assert_eq!(
            instructions(&plain)[1..8],
            [
                Operator::LocalGet { local_index: 0 },
                Operator::LocalGet { local_index: 1 },
                Operator::LocalGet { local_index: 2 },
                Operator::LocalSet { local_index: 3 },
                Operator::F32x4Mul,
                Operator::LocalGet { local_index: 3 },
                Operator::F32x4Add,
            ]
        );
    }

    #[test]
    fn a_relaxed_maximum_becomes_the_plain_one() {
        let mut module = Module::default();
        let argument = module.locals.add(ValType::V128);
        let mut function = FunctionBuilder::new(&mut module.types, &[ValType::V128], &[ValType::V128]);
        function.func_body().local_get(argument).local_get(argument).binop(BinaryOp::F32x4RelaxedMax);
        function.finish(vec![argument], &mut module.funcs);
        assert_eq!(instructions(&emit(&mut module).unwrap())[2], Operator::F32x4Max);
    }

    #[test]
    fn any_other_relaxed_instruction_fails_the_build() {
        let error = emit(&mut module_with(TernaryOp::F32x4RelaxedNmadd)).unwrap_err();
        assert!(error.to_string().contains("knows no replacement"), "{error}");
    }

    fn instructions(wasm: &[u8]) -> Vec<Operator<'_>> {
        let body = Parser::new(0).parse_all(wasm).find_map(|payload| match payload.unwrap() {
            Payload::CodeSectionEntry(body) => Some(body),
            _ => None,
        });
        body.unwrap().get_operators_reader().unwrap().into_iter().map(Result::unwrap).collect()
    }
}
