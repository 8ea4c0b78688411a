//! What a comparison of runs on images adds to the shared one: a ranking, and a bar for each sweep.

use brittle_base::figure::{Figure, Series, Share, Table};
use brittle_base::format::{count, p_value, percent};
use brittle_base::order::sort;
use brittle_base::stats::Paired;
use brittle_eval::change::Change;
use brittle_eval::compare::{Compared, Comparison, NamedRun, paired_items};
use brittle_eval::condition::BASELINE_LABEL;
use brittle_pixels::perturb::ImagePerturbation;

use crate::Images;
use crate::report::{table, with_interval};
use crate::run::ImageResults;

impl Compared for Images {
    const PAIRS_ANY_OVERLAP: bool = true;

    fn refine_comparison(comparison: &mut Comparison, runs: &[NamedRun<Self>]) {
        let ids = runs[0].summary.conditions.iter().map(|row| row.id.as_str());
        let shared: Vec<_> =
            ids.filter(|id| runs.iter().all(|run| condition_index(run, id).is_some())).collect();
        let ranking = Ranking::new(runs, &shared);
        comparison.finding = ranking.finding();
        comparison.ranking = ranking.best_first.iter().map(|run| run.name.clone()).collect();
        comparison.ranking_table = Some(ranking.table(&shared[..1]));
        group_sweeps(&mut comparison.figure, runs, &shared);
        // Each run's caption and warnings come first, and then the shared notes that say something else.
        let mut notes: Vec<_> = runs.iter().flat_map(caption_and_warnings).collect();
        comparison.notes.retain(|note| !notes.contains(note));
        notes.append(&mut comparison.notes);
        comparison.notes = notes;
    }
}

fn caption_and_warnings(NamedRun { name, summary, .. }: &NamedRun<Images>) -> Vec<String> {
    let warnings = summary.warnings.iter().map(|warning| format!("{name}: {}", warning.message));
    [format!("{}.", summary.caption)].into_iter().chain(warnings).collect()
}

fn condition_index(run: &NamedRun<Images>, id: &str) -> Option<usize> {
    run.summary.conditions.iter().position(|row| row.id == id)
}

/// The indices in one run of conditions that every run has.
fn condition_indices(run: &NamedRun<Images>, ids: &[&str]) -> Vec<usize> {
    ids.iter().filter_map(|id| condition_index(run, id)).collect()
}

/// A run's mean score over the conditions with these ids.
fn mean_over(run: &NamedRun<Images>, ids: &[&str]) -> Option<Share> {
    run.run.share(&condition_indices(run, ids))
}

/// The runs in the order of their mean score over some conditions.
struct Ranking<'a> {
    /// Worded to follow "ranks first by".
    criterion: &'static str,
    /// The ids of the conditions whose mean that is.
    ranked_by: Vec<&'a str>,
    best_first: Vec<&'a NamedRun<'a, Images>>,
    /// The test of each run after the best against the best, if they can be paired.
    against_best: Vec<Option<Change>>,
}

impl<'a> Ranking<'a> {
    /// Ranks by augmented validation if all runs have it, and otherwise by the mean over the perturbed
    /// conditions. `shared` has the ids of the conditions that all runs have, the baseline first.
    fn new(runs: &'a [NamedRun<'a, Images>], shared: &[&'a str]) -> Self {
        let is_augmented = runs.iter().all(|run| run.run.swept("augment").is_some());
        let (criterion, ranked_by): (_, Vec<_>) = match &shared[1..] {
            ids if is_augmented => (
                "augmented validation",
                ids.iter().copied().filter(|id| id.starts_with("augment/")).collect(),
            ),
            [] => ("its unchanged score", shared.to_vec()),
            ids => ("its mean over the changes", ids.to_vec()),
        };
        let score = |run: &NamedRun<Images>| {
            mean_over(run, &ranked_by).map_or(f64::NEG_INFINITY, |share| share.value)
        };
        let mut best_first: Vec<_> = runs.iter().collect();
        sort(&mut best_first, |a, b| score(b).total_cmp(&score(a)));

        // The first was picked for being best, so the correction is over every pair.
        // Its own pairs come first.
        let pairs = (0..runs.len()).flat_map(|a| (a + 1..runs.len()).map(move |b| [a, b]));
        let mut tests: Vec<_> =
            pairs.map(|pair| sign_test(pair.map(|rank| best_first[rank]), &ranked_by)).collect();
        Change::adjust(tests.iter_mut().flatten());
        tests.truncate(runs.len() - 1);
        Self { criterion, ranked_by, best_first, against_best: tests }
    }

    fn finding(&self) -> String {
        let Some(score) = mean_over(self.best_first[0], &self.ranked_by) else {
            return "No image has a score.".into();
        };
        let best = &self.best_first[0].name;
        let second = &self.best_first[1].name;
        let lead = match &self.against_best[0] {
            Some(test) if is_clearly_behind(test) => format!("clearly ahead of {second}"),
            Some(_) => format!("but its lead over {second} could be luck"),
            None => format!("but it did not get the same images as {second}, so they are not tested"),
        };
        format!("{best} ranks first by {}, with {}, {lead}.", self.criterion, percent(score.value))
    }

    fn table(&self, baseline: &[&str]) -> Table {
        let row = |(rank, run): (usize, &&NamedRun<Images>)| {
            let cell = |ids| mean_over(run, ids).map(with_interval).unwrap_or_default();
            let test = rank.checked_sub(1).and_then(|index| self.against_best[index].as_ref());
            let verdict = |test| if is_clearly_behind(test) { "clearly behind" } else { "could be luck" };
            vec![
                format!("{}. {}", rank + 1, run.name),
                run.run.scored().count().to_string(),
                run.run.details.answers.len().to_string(),
                cell(baseline),
                cell(&self.ranked_by),
                test.map(|test| p_value(test.p_holm)).unwrap_or_default(),
                test.map(verdict).unwrap_or_default().into(),
            ]
        };
        let note = format!(
            "Each is ranked by {}. The test is a sign test against the first, on the images that both \
             scored, allowing for every pair of runs. Runs that choose among different classes do not \
             have the same task.",
            self.criterion
        );
        let columns = ["Model", "Images", "Classes", BASELINE_LABEL, "Ranked by", "Holm p", "Verdict"];
        table("Models ranked", &note, &columns, self.best_first.iter().enumerate().map(row))
    }
}

fn is_clearly_behind(test: &Change) -> bool {
    test.is_clear() && test.delta < 0.0
}

/// The sign test of `second` against `first`. An image is a win for the run that is right under more of the
/// conditions with these `ids`. Only the change's sign and p-value have a meaning.
fn sign_test([first, second]: [&NamedRun<Images>; 2], ids: &[&str]) -> Option<Change> {
    let conditions: Vec<_> =
        condition_indices(first, ids).into_iter().zip(condition_indices(second, ids)).collect();
    let mut wins = Paired::default();
    for [first_result, second_result] in paired_items(first.run, second.run)? {
        if first_result.trials.is_empty() || second_result.trials.is_empty() {
            continue;
        }
        let counted = conditions.iter().filter(|&&(in_first, in_second)| {
            first.run.counts(first_result, in_first) && second.run.counts(second_result, in_second)
        });
        if counted.clone().next().is_some() {
            let first_right = counted.clone().filter(|&&(in_first, _)| first_result.holds(in_first)).count();
            let second_right = counted.filter(|&&(_, in_second)| second_result.holds(in_second)).count();
            wins.add(first_right > second_right, second_right > first_right);
        }
    }
    Change::of(wins)
}

/// Gives the chart one group of bars for each perturbation, with the mean over its levels.
fn group_sweeps(figure: &mut Figure, runs: &[NamedRun<Images>], shared: &[&str]) {
    // A condition's id is its perturbation's and its level's, with a slash between them.
    let groups: Vec<_> = shared.chunk_by(|a, b| a.split('/').next() == b.split('/').next()).collect();
    let category = |ids: &&[&str]| {
        let perturbed =
            ids[0].split_once('/').and_then(|(id, level)| Some((ImagePerturbation::find(id)?, level)));
        match perturbed {
            None => BASELINE_LABEL.into(),
            Some((ImagePerturbation { label, setting, .. }, level)) if ids.len() == 1 => {
                format!("{label} ({setting} {level})")
            }
            Some((ImagePerturbation { label, .. }, _)) => {
                format!("{label} (mean of {})", count(ids.len(), "level"))
            }
        }
    };
    let series = |run: &NamedRun<Images>| Series {
        label: run.name.clone(),
        values: groups.iter().map(|ids| mean_over(run, ids)).collect(),
    };
    figure.title = format!("{} of each model under each change", figure.value_name);
    figure.note = "Each bar is over the images that its run scored.".into();
    // The runs may choose among different classes, so no one line stands for chance.
    figure.reference = None;
    figure.category_name = "Change".into();
    figure.categories = groups.iter().map(category).collect();
    figure.series = runs.iter().map(series).collect();
}
