//! A repair beside the unrepaired model, on the same items.

use brittle_base::figure::{Chart, Point, Table};
use brittle_base::format::{count, p_value, percent, points, range};
use brittle_base::stats::{Paired, holm};
use brittle_eval::probe::{Effect, RepairRow};
use serde_json::json;

use crate::maths::significance::sign_flip_p;
use crate::maths::statistics::{mean, mean_interval};
use crate::method::{ProbeInput, ProbeOutput};
use crate::run::{ItemTrial, ProbedRun};
use crate::show::{dots, p_clause, plot, point, share, shares, table, with_diagonal};

/// A trial, with the repair's answer to it.
pub struct RepairedTrial<'a> {
    pub unrepaired: ItemTrial<'a>,
    pub answer: usize,
}

/// The trials of one condition that a repair answered.
pub struct RepairedSet<'a> {
    pub condition: usize,
    pub trials: Vec<RepairedTrial<'a>>,
}

impl RepairedTrial<'_> {
    /// Whether it succeeds without the repair, and whether it does with it.
    fn outcomes(&self, run: &ProbedRun) -> [bool; 2] {
        let ItemTrial { item, trial } = self.unrepaired;
        let with_repair = match trial.gold {
            Some(gold) => gold == self.answer,
            None => run.is_baseline_answer(item, self.answer),
        };
        [run.succeeds(&self.unrepaired), with_repair]
    }
}

/// The finding of a repair. The baseline's set comes first, and must have trials.
pub fn compare_with_unrepaired(input: &ProbeInput, sets: &[RepairedSet]) -> ProbeOutput {
    let run = input.run;
    let answered = sets.iter().filter(|set| !set.trials.is_empty());
    let mut rows: Vec<_> = answered.map(|set| condition_row(input, set)).collect();
    let conditions = rows.len();
    if conditions > 2 {
        rows.push(pooled_row(input, &sets[1..]));
    }
    let p_values: Vec<_> = rows.iter().map(|row| row.p).collect();
    for (index, (row, p_holm)) in rows.iter_mut().zip(holm(&p_values)).enumerate() {
        row.p_holm = p_holm;
        // Without labels, another answer to an unchanged item may as well be a correction.
        row.verdict = (index > 0 || run.is_labelled()).then(|| Effect::of(row.delta, p_holm));
    }

    let by_condition = &rows[..conditions];
    // This is the pooled row, or else that of the only perturbed condition.
    let perturbed = rows[1..].last();
    ProbeOutput {
        statement: statement(run, by_condition, perturbed),
        chart: chart(run, by_condition),
        tables: vec![repair_table(&rows)],
        values: json!({"perturbed": perturbed, "conditions": by_condition}),
        repair_rows: rows,
    }
}

/// One condition's row, without its correction and its verdict.
fn condition_row(input: &ProbeInput, set: &RepairedSet) -> RepairRow {
    let mut pairs = Paired::default();
    for trial in &set.trials {
        let [unrepaired, repaired] = trial.outcomes(input.run);
        pairs.add(unrepaired, repaired);
    }
    RepairRow {
        repair: input.method_id,
        id: input.run.id(set.condition).into(),
        title: input.run.title(set.condition),
        n: pairs.n,
        unrepaired: (pairs.kept + pairs.lost) as f64 / pairs.n as f64,
        repaired: (pairs.kept + pairs.gained) as f64 / pairs.n as f64,
        delta: pairs.delta(),
        interval: pairs.interval(),
        lost: pairs.lost,
        gained: pairs.gained,
        p: pairs.p(),
        p_holm: 1.0,
        verdict: None,
    }
}

/// The row of several perturbed conditions together, in which an item counts once, with its mean over them.
fn pooled_row(input: &ProbeInput, perturbed: &[RepairedSet]) -> RepairRow {
    let mut outcomes_by_item = vec![Vec::new(); input.run.items.len()];
    for trial in perturbed.iter().flat_map(|set| &set.trials) {
        outcomes_by_item[trial.unrepaired.item].push(trial.outcomes(input.run));
    }
    let [unrepaired, repaired] = [0, 1].map(|side| -> Vec<f64> {
        let item_mean = |outcomes: &Vec<[bool; 2]>| mean(outcomes.iter().map(|pair| f64::from(pair[side])));
        outcomes_by_item.iter().filter_map(item_mean).collect()
    });
    let average = |values: &[f64]| mean(values.iter().copied()).expect("a row has items");
    let gains: Vec<_> = repaired.iter().zip(&unrepaired).map(|(after, before)| after - before).collect();
    let delta = average(&gains);
    // The test doubles its upper tail, so it is given the gains in the direction that they lean.
    let leaning: Vec<_> = gains.iter().map(|gain| gain * delta.signum()).collect();
    RepairRow {
        repair: input.method_id,
        id: "all-perturbed".into(),
        title: "All perturbed conditions".into(),
        n: gains.len(),
        unrepaired: average(&unrepaired),
        repaired: average(&repaired),
        delta,
        interval: mean_interval(&gains).unwrap_or([-1.0, 1.0]),
        lost: gains.iter().filter(|&&gain| gain < 0.0).count(),
        gained: gains.iter().filter(|&&gain| gain > 0.0).count(),
        p: sign_flip_p(&leaning),
        p_holm: 1.0,
        verdict: None,
    }
}

fn chart(run: &ProbedRun, by_condition: &[RepairRow]) -> Chart {
    let mark = |row: &RepairRow| Point {
        interval: Some(row.interval.map(|end| row.unrepaired + end)),
        ..point([row.unrepaired, row.repaired], format!("{}: {} points", row.title, points(row.delta)))
    };
    let traces = vec![
        dots("Unchanged", [mark(&by_condition[0])]),
        dots("Perturbed", by_condition[1..].iter().map(mark)),
    ];
    let axes = ["unrepaired", "repaired"].map(|side| shares(&format!("{}, {side}", run.metric_label())));
    Chart::Plot(with_diagonal(plot("With and without the repair", axes, traces), "No effect"))
}

fn repair_table(rows: &[RepairRow]) -> Table {
    let cells = |row: &RepairRow| {
        vec![
            row.title.clone(),
            row.n.to_string(),
            share(row.unrepaired),
            share(row.repaired),
            points(row.delta),
            range(row.interval, points),
            p_value(row.p_holm),
            row.verdict.map_or("–", Effect::label).into(),
        ]
    };
    let columns =
        ["Condition", "Items", "Unrepaired", "Repaired", "Change", "95% interval", "Holm p", "Verdict"];
    let note = "Changes are in points. An effect is clear when Holm p, which allows for the number of \
                rows, is under 0.05; each interval is for its row alone.";
    table("The repair under each condition", note, &columns, rows.iter().map(cells))
}

fn statement(run: &ProbedRun, by_condition: &[RepairRow], perturbed: Option<&RepairRow>) -> String {
    let mut sentences = Vec::new();
    sentences.extend(perturbed.map(|row| sentence(run, "perturbed", row)));
    sentences.push(sentence(run, "unchanged", &by_condition[0]));
    let [helps, hurts] = [Effect::Helps, Effect::Hurts]
        .map(|effect| by_condition.iter().filter(|row| row.verdict == Some(effect)).count());
    if by_condition.len() > 2 && helps + hurts > 0 {
        sentences.push(format!(
            "Of {} taken one by one, it clearly helps under {helps} and clearly hurts under {hurts}.",
            count(by_condition.len(), "condition")
        ));
    }
    sentences.join(" ")
}

/// What the repair does to the items that `which` describes.
fn sentence(run: &ProbedRun, which: &str, row: &RepairRow) -> String {
    let noun = run.noun;
    let Some(effect) = row.verdict else {
        let changed = percent(1.0 - row.repaired);
        return format!("It gives {changed} of {which} {noun}s another answer, for better or worse.");
    };
    let interval = range(row.interval, points);
    let p = p_clause(row.p_holm);
    let (verdict, support) = match effect {
        Effect::Helps => ("helps", format!(" ({interval}; Holm {p})")),
        Effect::Hurts => ("hurts", format!(" ({interval}; Holm {p})")),
        Effect::Unclear => ("has no clear effect", format!(", which could be chance (Holm {p})")),
    };
    format!(
        "On {which} {noun}s it {verdict}: {} changes by {} points{support}.",
        run.metric_in_words(),
        points(row.delta)
    )
}
