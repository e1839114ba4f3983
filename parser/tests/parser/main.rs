mod errors;
mod limits;
mod round_trip;
mod tokens;
mod trees;
