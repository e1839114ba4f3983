//! Any bytes as the body of a webhook request.
#![no_main]

use kcel_fuzz::VALIDATOR;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    match VALIDATOR.review(body) {
        Ok(review) => {
            let reply: Value = serde_json::from_slice(&review.to_bytes()).unwrap();
            let response = &reply["response"];
            assert_eq!(response["uid"], review.uid());
            assert_eq!(response["allowed"], review.verdict().is_allowed());
            assert!(review.verdict().is_allowed() || response["status"]["message"].is_string());
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
