//! A random split beside leave-one-domain-out.

use brittle_base::figure::{Chart, Figure, Table};
use brittle_base::format::{count, percent, points, quote, range};
use brittle_base::paper;
use brittle_probes::maths::statistics::{mean, mean_interval};
use brittle_probes::show::{number, share, table};
use serde_json::{Value, json};

use super::{Analysis, COMMONEST, Conclusion, argmin, bars, series};
use crate::data::Domain;
use crate::data::leaks::{Leak, Target};
use crate::gain::{Gain, Grades};
use crate::recipe::Recipe;
use crate::scores::{Answer, Metrics};
use crate::study_run::{Splits, StudyRun};

pub static SPLITS: Analysis = Analysis {
    id: "splits",
    how_to_read: "Both bars are over the same rows. In a random split the model has trained on other rows of \
        the domain; held out, it has seen none of them.",
    caveat: "The random split is five-fold, as is usual. Every domain counts the same in a mean, and the \
        interval of the difference is paired over their rows. With under five domains a held-out model has \
        fewer rows to learn from, so a gap must also stand against shuffled domains.",
    sources: &[paper!("2012.07421", "WILDS: A Benchmark of in-the-Wild Distribution Shifts")],
    examine,
};

/// Both splits of one recipe. Each list has an entry for each domain.
struct Comparison<'a> {
    domains: &'a [Domain],
    random: Vec<Metrics>,
    held_out: Vec<Metrics>,
    /// The accuracy of always giving the commonest class.
    majority: Vec<f64>,
    optimism: Gain,
    /// Student's interval of the optimism over the domains, which speaks of further ones.
    domains_interval: [f64; 2],
    /// A sentence, if the held-out model does not clearly beat the commonest class.
    no_better: Option<String>,
}

/// Each metric's mean over the domains that have it.
struct Means {
    accuracy: Option<f64>,
    balanced_accuracy: Option<f64>,
    auroc: Option<f64>,
}

impl Means {
    fn of(domains: &[Metrics]) -> Self {
        Self {
            accuracy: mean(domains.iter().map(|metrics| metrics.accuracy)),
            balanced_accuracy: mean(domains.iter().filter_map(|metrics| metrics.balanced_accuracy)),
            auroc: mean(domains.iter().filter_map(|metrics| metrics.auroc)),
        }
    }
}

impl<'a> Comparison<'a> {
    fn new(run: &StudyRun<'a>, recipe: &Recipe<'a>, splits: &Splits) -> Self {
        let random = Grades::of(&splits.random);
        let held_out = Grades::of(&splits.held_out);
        let gaps: Vec<_> = random
            .by_domain()
            .iter()
            .zip(held_out.by_domain())
            .map(|(random, held_out)| random - held_out)
            .collect();
        let metrics =
            |by_domain: &[Vec<Answer>]| by_domain.iter().map(|answers| Metrics::of(answers)).collect();
        Self {
            domains: &run.data.domains,
            random: metrics(&splits.random),
            held_out: metrics(&splits.held_out),
            majority: run.majority(&held_out).by_domain(),
            optimism: run.optimism(recipe, splits),
            domains_interval: mean_interval(&gaps).expect("there are two domains"),
            no_better: run.no_better("the held-out model", &held_out),
        }
    }

    /// Both splits without the columns of a leak, unless no other column is left.
    fn without(run: &StudyRun<'a>, leak: &Leak) -> Option<Self> {
        let mut recipe = run.main_recipe();
        recipe.features.retain(|feature| !leak.columns.contains(&feature.column));
        (!recipe.features.is_empty()).then(|| Self::new(run, &recipe, &run.splits_of(&recipe)))
    }

    /// The index of the domain with the lowest held-out accuracy.
    fn worst(&self) -> usize {
        argmin(self.held_out.iter().map(|metrics| metrics.accuracy))
    }

    /// The mean accuracy of the random split and of the held-out models, as text.
    fn accuracies(&self) -> [String; 2] {
        [&self.random, &self.held_out].map(|domains| share(Means::of(domains).accuracy))
    }

    /// The share of all tested rows that have the commonest class, so that larger domains count for more.
    fn pooled_majority(&self) -> f64 {
        let sizes = || self.held_out.iter().map(|metrics| metrics.n as f64);
        let right: f64 = self.majority.iter().zip(sizes()).map(|(share, size)| (share * size).round()).sum();
        right / sizes().sum::<f64>()
    }

    fn mean_majority(&self) -> Option<f64> {
        mean(self.majority.iter().copied())
    }

    fn verdict(&self) -> String {
        let Gain { mean, interval, .. } = self.optimism;
        if self.optimism.is_positive() {
            let size = number(100.0 * mean, 1);
            format!(
                "In these domains the usual split is too hopeful, by {size} points ({}).",
                range(interval, points)
            )
        } else if mean > 0.0 {
            "That gap could be chance.".into()
        } else {
            "Here the usual split is not too hopeful.".into()
        }
    }

    /// Whether a clear gap would be likely in other domains too.
    fn further_domains(&self) -> Option<String> {
        if !self.optimism.is_positive() {
            None
        } else if self.domains_interval[0] > 0.0 {
            Some("Further domains like these would probably show a gap too.".into())
        } else {
            let domains = count(self.domains.len(), "domain");
            Some(format!("With only {domains}, further ones may not show that gap."))
        }
    }

    fn table(&self, title: &str) -> Table {
        let domain_row = |index: usize| {
            let random = &self.random[index];
            let held_out = &self.held_out[index];
            vec![
                self.domains[index].name.clone(),
                held_out.n.to_string(),
                share(random.accuracy),
                share(held_out.accuracy),
                range(held_out.interval, percent),
                share(self.majority[index]),
                points(random.accuracy - held_out.accuracy),
                share(held_out.balanced_accuracy),
                number(held_out.auroc, 3),
            ]
        };
        let means = Means::of(&self.held_out);
        let [random, held_out] = self.accuracies();
        let mean_row = vec![
            "Mean".into(),
            String::new(),
            random,
            held_out,
            String::new(),
            share(self.mean_majority()),
            self.optimism.in_points(),
            share(means.balanced_accuracy),
            number(means.auroc, 3),
        ];
        let columns = [
            "Domain",
            "Rows",
            "Random split",
            "Held out",
            "95% interval",
            "Commonest class",
            "Optimism",
            "Balanced accuracy",
            "AUROC",
        ];
        let note = "The interval, the balanced accuracy and the AUROC are of the held-out model. Optimism is \
            in points.";
        table(title, note, &columns, (0..self.domains.len()).map(domain_row).chain([mean_row]))
    }

    fn values(&self) -> Value {
        let by_domain = |split: &[Metrics]| -> Value {
            let entry = |(index, metrics): (usize, &Metrics)| {
                let mut value = json!(metrics);
                value["majority"] = json!(self.majority[index]);
                (&self.domains[index].name, value)
            };
            split.iter().enumerate().map(entry).collect()
        };
        let means = |split: &[Metrics]| {
            let Means { accuracy, balanced_accuracy, auroc } = Means::of(split);
            json!({
                "accuracy": accuracy,
                "balanced_accuracy": balanced_accuracy,
                "auroc": auroc,
                "majority": self.mean_majority(),
            })
        };
        let mut optimism = json!(self.optimism);
        optimism["domains_interval"] = json!(self.domains_interval);
        json!({
            "held_out": by_domain(&self.held_out),
            "random_split": by_domain(&self.random),
            "mean": {"held_out": means(&self.held_out), "random_split": means(&self.random)},
            "optimism": optimism,
            "beats_majority": self.no_better.is_none(),
            "worst_domain": self.domains[self.worst()].name,
        })
    }

    fn chart(&self) -> Chart {
        let drawn = vec![
            series("Random split", self.random.iter().map(Metrics::share)),
            series("Held out", self.held_out.iter().map(Metrics::share)),
        ];
        let names = self.domains.iter().map(|domain| &domain.name);
        let reference = self.mean_majority().map(|accuracy| (COMMONEST.into(), accuracy));
        Chart::Shares(Figure { reference, ..bars("Accuracy in each domain", "Domain", names, drawn) })
    }

    /// The sentences on the splits with every column. `commonest` is the name of the commonest class.
    fn sentences(&self, commonest: &str) -> Vec<String> {
        let [promised, achieved] = self.accuracies();
        let headline = format!(
            "A random split promises {promised}. In a domain that it has not seen, the model gets {achieved} \
             on average, and {} in {}.",
            percent(self.held_out[self.worst()].accuracy),
            quote(&self.domains[self.worst()].name)
        );
        let baseline = format!("Always answering {commonest} gets {}.", share(self.mean_majority()));
        let mut sentences = vec![headline, self.no_better.clone().unwrap_or(baseline), self.verdict()];
        sentences.extend(self.further_domains());
        sentences
    }

    /// The sentences on the splits without the `columns` that give the label away.
    fn sentences_without(&self, columns: &str) -> Vec<String> {
        let [promised, achieved] = self.accuracies();
        let mut sentences = vec![format!(
            "But the label is given away. Without {columns}, a random split promises {promised} and the \
             held-out model gets {achieved}."
        )];
        sentences.extend(self.no_better.clone());
        sentences.extend(self.optimism.is_positive().then(|| self.verdict()));
        sentences
    }
}

fn examine(run: &StudyRun) -> Result<Conclusion, String> {
    let data = run.data;
    let comparison = Comparison::new(run, &run.main_recipe(), run.splits());
    let mut sentences = comparison.sentences(&data.commonest_name());
    let mut tables = vec![comparison.table("Results")];
    let mut without_leaks = Vec::new();
    for leak in &data.leaks {
        let Some(rerun) = Comparison::without(run, leak) else { continue };
        if leak.target == Target::Label {
            sentences.extend(rerun.sentences_without(&leak.names(data)));
        }
        tables.push(rerun.table(&format!("Without what gives away {}", leak.target.noun())));
        let mut values = rerun.values();
        values["gives_away"] = json!(leak.target);
        values["columns"] = leak.columns.iter().map(|&column| data.column_name(column)).collect();
        without_leaks.push(values);
    }
    let mut values = comparison.values();
    values["majority"] = json!(comparison.pooled_majority());
    values["without_leaks"] = without_leaks.into();
    Ok(Conclusion { statement: sentences.join(" "), chart: comparison.chart(), tables, values })
}
