//! Trains labs through the library.

use brittle_engine::device::Compute;
use brittle_labs_spec::figures;
use brittle_labs_spec::plan::LabPlan;
use brittle_labs_spec::record::LabRecord;
use brittle_labs_train::Session;
use pollster::block_on;

/// `line` is a lab's id and its settings, with spaces between them.
pub fn plan(line: &str) -> LabPlan {
    let mut words = line.split(' ');
    let mut plan = LabPlan::open(words.next().unwrap()).unwrap();
    for setting in words {
        plan.set(0, setting).unwrap();
    }
    plan
}

/// Trains to the end of the plan, and measures at every step that the page would.
pub fn train(plan: LabPlan, compute: &Compute) -> LabRecord {
    let mut session = block_on(Session::start(&plan, compute)).unwrap();
    let mut record = LabRecord::new(plan);
    while let Some(step) = record.next_step() {
        record.add(block_on(session.advance(&record.plan, step)).unwrap());
    }
    record
}

/// Trains to the end of the plan, and measures only there.
pub fn train_at_once(plan: LabPlan, compute: &Compute) -> LabRecord {
    let mut session = block_on(Session::start(&plan, compute)).unwrap();
    let mut record = LabRecord::new(plan);
    record.add(block_on(session.advance(&record.plan, record.plan.steps)).unwrap());
    record
}

/// Checks that one step of `line` gives charts, a verdict and pictures that can be shown.
pub fn assert_trains_and_draws(line: &str, compute: &Compute) {
    let record = train_at_once(plan(&format!("{line} steps=1")), compute);
    let charts = [figures::charts(&record, 0), figures::traces(&record, 0)].concat();
    assert!(!charts.is_empty() || (line.contains(" rate=") && record.has_diverged()), "{line}");
    let svgs: String = charts.iter().map(|chart| chart.svg("")).collect();
    let shown = svgs + &record.verdict(0, 0).statement;
    assert!(!shown.contains("NaN") && !shown.contains("inf "), "{line}");
    for picture in record.histories[0][0].latest.iter().flat_map(|reading| &reading.picture) {
        assert!(picture.width > 0 && picture.cells.len() % picture.width == 0, "{line}");
    }
}
