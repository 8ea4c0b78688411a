//! A run's charts.

use brittle_base::figure::{Figure, MAX_SERIES, Series, Shape, slug};
use brittle_base::format::percent;
use brittle_base::order::sort;
use brittle_base::stats::{is_clear, p_above};
use brittle_eval::condition::BASELINE_LABEL;
use brittle_pixels::perturb::{BAND_DEVIATIONS, BANDS, ImagePerturbation, SEVERITIES, band_centre};

use crate::ImageRun;
use crate::run::ImageResults;

/// A perturbation that was run at every level, with the places of its trials.
type Sweep = (&'static ImagePerturbation, Vec<usize>);

pub(super) fn all(run: &ImageRun) -> Vec<Figure> {
    let (conditions, mut sweeps) = (run.perturbed_conditions(), Vec::<Sweep>::new());
    for first in conditions.iter().filter(|own| own.level == 0) {
        sweeps.extend(run.swept(first.perturbation.id).map(|places| (first.perturbation, places)));
    }
    let with = |setting: &str| {
        sweeps.iter().filter(|(known, _)| known.setting == setting).cloned().collect::<Vec<_>>()
    };
    let (severities, filters, masks) = (with("severity"), with("keep"), with("noise"));
    let is_drawn = |place: &usize| {
        [&severities, &filters, &masks].into_iter().flatten().any(|(_, own)| own.contains(place))
    };
    let rest: Vec<_> = (1..=conditions.len()).filter(|place| !is_drawn(place)).collect();
    let figures = [
        (severities.len() > 1).then(|| heat_map(run, &severities)),
        (!severities.is_empty()).then(|| curves(run, severities.clone())),
        (!rest.is_empty() || conditions.is_empty()).then(|| bars(run, &rest)),
        (!filters.is_empty()).then(|| spectrum(run, &filters)),
        masks.first().map(|(_, places)| bands(run, places)),
        run.swept("uncommon").map(|_| uncommon(run)),
    ];
    figures.into_iter().flatten().collect()
}

fn series(run: &ImageRun, label: &str, places: impl IntoIterator<Item = usize>) -> Series {
    Series { label: label.into(), values: places.into_iter().map(|place| run.share(&[place])).collect() }
}

/// A figure of the run's measure, without its values.
fn blank(run: &ImageRun, shape: Shape, title: &str, category_name: &str, note: &str) -> Figure {
    let chance = 1.0 / run.details.answers.len() as f64;
    let reference = match run.commonest_class().zip(run.majority()) {
        // The commonest of many classes is above its share by luck alone.
        Some(((images, _), majority))
            if majority < 1.0 && is_clear(p_above(images, run.scored().count(), chance) / chance) =>
        {
            ("commonest class", majority)
        }
        _ => ("chance", chance),
    };
    let has_reference = run.is_labelled() && shape != Shape::Heat && reference.1 >= 0.01;
    Figure {
        id: slug(title),
        title: format!("{} {title}", run.metric().label),
        note: note.into(),
        shape,
        category_name: category_name.into(),
        value_name: run.metric().label.into(),
        categories: Vec::new(),
        series: Vec::new(),
        reference: has_reference.then(|| (reference.0.into(), reference.1)),
    }
}

fn score(run: &ImageRun, place: usize) -> String {
    run.share(&[place]).map_or("not yet known".into(), |share| percent(share.value))
}

fn heat_map(run: &ImageRun, sweeps: &[Sweep]) -> Figure {
    let column = |(level, name)| {
        series(run, &format!("Severity {name}"), sweeps.iter().map(|(_, places): &Sweep| places[level]))
    };
    let note = format!("The stronger the colour, the lower the score. Unchanged, it is {}.", score(run, 0));
    Figure {
        categories: sweeps.iter().map(|(known, _)| known.label.into()).collect(),
        series: SEVERITIES.iter().enumerate().map(column).collect::<Vec<Series>>(),
        ..blank(run, Shape::Heat, "by change and severity", "Change", &note)
    }
}

fn curves(run: &ImageRun, mut sweeps: Vec<Sweep>) -> Figure {
    let mut note = "Severity 0 is the unchanged image.".to_owned();
    if sweeps.len() > MAX_SERIES {
        let mean = |(_, places): &Sweep| run.share(places).map_or(0.0, |share| share.value);
        sort(&mut sweeps, |a, b| mean(a).total_cmp(&mean(b)));
        sweeps.truncate(MAX_SERIES);
        note += " These are the six changes that hurt most.";
    }
    let line = |(known, places): Sweep| series(run, known.label, [0].into_iter().chain(places));
    Figure {
        categories: ["0"].iter().chain(SEVERITIES).map(|&name| name.into()).collect(),
        series: sweeps.into_iter().map(line).collect(),
        ..blank(run, Shape::Lines, "against severity", "Severity", &note)
    }
}

fn bars(run: &ImageRun, places: &[usize]) -> Figure {
    let conditions = run.perturbed_conditions();
    let note = match run.details.guards.is_empty() {
        true => "Every bar is over the same images.",
        false => "A bar leaves out the images whose label names what its change alters.",
    };
    Figure {
        categories: [BASELINE_LABEL.into()]
            .into_iter()
            .chain(places.iter().map(|place| conditions[place - 1].title()))
            .collect(),
        series: vec![series(run, run.metric().label, [0].into_iter().chain(places.iter().copied()))],
        ..blank(run, Shape::Bars, "under each condition", "Condition", note)
    }
}

fn spectrum(run: &ImageRun, filters: &[Sweep]) -> Figure {
    let note = format!("Unchanged, the score is {}.", score(run, 0));
    Figure {
        categories: filters[0].0.levels.iter().map(|&name| name.into()).collect(),
        series: filters
            .iter()
            .map(|(known, places)| series(run, known.label, places.iter().copied()))
            .collect(),
        ..blank(run, Shape::Lines, "against the frequencies kept", "Share of frequencies kept", &note)
    }
}

fn bands(run: &ImageRun, places: &[usize]) -> Figure {
    let side = run.scored().next().map_or(224, |result| result.side);
    let column = |(step, deviation)| {
        series(
            run,
            &format!("SD {deviation}"),
            places[1 + step..].iter().step_by(BAND_DEVIATIONS.len()).copied(),
        )
    };
    let note = format!(
        "On grey images of low contrast, for which the score without noise is {}.",
        score(run, places[0])
    );
    Figure {
        categories: (0..BANDS)
            .map(|band| format!("{} cycles", (band_centre(band, side) * 100.0).round() / 100.0))
            .collect(),
        series: BAND_DEVIATIONS.into_iter().enumerate().map(column).collect(),
        ..blank(run, Shape::Heat, "under noise in one band", "Band, per image", &note)
    }
}

fn uncommon(run: &ImageRun) -> Figure {
    let level = |count| run.places(|own| own.id() == format!("uncommon/any-{count}"));
    let note = "Each factor is common or uncommon for the object’s class, as in FOCUS.";
    Figure {
        categories: (0..=3).map(|count: u8| count.to_string()).collect(),
        series: vec![series(run, run.metric().label, [0].into_iter().chain((1..=3).flat_map(level)))],
        ..blank(run, Shape::Lines, "against uncommon factors", "Uncommon factors", note)
    }
}
