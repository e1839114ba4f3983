//! What each connection is waiting for, and which of them gives way when room runs out.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

/// A client that has kept the server waiting for this long may lose its place to another.
const PATIENCE: Duration = Duration::from_millis(250);
/// Whoever waits for room looks this often for a client that has come to that.
const RETRY: Duration = Duration::from_millis(20);
/// An upload that is slower than this keeps the server waiting.
const BYTES_A_MICROSECOND: u64 = 1;

#[derive(Clone, Copy)]
pub enum Phase {
    /// A handshake or a request's head, since then.
    Reading(Instant),
    /// A body, whose next bytes were due then.
    Uploading { due: Instant, holds_room: bool },
    /// The handler bounds this by the request's own timeout.
    Answering,
    /// The last answer was ready then; the client may not have taken it yet.
    Idle(Instant),
}

pub struct Client {
    phase: Mutex<Phase>,
    displaced: Notify,
}

impl Client {
    pub fn phase(&self) -> MutexGuard<'_, Phase> {
        self.phase.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note_bytes(&self, count: usize) {
        match &mut *self.phase() {
            phase @ Phase::Idle(_) => *phase = Phase::Reading(Instant::now()),
            Phase::Uploading { due, .. } => {
                let earned = Duration::from_micros(count as u64 / BYTES_A_MICROSECOND);
                *due = Instant::now().min(*due + earned);
            }
            Phase::Reading(_) | Phase::Answering => {}
        }
    }

    /// Ends when the connection has to give way.
    pub async fn displacement(&self) {
        self.displaced.notified().await;
    }
}

/// The two things that clients hold while the server waits for them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    Connection,
    /// For so many bytes.
    Body(u32),
}

pub struct Clients {
    open: Mutex<Vec<Weak<Client>>>,
    connections: Arc<Semaphore>,
    body_bytes: Arc<Semaphore>,
}

impl Clients {
    pub fn new(connections: usize, body_bytes: usize) -> Self {
        let [connections, body_bytes] = [connections, body_bytes].map(Semaphore::new).map(Arc::new);
        Self { open: Mutex::default(), connections, body_bytes }
    }

    fn open(&self) -> MutexGuard<'_, Vec<Weak<Client>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn register(&self) -> Arc<Client> {
        let phase = Mutex::new(Phase::Reading(Instant::now()));
        let client = Arc::new(Client { phase, displaced: Notify::new() });
        let mut open = self.open();
        open.retain(|other| other.strong_count() > 0);
        open.push(Arc::downgrade(&client));
        client
    }

    /// Waits in line for room, and takes it from clients that keep the server waiting.
    pub async fn take(&self, room: Room) -> Option<OwnedSemaphorePermit> {
        let (pool, count) = match room {
            Room::Connection => (&self.connections, 1),
            Room::Body(bytes) => (&self.body_bytes, bytes),
        };
        let displace = async {
            loop {
                self.displace_one(room);
                tokio::time::sleep(RETRY).await;
            }
        };
        tokio::select! {
            biased;
            permit = Arc::clone(pool).acquire_many_owned(count) => permit.ok(),
            never = displace => never,
        }
    }

    /// The one that has been waited for longest, of those that hold such room.
    fn displace_one(&self, room: Room) {
        let mut open = self.open();
        let waited_for = open.iter().enumerate().filter_map(|(index, client)| {
            let since = match (*client.upgrade()?.phase(), room) {
                (Phase::Reading(since) | Phase::Idle(since), Room::Connection) => since,
                (Phase::Uploading { due, .. }, Room::Connection) => due,
                (Phase::Uploading { due, holds_room: true }, Room::Body(_)) => due,
                _ => return None,
            };
            Some((since, index))
        });
        if let Some((_, index)) = waited_for.min().filter(|(since, _)| since.elapsed() >= PATIENCE)
            && let Some(client) = open.swap_remove(index).upgrade()
        {
            client.displaced.notify_one();
        }
    }
}
