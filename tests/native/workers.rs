//! How many workers a machine gets, and how a run is shared between them.

use brittle_base::machine::Machine;
use brittle_base::work_queue::WorkQueue;
use proptest::prelude::*;

use crate::support::seeded;

const MB: u64 = 1_000_000;

fn machine(cores: usize, gibibytes: Option<u64>) -> Machine {
    Machine { cores, memory: gibibytes.map(|size| size << 30), touch: false, shares_memory: false }
}

#[test]
fn workers_are_limited_by_cores_and_by_memory() {
    assert_eq!(machine(2, Some(8)).workers(100 * MB), 2);
    assert_eq!(machine(64, Some(32)).workers(100 * MB), 64);
    assert_eq!(machine(8, Some(2)).workers(100 * MB), 4);
    assert_eq!(machine(8, None).workers(990 * MB), 1);
    assert_eq!(Machine { shares_memory: true, ..machine(8, None) }.workers(990 * MB), 6);
    assert_eq!(Machine { touch: true, ..machine(6, None) }.workers(100 * MB), 4);
    assert_eq!(machine(0, Some(1)).workers(u64::MAX), 1);
}

#[test]
fn a_model_may_take_half_of_the_memory_and_what_wasm_can_address() {
    assert_eq!(machine(4, Some(1)).refusal(310 * MB), None);
    assert!(machine(4, Some(2)).refusal(990 * MB).unwrap().contains("needs about"));
    assert_eq!(machine(4, None).refusal(990 * MB), None);
    assert!(machine(4, Some(64)).refusal(4000 * MB).is_some());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_result_comes_once_and_in_order_whatever_the_workers_do(
        first in 0..5_usize,
        count in 0..40_usize,
        turns in proptest::collection::vec((0..4_usize, 1..6_usize, proptest::bool::weighted(0.15)), 0..80),
    ) {
        let items = first..first + count;
        let mut queue = WorkQueue::new(items.clone());
        let mut passed_on = Vec::new();
        // Each worker's job, and the items whose results it still owes.
        let mut workers = [const { (0, 0..0) }; 4];
        // A turn is a worker, a number of items, and whether that worker is lost. These finish the run.
        let without_losses = (0..8 * count).map(|turn| (turn % 4, 3, false));
        for (new_job, (worker, size, is_lost)) in (1..).zip(turns.into_iter().chain(without_losses)) {
            let (job, owed) = &mut workers[worker];
            if is_lost {
                queue.abandon(*job);
                let late_results = queue.receive(*job, owed.collect());
                prop_assert!(late_results.is_empty(), "a lost job's results are dropped");
            } else if queue.awaits(*job) {
                passed_on.extend(queue.receive(*job, owed.take(size).collect()));
            } else if let Some(share) = queue.deal(new_job, size) {
                (*job, *owed) = (new_job, share);
            }
            prop_assert_eq!(queue.is_done(), passed_on.len() == count);
        }
        prop_assert_eq!(passed_on, items.collect::<Vec<_>>());
    }
}
