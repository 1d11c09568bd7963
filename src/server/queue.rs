//! Runs the library's work away from the thread that serves the connections.

use std::sync::Arc;

use axum::Json;
use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::limits;
use super::refusal::{Answer, Refusal};
use crate::records::Monitor;

/// The requests of one kind. A few run at a time, and the others wait in the order of their arrival.
pub struct Queue {
    places: Arc<Semaphore>,
    turns: Arc<Semaphore>,
}

/// A request's place in a queue.
pub struct Ticket {
    place: OwnedSemaphorePermit,
    turns: Arc<Semaphore>,
}

impl Queue {
    pub fn new(at_a_time: usize) -> Self {
        Self { places: Arc::new(Semaphore::new(limits::QUEUE)), turns: Arc::new(Semaphore::new(at_a_time)) }
    }

    /// Takes a place, unless the queue is full.
    pub fn join(&self) -> Result<Ticket, Refusal> {
        let Ok(place) = self.places.clone().try_acquire_owned() else {
            return Err(Refusal::new(
                StatusCode::TOO_MANY_REQUESTS,
                "the server is busy; try again in a moment",
            ));
        };
        Ok(Ticket { place, turns: self.turns.clone() })
    }
}

impl Ticket {
    /// Waits for this request's turn, and does its work.
    ///
    /// When a client hangs up, its request's future is dropped. Work that waits then never starts, and work that
    /// runs is cancelled through its monitor.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(&Monitor) -> Result<T, Refusal> + Send + 'static,
    ) -> Answer<T> {
        let turn = self.turns.acquire_owned().await;
        let waiter = CancelOnDrop(Monitor::default());
        let monitor = waiter.0.clone();
        let task = tokio::task::spawn_blocking(move || {
            let _held_until_done = (self.place, turn);
            work(&monitor)
        });
        match task.await {
            Ok(result) => result.map(Json),
            Err(failure) => Err(Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, failure.to_string())),
        }
    }
}

struct CancelOnDrop(Monitor);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;
    use crate::records::Observer;

    #[test]
    fn a_full_queue_refuses_until_a_place_is_free() {
        let queue = Queue::new(1);
        let mut tickets = Vec::from_iter((0..limits::QUEUE).map(|_| queue.join().unwrap()));
        assert!(queue.join().is_err());
        tickets.pop();
        assert!(queue.join().is_ok());
    }

    #[test]
    fn work_that_nobody_waits_for_is_cancelled() {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let (sender, receiver) = mpsc::channel();
        let endless = Queue::new(1).join().unwrap().run(move |monitor| {
            while monitor.check_cancelled().is_ok() {
                std::thread::yield_now();
            }
            sender.send("cancelled").unwrap();
            Ok(())
        });
        assert!(
            runtime
                .block_on(async { tokio::time::timeout(Duration::from_millis(1), endless).await })
                .is_err()
        );
        assert_eq!(receiver.recv(), Ok("cancelled"));
    }
}
