//! Each group of columns alone, in a random split and held out.

use brittle_base::figure::{Chart, Figure};
use brittle_base::format::{points, quote};
use brittle_probes::show::{doubt, share, table};
use brittle_transfer_spec::study::MAX_GROUPS;
use serde::Serialize;
use serde_json::json;

use super::{Analysis, COMMONEST, Found, GAINS_NOTE, bars, exact, lowest, series};
use crate::case::{Case, Recipe, Splits};
use crate::data::Feature;
use crate::gain::{Gain, Marks};

pub static GROUPS: Analysis = Analysis {
    id: "groups",
    how_to_read: "A group travels well if its two bars are long and alike.",
    caveat: "Unless groups are given, columns whose names start with the same word are one, or else those of one kind. Concepts are the texts’ TF-IDF, limited to the listed words and phrases.",
    sources: &[],
    examine,
};

type Groups<'a> = Vec<(String, Vec<&'a Feature>)>;

#[derive(Serialize)]
struct Row {
    name: String,
    columns: usize,
    random_split: f64,
    held_out: f64,
    worst: f64,
    optimism: Gain,
    #[serde(skip)]
    marks: Marks,
}

fn grouped<'a>(features: &'a [Feature], name: impl Fn(usize) -> String) -> Groups<'a> {
    let mut all = Groups::new();
    for (place, feature) in features.iter().enumerate() {
        match all.iter_mut().find(|own| own.0 == name(place)) {
            Some((_, members)) => members.push(feature),
            None => all.push((name(place), vec![feature])),
        }
    }
    all
}

fn groups<'a>(case: &Case<'a>) -> Groups<'a> {
    let (data, features) = (case.data, &case.data.features);
    let given = case.study.groups.iter().map(|group| {
        let columns =
            Vec::from_iter(group.columns.iter().flat_map(|own| data.outline.matching(own)).flatten());
        (group.name.clone(), Vec::from_iter(features.iter().filter(|own| columns.contains(&own.column))))
    });
    let mut all = Vec::from_iter(given);
    if all.is_empty() {
        all = grouped(features, |own| {
            data.name(features[own].column)
                .split_inclusive(['_', '.', ':'])
                .next()
                .unwrap_or_default()
                .trim_end_matches(['_', '.', ':'])
                .into()
        });
    }
    if all.len() > MAX_GROUPS {
        all = grouped(features, |own| data.roles.features[own].1.label().into());
    }
    all.retain(|own| own.1.len() < features.len());
    all.push(("Concepts alone".into(), data.concepts.iter().collect()));
    all.retain(|own| !own.1.is_empty());
    all
}

fn row<'a>(case: &Case<'a>, name: String, recipe: &Recipe<'a>, splits: &Splits) -> Row {
    let marks = Marks::of(&splits.held_out);
    Row {
        name,
        columns: recipe.features.len(),
        random_split: Marks::of(&splits.random).accuracy(),
        held_out: marks.accuracy(),
        worst: marks.by_domain().into_iter().fold(1.0, f64::min),
        optimism: case.optimism(recipe, splits),
        marks,
    }
}

fn examine(case: &Case) -> Result<Found, String> {
    let alone = |(name, features): (String, Vec<_>)| {
        let recipe = Recipe { features, ..case.lead() };
        row(case, name, &recipe, &case.splits_of(&recipe))
    };
    let mut rows = Vec::from_iter(groups(case).into_iter().map(alone));
    if rows.is_empty() {
        return Err("The columns make only one group. Name some groups, or for a text some concepts.".into());
    }
    Gain::correct(rows.iter_mut().map(|group| &mut group.optimism));
    let whole = row(case, "All columns".into(), &case.lead(), case.splits());
    let majority = case.majority(&whole.marks);
    // The best group is picked from all, so all count in the correction.
    let [against_whole, against_majority] = [&whole.marks, &majority].map(|baseline| {
        let mut gains = Vec::from_iter(rows.iter().map(|group| Gain::of(baseline, &group.marks)));
        Gain::correct(&mut gains);
        gains
    });
    let best = lowest(rows.iter().map(|group| -group.held_out));
    let mut statement = format!(
        "Held out, the best group alone is {} with {}, against {} with all columns{}. The commonest class gets {}{}.",
        quote(&rows[best].name),
        share(rows[best].held_out),
        share(whole.held_out),
        if against_whole[best].is_clear { "" } else { ", with no clear gap" },
        share(majority.accuracy()),
        if against_majority.iter().any(|gain| gain.is_positive()) {
            ""
        } else {
            ", and no group clearly beats that"
        }
    );
    let frail = &rows[lowest(rows.iter().map(|group| -group.optimism.mean))];
    if rows.len() > 1 && frail.optimism.mean > 0.0 {
        let (name, gap) = (quote(&frail.name), points(frail.optimism.mean));
        statement += &format!(
            " A random split flatters {name} most, by {gap} points{}.",
            doubt(frail.optimism.is_clear)
        );
    }
    rows.insert(0, whole);
    let drawn = vec![
        series("Random split", rows.iter().map(|own| exact(own.random_split))),
        series("Held out", rows.iter().map(|own| exact(own.held_out))),
    ];
    let cells = |own: &Row| {
        vec![
            own.name.clone(),
            own.columns.to_string(),
            share(own.random_split),
            share(own.held_out),
            share(own.worst),
            own.optimism.in_points(),
        ]
    };
    let columns = ["Group", "Columns", "Random split", "Held out", "Worst domain", "Optimism"];
    let figure = bars("Each group of columns alone", "Group", rows.iter().map(|group| &group.name), drawn);
    Ok(Found {
        statement,
        chart: Chart::Shares(Figure { reference: Some((COMMONEST.into(), majority.accuracy())), ..figure }),
        tables: vec![table("Groups of columns", GAINS_NOTE, &columns, rows.iter().map(cells))],
        values: json!({"groups": rows, "majority": majority.accuracy()}),
    })
}
