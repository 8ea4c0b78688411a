//! Accuracy against the number of labelled rows from the new domain.

use brittle_base::figure::{Axis, Chart, Plot, Scale};
use brittle_base::format::{count, percent};
use brittle_probes::show::{doubt, line, plot, point, share, shares, table};
use serde_json::json;

use super::{Analysis, Found, GAINS_NOTE, commonest_line, lowest};
use crate::case::Case;
use crate::data::Domain;
use crate::gain::{Gain, Marks};

pub static NEW_SAMPLES: Analysis = Analysis {
    id: "new-samples",
    how_to_read: "The steeper a line, the more that way of using them gains from each label. Every point is tested on the same rows, of which none is trained on.",
    caveat: "Pooled training adds the rows to the other domains’. Fine-tuning goes on from the held-out model: logistic regression with its penalty on the distance from that, and a network for 30 steps. Without a time column, neighbouring rows of one person or day can make any gain look larger than it is.",
    sources: &[],
    examine,
};

const SIZES: [usize; 6] = [0, 5, 10, 25, 50, 100];
const WAYS: [&str; 3] = ["Pooled", "Fine-tuned", "New rows alone"];

/// The orders in which a domain's rows become known: by time, or one at random for each seed.
fn orders(case: &Case, domain: &Domain) -> Vec<Vec<usize>> {
    let Some(time) = &case.data.time else {
        return case.seeds().map(|seed| case.shuffled(&domain.rows, seed, "new samples")).collect();
    };
    let mut rows = Vec::from_iter(domain.rows.iter().copied().filter(|&row| !time[row].is_nan()));
    rows.sort_by(|&a, &b| time[a].total_cmp(&time[b]));
    vec![rows]
}

fn examine(case: &Case) -> Result<Found, String> {
    let (data, lead) = (case.data, case.lead());
    let all = Vec::from_iter(
        data.domains.iter().zip(case.without()).map(|(domain, model)| (domain, model, orders(case, domain))),
    );
    let with_room = |size: usize| Vec::from_iter(all.iter().filter(|own| own.2[0].len() >= 2 * size));
    let sizes = Vec::from_iter(SIZES.into_iter().filter(|&size| 2 * with_room(size).len() >= all.len()));
    let [_, .., most] = sizes[..] else { return Err("Too few rows have a time.".into()) };
    let used = with_room(most);
    // The marks of each way.
    let measure = |&size: &usize| {
        let mut marks = WAYS.map(|_| Marks::new(used.len()));
        for (place, (domain, model, orders)) in used.iter().enumerate() {
            for order in orders {
                let (local, test) = (&order[..size], &order[most..]);
                let fitted = |rows: &[usize]| case.fit(&lead, rows).answers(test);
                let answers = match size {
                    0 => WAYS.map(|_| model.answers(test)),
                    _ => [
                        fitted(&[&data.outside(domain), local].concat()),
                        model.answers_after(local, test),
                        fitted(local),
                    ],
                };
                marks.iter_mut().zip(&answers).for_each(|(marks, answers)| marks.add(place, answers));
            }
        }
        marks
    };
    let found = Vec::from_iter(sizes.iter().map(measure));
    let value = |at: usize, way: usize| (at > 0 || way < 2).then(|| found[at][way].accuracy());
    let (last, ways, before) = (sizes.len() - 1, [0, 1, 2], &found[0][0]);
    let mut gains =
        Vec::from_iter(found[1..].iter().map(|marks| [0, 1].map(|way| Gain::of(before, &marks[way]))));
    Gain::correct(gains.iter_mut().flatten());
    // Each of these is of the two ways that are not at its place.
    let mut gaps = ways.map(|way| Gain::of(&found[last][(way + 1) % 3], &found[last][(way + 2) % 3]));
    Gain::correct(&mut gaps);
    let worst = lowest(found[last].iter().map(Marks::accuracy));
    let is_worst_clear = ways.iter().all(|&way| way == worst || gaps[way].is_clear);

    let majority = case.majority(before).accuracy();
    let [pooled, tuned, alone] = found[last].each_ref().map(|marks| percent(marks.accuracy()));
    let [pooled_doubt, tuned_doubt] =
        gains[last - 1].map(|gain| if gain.is_clear { "" } else { " (no clear change)" });
    let which = if data.time.is_some() { "first" } else { "random" };
    let mut statement = format!(
        "With {most} {which} rows of the new domain, accuracy goes from {} to {pooled} by pooled training{pooled_doubt}, and to {tuned} by fine-tuning{tuned_doubt}. Those rows alone give {alone}. {} worst{}. The commonest class gets {}.",
        percent(before.accuracy()),
        ["Pooled training works", "Fine-tuning works", "The rows alone work"][worst],
        doubt(is_worst_clear),
        percent(majority)
    );
    statement.extend((used.len() < all.len()).then(|| {
        format!(" This leaves out {} with under {} rows.", count(all.len() - used.len(), "domain"), 2 * most)
    }));
    let trace = |way: usize| {
        line(
            WAYS[way],
            (0..=last).filter_map(|at| value(at, way).map(|own| point([sizes[at] as f64, own], share(own)))),
        )
    };
    let cells = |at: usize| {
        let gains =
            at.checked_sub(1).map_or([String::new(), String::new()], |at| gains[at].map(Gain::in_points));
        [sizes[at].to_string()]
            .into_iter()
            .chain(ways.map(|way| share(value(at, way))))
            .chain(gains)
            .collect()
    };
    let [pooled, tuned, alone] = ways.map(|way| Vec::from_iter((0..=last).map(|at| value(at, way))));
    let columns = [&["Labelled rows"], &WAYS[..], &["Gain by pooling", "Gain by fine-tuning"]].concat();
    let axes = [Axis::new("Labelled rows from the new domain", Scale::Numbers), shares("Accuracy")];
    Ok(Found {
        statement,
        chart: Chart::Plot(Plot {
            guide: commonest_line(majority, [0, most]),
            ..plot("Accuracy against new labels", axes, ways.map(trace).into())
        }),
        tables: vec![table("Mean accuracy", GAINS_NOTE, &columns, (0..=last).map(cells))],
        values: json!({"sizes": sizes, "by_time": data.time.is_some(), "domains": Vec::from_iter(used.iter().map(|own| &own.0.name)), "pooled": pooled, "fine_tuned": tuned, "alone": alone, "majority": majority}),
    })
}
