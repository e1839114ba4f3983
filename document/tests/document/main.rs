#![cfg(test)]

mod json;
mod kubectl;
mod locate;
mod reading;
mod shortcut;
