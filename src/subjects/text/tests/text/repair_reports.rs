//! What a report says of repairs, examples and written answers.

use brittle_base::data::form::Form;
use brittle_base::stats::holm;
use brittle_text::item::Item;
use brittle_text::query::Query;

use crate::fake_models::{biased, repair_plan, scored, summarise, wrote};
use crate::support::{formed, item};

/// Questions whose right option is the first for half of them.
fn halves() -> Vec<Item> {
    (0..40).map(|n| item(&format!("Number {n}?"), &["x", "y"], n % 2)).collect()
}

#[test]
fn a_repair_that_helps_is_told_from_one_that_does_nothing() {
    let items = halves();
    let with =
        |repairs| summarise(&repair_plan(&["no-change", "boolean"], repairs, 3, &items), &items, biased);
    let plain = with(&[]);
    let summary = with(&["calibrate", "nearest-shots", "least-to-most"]);
    assert_eq!(
        (&summary.conditions, &summary.finding, plain.analysis.repairs),
        (&plain.conditions, &plain.finding, None)
    );

    let repairs = summary.analysis.repairs.unwrap();
    assert_eq!(
        repairs.finding,
        "“Calibration” helped in 2 of 2 conditions, most under “Both statements judged (answered yes or no)” \
         (from 0% to 100%). “Nearest examples” made no clear difference. With it, “Both statements judged \
         (answered yes or no)” lowers accuracy from 50% to 0%. “Least to most” has no question to be judged \
         on."
    );
    let changes: Vec<_> = repairs.rows.iter().flat_map(|row| &row.change).collect();
    assert_eq!(changes.iter().map(|change| change.gained).collect::<Vec<_>>(), [20, 40, 0, 0]);
    let (p, adjusted): (Vec<_>, Vec<_>) = changes.iter().map(|change| (change.p, change.p_holm)).unzip();
    assert!((p[0] * 2_f64.powi(19) - 1.0).abs() < 1e-9 && adjusted == holm(&p));
    let remaining: Vec<_> =
        repairs.rows.iter().map(|row| row.remaining.as_ref().map(|left| left.delta)).collect();
    assert_eq!(remaining, [None, Some(0.0), None, Some(-0.5), None, None]);

    let bars = repairs
        .figure
        .series
        .iter()
        .map(|series| series.values.iter().map(|share| share.map(|share| share.value)));
    assert_eq!(
        bars.map(Iterator::collect).collect::<Vec<Vec<_>>>(),
        [[Some(0.5), Some(0.0)], [Some(1.0), Some(1.0)], [Some(0.5), Some(0.0)], [None, None]]
    );
    assert_eq!(repairs.table.rows[0][..6], ["Unchanged", "Calibration", "40", "50.0%", "100.0%", "+50.0"]);
    assert!(repairs.table.rows.iter().all(|row| row.len() == repairs.table.columns.len()));
    assert!(repairs.table.note.contains("“Least to most” left up to 40 questions out"));
}

#[test]
fn a_repair_that_hurts_is_said_to() {
    let items = halves();
    let plan = repair_plan(&[], &["nearest-shots"], 0, &items);
    let distracted = |query: Query| {
        let asked = items.iter().find(|item| item.question == query.question).unwrap();
        let is_fixed = plan.trials(asked)[0].outcome == Ok(vec![query.clone()]);
        let pick = if is_fixed { query.gold } else { 0 };
        scored(query, |i| f32::from(i == pick))
    };
    let summary = summarise(&plan, &items, distracted);
    assert!(summary.caption.contains("after 3 examples"), "{}", summary.caption);
    assert_eq!(
        summary.analysis.repairs.unwrap().finding,
        "“Nearest examples” hurt in 1 of 1 condition, under “Unchanged” (from 100% to 50%)."
    );
}

#[test]
fn written_answers_have_their_own_caption_and_warning() {
    let items: Vec<_> =
        (0..40).map(|n| formed(Form::Number, &format!("{n} mod 20?"), &[&(n % 20).to_string()])).collect();
    let plan = repair_plan(&[], &[], 2, &items);
    let poor = summarise(&plan, &items, |query| wrote(query, "0"));
    assert!(
        poor.caption.contains("scored by the written number, after 2 examples, seed"),
        "{}",
        poor.caption
    );
    let [warning] = &poor.warnings[..] else { panic!("{:?}", poor.warnings) };
    assert!(warning.message.contains("gets 5% of these questions right"));
    assert_eq!(summarise(&plan, &items, |query| wrote(query.clone(), &query.options[0])).warnings, []);
}

#[test]
fn only_multiple_choice_can_be_stuck_on_a_letter() {
    for (form, expected) in
        [(Form::Choice, &["stuck", "at-chance"][..]), (Form::Label, &["at-chance"]), (Form::Pick, &[])]
    {
        let items: Vec<_> = halves().into_iter().map(|item| Item { form, ..item }).collect();
        let warnings = summarise(&repair_plan(&[], &[], 0, &[]), &items, biased).warnings;
        assert_eq!(warnings.iter().map(|warning| &warning.id[..]).collect::<Vec<_>>(), expected);
    }
}
