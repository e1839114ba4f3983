//! Each stock form is held equal to what it stands for.
#![cfg(test)]

mod equality;
mod forms;
mod inputs;
mod support;
