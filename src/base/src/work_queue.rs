//! Hands a run's items out to workers, and puts their results back in order, so that a run that is
//! stopped always has results for its first items, without gaps.

use std::collections::VecDeque;
use std::ops::Range;

/// Consecutive items that one worker scores.
struct Assignment<T> {
    /// The job that is scoring them, unless its worker was lost.
    job: Option<u32>,
    /// The items that have no result yet.
    awaited: Range<usize>,
    /// Results that wait for those of an earlier assignment.
    held: Vec<T>,
}

/// The items of a run, by index, and the results of type `T` that are not passed on yet.
pub struct WorkQueue<T> {
    undealt: Range<usize>,
    dealt: VecDeque<Assignment<T>>,
}

impl<T> WorkQueue<T> {
    pub fn new(items: Range<usize>) -> Self {
        Self { undealt: items, dealt: VecDeque::new() }
    }

    /// How many items have never been dealt.
    pub fn undealt(&self) -> usize {
        self.undealt.len()
    }

    /// The items for a new job: those that a lost worker left, or else the next `size` at most.
    pub fn deal(&mut self, job: u32, size: usize) -> Option<Range<usize>> {
        if let Some(assignment) = self
            .dealt
            .iter_mut()
            .find(|assignment| assignment.job.is_none() && !assignment.awaited.is_empty())
        {
            assignment.job = Some(job);
            return Some(assignment.awaited.clone());
        }
        let first = self.undealt.start;
        self.undealt.start += size.min(self.undealt.len());
        let items = first..self.undealt.start;
        if items.is_empty() {
            return None;
        }
        self.dealt.push_back(Assignment { job: Some(job), awaited: items.clone(), held: Vec::new() });
        Some(items)
    }

    /// Takes a job's next results, and returns all those that are now next in order.
    pub fn receive(&mut self, job: u32, results: Vec<T>) -> Vec<T> {
        if let Some(assignment) = self.dealt.iter_mut().find(|assignment| assignment.job == Some(job)) {
            assignment.awaited.start += results.len();
            assignment.held.extend(results);
        }
        let mut ready = Vec::new();
        while let Some(assignment) = self.dealt.front_mut() {
            ready.append(&mut assignment.held);
            if !assignment.awaited.is_empty() {
                break;
            }
            self.dealt.pop_front();
        }
        ready
    }

    /// Whether a job still owes results.
    pub fn awaits(&self, job: u32) -> bool {
        self.dealt.iter().any(|assignment| assignment.job == Some(job) && !assignment.awaited.is_empty())
    }

    /// Gives up on a job. What it owed is dealt again.
    pub fn abandon(&mut self, job: u32) {
        for assignment in self.dealt.iter_mut().filter(|assignment| assignment.job == Some(job)) {
            assignment.job = None;
        }
    }

    /// Whether every result has been passed on.
    pub fn is_done(&self) -> bool {
        self.undealt.is_empty() && self.dealt.is_empty()
    }
}
