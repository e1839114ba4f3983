use std::sync::{Arc, LazyLock};

use kcel_protobuf::Pool;
use kcel_runtime::{Context, Planning, Reads};
use kcel_value::{Arena, MessageContext, Meter, Release, Shape, Value};
use prost_reflect::prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/protobuf");

pub static SET: LazyLock<Vec<u8>> = LazyLock::new(|| {
    protox::compile(["kinds.proto", "legacy.proto"], [FOLDER]).unwrap().encode_to_vec()
});
pub static POOL: LazyLock<Arc<Pool>> = LazyLock::new(|| Pool::decode(&SET).unwrap());
pub static REFERENCE: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(&SET[..]).unwrap());

pub const KINDS: &str = "test.Kinds";

/// The bytes of a message that is written in the text format.
pub fn encoded(name: &str, text: &str) -> Vec<u8> {
    let descriptor = REFERENCE.get_message_by_name(name).unwrap();
    DynamicMessage::parse_text_format(descriptor, text).unwrap().encode_to_vec()
}

pub fn decoded<T>(
    pool: &Arc<Pool>,
    (name, bytes): (&str, &[u8]),
    shape: &Shape,
    then: impl FnOnce(Value<'_>) -> T,
) -> Result<T, String> {
    let (decoder, arena) = (pool.message_type(name).unwrap().decoder(shape), Arena::new());
    let message = decoder.decode(bytes, MessageContext::new(&arena, &Meter::unlimited()));
    message.map(then).map_err(|refusal| refusal.to_string())
}

/// The value or the error of an expression on the message `m`. It must be the same, and cost the
/// same, in an optimised plan on what that reads as in a plain plan on the whole message.
pub fn answer_in(pool: &Arc<Pool>, message: (&str, &[u8]), source: &str) -> String {
    let mut environment = kcel_libs::environment(Release::v1(36), true);
    pool.add_to(&mut environment);
    environment.declarations.set_container("test");
    environment.add_variable("m", pool.variable_type(message.0).unwrap());
    let checked = match environment.check(source) {
        Ok(checked) => checked,
        Err(issues) => return issues.as_slice()[0].message.clone(),
    };
    let mut reads = Reads::default();
    let root = reads.root();
    reads.bind("m", root);
    reads.add(checked.root());
    let run = |planning, shape: &Shape| {
        let program = environment.plan_with(&checked, planning).unwrap();
        let evaluate = |message: Value<'_>| {
            let arena = Arena::new();
            let mut cx = Context::new(&arena);
            // The second run finds the caches of slots filled.
            [(); 2].map(|()| match program.evaluate(&mut cx, &[message]) {
                Ok(value) => (kcel_libs::literal::full(value), cx.cost()),
                Err(_) => (cx.failure().to_string(), cx.cost()),
            })
        };
        decoded(pool, message, shape, evaluate).unwrap()
    };
    let [plain, _] = run(Planning::Plain, &Shape::Whole);
    assert_eq!(
        run(Planning::Optimised, &reads.shape(root)),
        [plain.clone(), plain.clone()],
        "{source}"
    );
    plain.0
}

#[track_caller]
pub fn check(message: (&str, &[u8]), cases: &[(&str, &str)]) {
    for (source, wanted) in cases {
        assert_eq!(answer_in(&POOL, message, source), *wanted, "{source}");
    }
}
