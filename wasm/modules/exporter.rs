//! The WebAssembly module for stock forms.
#![cfg(target_family = "wasm")]

use std::cell::RefCell;

use kcel_wasm::{Engine, Exporter};
use wasm_bindgen::prelude::wasm_bindgen;

thread_local! {
    static ENGINE: RefCell<Exporter> = RefCell::default();
}

#[wasm_bindgen]
pub fn call(method: &str, request: &str) -> String {
    ENGINE.with_borrow_mut(|engine| engine.call(method, request))
}
