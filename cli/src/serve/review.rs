//! `POST /validate`, within the request's time and the server's memory.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use kcel::{Review, ReviewError, ReviewOptions, Scratch};
use serde_json::json;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout_at;

use super::Shared;
use super::connection::Authenticated;

/// Two objects of the 3 MiB that the API server takes, and what surrounds them.
const MAX_BODY: usize = 8 << 20;
/// A body up to this size needs no permit, and is first tried on the thread that read it.
const SMALL_BODY: usize = 64 << 10;
/// How many bytes of larger bodies are held at once.
pub const HELD_BYTES: usize = 128 << 20;
/// A review that takes longer is started again on a worker, so that it holds up no other.
const INLINE_TIME: Duration = Duration::from_millis(2);

/// The API server's default and maximum.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
pub const LONGEST_TIMEOUT: Duration = Duration::from_secs(30);
/// The share of the timeout that is used; the rest is for the answer to arrive.
const USABLE: f64 = 0.9;

/// The longest name in Kubernetes. A log line takes no more of a request's text.
const LOGGED_BYTES: usize = 253;

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Why a request gets no review. The webhook's `failurePolicy` then decides.
enum Refusal {
    Unauthenticated,
    BadTimeout,
    TooLarge,
    Slow,
    Broken,
    NoReview(ReviewError),
    Busy,
    Crashed,
}

pub async fn validate(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let start = Instant::now();
    match answer(&shared, request, start).await {
        Ok(review) => {
            record(&shared, &review, start.elapsed());
            let json = HeaderValue::from_static("application/json");
            ([(header::CONTENT_TYPE, json)], Body::from(review.to_bytes())).into_response()
        }
        Err(refusal) => {
            let (status, reason, text) = refusal.describe();
            shared.metrics.count_refusal(reason);
            shared.log.warn("refused", json!({"status": status.as_u16(), "error": text}));
            (status, text + "\n").into_response()
        }
    }
}

async fn answer(shared: &Arc<Shared>, request: Request, start: Instant) -> Result<Review, Refusal> {
    let is_authenticated = request.extensions().get().is_some_and(|&Authenticated(is)| is);
    if shared.needs_client_certificate && !is_authenticated {
        return Err(Refusal::Unauthenticated);
    }
    let deadline =
        start + timeout(request.uri().query()).ok_or(Refusal::BadTimeout)?.mul_f64(USABLE);
    let (body, held) = read(shared, request.into_body(), deadline).await?;
    if body.len() <= SMALL_BODY {
        let review = evaluate(shared, &body, deadline.min(Instant::now() + INLINE_TIME))?;
        if !review.is_interrupted() {
            return Ok(review);
        }
    }
    let turn = timeout_at(deadline.into(), Arc::clone(&shared.workers).acquire_owned()).await;
    let turn = turn.ok().and_then(Result::ok).ok_or(Refusal::Busy)?;
    let shared = Arc::clone(shared);
    let job = tokio::task::spawn_blocking(move || {
        // The client may leave, but the work and its memory are there until this ends.
        let _permits = (turn, held);
        evaluate(&shared, &body, deadline)
    });
    // Decoding cannot be interrupted, so the whole timeout is the last word.
    let last_moment = start + (deadline - start).div_f64(USABLE);
    timeout_at(last_moment.into(), job)
        .await
        .map_err(|_| Refusal::Busy)?
        .map_err(|_| Refusal::Crashed)?
}

/// The body, and the permit to hold it if it is large or of unknown size.
async fn read(
    shared: &Shared,
    body: Body,
    deadline: Instant,
) -> Result<(Bytes, Option<OwnedSemaphorePermit>), Refusal> {
    let size = body.size_hint().exact().unwrap_or(MAX_BODY as u64);
    let size = u32::try_from(size)
        .ok()
        .filter(|&size| size as usize <= MAX_BODY)
        .ok_or(Refusal::TooLarge)?;
    let mut held = None;
    if size as usize > SMALL_BODY {
        let room =
            timeout_at(deadline.into(), Arc::clone(&shared.body_bytes).acquire_many_owned(size))
                .await;
        held = Some(room.ok().and_then(Result::ok).ok_or(Refusal::Busy)?);
    }
    let deadline = deadline.min(Instant::now() + shared.read_timeout);
    match timeout_at(deadline.into(), Limited::new(body, MAX_BODY).collect()).await {
        Ok(Ok(collected)) => Ok((collected.to_bytes(), held)),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(Refusal::TooLarge),
        Ok(Err(_)) => Err(Refusal::Broken),
        Err(_) => Err(Refusal::Slow),
    }
}

fn evaluate(shared: &Shared, body: &[u8], deadline: Instant) -> Result<Review, Refusal> {
    let is_late = || Instant::now() >= deadline;
    let options = ReviewOptions::new()
        .unknown_fields(shared.unknown_fields)
        .unknown_kinds(shared.unknown_kinds)
        .interrupt(&is_late);
    let rules = shared.rules.get();
    SCRATCH
        .with_borrow_mut(|scratch| rules.review_with(scratch, body, &options))
        .map_err(Refusal::NoReview)
}

/// The API server sends a Go duration, such as `timeout=10s`.
fn timeout(query: Option<&str>) -> Option<Duration> {
    let given = query
        .into_iter()
        .flat_map(|query| query.split('&'))
        .find_map(|pair| pair.strip_prefix("timeout="));
    let Some(text) = given else { return Some(DEFAULT_TIMEOUT) };
    let duration = Duration::try_from(text.parse::<jiff::SignedDuration>().ok()?).ok()?;
    Some(duration.min(LONGEST_TIMEOUT)).filter(|duration| !duration.is_zero())
}

/// Messages and field paths are left out of the log: both can quote the object.
fn record(shared: &Shared, review: &Review, took: Duration) {
    let status = review.verdict().status();
    let result = match status {
        None => "allowed",
        Some(_) if review.is_interrupted() => "timeout",
        Some(_) => "denied",
    };
    shared.metrics.count_review(review.operation().as_str(), result, took);
    let Some(status) = status else { return };
    let [uid, group, kind, namespace, name] =
        [review.uid(), review.group(), review.kind(), review.namespace(), review.name()]
            .map(|text| &text[..text.floor_char_boundary(LOGGED_BYTES)]);
    let fields = json!({
        "uid": uid,
        "operation": review.operation().as_str(),
        "group": group,
        "kind": kind,
        "namespace": namespace,
        "name": name,
        "code": status.code(),
        "reason": status.reason(),
        "causes": review.verdict().causes().len(),
    });
    shared.log.info("denied", fields);
}

impl Refusal {
    /// The status, the label for metrics, and what to say.
    fn describe(self) -> (StatusCode, &'static str, String) {
        let (status, reason, text) = match self {
            Self::NoReview(error) => {
                return (StatusCode::BAD_REQUEST, "bad_request", error.to_string());
            }
            Self::BadTimeout => {
                (StatusCode::BAD_REQUEST, "bad_request", "timeout must be a duration such as 10s")
            }
            Self::Broken => {
                (StatusCode::BAD_REQUEST, "bad_request", "the body could not be read to its end")
            }
            Self::Unauthenticated => {
                (StatusCode::FORBIDDEN, "unauthenticated", "a client certificate is required")
            }
            Self::Slow => {
                (StatusCode::REQUEST_TIMEOUT, "slow_client", "the body did not arrive in time")
            }
            Self::TooLarge => {
                (StatusCode::PAYLOAD_TOO_LARGE, "too_large", "the body is over the limit of 8 MiB")
            }
            Self::Crashed => {
                (StatusCode::INTERNAL_SERVER_ERROR, "internal", "the review ended abnormally")
            }
            Self::Busy => {
                (StatusCode::SERVICE_UNAVAILABLE, "busy", "too busy to answer within the timeout")
            }
        };
        (status, reason, text.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timeouts_are_read_as_the_api_server_writes_them() {
        for (query, millis) in [
            (None, Some(10_000)),
            (Some("other=1"), Some(10_000)),
            (Some("timeout=3s"), Some(3_000)),
            (Some("a=b&timeout=250ms"), Some(250)),
            (Some("timeout=1.5s"), Some(1_500)),
            (Some("timeout=1m0s"), Some(30_000)),
            (Some("timeout=0s"), None),
            (Some("timeout=-1s"), None),
            (Some("timeout=soon"), None),
        ] {
            assert_eq!(timeout(query), millis.map(Duration::from_millis), "{query:?}");
        }
    }
}
