//! A repair beside the unrepaired model, on the same items.

use brittle_base::figure::{Chart, Point};
use brittle_base::format::{count, p_value, percent, points, range};
use brittle_base::stats::{Paired, holm};
use brittle_eval::probe::{Effect, RepairRow};
use serde_json::json;

use crate::finding::{Case, Found};
use crate::maths::significance::sign_flip_p;
use crate::maths::statistics::{mean, mean_interval};
use crate::probes::marker::truth;
use crate::show::{dots, p_clause, plot, point, share, shares, table, with_diagonal};
use crate::study::ProbedTrial;

/// Trials with their items' indices, and a repair's answer to each.
pub type Answers<'a> = Vec<((usize, &'a ProbedTrial), usize)>;

/// `all` has each condition's place and answers. The baseline's come first, and are not empty.
pub fn found(case: &Case, all: &[(usize, Answers)]) -> Found {
    let study = case.own;
    // For each item and perturbed condition, whether it holds without the repair and with it.
    let mut perturbed = vec![Vec::new(); study.items.len()];
    let row = |(place, answers): &(usize, Answers)| {
        let mut pairs = Paired::default();
        for (placed @ (item, trial), answer) in answers {
            let before = study.holds(placed);
            let after = trial.gold.map_or_else(|| study.keeps_answer(*item, *answer), |gold| gold == *answer);
            pairs.add(before, after);
            perturbed[*item].extend((*place > 0).then_some([before, after]));
        }
        let [unrepaired, repaired] =
            [pairs.lost, pairs.gained].map(|flipped| (pairs.kept + flipped) as f64 / pairs.n as f64);
        RepairRow {
            repair: case.id,
            id: case.condition(*place).into(),
            title: case.title(*place),
            n: pairs.n,
            unrepaired,
            repaired,
            delta: pairs.delta(),
            interval: pairs.interval(),
            lost: pairs.lost,
            gained: pairs.gained,
            p: pairs.p(),
            p_holm: 1.0,
            verdict: None,
        }
    };
    let mut rows: Vec<_> = all.iter().filter(|(_, answers)| !answers.is_empty()).map(row).collect();
    let conditions = rows.len();
    if conditions > 2 {
        rows.push(pooled(&rows[1..], perturbed));
    }
    let adjusted = holm(&Vec::from_iter(rows.iter().map(|row| row.p)));
    for (place, (row, p_holm)) in rows.iter_mut().zip(adjusted).enumerate() {
        row.p_holm = p_holm;
        row.verdict = (place > 0 || study.is_labelled()).then(|| Effect::of(row.delta, p_holm));
    }

    let (singly, overall) = (&rows[..conditions], rows[1..].last());
    let mark = |row: &RepairRow| Point {
        interval: Some(row.interval.map(|end| row.unrepaired + end)),
        ..point([row.unrepaired, row.repaired], format!("{}: {} points", row.title, points(row.delta)))
    };
    let traces = vec![dots("Unchanged", [mark(&rows[0])]), dots("Perturbed", singly[1..].iter().map(mark))];
    let axes = ["unrepaired", "repaired"].map(|side| shares(&format!("{}, {side}", study.measure())));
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
    let note = "Changes are in points. An effect is clear when Holm p, which allows for the number of rows, is under 0.05; each interval is for its row alone.";
    Found {
        statement: statement(case, singly, overall),
        chart: Chart::Plot(with_diagonal(plot("With and without the repair", axes, traces), "No effect")),
        tables: vec![table("The repair under each condition", note, &columns, rows.iter().map(cells))],
        values: json!({"perturbed": overall, "conditions": singly}),
        repair_rows: rows,
    }
}

/// The row of several perturbed conditions together, in which an item counts once however many it has.
fn pooled(rows: &[RepairRow], mut items: Vec<Vec<[bool; 2]>>) -> RepairRow {
    items.retain(|outcomes| !outcomes.is_empty());
    let average = |values: &[f64]| mean(values.iter().copied()).expect("a row has items");
    let [before, after] = [0, 1].map(|side| {
        Vec::from_iter(items.iter().filter_map(|pairs| mean(pairs.iter().map(|pair| f64::from(pair[side])))))
    });
    let gains = Vec::from_iter(after.iter().zip(&before).map(|(after, before)| after - before));
    let delta = average(&gains);
    RepairRow {
        id: "all-perturbed".into(),
        title: "All perturbed conditions".into(),
        n: items.len(),
        unrepaired: average(&before),
        repaired: average(&after),
        delta,
        interval: mean_interval(&gains).unwrap_or([-1.0, 1.0]),
        lost: gains.iter().filter(|&&gain| gain < 0.0).count(),
        gained: gains.iter().filter(|&&gain| gain > 0.0).count(),
        p: sign_flip_p(&Vec::from_iter(gains.iter().map(|gain| gain * delta.signum()))),
        ..rows[0].clone()
    }
}

fn statement(case: &Case, singly: &[RepairRow], overall: Option<&RepairRow>) -> String {
    let (noun, measure) = (case.own.noun, truth(case));
    let sentence = |which: &str, row: &RepairRow| {
        let Some(effect) = row.verdict else {
            let changed = percent(1.0 - row.repaired);
            return format!("It gives {changed} of {which} {noun}s another answer, for better or worse.");
        };
        let (interval, p) = (range(row.interval, points), p_clause(row.p_holm));
        let (verdict, support) = match effect {
            Effect::Helps => ("helps", format!(" ({interval}; Holm {p})")),
            Effect::Hurts => ("hurts", format!(" ({interval}; Holm {p})")),
            Effect::Unclear => ("has no clear effect", format!(", which could be chance (Holm {p})")),
        };
        format!(
            "On {which} {noun}s it {verdict}: {measure} changes by {} points{support}.",
            points(row.delta)
        )
    };
    let [helps, hurts] = [Effect::Helps, Effect::Hurts]
        .map(|effect| singly.iter().filter(|row| row.verdict == Some(effect)).count());
    let tally = (singly.len() > 2 && helps + hurts > 0).then(|| {
        format!(
            "Of {} taken one by one, it clearly helps under {helps} and clearly hurts under {hurts}.",
            count(singly.len(), "condition")
        )
    });
    let all = [overall.map(|row| sentence("perturbed", row)), Some(sentence("unchanged", &singly[0])), tally];
    Vec::from_iter(all.into_iter().flatten()).join(" ")
}
