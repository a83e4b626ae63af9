//! Messages in both directions over one connection, each as a line of JSON. An empty line hangs up.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use interprocess::local_socket::Stream;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::MAX_TEXT_BYTES;

/// Enough for the largest text file with its escapes.
const MAX_LINE_BYTES: u64 = 4 * MAX_TEXT_BYTES;
/// A peer that is so many messages behind is given up.
const MAX_WAITING: usize = 100_000;

pub trait Message: Serialize + DeserializeOwned + Send + 'static {
    /// Whether this makes an `earlier` message pointless, if that has not been sent yet.
    fn replaces(&self, earlier: &Self) -> bool;
}

struct Queue<M> {
    waiting: VecDeque<M>,
    is_closed: bool,
}

struct Outbox<M> {
    queue: Mutex<Queue<M>>,
    changed: Condvar,
}

impl<M> Outbox<M> {
    fn lock(&self) -> MutexGuard<'_, Queue<M>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` once it is closed and empty.
    fn wait_for_next(&self) -> Option<M> {
        let is_idle = |queue: &mut Queue<M>| queue.waiting.is_empty() && !queue.is_closed;
        self.changed.wait_while(self.lock(), is_idle).unwrap_or_else(PoisonError::into_inner).waiting.pop_front()
    }

    fn close(&self) {
        self.lock().is_closed = true;
        self.changed.notify_one();
    }
}

/// Dropping it hangs up, after what has been sent so far.
pub struct Sender<M>(Arc<Outbox<M>>);

impl<M: Message> Sender<M> {
    /// Never blocks. It does nothing if the peer has gone.
    pub fn send(&self, message: M) {
        let mut queue = self.0.lock();
        queue.is_closed |= queue.waiting.len() >= MAX_WAITING;
        if !queue.is_closed {
            // From the back, since an outdated message is seldom far from it.
            if let Some(outdated) = queue.waiting.iter().rposition(|earlier| message.replaces(earlier)) {
                queue.waiting.remove(outdated);
            }
            queue.waiting.push_back(message);
            self.0.changed.notify_one();
        }
    }
}

impl<M> Drop for Sender<M> {
    fn drop(&mut self) {
        self.0.close();
    }
}

struct SharedStream(Arc<Stream>);

impl Read for SharedStream {
    fn read(&mut self, bytes: &mut [u8]) -> std::io::Result<usize> {
        (&*self.0).read(bytes)
    }
}

/// The iterator blocks for each message. It ends when the peer hangs up, or sends something that is no message.
pub fn open<Out: Message, In: Message>(stream: Stream) -> (Sender<Out>, impl Iterator<Item = In> + Send) {
    let stream = Arc::new(stream);
    let queue = Mutex::new(Queue { waiting: VecDeque::new(), is_closed: false });
    let outbox = Arc::new(Outbox { queue, changed: Condvar::new() });
    let sender = Sender(outbox.clone());
    let mut input = BufReader::new(SharedStream(stream.clone()));
    std::thread::spawn(move || write_messages(&outbox, &stream));
    let incoming = std::iter::from_fn(move || {
        let mut line = Vec::new();
        input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok()?;
        serde_json::from_slice(&line).ok()
    });
    (sender, incoming)
}

fn write_messages<M: Message>(outbox: &Outbox<M>, mut stream: &Stream) {
    while let Some(message) = outbox.wait_for_next() {
        // Only a path that is not Unicode has no JSON form.
        let Ok(mut line) = serde_json::to_vec(&message) else { continue };
        line.push(b'\n');
        if stream.write_all(&line).is_err() {
            break;
        }
    }
    outbox.close();
    let _ = stream.write_all(b"\n");
}
