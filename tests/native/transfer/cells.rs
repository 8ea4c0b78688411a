//! Cells as programs export them and people type them.

use brittle_transfer_spec::cell::is_missing;
use brittle_transfer_spec::column::{Column, Kind};
use brittle_transfer_spec::notation::{Codes, DateOrder, Decimal, Notation};
use brittle_transfer_spec::outline::TableOutline;

use super::*;

fn column(cells: &str) -> Column {
    Column::new("x", cells.split('|'))
}

/// The numbers in `cells`. Both have bars between them, and a missing number is left empty.
fn read(cells: &str, notation: &Notation) -> Result<String, String> {
    let values = column(cells).numbers(notation)?.values;
    let written: Vec<_> = values.iter().map(f64::to_string).collect();
    Ok(written.join("|").replace("NaN", ""))
}

fn results(text: &str) -> Value {
    let results = report(&sheet(text).unwrap(), &study("age, pulse, dose, ward")).unwrap();
    serde_json::json!([results["held_out"], results["random_split"], results["classes"]])
}

/// The clinics with each cell of one column rewritten, given its clinic and its text.
fn rewritten(column: usize, write: impl Fn(&str, &str) -> String) -> String {
    edited(|row, cells| {
        if row > 0 {
            cells[column] = write(&cells[0], &cells[column]);
        }
    })
}

#[test]
fn exported_numbers_have_their_values() {
    for (cells, wanted) in [
        ("$3,890.00|-$5|($1,200.50)|7 $|0", "3890|-5|-1200.5|7|0"),
        ("1.234,5|12,25|2.500|1 234 567,5|−3", "1234.5|12.25|2500|1234567.5|-3"),
        ("1'234.5|12,34,567|１２|1.5e3|2.5-", "1234.5|1234567|12|1500|-2.5"),
        ("950|1,250|12,000", "950|1250|12000"),
        ("3.89%|12 %|0", "3.89|12|0"),
        ("72 kg|80.5kg|-999", "72|80.5|"),
        ("<0.01|> 500|≤3|65+|1.418", "0.01|500|3|65|1.418"),
        ("1.5|.|-|#DIV/0!|#NULL!|.a|Not done|2", "1.5|||||||2"),
        ("1|Yes|no|0|FALSE", "1|1|0|0|0"),
    ] {
        assert_eq!(read(cells, &Notation::default()).as_deref(), Ok(wanted), "{cells}");
    }
    assert_eq!(column("120/80|?|135 / 90").pairs().unwrap()[4..], [135.0, 90.0]);
    for cells in ["2|1,250", "950|1.250", "1.5|2,5|1,250"] {
        assert!(read(cells, &Notation::default()).unwrap_err().contains("--decimal"), "{cells}");
    }
    assert_eq!(
        read("2|1,250", &Notation { decimal: Some(Decimal::Comma), ..Notation::default() }).unwrap(),
        "2|1.25"
    );
}

#[test]
fn codes_for_a_gap_are_told_from_real_values() {
    let detected = Notation::default();
    for (cells, wanted) in [
        ("3.9|-999|6.8|-999.0|9.5", "3.9||6.8||9.5"),
        ("-2.5|1.5|-9999|0.5", "-2.5|1.5||0.5"),
        ("12000|-99|58000", "12000||58000"),
        ("1|2|5|99|3|999", "1|2|5||3|"),
    ] {
        assert_eq!(read(cells, &detected).unwrap(), wanted);
    }
    for real in [
        "18|45|90|99",
        "95|96|97|97|97|98|98|98|99|99|99",
        "-2500|-999|40|3100",
        "199|299|999|999|999",
        "-1|0|1|-1|-1",
        "500|999|1500",
    ] {
        assert_eq!(read(real, &detected).unwrap(), real);
    }
    let ages = "18|40|65|99|99|99";
    assert!(read(ages, &detected).unwrap_err().contains("--missing 'x=99'"));
    let answered = |answer: &str| {
        read(ages, &Notation { missing: vec![Codes::parse(answer).unwrap()], ..Notation::default() }).unwrap()
    };
    assert_eq!(["x=99", "x=none"].map(answered), ["18|40|65|||", ages]);
    assert_eq!(column("0|1|-999|1").categories(&detected).unwrap().0.of, [Some(0), Some(1), None, Some(1)]);
}

#[test]
fn a_measurement_is_never_taken_for_ids_or_categories_however_many_cells_are_marks() {
    for mark in ["<0.01", "-", ".", "#DIV/0!", "not done", "pending"] {
        for share in [1, 3, 5, 8] {
            let cells = (0..120).map(|row| if row % 10 < share { mark.into() } else { format!("{row}.25") });
            assert_eq!(Column::new("x", cells).kind(120).0, Kind::Numbers, "{mark} {share}");
        }
    }
    for names in [["<=50K", ">50K"], ["1st", "2nd"], ["18-24", "65+"]] {
        assert_eq!(Column::new("x", names.repeat(20)).kind(40).0, Kind::Categories, "{names:?}");
    }
}

#[test]
fn names_that_start_with_a_number_are_categories() {
    let kind = |names: Vec<String>| Column::new("x", names.iter().cycle().take(120)).kind(120).0;
    let years = (2..10).map(|years| format!("{years} years"));
    assert_eq!(
        kind(years.chain(["< 1 year", "1 year", "10+ years"].map(String::from)).collect()),
        Kind::Categories
    );
    assert_eq!(
        kind((7..13).flat_map(|year| ['A', 'B'].map(|form| format!("{year}{form}"))).collect()),
        Kind::Categories
    );
    assert_eq!(kind(list("0, N, F")), Kind::Categories);
    assert_eq!(kind((60..80).map(|weight| format!("{weight} kg")).collect()), Kind::Numbers);
}

#[test]
fn only_columns_of_numbers_show_the_decimal_mark_and_a_column_outweighs_its_sheet() {
    let beside = |other: &str, cells: &str, decimal| {
        let rows: String = other.split('|').map(|cell| format!("a;{cell}\n")).collect();
        let table = sheet(&format!("site;other\n{rows}")).unwrap();
        let notation = Notation { decimal, ..Notation::default() };
        read(cells, &TableOutline::of(&table).complete(&notation, &table).unwrap())
    };
    for (other, cells, given, wanted) in [
        ("1,2|1,2,3|2", "950|1,341", None, "950|1341"),
        ("1,2|1,2,3|2", "2,500|1,341", None, "2500|1341"),
        ("1,2|1,3|2", "950|1,341", None, "950|1341"),
        ("1,2|1,3|2", "950|1,341", Some(Decimal::Comma), "950|1.341"),
        ("1,5|?|2,25", "2,500|1,341|-999", None, "2.5|1.341|"),
        ("1,5|?|2,25", "950|1.341", None, "950|1341"),
    ] {
        assert_eq!(beside(other, cells, given).as_deref(), Ok(wanted), "{cells} beside {other}");
    }
}

#[test]
fn a_rare_label_of_minus_one_is_no_label_and_a_common_one_is_a_class() {
    let run = |hidden: usize, answer: Option<&str>| {
        let text = edited(|row, cells| {
            if row > 0 && row % (220 / hidden) == 0 {
                cells[6] = "-1".into();
            }
        });
        let mut study = study("age");
        study.notation.missing.extend(answer.map(|answer| Codes::parse(answer).unwrap()));
        report(&sheet(&text).unwrap(), &study)
    };
    let classes = |hidden, answer| run(hidden, answer).unwrap()["classes"].as_array().unwrap().len();
    assert!(run(2, None).unwrap()["warnings"].to_string().contains("2 rows without a label"));
    assert!(run(10, None).unwrap_err().contains("--missing 'ill=-1'"));
    assert_eq!([classes(2, None), classes(10, Some("ill=-1"))], [2, 2]);
    assert_eq!([classes(73, None), classes(10, Some("ill=none"))], [3, 3]);
    let signs = column("-1|1|1|1|1");
    assert_eq!(signs.without_hidden_labels(&Notation::default()).unwrap().0, signs);
}

#[test]
fn spellings_of_one_value_are_one_and_signs_still_tell_values_apart() {
    for (cells, wanted) in [
        (">50K.|<=50K|>50K|<=50k.|<=50K", "<=50K|>50K"),
        ("Cafe\u{301}|Café|CAFÉ|Café|ｔｅａ|tea|'tea'", "Café|tea"),
        ("St. Mary’s|St Marys|non-smoker|non  smoker|non_smoker|non-smoker", "non-smoker|St Marys"),
        ("Yes|0|1|No|TRUE|1.0", "0|1"),
        ("N|F|n|N", "F|N"),
        ("T|F|N", "F|N|T"),
        ("Y|T|N", "N|T|Y"),
        ("Y|N|T|F|Y|N", "N|Y"),
        ("M|female|Male|F", "F|M"),
        ("A|A+|A-|C|C#|C++", "A|A+|A-|C|C#|C++"),
        ("-1|1|1.5|15|<5|>5", "-1|1|1.5|15|<5|>5"),
        ("+|-|?", "+|-"),
    ] {
        assert_eq!(column(cells).levels(is_missing).names.join("|"), wanted);
    }
}

#[test]
fn an_export_gives_what_its_clean_twin_does() {
    let clean = clinics();
    let (header, rows) = clean.split_once('\n').unwrap();
    let imports =
        (1..=8).map(|id| format!(r#""{{""ImportId"":""QID{id}""}}""#)).collect::<Vec<_>>().join(",");
    let in_west = |column: usize, write: fn(&str) -> String| {
        rewritten(column, |clinic, cell| if clinic == "west" { write(cell) } else { cell.into() })
    };
    let wanted = results(&clean);
    for text in [
        clean.replace('?', "."),
        clean.replace('?', "-999"),
        format!(
            "{header}\nWhere?,How old are you?,Pulse,Dose,Which ward?,Anything else?,Are you ill?,How \
             ill?\n{imports}\n{rows}"
        ),
        format!("{header}\n,years,bpm,mg,,,,\n{rows}"),
        format!("Place,Body,,,Stay,,,Result\n{clean}"),
        rewritten(1, |_, age| format!("\"${age},000\"")),
        in_west(6, |ill| if ill == "1" { "Yes" } else { "No" }.into()),
        in_west(6, |ill| format!("{ill}.")),
        in_west(4, |ward| format!("{}.", ward.to_uppercase())),
    ] {
        assert_eq!(results(&text), wanted, "{}", &text[..300]);
    }
}

#[test]
fn domains_that_share_no_class_stop_the_run() {
    for regraded in [&["west"][..], &["west", "east"]] {
        let label = |clinic: &str, ill: &str| {
            if regraded.contains(&clinic) { format!("grade {ill}") } else { ill.into() }
        };
        let text = rewritten(6, label);
        let error = report(&sheet(&text).unwrap(), &study("age")).unwrap_err();
        assert!(error.contains("shares no class") && error.contains("“grade 0”, “grade 1”"), "{error}");
    }
}

#[test]
fn dates_in_any_form_are_no_feature_and_put_rows_in_order() {
    let detected = Notation::default();
    let wanted = column("2024-12-27|2024-02-03|2023-09-30").times(&detected).unwrap();
    assert_eq!(wanted[0], 1_735_257_600_000.0);
    for dates in [
        "27 Dec 2024|3 Feb 2024|30 Sept 2023",
        "December 27th, 2024|Feb 3, 2024|Saturday, September 30, 2023",
        "Fri Dec 27 00:00:00 PST 2024|Sat Feb  3 00:00:00 2024|Sat Sep 30 00:00:00 +0000 2023",
        "27 Dez 2024|Samstag, 3. Februar 2024|30. Sept. 2023",
        "27 déc. 2024|3 de febrero de 2024|30 settembre 2023",
        "27-DEC-24|03-Feb-24|30-Sep-23",
        "27.12.2024|03.02.2024|30.09.2023",
        "12/27/2024 12:00 AM|2/3/24|9/30/2023",
        "2024-12-27T00:00:00Z|2024/2/3|2023-09-30 00:00",
    ] {
        assert_eq!(column(dates).times(&detected).as_ref(), Ok(&wanted), "{dates}");
        assert_eq!(column(dates).kind(3).0, Kind::Ids, "{dates}");
    }
    assert_eq!(
        ["visit date", "income"].map(|name| Column::new(name, ["45653", "45325"]).kind(2).0),
        [Kind::Ids, Kind::Numbers]
    );
    assert_eq!(column("27 grudnia 2024|3 lutego 2024").kind(2).0, Kind::Ids);
    assert_eq!(column("12 angry men|3 days in 2024").kind(2).0, Kind::Text);
    let unclear = column("03/02/2024|01/05/2024");
    assert!(unclear.times(&detected).unwrap_err().contains("--dates"));
    assert_eq!(
        unclear.times(&Notation { dates: Some(DateOrder::DayFirst), ..detected }).unwrap()[0],
        wanted[1]
    );
}

#[test]
fn a_label_or_a_domain_is_guessed_only_where_one_column_fits() {
    let guessed = |header: &str| {
        let rows: String =
            (0..40).map(|row| format!("{},{},{row}.5,{}\n", row % 3, row % 2, row / 20)).collect();
        let outline = TableOutline::of(&sheet(&format!("{header}\n{rows}")).unwrap());
        let mut study = TransferStudy::default().on(TableSource::Files(TransferFiles::default()));
        study.guess(&outline);
        study.roles(&outline).map_or_else(|question| question, |_| study.label)
    };
    assert_eq!(["site,sex,x,class", "site,sex,y,outcome"].map(guessed), ["class", "outcome"]);
    for (header, question) in [
        ("site,class,x,outcome", "label. It could be “class” or “outcome”."),
        ("site,class,x,Survived", "label. It could be “class” or “Survived”."),
        ("site,hospital,x,label", "domain. It could be “site” or “hospital”."),
    ] {
        assert!(guessed(header).ends_with(question), "{}", guessed(header));
    }
}
