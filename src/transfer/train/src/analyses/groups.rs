//! Each group of columns alone, in a random split and held out.

use brittle_base::figure::{Chart, Figure, Table};
use brittle_base::format::{points, quote};
use brittle_probes::show::{doubt, share, table};
use brittle_transfer_spec::study::MAX_GROUPS;
use serde::Serialize;
use serde_json::json;

use super::{Analysis, COMMONEST, Conclusion, GAINS_NOTE, argmax, bars, exact, series, unless_clear};
use crate::feature::Feature;
use crate::gain::{Gain, Grades};
use crate::recipe::Recipe;
use crate::study_run::{Splits, StudyRun};

pub static GROUPS: Analysis = Analysis {
    id: "groups",
    how_to_read: "A group travels well if its two bars are long and alike.",
    caveat: "Unless groups are given, columns whose names start with the same word are one, or else those of \
        one kind. Concepts are the texts’ TF-IDF, limited to the listed words and phrases.",
    sources: &[],
    examine,
};

/// What ends the first word of a column's name, as in `lab_1`.
const SEPARATORS: [char; 3] = ['_', '.', ':'];

struct FeatureGroup<'a> {
    name: String,
    features: Vec<&'a Feature>,
}

/// How a model of one group fares.
#[derive(Serialize)]
struct GroupResult {
    name: String,
    columns: usize,
    random_split: f64,
    held_out: f64,
    /// The accuracy in the worst held-out domain.
    worst: f64,
    optimism: Gain,
    #[serde(skip)]
    grades: Grades,
}

/// Groups the features that `name_of` gives the same name, given their index.
fn grouped<'a>(features: &'a [Feature], name_of: impl Fn(usize) -> &'a str) -> Vec<FeatureGroup<'a>> {
    let mut groups = Vec::<FeatureGroup>::new();
    for (index, feature) in features.iter().enumerate() {
        let name = name_of(index);
        match groups.iter_mut().find(|group| group.name == name) {
            Some(group) => group.features.push(feature),
            None => groups.push(FeatureGroup { name: name.into(), features: vec![feature] }),
        }
    }
    groups
}

/// The study's groups, or else those that the columns' names or kinds give, and then the concepts.
fn groups<'a>(run: &StudyRun<'a>) -> Vec<FeatureGroup<'a>> {
    let data = run.data;
    let mut groups = Vec::new();
    for group in &run.study.groups {
        let columns: Vec<_> =
            group.columns.iter().flat_map(|pattern| data.outline.matching(pattern)).flatten().collect();
        let features = data.features.iter().filter(|feature| columns.contains(&feature.column)).collect();
        groups.push(FeatureGroup { name: group.name.clone(), features });
    }
    if groups.is_empty() {
        groups = grouped(&data.features, |index| {
            data.column_name(data.features[index].column).split(SEPARATORS).next().unwrap_or_default()
        });
    }
    if groups.len() > MAX_GROUPS {
        groups = grouped(&data.features, |index| data.roles.features[index].kind.label());
    }
    groups.retain(|group| group.features.len() < data.features.len());
    groups.push(FeatureGroup { name: "Concepts alone".into(), features: data.concepts.iter().collect() });
    groups.retain(|group| !group.features.is_empty());
    groups
}

fn measure<'a>(run: &StudyRun<'a>, name: String, recipe: &Recipe<'a>, splits: &Splits) -> GroupResult {
    let grades = Grades::of(&splits.held_out);
    GroupResult {
        name,
        columns: recipe.features.len(),
        random_split: Grades::of(&splits.random).accuracy(),
        held_out: grades.accuracy(),
        worst: grades.by_domain().into_iter().fold(1.0, f64::min),
        optimism: run.optimism(recipe, splits),
        grades,
    }
}

fn statement(groups: &[GroupResult], all_columns: &GroupResult, majority: &Grades) -> String {
    // The best group is picked from all, so all count in the correction.
    let gains_over = |baseline: &Grades| {
        let mut gains: Vec<_> = groups.iter().map(|group| Gain::of(baseline, &group.grades)).collect();
        Gain::correct(&mut gains);
        gains
    };
    let best = argmax(groups.iter().map(|group| group.held_out));
    let any_beats_majority = gains_over(majority).iter().any(|gain| gain.is_positive());
    let mut statement = format!(
        "Held out, the best group alone is {} with {}, against {} with all columns{}. The commonest class \
         gets {}{}.",
        quote(&groups[best].name),
        share(groups[best].held_out),
        share(all_columns.held_out),
        unless_clear(gains_over(&all_columns.grades)[best].is_clear, ", with no clear gap"),
        share(majority.accuracy()),
        unless_clear(any_beats_majority, ", and no group clearly beats that")
    );
    let most_flattered = &groups[argmax(groups.iter().map(|group| group.optimism.mean))];
    if groups.len() > 1 && most_flattered.optimism.mean > 0.0 {
        statement += &format!(
            " A random split flatters {} most, by {} points{}.",
            quote(&most_flattered.name),
            points(most_flattered.optimism.mean),
            doubt(most_flattered.optimism.is_clear)
        );
    }
    statement
}

fn results_table(results: &[GroupResult]) -> Table {
    let cells = |group: &GroupResult| {
        vec![
            group.name.clone(),
            group.columns.to_string(),
            share(group.random_split),
            share(group.held_out),
            share(group.worst),
            group.optimism.in_points(),
        ]
    };
    let columns = ["Group", "Columns", "Random split", "Held out", "Worst domain", "Optimism"];
    table("Groups of columns", GAINS_NOTE, &columns, results.iter().map(cells))
}

fn examine(run: &StudyRun) -> Result<Conclusion, String> {
    let mut results = Vec::new();
    for FeatureGroup { name, features } in groups(run) {
        let recipe = Recipe { features, ..run.main_recipe() };
        results.push(measure(run, name, &recipe, &run.splits_of(&recipe)));
    }
    if results.is_empty() {
        return Err("The columns make only one group. Name some groups, or for a text some concepts.".into());
    }
    Gain::correct(results.iter_mut().map(|group| &mut group.optimism));
    let all_columns = measure(run, "All columns".into(), &run.main_recipe(), run.splits());
    let majority = run.majority(&all_columns.grades);
    let statement = statement(&results, &all_columns, &majority);

    results.insert(0, all_columns);
    let drawn = vec![
        series("Random split", results.iter().map(|group| exact(group.random_split))),
        series("Held out", results.iter().map(|group| exact(group.held_out))),
    ];
    let figure = bars("Each group of columns alone", "Group", results.iter().map(|group| &group.name), drawn);
    Ok(Conclusion {
        statement,
        chart: Chart::Shares(Figure { reference: Some((COMMONEST.into(), majority.accuracy())), ..figure }),
        tables: vec![results_table(&results)],
        values: json!({"groups": results, "majority": majority.accuracy()}),
    })
}
