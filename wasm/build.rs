fn main() {
    // The limits on nesting are set for a 2 MiB stack, and wasm's is 1 MiB unless told otherwise.
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg=-zstack-size=8388608");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
