//! The sentences about remedies.

use std::collections::BTreeMap;

use brittle_base::format::{count, percent};
use brittle_eval::change::{Change, Verdict};

use super::repairs::RepairSummary;

/// Whether one remedy helped, hurt, did both or did neither clearly, and the largest clear drop that remains.
/// Its rows are among `family` that are tested together.
pub(super) fn finding(rows: &[RepairSummary], family: usize) -> String {
    let (label, tested) = (rows[0].label, rows.iter().filter(|row| row.n > 0).count());
    if tested == 0 {
        return format!("“{label}” has no question to be judged on.");
    }
    let effect = |(verdict, verb)| {
        let (times, title, shift) = largest(rows, |row| row.change.as_ref(), verdict)?;
        let extent = if times > 1 { ", most under" } else { ", under" };
        Some(format!("{verb} in {times} of {}{extent} “{title}” ({shift})", count(tested, "condition")))
    };
    let effects: Vec<_> =
        [(Verdict::Rise, "helped"), (Verdict::Fall, "hurt")].into_iter().filter_map(effect).collect();
    let verdict = if effects.is_empty() { "made no clear difference".into() } else { effects.join(", but ") };
    let remaining = largest(rows, |row| row.remaining.as_ref(), Verdict::Fall)
        .map(|(_, title, shift)| format!(" With it, “{title}” lowers accuracy {shift}."));
    let changes = rows.iter().filter_map(|row| Some((row, row.change.as_ref()?)));
    let unsettled = changes.rev().max_by_key(|(_, change)| change.net_flips()).filter(|_| effects.is_empty());
    let unsettled =
        unsettled.and_then(|(row, change)| change.unsettled(&row.title, row.n, family, "question"));
    let unsettled = unsettled.map(|sentence| format!(" {sentence}")).unwrap_or_default();
    format!("“{label}” {verdict}.{unsettled}{}", remaining.unwrap_or_default())
}

/// How many changes have this verdict, and the condition and accuracies of the largest.
fn largest(
    rows: &[RepairSummary],
    change: fn(&RepairSummary) -> Option<&Change>,
    verdict: Verdict,
) -> Option<(usize, &str, String)> {
    let changes = rows.iter().filter_map(|row| Some((row, change(row)?)));
    let clear: Vec<_> = changes.filter(|(_, change)| change.verdict() == verdict).collect();
    let &(row, change) = clear.iter().min_by(|a, b| b.1.delta.abs().total_cmp(&a.1.delta.abs()))?;
    let (before, after) = (change.before, change.after());
    Some((clear.len(), &row.title, format!("from {} to {}", percent(before), percent(after))))
}

/// How to read the table, and what each remedy left out.
pub(super) fn note(rows: &[RepairSummary], has_vote: bool) -> String {
    let mut note = String::from(
        "Each row compares the same questions without and with the remedy. The remaining change compares the condition with the unchanged questions, both with the remedy.",
    );
    if has_vote {
        note += " Agreement is the share of the votes that went to the winning option.";
    }
    let mut most = BTreeMap::new();
    for row in rows {
        for (&why, &n) in &row.left_out {
            let entry = most.entry((row.label, why)).or_default();
            *entry = n.max(*entry);
        }
    }
    for ((label, why), n) in most {
        note += &format!(
            " “{label}” left up to {} out of a row, because {}.",
            count(n, "question"),
            why.reason()
        );
    }
    note
}
