//! Deals a run's items out to workers, and puts their results back in order, so that a run that
//! stops is always a start of its items.

use std::collections::VecDeque;
use std::ops::Range;

/// Consecutive items that one worker scores.
struct Share<T> {
    /// The job that is scoring them, unless its worker was lost.
    job: Option<u32>,
    /// The items that have no result yet.
    awaited: Range<usize>,
    /// Results that wait for those of an earlier share.
    held: Vec<T>,
}

/// The items of a run, by index, and the results of type `T` that are not passed on yet.
pub struct WorkQueue<T> {
    undealt: Range<usize>,
    dealt: VecDeque<Share<T>>,
}

impl<T> WorkQueue<T> {
    /// Nothing is dealt yet.
    pub fn new(items: Range<usize>) -> Self {
        Self { undealt: items, dealt: VecDeque::new() }
    }

    /// How many items have never been dealt.
    pub fn undealt(&self) -> usize {
        self.undealt.len()
    }

    /// The items for a new job: those that a lost worker left, or else the next `size` at most.
    pub fn deal(&mut self, job: u32, size: usize) -> Option<Range<usize>> {
        if let Some(share) =
            self.dealt.iter_mut().find(|share| share.job.is_none() && !share.awaited.is_empty())
        {
            share.job = Some(job);
            return Some(share.awaited.clone());
        }
        let first = self.undealt.start;
        self.undealt.start += size.min(self.undealt.len());
        let items = Some(first..self.undealt.start).filter(|items| !items.is_empty())?;
        self.dealt.push_back(Share { job: Some(job), awaited: items.clone(), held: Vec::new() });
        Some(items)
    }

    /// Takes a job's next results, and returns all those that are now next in order.
    pub fn receive(&mut self, job: u32, results: Vec<T>) -> Vec<T> {
        if let Some(share) = self.dealt.iter_mut().find(|share| share.job == Some(job)) {
            share.awaited.start += results.len();
            share.held.extend(results);
        }
        let mut ready = Vec::new();
        while let Some(share) = self.dealt.front_mut() {
            ready.append(&mut share.held);
            if !share.awaited.is_empty() {
                break;
            }
            self.dealt.pop_front();
        }
        ready
    }

    /// Whether a job still owes results.
    pub fn awaits(&self, job: u32) -> bool {
        self.dealt.iter().any(|share| share.job == Some(job) && !share.awaited.is_empty())
    }

    /// Gives up on a job. What it owed is dealt again.
    pub fn abandon(&mut self, job: u32) {
        self.dealt.iter_mut().for_each(|share| _ = share.job.take_if(|own| *own == job));
    }

    /// Whether every result has been passed on.
    pub fn is_done(&self) -> bool {
        self.undealt.is_empty() && self.dealt.is_empty()
    }
}
