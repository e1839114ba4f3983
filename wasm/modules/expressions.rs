//! The WebAssembly module for expressions.
#![cfg(target_family = "wasm")]

use std::cell::RefCell;

use kcel_wasm::{Engine, Expressions};
use wasm_bindgen::prelude::wasm_bindgen;

thread_local! {
    static ENGINE: RefCell<Expressions> = RefCell::default();
}

#[wasm_bindgen]
pub fn call(method: &str, request: &str) -> String {
    ENGINE.with_borrow_mut(|engine| engine.call(method, request))
}
