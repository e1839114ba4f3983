//! Puts functions that are alike side by side, keeps one of those that are the same, and drops their names.
//!
//! gzip looks back only 32 kB, so the download is an eighth smaller. `wasm-opt -Oz` makes it larger.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, Parser, Payload, TypeRef,
};

/// Functions are compared by their runs of this many bytes.
const RUN: usize = 6;
/// A run in more functions than this is always within reach.
const COMMON: usize = 200;
/// In bytes: how much of the code that has been placed counts.
const WINDOW: usize = 20_000;

pub fn by_likeness(wasm: &[u8]) -> Result<Vec<u8>> {
    let (mut imported, mut types, mut bodies) = (0, Vec::new(), Vec::new());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::FunctionSection(section) => {
                types = section.into_iter().collect::<Result<_, _>>()?
            }
            Payload::CodeSectionEntry(body) => bodies.push(body),
            _ => {}
        }
    }
    let firsts = crate::fold::firsts(imported, &types, &bodies)?;
    let kept = Vec::from_iter((0..bodies.len()).filter(|&at| firsts[at] == at));
    let order = greedy_order(&Vec::from_iter(kept.iter().map(|&at| bodies[at].as_bytes())));
    let order = Vec::from_iter(order.into_iter().map(|at| kept[at]));
    let mut indexes: Vec<_> = (0..(imported + bodies.len()) as u32).collect();
    for (new, old) in order.iter().enumerate() {
        indexes[imported + old] = (imported + new) as u32;
    }
    for (old, first) in firsts.iter().enumerate() {
        indexes[imported + old] = indexes[imported + first];
    }
    let mut module = Module::new();
    Reordering { order, indexes }.parse_core_module(&mut module, Parser::new(0), wasm)?;
    let reordered = module.finish();
    wasmparser::validate(&reordered)?;
    Ok(reordered)
}

/// Next comes the function with the greatest share of its runs in the window.
fn greedy_order(bodies: &[&[u8]]) -> Vec<usize> {
    let mut owners: HashMap<&[u8], Vec<usize>> = HashMap::new();
    for (function, body) in bodies.iter().enumerate() {
        for run in body.windows(RUN) {
            let all = owners.entry(run).or_default();
            all.extend((all.last() != Some(&function)).then_some(function));
        }
    }
    let owners = Vec::from_iter(owners.into_values().filter(|it| (2..=COMMON).contains(&it.len())));
    let mut runs = vec![Vec::new(); bodies.len()];
    for (run, functions) in owners.iter().enumerate() {
        functions.iter().for_each(|&function| runs[function].push(run));
    }

    // How many functions in the window have each run, and how many of each function's runs it has.
    let (mut copies, mut shared) = (vec![0; owners.len()], vec![0; bodies.len()]);
    let (mut left, mut order) = (Vec::from_iter(0..bodies.len()), Vec::new());
    let (mut window, mut size) = (VecDeque::new(), 0);
    while let Some(best) = (0..left.len()).max_by_key(|&place| {
        // The 20 keeps a tiny function from winning by one run.
        shared[left[place]] * 10_000 / (runs[left[place]].len() + 20)
    }) {
        let next = left.swap_remove(best);
        order.push(next);
        window.push_back(next);
        size += bodies[next].len();
        for &run in &runs[next] {
            copies[run] += 1;
            if copies[run] == 1 {
                owners[run].iter().for_each(|&function| shared[function] += 1);
            }
        }
        while size > WINDOW
            && let Some(first) = window.pop_front_if(|first| *first != next)
        {
            size -= bodies[first].len();
            for &run in &runs[first] {
                copies[run] -= 1;
                if copies[run] == 0 {
                    owners[run].iter().for_each(|&function| shared[function] -= 1);
                }
            }
        }
    }
    order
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
