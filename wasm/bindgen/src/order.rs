//! Puts a module's functions in the order of their names, and drops the names.
//!
//! gzip looks back only 32 kB. With the instances of each generic function side by side, the
//! download is a tenth smaller. `wasm-opt -Oz` makes it larger.

use std::collections::HashMap;
use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser,
    Payload, TypeRef,
};

pub fn by_name(wasm: &[u8]) -> Result<Vec<u8>> {
    let (mut imported, mut bodies, mut names) = (0, Vec::new(), HashMap::new());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            Payload::CustomSection(section) => names.extend(function_names(&section)?),
            _ => {}
        }
    }
    let mut order: Vec<_> = (0..bodies.len()).collect();
    order.sort_by_key(|&old| (names.get(&(imported + old)), bodies[old].len(), bodies[old]));
    let mut indexes: Vec<_> = (0..(imported + order.len()) as u32).collect();
    for (new, old) in order.iter().enumerate() {
        indexes[imported + old] = (imported + new) as u32;
    }
    let mut module = Module::new();
    Reordering { order, indexes }.parse_core_module(&mut module, Parser::new(0), wasm)?;
    let reordered = module.finish();
    wasmparser::validate(&reordered)?;
    Ok(reordered)
}

/// By index, and without the hash that ends each.
fn function_names<'a>(section: &CustomSectionReader<'a>) -> Result<Vec<(usize, &'a str)>> {
    let KnownCustom::Name(parts) = section.as_known() else { return Ok(Vec::new()) };
    let mut names = Vec::new();
    for part in parts {
        let Name::Function(functions) = part? else { continue };
        for function in functions {
            let wasmparser::Naming { index, name } = function?;
            names.push((index as usize, name.rsplit_once("::h").map_or(name, |(path, _)| path)));
        }
    }
    Ok(names)
}

struct Reordering {
    /// The old place of each body, in the new order.
    order: Vec<usize>,
    /// The new index of each function, imported ones too.
    indexes: Vec<u32>,
}

impl Reencode for Reordering {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(self.indexes[old as usize])
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: FunctionSectionReader<'_>,
    ) -> Result<(), Error> {
        let types = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        for &old in &self.order {
            functions.function(types[old]);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: CodeSectionReader<'_>,
    ) -> Result<(), Error> {
        let bodies = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut order = self.order.clone().into_iter();
        order.try_for_each(|old| self.parse_function_body(code, bodies[old].clone()))
    }

    fn parse_custom_section(
        &mut self,
        _: &mut Module,
        _: CustomSectionReader<'_>,
    ) -> Result<(), Error> {
        Ok(())
    }
}
