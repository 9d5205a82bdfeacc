//! The one thread that touches the store, so that typing never waits for it.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::mem::discriminant;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use super::marks::{self, Mark};
use super::views::{Loaded, View};
use crate::meaning::{Encoder, Use};
use crate::model::Time;
use crate::model::error::{Error, Result};
use crate::ops::Context;

const WEEKS: u32 = 52;

pub enum Job {
    Load(View),
    /// Apart from its view, since counting grows with the store.
    Chart(View),
    Preview(Vec<Mark>),
    Forget(Vec<Mark>, bool),
}

pub enum Done {
    Loaded(View, Loaded),
    Chart(View, Option<(Time, Vec<u64>)>),
    Preview(Vec<Mark>, String),
    /// The receipts, and whether every dialog was confirmed.
    Forgotten(String, bool),
    Failed(Error),
}

impl Job {
    pub fn run(self, context: Result<Context>, encoder: &OnceCell<Option<Encoder>>) -> Done {
        let done = context.and_then(|context| {
            let encode = |text: &str| {
                let load = || Encoder::load(context.store.home(), Use::Query).ok().flatten();
                encoder.get_or_init(load).as_ref()?.encode(text).ok()
            };
            match self {
                Self::Load(view) => {
                    view.load(&context, encode).map(|rows| Done::Loaded(view, rows))
                }
                Self::Chart(view) => {
                    view.activity(&context, WEEKS).map(|weeks| Done::Chart(view, weeks))
                }
                Self::Preview(all) => {
                    marks::preview(&context, &all).map(|text| Done::Preview(all, text))
                }
                Self::Forget(all, agents) => marks::forget(&context, &all, agents)
                    .map(|(text, all)| Done::Forgotten(text, all)),
            }
        });
        done.unwrap_or_else(Done::Failed)
    }
}

pub struct Worker {
    jobs: Sender<Job>,
    results: Receiver<Done>,
    /// They are handed over one at a time, so that a newer one can take the place of its kind.
    waiting: VecDeque<Job>,
    is_working: bool,
}

impl Worker {
    pub fn start(open: impl Fn() -> Result<Context> + Send + 'static) -> Result<Self> {
        let ((jobs, queue), (sender, results)) = (channel::<Job>(), channel());
        let work = move || {
            let encoder = OnceCell::new();
            let _ = queue.iter().try_for_each(|job| sender.send(job.run(open(), &encoder)));
        };
        // The sandbox needs as much stack as the main thread has.
        thread::Builder::new().stack_size(8 << 20).spawn(work).map_err(Error::internal)?;
        Ok(Self { jobs, results, waiting: VecDeque::new(), is_working: false })
    }

    pub fn send(&mut self, job: Job) {
        self.waiting.retain(|other| discriminant(other) != discriminant(&job));
        self.waiting.push_back(job);
        self.hand_over();
    }

    fn hand_over(&mut self) {
        if !self.is_working {
            self.is_working =
                self.waiting.pop_front().is_some_and(|job| self.jobs.send(job).is_ok());
        }
    }

    pub fn is_busy(&self) -> bool {
        self.is_working
    }

    pub fn done(&mut self) -> Option<Done> {
        let done = self.results.try_recv().ok()?;
        self.is_working = false;
        self.hand_over();
        Some(done)
    }

    /// Its result, after that of the job that is running.
    pub fn wait_for(&mut self, job: Job) -> Vec<Done> {
        self.waiting.clear();
        let count = usize::from(std::mem::take(&mut self.is_working))
            + usize::from(self.jobs.send(job).is_ok());
        self.results.iter().take(count).collect()
    }
}
