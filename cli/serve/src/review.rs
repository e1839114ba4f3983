//! `POST /validate` and `POST /mutate`, within the request's time and the server's memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::body::{Body, HttpBody};
use axum::extract::{Extension, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use kcel::{Review, ReviewError};
use serde_json::{Value, json};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout_at;

use super::Shared;
use super::clients::{Client, Phase, Room};
use super::connection::Authenticated;
use super::lanes::{Lane, Reviewer};

/// Two objects of the 3 MiB that the API server takes, and what surrounds them.
const MAX_BODY: usize = 8 << 20;
/// So much of a body is read before it needs room, so that a client that sends less holds none.
const SMALL_BODY: usize = 64 << 10;
/// How many bytes of larger bodies are held at once.
pub const HELD_BYTES: usize = 128 << 20;

/// The API server's default and maximum.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
pub const LONGEST_TIMEOUT: Duration = Duration::from_secs(30);
/// The share of the timeout that is used; the rest is for the answer to arrive.
const USABLE: f64 = 0.9;
/// The share after which a review that has not heeded its deadline is no longer waited for.
const AWAITED: f64 = 0.97;

/// The longest name in Kubernetes. A log line takes no more of a request's text.
const LOGGED_BYTES: usize = 253;

/// A review, reduced on its own thread to what is sent and what is recorded.
struct Answer {
    reply: Vec<u8>,
    operation: &'static str,
    result: &'static str,
    /// For the log.
    denial: Option<Value>,
}

/// A body, and the room to hold it if it is large.
struct Upload {
    bytes: Vec<u8>,
    room: Option<OwnedSemaphorePermit>,
}

/// Tells a worker that no one is waiting any more.
#[derive(Default)]
struct Waiter(Arc<AtomicBool>);

impl Drop for Waiter {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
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

pub async fn handle(
    reviewer: Reviewer,
    State(shared): State<Arc<Shared>>,
    Extension(client): Extension<Arc<Client>>,
    request: Request,
) -> Response {
    let start = Instant::now();
    match answer(&shared, reviewer, &client, request, start).await {
        Ok(Answer { reply, operation, result, denial }) => {
            shared.metrics.count_review(operation, result, start.elapsed());
            denial.into_iter().for_each(|fields| shared.log.info("denied", fields));
            let json = HeaderValue::from_static("application/json");
            ([(header::CONTENT_TYPE, json)], Body::from(reply)).into_response()
        }
        Err(refusal) => {
            let (status, reason, text) = refusal.describe();
            shared.metrics.count_refusal(reason);
            shared.log.warn("refused", json!({"status": status.as_u16(), "error": text}));
            (status, text + "\n").into_response()
        }
    }
}

async fn answer(
    shared: &Arc<Shared>,
    reviewer: Reviewer,
    client: &Client,
    request: Request,
    start: Instant,
) -> Result<Answer, Refusal> {
    let is_authenticated = request.extensions().get().is_some_and(|&Authenticated(is)| is);
    if shared.needs_client_certificate && !is_authenticated {
        return Err(Refusal::Unauthenticated);
    }
    let timeout = timeout(request.uri().query()).ok_or(Refusal::BadTimeout)?;
    let [deadline, last_moment] = [USABLE, AWAITED].map(|share| start + timeout.mul_f64(share));
    let upload = Arc::new(read(shared, client, request.into_body(), deadline).await?);
    *client.phase() = Phase::Answering;
    let waiter = Waiter::default();
    for lane in Lane::ALL {
        if !lane.takes(&upload.bytes) {
            continue;
        }
        let (server, upload, is_abandoned) =
            (Arc::clone(shared), Arc::clone(&upload), Arc::clone(&waiter.0));
        let run = move || {
            let review = lane.run(&server, reviewer, &upload.bytes, deadline, &is_abandoned);
            Ok(review.map_err(Refusal::NoReview)?.as_ref().map(Answer::of))
        };
        let answer = if lane == Lane::Inline {
            run()?
        } else {
            let turn = timeout_at(deadline.into(), shared.workers.turn(lane)).await;
            let turn = turn.map_err(|_| Refusal::Busy)?;
            let job = tokio::task::spawn_blocking(move || {
                // The client may leave, but the work and its memory are there until this ends.
                let _turn = turn;
                run()
            });
            let ended = timeout_at(last_moment.into(), job).await.map_err(|_| Refusal::Busy)?;
            ended.map_err(|_| Refusal::Crashed)??
        };
        if let Some(answer) = answer {
            return Ok(answer);
        }
    }
    Err(Refusal::Busy)
}

async fn read(
    shared: &Shared,
    client: &Client,
    mut body: Body,
    deadline: Instant,
) -> Result<Upload, Refusal> {
    let size = body.size_hint().exact().unwrap_or(MAX_BODY as u64);
    let size = u32::try_from(size)
        .ok()
        .filter(|&size| size as usize <= MAX_BODY)
        .ok_or(Refusal::TooLarge)?;
    let begin = |holds_room| {
        let now = Instant::now();
        *client.phase() = Phase::Uploading { due: now, holds_room };
        deadline.min(now + shared.read_timeout)
    };
    let (mut upload, mut limit) = (Upload { bytes: Vec::new(), room: None }, begin(false));
    while let Some(frame) =
        timeout_at(limit.into(), body.frame()).await.map_err(|_| Refusal::Slow)?
    {
        let data = frame.map_err(|_| Refusal::Broken)?.into_data().unwrap_or_default();
        let length = upload.bytes.len() + data.len();
        if length > MAX_BODY {
            return Err(Refusal::TooLarge);
        }
        if length > SMALL_BODY && upload.room.is_none() {
            let room = timeout_at(deadline.into(), shared.clients.take(Room::Body(size))).await;
            upload.room = Some(room.ok().flatten().ok_or(Refusal::Busy)?);
            upload.bytes.reserve_exact(size as usize - upload.bytes.len());
            limit = begin(true);
        }
        upload.bytes.extend_from_slice(&data);
    }
    Ok(upload)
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

impl Answer {
    fn of(review: &Review) -> Self {
        let denial = denial(review);
        let result = match denial {
            None if review.patch().is_some() => "patched",
            None => "allowed",
            Some(_) if review.is_interrupted() => "timeout",
            Some(_) => "denied",
        };
        Self { reply: review.to_bytes(), operation: review.operation().as_str(), result, denial }
    }
}

/// Messages and field paths are left out of the log: both can quote the object.
fn denial(review: &Review) -> Option<Value> {
    let status = review.verdict().status()?;
    let [uid, group, kind, namespace, name] =
        [review.uid(), review.group(), review.kind(), review.namespace(), review.name()]
            .map(|text| &text[..text.floor_char_boundary(LOGGED_BYTES)]);
    Some(json!({
        "uid": uid,
        "operation": review.operation().as_str(),
        "group": group,
        "kind": kind,
        "namespace": namespace,
        "name": name,
        "code": status.code(),
        "reason": status.reason(),
        "causes": review.verdict().causes().len(),
    }))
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
