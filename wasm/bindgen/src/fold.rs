//! Finds functions that do the same. LLVM misses those that are recursive, as every sort is, and
//! those that differed only in their panics.

use std::collections::HashMap;
use std::convert::Infallible;
use std::hash::Hash;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, Encode};
use wasmparser::FunctionBody;

/// For each body, the first that has the same type and code, and calls functions that are the same.
pub fn firsts(imported: usize, types: &[u32], bodies: &[FunctionBody<'_>]) -> Result<Vec<usize>> {
    let (mut shapes, mut callees) = (Vec::new(), Vec::new());
    for (body, ty) in bodies.iter().zip(types) {
        let (mut calls, mut code, mut bytes) = (Calls(Vec::new()), CodeSection::new(), Vec::new());
        calls.parse_function_body(&mut code, body.clone())?;
        code.encode(&mut bytes);
        shapes.push((ty, bytes));
        callees.push(calls.0);
    }
    // All of one shape are taken to be the same until their callees tell them apart.
    let mut firsts = first_of_each(shapes);
    loop {
        let first = |&callee: &usize| {
            callee.checked_sub(imported).map_or(callee, |it| imported + firsts[it])
        };
        let keys = firsts
            .iter()
            .zip(&callees)
            .map(|(own, calls)| (*own, Vec::from_iter(calls.iter().map(first))));
        let refined = first_of_each(keys);
        if refined == firsts {
            return Ok(firsts);
        }
        firsts = refined;
    }
}

fn first_of_each<K: Eq + Hash>(keys: impl IntoIterator<Item = K>) -> Vec<usize> {
    let mut seen = HashMap::new();
    keys.into_iter().enumerate().map(|(at, key)| *seen.entry(key).or_insert(at)).collect()
}

/// Takes the functions that a body names out of it.
struct Calls(Vec<usize>);

impl Reencode for Calls {
    type Error = Infallible;

    fn function_index(&mut self, function: u32) -> Result<u32, Error> {
        self.0.push(function as usize);
        Ok(0)
    }
}
