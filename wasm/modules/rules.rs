//! The WebAssembly module for rules.
#![cfg(target_family = "wasm")]

use std::cell::RefCell;

use kcel_wasm::{Engine, Rules};
use wasm_bindgen::prelude::wasm_bindgen;

thread_local! {
    static ENGINE: RefCell<Rules> = RefCell::default();
}

#[wasm_bindgen]
pub fn call(method: &str, request: &str) -> String {
    ENGINE.with_borrow_mut(|engine| engine.call(method, request))
}
