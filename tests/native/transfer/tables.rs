//! Tables as people save them, and what is wrong with some.

use brittle_transfer_spec::column::Kind;
use brittle_transfer_spec::outline::TableOutline;
use proptest::prelude::*;

use super::*;
use crate::support::seeded;

fn report_on(text: &str, features: &str) -> Result<Value, String> {
    report(&sheet(text)?, &study(features))
}

fn warnings(text: &str, features: &str) -> String {
    report_on(text, features).unwrap()["warnings"].to_string()
}

#[test]
fn a_table_gives_the_same_however_it_is_saved() {
    let clean = clinics();
    let features = "age, pulse, dose, ward, note";
    let european = clean.replace(',', ";").replace(".\n", "\n").replace('.', ",");
    let shouting = edited(|row, cells| {
        if row % 3 == 0 {
            cells.iter_mut().for_each(|cell| *cell = cell.to_uppercase());
            cells[6] += if row > 0 { ".0" } else { "" };
        }
    });
    let negatives = |write: fn(&str) -> String| {
        edited(|_, cells| cells[3] = cells[3].strip_prefix('-').map_or(cells[3].clone(), write))
    };
    let wanted = report_on(&clean, features).unwrap();
    for text in [
        european,
        shouting,
        clean.replace(',', "\t").replace('\n', "\r\n"),
        format!("\u{feff}Clinics, spring\n\n{}", clean.replace("\nwest", "\n,,,\nwest")),
        clean.replace('?', ""),
        clean.replace('?', "NA"),
        negatives(|size| format!("({size})")),
        negatives(|size| format!("{size}-")),
        format!("{clean}Total,11000,15000.5,3.2,,,104,220\n"),
    ] {
        assert_eq!(report_on(&text, features).unwrap()["held_out"], wanted["held_out"], "{}", &text[..200]);
    }
    let headless = TransferStudy { label: "7".into(), domain: "1".into(), ..study("2, 3, 4, 5, 6") };
    assert_eq!(
        report(&sheet(clean.split_once('\n').unwrap().1).unwrap(), &headless).unwrap()["held_out"],
        wanted["held_out"]
    );
}

#[test]
fn columns_have_kinds_and_ids_are_no_features() {
    let text = edited(|row, cells| {
        let added = if row == 0 {
            ["", "patient_id", "name"].map(String::from)
        } else {
            [row.to_string(), (row % 7).to_string(), format!("p{row}")]
        };
        cells.splice(0..0, added);
    });
    let kinds: Vec<_> =
        TableOutline::of(&sheet(&text).unwrap()).headings.iter().map(|heading| heading.kind).collect();
    let [ids, categories, numbers] = [Kind::Ids, Kind::Categories, Kind::Numbers];
    assert_eq!(
        kinds,
        [ids, ids, ids, categories, numbers, numbers, numbers, categories, Kind::Text, numbers, numbers]
    );
    let report = report(
        &sheet(&text).unwrap(),
        &TransferStudy { features: None, categorical: list("grade"), ..study("") },
    )
    .unwrap();
    assert!(
        report["warnings"][0].as_str().unwrap().ends_with("the columns “column 1”, “patient_id”, “name”.")
    );
    assert_eq!(
        (report["features"].as_array().unwrap().len(), &report["features"][5]["kind"]),
        (6, &"categories".into())
    );
}

#[test]
fn a_column_that_gives_away_the_label_or_a_domain_is_named() {
    assert_eq!(warnings(&clinics(), "age, pulse, dose, ward, note"), "[]");
    type Leak = fn(usize, &[String]) -> String;
    let leaks: [(Leak, &str); 5] = [
        (|row, cells| format!("{}.{row}", cells[6]), "the label"),
        (|_, cells| if cells[6] == "1" { "treated" } else { "" }.into(), "the label"),
        (
            |row, cells| format!("seen on day{row} {}", if cells[6] == "1" { "admitted" } else { "at once" }),
            "the label",
        ),
        (
            |row, cells| if cells[0] == "south" { "?".into() } else { (row * 37 % 101).to_string() },
            "a domain",
        ),
        (|row, _| format!("{}.5", 1000 + row), "a domain"),
    ];
    for (leak, what) in leaks {
        let text = edited(|row, cells| cells.push(if row == 0 { "extra".into() } else { leak(row, cells) }));
        let said = warnings(&text, "age, extra");
        assert!(
            said.contains(&format!("The column “extra” gives away {what}"))
                && said.matches("gives away").count() == 1,
            "{said}"
        );
    }
}

#[test]
fn a_tiny_domain_one_of_one_class_and_rows_without_a_label_get_messages() {
    let text = edited(|row, cells| match row {
        1..=3 => cells[0] = "outpost".into(),
        4 => cells[6] = "?".into(),
        5 => cells[0].clear(),
        41..=90 => cells[6] = "1".into(),
        _ => {}
    });
    let everything = list(
        "matrix, shift, new-samples, groups, importance, slices, shrink, calibration, atc, gdscore, \
         geometry, sage, open-set",
    );
    let study = TransferStudy {
        analyses: everything,
        methods: list("logistic, coral"),
        seeds: 1,
        ..study("age, pulse, ward")
    };
    let results = report(&sheet(&text).unwrap(), &study).unwrap();
    for words in [
        "1 row without a label",
        "1 row without a domain",
        "“outpost” has only 3 rows",
        "“north” has only one class",
    ] {
        assert!(results["warnings"].to_string().contains(words), "{words}");
    }
    let north = &results["held_out"]["north"];
    assert!(
        north["accuracy"].is_f64() && north["auroc"].is_null() && results["held_out"]["outpost"].is_null()
    );
    assert!(results["analyses"]["matrix"]["values"]["accuracy"][1][0].is_null());
    assert_eq!(results["analyses"]["slices"]["finding"], "Choose a column of subgroups.");
}

#[test]
fn what_cannot_be_used_is_refused_with_its_cause() {
    let cell = |column: usize, text: &str| {
        edited(|row, cells| cells[column] = if row == 9 { text.into() } else { cells[column].clone() })
    };
    let column = |column: usize, text: &dyn Fn(usize) -> String| {
        edited(|row, cells| cells[column] = if row > 0 { text(row) } else { cells[column].clone() })
    };
    for (text, expected) in [
        (cell(1, "old"), "“age” has “old” among its numbers"),
        (cell(1, "1e999"), "“1e999” among its numbers"),
        (cell(1, "5k"), "and “5k”, which may be in different units"),
        (column(1, &|row| format!("{}{row}", ["$", "€"][row % 2])), "both “€1” and “$2”"),
        (
            column(1, &|row| if row % 2 == 0 { "pending".into() } else { format!("{row}.5") }),
            "“pending” among its numbers",
        ),
        (cell(7, "1,2"), "Row 10: it has 9 cells"),
        (column(0, &|_| "east".into()), "It takes two domains"),
        (column(0, &|row| format!("c{row}")), "220 different values, and the limit is 100"),
        (column(6, &|_| "1".into()), "nothing to learn"),
        (column(6, &|row| row.to_string()), "above a threshold"),
        (clinics().replace("ill", "sick"), "no column “ill”. It has “clinic”, “age”"),
        ("clinic,age,ill\n".into(), "It has no rows"),
    ] {
        let error = report_on(&text, "age").unwrap_err();
        assert!(error.contains(expected), "{expected}: {error}");
    }
    let dated = TransferStudy { time: Some("ward".into()), ..study("age") };
    assert!(
        report(&sheet(&clinics()).unwrap(), &dated)
            .unwrap_err()
            .contains("A time must be a number, or a date")
    );
}

/// Rows of `clinic,x,other,ill`, with gaps, tiny domains, huge numbers and stray words.
fn small_table() -> impl Strategy<Value = String> {
    let row = ("[ab]|[a-d]", "[0-2]?", "\\?|-?[0-9]{1,2}(e[0-9]{1,2})?", "[xy]?|[a-c ]{0,12}");
    let line = row.prop_map(|(clinic, ill, x, other)| format!("{clinic},{x},{other},{ill}\n"));
    prop::collection::vec(line, 0..90).prop_map(|lines| format!("clinic,x,other,ill\n{}", lines.concat()))
}

fn every_analysis(time: Option<&str>) -> TransferStudy {
    let analyses = "matrix, shift, new-samples, groups, importance, slices, shrink";
    let probes = "calibration, atc, gdscore, geometry, sage";
    TransferStudy {
        analyses: [list(analyses), list(probes)].concat(),
        features: None,
        subgroup: Some("x".into()),
        time: time.map(String::from),
        seeds: 1,
        ..study("")
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_small_table_gives_a_report_or_a_message(text in small_table()) {
        for study in [None, Some("x")].map(every_analysis) {
            match sheet(&text).and_then(|sheet| report(&sheet, &study)) {
                Ok(report) => {
                    prop_assert!((0.0..=1.0).contains(&number(&report["mean"]["held_out"]["accuracy"])));
                }
                Err(why) => prop_assert!(why.ends_with('.')),
            }
        }
    }
}
