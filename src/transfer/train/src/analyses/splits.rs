//! A random split beside leave-one-domain-out.

use brittle_base::figure::{Chart, Figure, Table};
use brittle_base::format::{count, percent, points, range};
use brittle_base::paper;
use brittle_probes::maths::statistics::{mean, mean_interval};
use brittle_probes::show::{number, share, table};
use serde_json::{Map, Value, json};

use super::{Analysis, COMMONEST, Found, bars, lowest, series};
use crate::case::{Case, Recipe, Splits};
use crate::data::Domain;
use crate::gain::{Gain, Marks};
use crate::leaks::{Leak, Target};
use crate::scores::Score;

pub static SPLITS: Analysis = Analysis {
    id: "splits",
    how_to_read: "Both bars are over the same rows. In a random split the model has trained on other rows of the domain; held out, it has seen none of them.",
    caveat: "The random split is five-fold, as is usual. Every domain counts the same in a mean, and the interval of the difference is paired over their rows. With under five domains a held-out model has fewer rows to learn from, so a gap must also stand against shuffled domains.",
    sources: &[paper!("2012.07421", "WILDS: A Benchmark of in-the-Wild Distribution Shifts")],
    examine,
};

/// Both splits of one recipe, for each domain.
struct Outcome<'a> {
    domains: &'a [Domain],
    random: Vec<Score>,
    held_out: Vec<Score>,
    /// The accuracy of always giving the commonest class.
    majority: Vec<f64>,
    optimism: Gain,
    /// Student's interval over the domains, which speaks of further ones.
    domains_interval: [f64; 2],
    /// A sentence, if the held-out model does not clearly beat the commonest class.
    no_better: Option<String>,
}

/// The accuracy, the balanced accuracy and the AUROC, over the domains that have each.
fn means(scores: &[Score]) -> [Option<f64>; 3] {
    let parts: [fn(&Score) -> Option<f64>; 3] =
        [|score| Some(score.accuracy), |score| score.balanced_accuracy, |score| score.auroc];
    parts.map(|part| mean(scores.iter().filter_map(part)))
}

impl<'a> Outcome<'a> {
    fn new(case: &Case<'a>, recipe: &Recipe<'a>, splits: &Splits) -> Self {
        let Splits { random, held_out } = splits;
        let [usual, honest] = [random, held_out].map(|answers| Marks::of(answers));
        let gaps = Vec::from_iter(
            usual.by_domain().iter().zip(honest.by_domain()).map(|(usual, honest)| usual - honest),
        );
        let [random, held_out] =
            [random, held_out].map(|all| Vec::from_iter(all.iter().map(|answers| Score::of(answers))));
        Self {
            domains: &case.data.domains,
            random,
            held_out,
            majority: case.majority(&honest).by_domain(),
            optimism: case.optimism(recipe, splits),
            domains_interval: mean_interval(&gaps).expect("there are two domains"),
            no_better: case.no_better("the held-out model", &honest),
        }
    }

    fn worst(&self) -> usize {
        lowest(self.held_out.iter().map(|score| score.accuracy))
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

    fn further_domains(&self) -> Option<String> {
        self.optimism.is_positive().then(|| match self.domains_interval[0] > 0.0 {
            true => "Further domains like these would probably show a gap too.".into(),
            false => format!(
                "With only {}, further ones may not show that gap.",
                count(self.held_out.len(), "domain")
            ),
        })
    }

    fn table(&self, title: &str) -> Table {
        let row = |(place, (usual, honest)): (usize, (&Score, &Score))| {
            vec![
                self.domains[place].name.clone(),
                honest.n.to_string(),
                share(usual.accuracy),
                share(honest.accuracy),
                range(honest.interval, percent),
                share(self.majority[place]),
                points(usual.accuracy - honest.accuracy),
                share(honest.balanced_accuracy),
                number(honest.auroc, 3),
            ]
        };
        let [accuracy, balanced, auroc] = means(&self.held_out);
        let last = vec![
            "Mean".into(),
            String::new(),
            share(means(&self.random)[0]),
            share(accuracy),
            String::new(),
            share(self.mean_majority()),
            self.optimism.in_points(),
            share(balanced),
            number(auroc, 3),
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
        let note = "The interval, the balanced accuracy and the AUROC are of the held-out model. Optimism is in points.";
        table(
            title,
            note,
            &columns,
            self.random.iter().zip(&self.held_out).enumerate().map(row).chain([last]),
        )
    }

    fn values(&self) -> Value {
        let domains = self.domains;
        let [random, held_out] = [&self.random, &self.held_out].map(|scores| {
            let entry = |(place, score): (usize, &Score)| {
                let mut value = json!(score);
                value["majority"] = json!(self.majority[place]);
                (domains[place].name.clone(), value)
            };
            Map::from_iter(scores.iter().enumerate().map(entry))
        });
        let [promised, found] = [&self.random, &self.held_out].map(|scores| {
            let [accuracy, balanced, auroc] = means(scores);
            json!({"accuracy": accuracy, "balanced_accuracy": balanced, "auroc": auroc, "majority": self.mean_majority()})
        });
        let mut optimism = json!(self.optimism);
        optimism["domains_interval"] = json!(self.domains_interval);
        json!({
            "held_out": held_out,
            "random_split": random,
            "mean": {"held_out": found, "random_split": promised},
            "optimism": optimism,
            "beats_majority": self.no_better.is_none(),
            "worst_domain": domains[self.worst()].name,
        })
    }
}

/// Both splits without the columns of a leak, unless no other is left.
fn without<'a>(case: &Case<'a>, leak: &Leak) -> Option<Outcome<'a>> {
    let mut recipe = case.lead();
    recipe.features.retain(|feature| !leak.columns.contains(&feature.column));
    (!recipe.features.is_empty()).then(|| Outcome::new(case, &recipe, &case.splits_of(&recipe)))
}

fn examine(case: &Case) -> Result<Found, String> {
    let (data, whole) = (case.data, Outcome::new(case, &case.lead(), case.splits()));
    let ([promised, found], worst) =
        ([&whole.random, &whole.held_out].map(|scores| share(means(scores)[0])), whole.worst());
    let mut sentences = vec![
        format!(
            "A random split promises {promised}. In a domain that it has not seen, the model gets {found} on average, and {} in {}.",
            percent(whole.held_out[worst].accuracy),
            case.called(worst)
        ),
        whole.no_better.clone().unwrap_or_else(|| {
            format!("Always answering {} gets {}.", data.commonest_name(), share(whole.mean_majority()))
        }),
        whole.verdict(),
    ];
    sentences.extend(whole.further_domains());

    let (mut tables, mut reruns) = (vec![whole.table("Results")], Vec::new());
    for (leak, rest) in data.leaks.iter().filter_map(|leak| Some((leak, without(case, leak)?))) {
        if leak.target == Target::Label {
            let [promised, found] = [&rest.random, &rest.held_out].map(|scores| share(means(scores)[0]));
            sentences.push(format!(
                "But the label is given away. Without {}, a random split promises {promised} and the held-out model gets {found}.",
                leak.names(data)
            ));
            sentences.extend(
                rest.no_better.clone().into_iter().chain(rest.optimism.is_positive().then(|| rest.verdict())),
            );
        }
        tables.push(rest.table(&format!("Without what gives away {}", leak.target.noun())));
        let rerun = reruns.push_mut(rest.values());
        rerun["gives_away"] = json!(leak.target);
        rerun["columns"] = leak.columns.iter().map(|&column| data.name(column)).collect();
    }
    let mut values = whole.values();
    let right =
        whole.majority.iter().zip(&whole.held_out).map(|(share, score)| (share * score.n as f64).round());
    values["majority"] =
        json!(right.sum::<f64>() / whole.held_out.iter().map(|score| score.n as f64).sum::<f64>());
    values["without_leaks"] = reruns.into();

    let drawn = vec![
        series("Random split", whole.random.iter().map(Score::share)),
        series("Held out", whole.held_out.iter().map(Score::share)),
    ];
    let figure =
        bars("Accuracy in each domain", "Domain", data.domains.iter().map(|domain| &domain.name), drawn);
    let reference = whole.mean_majority().map(|accuracy| (COMMONEST.into(), accuracy));
    Ok(Found {
        statement: sentences.join(" "),
        chart: Chart::Shares(Figure { reference, ..figure }),
        tables,
        values,
    })
}
