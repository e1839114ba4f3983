//! Drops the code that leads straight to a trap, which is mostly that of panics, and the places
//! that they name.
//!
//! A panic's message goes nowhere in a browser, and js/engine.ts starts afresh after any trap.

use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{self, Error, Reencode};
use wasm_encoder::{CodeSection, ConstExpr, DataSection, Module};
use wasmparser::{Data, DataKind, FunctionBody, Operator, Parser};

pub fn shorten(wasm: &[u8]) -> Result<Vec<u8>> {
    let mut module = Module::new();
    Shortening.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

struct Shortening;

impl Reencode for Shortening {
    type Error = Infallible;

    fn parse_function_body(
        &mut self,
        code: &mut CodeSection,
        body: FunctionBody<'_>,
    ) -> Result<(), Error> {
        let mut kept = Vec::new();
        for operator in body.get_operators_reader()? {
            let operator = operator?;
            if matches!(operator, Operator::Unreachable) {
                kept.truncate(kept.iter().rposition(is_control).map_or(0, |last| last + 1));
            }
            kept.push(operator);
        }
        let mut function = self.new_function_with_parsed_locals(&body)?;
        for operator in kept {
            function.instruction(&self.instruction(operator)?);
        }
        code.function(&function);
        Ok(())
    }

    fn parse_data(&mut self, section: &mut DataSection, data: Data<'_>) -> Result<(), Error> {
        if let DataKind::Active { memory_index, offset_expr } = &data.kind
            && let Operator::I32Const { value } = offset_expr.get_operators_reader().read()?
        {
            let bytes = without_locations(data.data, value as usize);
            section.active(*memory_index, &ConstExpr::i32_const(value), bytes);
            return Ok(());
        }
        reencode::utils::parse_data(self, section, data)
    }
}

/// Zeroes each `panic::Location`: the address and the length of a file's name, a line and a column.
/// The names, which are paths on the machine that built the module, go too.
fn without_locations(data: &[u8], address: usize) -> Vec<u8> {
    let words = data.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word) as usize);
    let mut cleared = data.to_vec();
    for (index, location) in Vec::from_iter(words).windows(4).enumerate() {
        let Some(start) = location[0].checked_sub(address) else { continue };
        let name = start..start + location[1] + 1;
        let is_source = |name: &[u8]| {
            name.strip_suffix(b".rs\0").is_some_and(|it| it.iter().all(u8::is_ascii_graphic))
        };
        if data.get(name.clone()).is_some_and(is_source) {
            cleared[name].fill(0);
            cleared[4 * index..][..16].fill(0);
        }
    }
    cleared
}

/// Of those that rustc writes with `panic = "abort"`.
fn is_control(operator: &Operator<'_>) -> bool {
    use Operator::*;
    matches!(
        operator,
        Block { .. }
            | Loop { .. }
            | If { .. }
            | Else
            | End
            | Br { .. }
            | BrIf { .. }
            | BrTable { .. }
            | Return
            | ReturnCall { .. }
            | ReturnCallIndirect { .. }
    )
}
